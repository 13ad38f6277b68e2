//! A density, shifted and scaled.

use std::sync::Arc;

use super::pins::{Pin, Pins};
use crate::family::density_from_tangent;
use crate::numeric::landmarks;
use crate::univariate::printed;
use crate::{
    Error, Formula, Interval, Intervals, Mass, Modes, Position, Region, Result, Rounded, SharedUnivariate,
    Structure, Support, Tails, Tangent, Univariate, check,
};

/// The distribution of `scale · X + shift` for a continuous X. It keeps X's exact answers and their speed.
///
/// ```
/// # use credint_core::{Affine, Normal, Univariate};
/// let fahrenheit = Affine::new(Normal::new(20.0, 5.0)?, 1.8, 32.0)?;
/// assert_eq!((fahrenheit.mean()?, fahrenheit.sd()?), (Some(68.0), Some(9.0)));
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Affine {
    base: SharedUnivariate,
    scale: f64,
    shift: f64,
    /// From its own values back to the base's.
    pins: Pins,
    formula: Option<Formula>,
}

printed!(Affine { base, scale, shift });

impl Affine {
    /// The distribution of `scale · base + shift`. The scale may be negative.
    ///
    /// # Errors
    /// If the scale is zero, the shift is not finite or the base is not continuous.
    pub fn new(base: impl Univariate + Send + Sync + 'static, scale: f64, shift: f64) -> Result<Self> {
        Self::of_shared(Arc::new(base), scale, shift)
    }

    pub(super) fn of_shared(base: SharedUnivariate, scale: f64, shift: f64) -> Result<Self> {
        let support = base.support();
        if !support.is_continuous() {
            return Err(Error::Mismatch(
                "only a density can be shifted and scaled; `transform` also takes counts".into(),
            ));
        }
        check::positive("the scale's size", scale.abs())?;
        check::finite("the shift", shift)?;
        // Edges that meet on paper, as those of uniform(0.1, 1.1) and its copy one higher do, must meet in doubles.
        let pin = |edge: f64| {
            let image = Rounded::from(scale) * edge.into() + shift.into();
            Pin { reported: image.simplest(), exact: edge.into() }
        };
        let edges = base.breaks().into_iter().chain([support.lower, support.upper]);
        let pins =
            Pins::new(edges.map(pin), Position::ONE / scale, Pin { reported: shift, exact: Position::ZERO });
        let this = Self { base, scale, shift, pins, formula: None };
        let range = this.support();
        if range.lower < range.upper { Ok(this) } else { Err(Error::NeedsDraws) }
    }

    /// Attaches the description that [`Univariate::formula`] returns.
    pub fn with_formula(self, formula: Option<Formula>) -> Self {
        Self { formula, ..self }
    }

    /// The distribution of X.
    pub fn base(&self) -> &SharedUnivariate {
        &self.base
    }

    /// The factor that X is multiplied by.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// What is added after scaling.
    pub fn shift(&self) -> f64 {
        self.shift
    }

    fn forward(&self, x: f64) -> f64 {
        let pin = self.pins.iter().find(|pin| pin.exact == x.into());
        pin.map_or(self.scale * x + self.shift, |pin| pin.reported)
    }

    fn back(&self, y: Position) -> Position {
        self.pins.locate(y).exact()
    }

    fn image(&self, interval: Interval) -> Interval {
        Interval::between(self.forward(interval.lower()), self.forward(interval.upper()))
    }

    fn images(&self, points: Vec<f64>) -> Vec<f64> {
        landmarks::tidy(points.into_iter().map(|x| self.forward(x)).collect())
    }
}

impl Univariate for Affine {
    density_from_tangent!();

    fn support(&self) -> Support {
        let Support { lower, upper, .. } = self.base.support();
        let range = self.image(Interval::between(lower, upper));
        Support::continuous(range.lower(), range.upper())
    }

    fn tangent(&self, y: Position) -> Tangent {
        let x = self.pins.locate(y);
        let Tangent { ln_density, slope } = self.base.tangent(x.exact());
        Tangent { ln_density: ln_density + x.slope.abs().ln(), slope: slope * x.slope }
    }

    fn tails(&self, y: Position) -> Tails {
        let tails = self.base.tails(self.back(y));
        if self.scale > 0.0 { tails } else { tails.swapped() }
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        let x = if self.scale > 0.0 { self.base.quantile(p)? } else { self.base.upper_quantile(p)? };
        Ok(self.forward(x))
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        let x = if self.scale > 0.0 { self.base.upper_quantile(p)? } else { self.base.quantile(p)? };
        Ok(self.forward(x))
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        self.base.hpd(mass)?.map(|x| self.forward(x))
    }

    fn intervals(&self, mass: Mass) -> Result<Intervals> {
        let Intervals { median, equal_tailed, hpd, .. } = self.base.intervals(mass)?;
        Ok(Intervals {
            mass,
            median: self.forward(median),
            equal_tailed: self.image(equal_tailed),
            hpd: hpd.map(|x| self.forward(x))?,
        })
    }

    fn modes(&self) -> Result<Modes> {
        let Modes { highest, all } = self.base.modes()?;
        Ok(Modes { highest: highest.map(|x| self.forward(x)), all: self.images(all.0.into_vec()).into() })
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(self.base.mean()?.map(|x| self.forward(x)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(self.base.sd()?.map(|sd| self.scale.abs() * sd))
    }

    fn expect(&self, f: &dyn Fn(Position) -> f64, kinks: &[f64]) -> Result<f64> {
        let kinks: Vec<f64> = kinks.iter().map(|&y| self.back(y.into()).get()).collect();
        self.base.expect(&|x| f(x * self.scale + self.shift), &kinks)
    }

    fn landmarks(&self) -> Vec<f64> {
        self.images(self.base.landmarks())
    }

    fn breaks(&self) -> Vec<f64> {
        self.images(self.base.breaks())
    }

    fn structure(&self) -> Structure<'_> {
        let (scale, shift) = (self.scale, self.shift);
        Structure::Image { base: self.base.clone(), f: Arc::new(move |x| scale * x + shift) }
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        Ok(self.forward(self.base.draw(generator)?))
    }
}
