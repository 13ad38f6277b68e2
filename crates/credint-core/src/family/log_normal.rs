use super::{Normal, density_from_tangent, quantiles_in_closed_form};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::numeric::special::{LN_SQRT_2PI, normal_quantile, normal_tails};
use crate::numeric::{Rising, find_root, landmarks};
use crate::univariate::printed;
use crate::{
    Formula, Interval, Mass, Modes, Position, Region, Result, Support, Tails, Tangent, Univariate, check, hpd,
};

/// The log of 1e300, which keeps the median well inside the range of doubles.
const LARGEST_MU: f64 = 690.0;
/// Beyond this power, the factor from the median nears overflow or underflow, though the product may not.
const LARGEST_POWER: f64 = 600.0;
/// A smaller mass loses two digits when it is found as 1 less both tails.
const LEAST_MASS_BY_TAILS: f64 = 1e-2;
/// No double holds a normal's tail beyond this score.
const FARTHEST_SCORE: f64 = 40.0;
/// The share of the mass outside a region to which that is solved: a few roundings.
const TOLERANCE: f64 = 1e-15;
/// Below this sigma, the sd is sigma times the median to the last digit, while sigma² may underflow.
const TINY_SIGMA: f64 = 1e-100;
/// Above this sigma, the mode is over two sds from the median, in a tail where the median's landmarks thin out.
const WIDE_SIGMA: f64 = 2.0;

/// e to the power of a normal with mean `mu` and standard deviation `sigma`.
#[derive(Clone, Copy, PartialEq)]
pub struct LogNormal {
    ln: Normal,
    /// e^mu. Logs are taken relative to it, which keeps a narrow distribution's digits.
    median: f64,
}

printed!(LogNormal { mu, sigma });

impl LogNormal {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("lognormal", Form::LocationScale);

    /// The distribution whose log has mean `mu` and standard deviation `sigma`.
    ///
    /// # Errors
    /// Unless `sigma` is positive and `mu` is from −690 to 690.
    pub fn new(mu: f64, sigma: f64) -> Result<Self> {
        check::that(mu.abs() <= LARGEST_MU, "mu", mu, "between -690 and 690")?;
        Ok(Self { ln: Normal::new(mu, check::positive("sigma", sigma)?)?, median: mu.exp() })
    }

    /// The mean of the log.
    pub fn mu(&self) -> f64 {
        self.ln.location()
    }

    /// The standard deviation of the log.
    pub fn sigma(&self) -> f64 {
        self.ln.scale()
    }

    fn at_score(&self, z: f64) -> f64 {
        let power = self.sigma() * z;
        if power.abs() < LARGEST_POWER { self.median * power.exp() } else { self.ln.at_score(z).exp() }
    }

    fn at_tail(&self, tail: Tail) -> f64 {
        self.at_score(tail.normal_score())
    }

    /// ln(x / median).
    fn ln_ratio(&self, x: Position) -> Position {
        let ratio = x / self.median;
        if ratio.get().is_normal() { ratio.ln().into() } else { Position::from(x.ln()) - self.mu() }
    }
}

/// How much more than `mass` a standard normal has between two scores, and how fast that grows as both move outward.
fn excess_between(lower: f64, upper: f64, mass: Mass) -> Rising {
    let density = |z: f64| (-0.5 * z * z - LN_SQRT_2PI).exp();
    Rising {
        value: mass.outside() - normal_tails(lower).below - normal_tails(upper).above,
        slope: density(lower) + density(upper),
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
        if mass.get() < LEAST_MASS_BY_TAILS {
            return hpd::by_threshold(self, mass);
        }
        let sigma = self.sigma();
        let guess = mass.normal_score().max(sigma + normal_quantile(mass.get()));
        let half = find_root(
            "the highest-density region",
            (0.0, sigma + FARTHEST_SCORE),
            guess,
            TOLERANCE * mass.outside(),
            |half| Ok(excess_between(-sigma - half, half - sigma, mass)),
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
        let share = if sigma < TINY_SIGMA { sigma } else { (-(-sigma * sigma).exp_m1()).sqrt() };
        Ok(Some(self.at_score(sigma) * share))
    }

    fn landmarks(&self) -> Vec<f64> {
        let around = |centre: f64| landmarks::from_scores(|z| self.at_score(centre + z));
        if self.sigma() > WIDE_SIGMA {
            landmarks::pool([around(0.0), around(-self.sigma())])
        } else {
            around(0.0)
        }
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.mu(), self.sigma()])
    }
}
