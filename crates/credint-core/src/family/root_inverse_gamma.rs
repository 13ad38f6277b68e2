use super::{InverseGamma, density_from_tangent};
use crate::doubles::ROOT_OF_HUGE;
use crate::formula::{Form, Signature};
use crate::numeric::landmarks;
use crate::numeric::special::{ln_gamma, ln_rising_excess};
use crate::pearson::{Expansion, Kernel, Pearson, Profile, Ratio, tuned};
use crate::univariate::printed;
use crate::{Formula, Modes, Position, Result, Support, Tails, Tangent, Univariate};

/// The square root of an [`InverseGamma`]: the posterior of a standard deviation.
///
/// Its HPD is found on its own scale, and is not the root of the variance's.
#[derive(Clone)]
pub struct RootInverseGamma {
    variance: InverseGamma,
}

printed!(RootInverseGamma { shape, scale });

impl RootInverseGamma {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("sqrtinvgamma", Form::Shape).labelled(&["", "scale"]);

    /// The square root of `variance`.
    pub fn new(variance: InverseGamma) -> Self {
        Self { variance }
    }

    /// The shape of its square's inverse gamma.
    pub fn shape(&self) -> f64 {
        self.variance.shape()
    }

    /// The scale of its square's inverse gamma.
    pub fn scale(&self) -> f64 {
        self.variance.scale()
    }

    /// The log of the upper tail, where x² would overflow and only a power law is left.
    fn far_ln_tail(&self, x: Position) -> Option<f64> {
        /// Below this, scale / x² is under 1e-20 out there, so that the exponential factor is 1.
        const LARGEST_SCALE: f64 = 1e280;
        let (shape, scale) = (self.shape(), self.scale());
        (x.get() > ROOT_OF_HUGE && scale < LARGEST_SCALE)
            .then(|| shape * (scale.ln() - 2.0 * x.ln()) - ln_gamma(shape + 1.0))
    }

    /// ln of the mean over √(scale / (shape − ½)).
    fn ln_mean_ratio(&self) -> f64 {
        -ln_rising_excess(self.shape() - 0.5, 0.5)
    }
}

impl Univariate for RootInverseGamma {
    density_from_tangent!();
    tuned!();

    fn support(&self) -> Support {
        Support::POSITIVE
    }

    fn tangent(&self, x: Position) -> Tangent {
        if x.get() <= 0.0 {
            return Tangent::OUTSIDE;
        } else if let Some(ln_tail) = self.far_ln_tail(x) {
            let power = 2.0 * self.shape();
            return Tangent { ln_density: ln_tail + power.ln() - x.ln(), slope: -(power + 1.0) / x.get() };
        }
        let Tangent { ln_density, slope } = self.variance.tangent(x * x);
        let x = x.get();
        Tangent { ln_density: ln_density + (2.0 * x).ln(), slope: 2.0 * x * slope + 1.0 / x }.or_outside()
    }

    fn tails(&self, x: Position) -> Tails {
        match self.far_ln_tail(x) {
            Some(ln_tail) => Tails { below: -ln_tail.exp_m1(), above: ln_tail.exp() },
            None if x.get() <= 0.0 => Tails::BEFORE,
            None => self.variance.tails(x * x),
        }
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one((self.scale() / (self.shape() + 0.5)).sqrt()))
    }

    fn mean(&self) -> Result<Option<f64>> {
        let reduced = self.shape() - 0.5;
        Ok(Some(if reduced > 0.0 {
            (self.scale() / reduced).sqrt() * self.ln_mean_ratio().exp()
        } else {
            f64::INFINITY
        }))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let (shape, scale) = (self.shape(), self.scale());
        if shape <= 1.0 {
            return Ok((shape > 0.5).then_some(f64::INFINITY));
        }
        let ln_mean_share = 2.0 * self.ln_mean_ratio() - (0.5 / (shape - 1.0)).ln_1p();
        Ok(Some((-scale / (shape - 1.0) * ln_mean_share.exp_m1()).sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        landmarks::tidy(self.variance.landmarks().into_iter().map(f64::sqrt).collect())
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.shape(), self.scale()])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        Ok(self.variance.draw(generator)?.sqrt())
    }
}

impl Pearson for RootInverseGamma {
    fn profile(&self) -> Profile {
        Profile::Peaked
    }

    fn expansion(&self) -> Option<Expansion> {
        self.variance.expansion_with(self.shape() + 0.5).map(|variance| {
            let mode = variance.mode.sqrt();
            let spread = variance.scale / variance.mode;
            Expansion { mode, scale: mode * spread / 2.0, root: spread / 4.0, ..variance }
        })
    }

    fn kernel(&self) -> Option<Kernel> {
        Kernel::gamma(self.shape(), 0.5, true)
    }

    fn value_at(&self, ratio: Ratio) -> f64 {
        self.variance.value_at(ratio).sqrt()
    }
}
