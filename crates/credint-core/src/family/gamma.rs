use std::sync::OnceLock;

use super::{NARROW_SHAPE, density_from_tangent};
use crate::doubles::TINY;
use crate::formula::{Form, Signature};
use crate::numeric::special::{LN_SQRT_2PI, fall_from_mode, gamma_tails, ln_gamma, stirling_error, times_ln};
use crate::numeric::{landmarks, local};
use crate::pearson::{Expansion, Kernel, Pearson, Profile, Ratio, tuned};
use crate::univariate::printed;
use crate::{Formula, Modes, Position, Result, Support, Tails, Tangent, Univariate, check};

/// Density ∝ x^(shape − 1) e^(−rate·x) for x > 0.
///
/// ```
/// # use credint_core::{Gamma, Univariate};
/// let rate = Gamma::new(6.0, 2.0)?;
/// assert_eq!(rate.mean()?, Some(3.0));
/// assert_eq!(rate.to_string(), "gamma(6, rate=2)");
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Gamma {
    shape: f64,
    rate: f64,
    /// Lazy, because the tuned path never needs it.
    ln_constant: OnceLock<f64>,
}

printed!(Gamma { shape, rate });

impl Gamma {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("gamma", Form::Shape).labelled(&["", "rate"]);

    /// The gamma with this shape and **rate**, which is the reciprocal of the scale.
    ///
    /// # Errors
    /// Unless both are positive and the shape is at most 1e15.
    pub fn new(shape: f64, rate: f64) -> Result<Self> {
        Ok(Self::unchecked(check::shape("the shape", shape)?, check::positive("the rate", rate)?))
    }

    pub(crate) fn unchecked(shape: f64, rate: f64) -> Self {
        Self { shape, rate, ln_constant: OnceLock::new() }
    }

    /// The shape.
    pub fn shape(&self) -> f64 {
        self.shape
    }

    /// The rate.
    pub fn rate(&self) -> f64 {
        self.rate
    }
}

impl Univariate for Gamma {
    density_from_tangent!();
    tuned!();

    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn tangent(&self, x: Position) -> Tangent {
        let y = x * self.rate;
        let power = self.shape - 1.0;
        if x.get() < 0.0 || y.get() == f64::INFINITY {
            return Tangent::OUTSIDE;
        }
        if power < 1.0 {
            let constant = *self.ln_constant.get_or_init(|| self.rate.ln() - ln_gamma(self.shape));
            let ln_y = if y.get() > TINY { y.ln() } else { x.ln() + self.rate.ln() };
            let slope = if power == 0.0 { 0.0 } else { power / x.get() } - self.rate;
            return Tangent { ln_density: constant + times_ln(power, ln_y) - y.get(), slope };
        }
        // Relative to the mode, where the plain formula's terms would cancel.
        let at_mode = *self
            .ln_constant
            .get_or_init(|| self.rate.ln() - 0.5 * power.ln() - LN_SQRT_2PI - stirling_error(power));
        let excess = y.minus(power);
        Tangent {
            ln_density: at_mode + fall_from_mode(power, y.get() / power, excess / power),
            slope: -excess / x.get(),
        }
    }

    fn tails(&self, x: Position) -> Tails {
        let y = x * self.rate;
        if x.get() <= 0.0 {
            return Tails::BEFORE;
        } else if y.get() < TINY {
            // The product underflows long before a tiny shape's tail does, which is a plain power there.
            let ln_below = self.shape * (x.ln() + self.rate.ln()) - ln_gamma(self.shape + 1.0);
            return Tails { below: ln_below.exp(), above: -ln_below.exp_m1() };
        }
        let tails = gamma_tails(self.shape, y.get());
        if self.shape > NARROW_SHAPE {
            local::shifted(tails, y.rest() / self.rate, || self.ln_density_at(x))
        } else {
            tails
        }
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one((self.shape - 1.0).max(0.0) / self.rate))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.shape / self.rate))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(Some(self.shape.sqrt() / self.rate))
    }

    fn landmarks(&self) -> Vec<f64> {
        landmarks::from_scores(|z| self.shape / self.rate * landmarks::gamma_ln_ratio(self.shape, z).exp())
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.shape, self.rate])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        crate::simulate::draw(rand_distr::Gamma::new(self.shape, 1.0 / self.rate), generator)
    }
}

impl Pearson for Gamma {
    fn profile(&self) -> Profile {
        if self.shape > 1.0 { Profile::Peaked } else { Profile::Falling }
    }

    fn expansion(&self) -> Option<Expansion> {
        let power = self.shape - 1.0;
        (power >= Expansion::LEAST_POWER).then(|| {
            let spread = power.sqrt();
            Expansion {
                mode: power / self.rate,
                scale: spread / self.rate,
                p: 1.0 / spread,
                q: 0.0,
                root: 0.0,
            }
        })
    }

    fn kernel(&self) -> Option<Kernel> {
        Kernel::gamma(self.shape, -1.0, false)
    }

    fn value_at(&self, ratio: Ratio) -> f64 {
        ratio.top / self.rate
    }
}
