use crate::family::density_from_tangent;
use crate::{
    Error, Formula, Interval, Intervals, Mass, Modes, Point, Region, Result, Support, Tails, Tangent,
    Univariate, check,
};

/// The distribution of `scale · X + shift` for a continuous X. It keeps X's exact answers and their speed.
#[derive(Debug, Clone)]
pub struct Affine<D> {
    base: D,
    scale: f64,
    shift: f64,
    formula: Option<Formula>,
}

impl<D: Univariate> Affine<D> {
    /// Fails if the scale is zero or the base is not continuous.
    pub fn new(base: D, scale: f64, shift: f64) -> Result<Self> {
        if !base.support().is_continuous() {
            return Err(Error::NoAnswer(
                "only a density can be shifted and scaled; `transform` also takes counts".into(),
            ));
        }
        check::positive("the scale's size", scale.abs())?;
        Ok(Self { base, scale, shift: check::finite("the shift", shift)?, formula: None })
    }

    /// Attaches the description that [`Univariate::formula`] returns.
    pub fn with_formula(self, formula: Option<Formula>) -> Self {
        Self { formula, ..self }
    }

    fn forward(&self, x: f64) -> f64 {
        self.scale * x + self.shift
    }

    fn back(&self, y: Point) -> Point {
        (y - self.shift) / self.scale
    }

    fn image(&self, interval: Interval) -> Interval {
        Interval::between(self.forward(interval.lower()), self.forward(interval.upper()))
    }

    fn images(&self, points: Vec<f64>) -> Vec<f64> {
        crate::numeric::landmarks::tidy(points.into_iter().map(|x| self.forward(x)).collect())
    }
}

impl<D: Univariate> Univariate for Affine<D> {
    density_from_tangent!();

    fn support(&self) -> Support {
        let Support { lower, upper, .. } = self.base.support();
        let range = self.image(Interval::between(lower, upper));
        Support::continuous(range.lower(), range.upper())
    }

    fn tangent(&self, y: Point) -> Tangent {
        let Tangent { ln_density, slope } = self.base.tangent(self.back(y));
        Tangent { ln_density: ln_density - self.scale.abs().ln(), slope: slope / self.scale }
    }

    fn tails(&self, y: Point) -> Tails {
        let tails = self.base.tails(self.back(y));
        if self.scale > 0.0 { tails } else { tails.swapped() }
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        Ok(self.forward(if self.scale > 0.0 { self.base.quantile(p) } else { self.base.upper_quantile(p) }?))
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        Ok(self.forward(if self.scale > 0.0 { self.base.upper_quantile(p) } else { self.base.quantile(p) }?))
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
        Ok(Modes { highest: highest.map(|x| self.forward(x)), all: self.images(all.into_vec()).into() })
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(self.base.mean()?.map(|x| self.forward(x)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(self.base.sd()?.map(|sd| self.scale.abs() * sd))
    }

    fn expect(&self, f: &dyn Fn(Point) -> f64, kinks: &[f64]) -> Result<f64> {
        let kinks: Vec<f64> = kinks.iter().map(|&y| self.back(y.into()).get()).collect();
        self.base.expect(&|x| f(x * self.scale + self.shift), &kinks)
    }

    fn landmarks(&self) -> Vec<f64> {
        self.images(self.base.landmarks())
    }

    fn breaks(&self) -> Vec<f64> {
        self.images(self.base.breaks())
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut crate::simulate::Generator) -> Result<f64> {
        Ok(self.forward(self.base.draw(generator)?))
    }
}
