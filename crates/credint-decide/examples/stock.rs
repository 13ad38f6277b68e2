//! How many spare parts to order, when running short costs 19 times as much as a part left over.

use credint_decide::credint_core::{NegativeBinomial, Poisson, Result};
use credint_decide::{Linear, Loss};

fn main() -> Result<()> {
    // Demand over 6 weeks, after selling 7 in 12.
    let (demand, at_mean_rate) = (NegativeBinomial::new(7.5, 2.0 / 3.0)?, Poisson::new(3.75)?);
    let cost = Linear::new(19.0, 1.0)?;
    let best = cost.estimate(&demand)?;
    println!("order {}, at an expected cost of {:.2}", best.estimate, best.expected_loss);
    println!("taking the rate as known would order {}", cost.estimate(&at_mean_rate)?.estimate);
    Ok(())
}
