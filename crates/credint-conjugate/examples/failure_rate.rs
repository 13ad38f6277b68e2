//! A pump's failure rate under a prior that allows for a bad batch, and next year's failures.

use credint_conjugate::credint_core::{Gamma, Mass, Result, Univariate};
use credint_conjugate::{Blend, Counts, Prior};

fn main() -> Result<()> {
    let usual_or_bad = Blend::new([(0.9, Gamma::new(20.0, 20.0)?), (0.1, Gamma::new(60.0, 10.0)?)])?;
    let (seen, mass) = (Counts::new(4, 1.0)?, Mass::new(0.95)?);
    let posterior = Prior::Blend(usual_or_bad).posterior(&seen)?;
    let next_year = posterior.predictive(&seen, 1.0)?.equal_tailed(mass)?;
    for piece in posterior.into_distribution()?.hpd(mass)?.pieces() {
        let (lower, upper) = (piece.interval.lower(), piece.interval.upper());
        println!("{lower:.2} to {upper:.2} failures a year, with probability {:.2}", piece.mass);
    }
    println!("next year: {} to {} failures", next_year.lower(), next_year.upper());
    Ok(())
}
