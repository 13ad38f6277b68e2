use super::{Gamma, count_landmarks, count_methods};
use crate::formula::{Form, Signature};
use crate::hpd::OnePeak;
use crate::univariate::printed;
use crate::{Formula, Result, Support, Tails, Univariate, check};

/// P(k) ∝ meanᵏ / k!.
///
/// ```
/// # use credint_core::{Mass, Poisson, Univariate};
/// // A count's region holds at least the mass that is asked for.
/// let region = Poisson::new(3.5)?.hpd(Mass::new(0.8)?)?;
/// assert_eq!(region.to_string(), "[1, 5]");
/// assert!(region.mass() > 0.82);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Poisson {
    mean: f64,
}

printed!(Poisson { lambda });

impl Poisson {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("poisson", Form::Shape);

    /// The Poisson with this mean.
    ///
    /// # Errors
    /// Unless the mean is from 0 to 1e15.
    pub fn new(mean: f64) -> Result<Self> {
        check::that((0.0..=check::LARGEST_SHAPE).contains(&mean), "the mean", mean, "from 0 to 1e15")?;
        Ok(Self { mean })
    }

    /// The parameter, which is both the mean and the variance.
    pub fn lambda(&self) -> f64 {
        self.mean
    }

    fn count_mean(&self) -> f64 {
        self.mean
    }

    fn count_variance(&self) -> f64 {
        self.mean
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
