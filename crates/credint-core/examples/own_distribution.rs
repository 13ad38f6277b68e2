//! A distribution from outside the crate gets its HPD region from three methods.

use credint_core::{Mass, Region, Result, Support, Univariate};

/// Kumaraswamy's distribution on [0, 1], which is U-shaped when both shapes are below 1.
struct Kumaraswamy {
    a: f64,
    b: f64,
}

impl Univariate for Kumaraswamy {
    fn support(&self) -> Support {
        Support::UNIT
    }

    fn ln_density(&self, x: f64) -> f64 {
        (self.a * self.b).ln() + (self.a - 1.0) * x.ln() + (self.b - 1.0) * (-(self.a * x.ln()).exp_m1()).ln()
    }

    fn cdf(&self, x: f64) -> f64 {
        1.0 - (-(self.a * x.ln()).exp_m1()).powf(self.b)
    }
}

const U_SHAPE: Kumaraswamy = Kumaraswamy { a: 0.5, b: 0.7 };

fn region() -> Result<Region> {
    U_SHAPE.hpd(Mass::new(0.8)?)
}

fn main() -> Result<()> {
    for piece in region()?.pieces() {
        println!("{:.6} to {:.6} holds {:.4}", piece.interval.lower(), piece.interval.upper(), piece.mass);
    }
    Ok(())
}

#[test]
fn has_two_pieces_with_equal_density_at_their_inner_ends() {
    let region = region().unwrap();
    let [left, right] = region.pieces() else { panic!("{region:?}") };
    let (a, b) = (left.interval.upper(), right.interval.lower());
    assert!((U_SHAPE.ln_density(a) - U_SHAPE.ln_density(b)).abs() < 1e-12);
    assert!((U_SHAPE.cdf(b) - U_SHAPE.cdf(a) - 0.2).abs() < 1e-12);
}
