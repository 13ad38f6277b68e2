use super::{Normal, density_from_tangent, quantiles_in_closed_form};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::numeric::special::{LN_SQRT_2PI, normal_tails};
use crate::numeric::{Rising, find_root, landmarks};
use crate::{
    Formula, Interval, Mass, Modes, Position, Region, Result, Support, Tails, Tangent, Univariate, check, hpd,
};

/// e to the power of a normal with mean `mu` and standard deviation `sigma`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LogNormal {
    ln: Normal,
    /// e^mu. Logs are taken relative to it, which keeps a narrow distribution's digits.
    median: f64,
}

impl LogNormal {
    /// Tells this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("lognormal", Form::LocationScale);

    /// Fails unless `sigma` is positive and e^`mu` is well inside the range of doubles.
    pub fn new(mu: f64, sigma: f64) -> Result<Self> {
        check::that(mu.abs() <= 690.0, "mu", mu, "between -690 and 690")?;
        Ok(Self { ln: Normal::new(mu, check::positive("sigma", sigma)?)?, median: mu.exp() })
    }

    fn sigma(&self) -> f64 {
        self.ln.scale()
    }

    fn at_score(&self, z: f64) -> f64 {
        let power = self.sigma() * z;
        if power.abs() < 600.0 { self.median * power.exp() } else { self.ln.at_score(z).exp() }
    }

    fn at_tail(&self, tail: Tail) -> f64 {
        self.at_score(tail.normal_score())
    }

    fn ln_ratio(&self, x: Position) -> Position {
        let ratio = x / self.median;
        if ratio.get().is_normal() { ratio.ln().into() } else { Position::from(x.ln()) - self.ln.location() }
    }
}

impl Univariate for LogNormal {
    density_from_tangent!();
    quantiles_in_closed_form!();

    fn support(&self) -> Support {
        Support::POSITIVE
    }

    fn tangent(&self, x: Position) -> Tangent {
        if x.get() <= 0.0 {
            return Tangent::OUTSIDE;
        }
        let z = self.ln_ratio(x).get() / self.sigma();
        let ln_density = -0.5 * z * z - LN_SQRT_2PI - self.sigma().ln() - x.ln();
        Tangent { ln_density, slope: -(z / self.sigma() + 1.0) / x.get() }
    }

    fn tails(&self, x: Position) -> Tails {
        if x.get() <= 0.0 { Tails::BEFORE } else { normal_tails(self.ln_ratio(x).get() / self.sigma()) }
    }

    /// The density is symmetric in ln x about its mode, so only the half-width is unknown.
    fn hpd(&self, mass: Mass) -> Result<Region> {
        if mass.get() < 1e-2 {
            return hpd::by_threshold(self, mass);
        }
        let sigma = self.sigma();
        let guess = mass.normal_score().max(sigma + crate::numeric::special::normal_quantile(mass.get()));
        let half = find_root(
            "the highest-density region",
            (0.0, sigma + 40.0),
            guess,
            1e-15 * mass.outside(),
            |half| {
                let (lower, upper) = (-sigma - half, half - sigma);
                let slope = [lower, upper].iter().map(|z| (-0.5 * z * z - LN_SQRT_2PI).exp()).sum();
                Ok(Rising {
                    value: mass.outside() - normal_tails(lower).below - normal_tails(upper).above,
                    slope,
                })
            },
        )?;
        let ends = Interval::between(self.at_score(-sigma - half.get()), self.at_score(half.minus(sigma)));
        Ok(Region::single(ends, mass.get()))
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(self.at_score(-self.sigma())))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.at_score(self.sigma() / 2.0)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let sigma = self.sigma();
        Ok(Some(
            self.at_score(sigma) * if sigma < 1e-100 { sigma } else { (-(-sigma * sigma).exp_m1()).sqrt() },
        ))
    }

    fn landmarks(&self) -> Vec<f64> {
        let around = |centre: f64| landmarks::from_scores(|z| self.at_score(centre + z));
        if self.sigma() > 2.0 { landmarks::pool([around(0.0), around(-self.sigma())]) } else { around(0.0) }
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.ln.location(), self.sigma()])
    }
}
