use super::{Gamma, count_landmarks, count_methods};
use crate::formula::{Form, Signature};
use crate::hpd::OnePeak;
use crate::{Formula, Result, Support, Tails, Univariate, check};

/// P(k) ∝ meanᵏ / k!.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Poisson {
    mean: f64,
}

impl Poisson {
    /// Tells this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("poisson", Form::Shape);

    /// Fails unless the mean is from 0 to 1e15.
    pub fn new(mean: f64) -> Result<Self> {
        Ok(Self {
            mean: check::that(
                (0.0..=check::LARGEST_SHAPE).contains(&mean),
                "the mean",
                mean,
                "from 0 to 1e15",
            )?,
        })
    }

    fn ln_probability(&self, k: f64) -> f64 {
        Gamma::unchecked(k + 1.0, 1.0).ln_density(self.mean)
    }

    fn one_peak(&self) -> Option<OnePeak<impl Fn(f64) -> f64>> {
        let mean = self.mean;
        Some(OnePeak {
            support: self.support(),
            near_peak: mean,
            variance: mean,
            ratio: move |k: f64| mean / (k + 1.0),
        })
    }

    fn tails_at(&self, k: f64) -> Tails {
        Gamma::unchecked(k + 1.0, 1.0).tails(self.mean.into()).swapped()
    }
}

impl Univariate for Poisson {
    count_methods!();

    fn support(&self) -> Support {
        Support::integer(0.0, if self.mean == 0.0 { 0.0 } else { f64::INFINITY })
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.mean))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(Some(self.mean.sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        count_landmarks(self.mean, self.mean)
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.mean])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        if self.mean == 0.0 {
            Ok(0.0)
        } else {
            crate::simulate::draw(rand_distr::Poisson::new(self.mean), generator)
        }
    }
}
