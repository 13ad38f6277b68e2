//! The one trait.

use std::fmt;
use std::sync::Arc;

use crate::hpd::{self, Landscape};
use crate::numeric::{expectation, invert, landmarks, local};
use crate::{
    Brief, Formula, Interval, Intervals, Kind, Mass, Modes, Position, Region, Result, Structure, Support,
    Tails, Tangent, check, moments,
};

/// A distribution of any type that threads can share.
pub type SharedUnivariate = Arc<dyn Univariate + Send + Sync>;

/// A distribution of one number.
///
/// Three methods are required. The rest follow from them, and are overridden for accuracy or speed.
///
/// | To find | Call |
/// |---|---|
/// | Intervals | [`hpd`](Self::hpd), [`equal_tailed`](Self::equal_tailed), [`intervals`](Self::intervals) |
/// | Probabilities | [`cdf`](Self::cdf), [`sf`](Self::sf), [`probability_between`](Self::probability_between) |
/// | The density | [`density`](Self::density), [`ln_density`](Self::ln_density), [`modes`](Self::modes) |
/// | Quantiles | [`quantile`](Self::quantile), [`upper_quantile`](Self::upper_quantile) |
/// | Moments | [`mean`](Self::mean), [`sd`](Self::sd), [`variance`](Self::variance), [`expect`](Self::expect) |
///
/// The solver hooks come last: [`breaks`](Self::breaks), [`landmarks`](Self::landmarks),
/// [`ln_density_at`](Self::ln_density_at), [`tangent`](Self::tangent) and [`tails`](Self::tails). A caller has no need
/// of them, but an implementor may override them to tell the solvers more.
///
/// # Errors
/// A method whose solver cannot meet its tolerance returns [`Error::Accuracy`](crate::Error::Accuracy). Those that
/// return a plain double give NaN instead.
///
/// # Examples
///
/// ```
/// use credint_core::{Mass, Support, Univariate};
///
/// struct Logistic;
///
/// impl Univariate for Logistic {
///     fn support(&self) -> Support { Support::REAL }
///     fn ln_density(&self, x: f64) -> f64 { -x.abs() - 2.0 * (-x.abs()).exp().ln_1p() }
///     fn cdf(&self, x: f64) -> f64 { 1.0 / (1.0 + (-x).exp()) }
/// }
///
/// let region = Logistic.hpd(Mass::P95)?;
/// assert!((region.span().upper() - 39f64.ln()).abs() < 1e-12);
/// # Ok::<(), credint_core::Error>(())
/// ```
pub trait Univariate {
    /// The range and the kind of values.
    fn support(&self) -> Support;

    /// The log of the density, or for a count of the probability.
    fn ln_density(&self, x: f64) -> f64;

    /// P(X ≤ x).
    fn cdf(&self, x: f64) -> f64;

    /// The density, or for a count the probability.
    fn density(&self, x: f64) -> f64 {
        self.ln_density(x).exp()
    }

    /// P(X > x). Override it to keep small upper tails accurate.
    fn sf(&self, x: f64) -> f64 {
        1.0 - self.cdf(x)
    }

    /// P(lower < X ≤ upper), accurate for narrow intervals and far tails too. It is zero unless `lower < upper`.
    ///
    /// ```
    /// # use credint_core::{Binomial, Univariate};
    /// let one_or_two = Binomial::new(3.0, 0.5)?.probability_between(0.0, 2.0)?;
    /// assert!((one_or_two - 0.75).abs() < 1e-15);
    /// # Ok::<(), credint_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If either end is NaN.
    fn probability_between(&self, lower: f64, upper: f64) -> Result<f64> {
        check::that(!lower.is_nan(), "the lower end", lower, "a number")?;
        check::that(!upper.is_nan(), "the upper end", upper, "a number")?;
        self.probability(lower.into(), upper.into())
    }

    /// [`Self::probability_between`] two positions, which are finer than doubles.
    fn probability(&self, lower: Position, upper: Position) -> Result<f64> {
        expectation::probability(&self, lower, upper)
    }

    /// The least x with P(X ≤ x) ≥ p.
    ///
    /// # Errors
    /// Unless `p` is from 0 to 1.
    fn quantile(&self, p: f64) -> Result<f64> {
        invert::quantile(&self, invert::Tail::Below(p), &[])
    }

    /// The least x with P(X > x) ≤ p.
    ///
    /// # Errors
    /// Unless `p` is from 0 to 1.
    fn upper_quantile(&self, p: f64) -> Result<f64> {
        invert::quantile(&self, invert::Tail::Above(p), &[])
    }

    /// The interval that leaves the same probability on each side.
    fn equal_tailed(&self, mass: Mass) -> Result<Interval> {
        Ok(Interval::between(self.quantile(mass.tail())?, self.upper_quantile(mass.tail())?))
    }

    /// The highest-density region: the smallest set that holds `mass`.
    fn hpd(&self, mass: Mass) -> Result<Region> {
        hpd::by_threshold(&self, mass)
    }

    /// The median and both intervals.
    fn intervals(&self, mass: Mass) -> Result<Intervals> {
        Intervals::one_by_one(self, mass)
    }

    /// The peaks of the density.
    fn modes(&self) -> Result<Modes> {
        Ok(self.landscape()?.modes())
    }

    /// The mean: infinite where one tail diverges, and None where both do.
    fn mean(&self) -> Result<Option<f64>> {
        moments::mean(&self)
    }

    /// The standard deviation: infinite where the variance diverges, and None where the mean is not finite.
    fn sd(&self) -> Result<Option<f64>> {
        moments::sd(&self, self.mean()?)
    }

    /// The variance: infinite where it diverges, and None where the mean is not finite.
    fn variance(&self) -> Result<Option<f64>> {
        Ok(self.sd()?.map(|sd| sd * sd))
    }

    /// The expectation of `f`, which is smooth except at `kinks`. It is infinite or NaN where it diverges.
    fn expect(&self, f: &dyn Fn(Position) -> f64, kinks: &[f64]) -> Result<f64> {
        expectation::expect(&self, f, kinks)
    }

    /// How the distribution would be written, where it has a closed form.
    fn formula(&self) -> Option<Formula> {
        None
    }

    /// One random value, from any of `rand`'s generators. The default inverts the cdf.
    ///
    /// [`Sampler`](crate::simulate::Sampler) makes a `rand` distribution of it.
    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        use rand::RngExt;
        self.quantile(generator.sample(rand::distr::Open01))
    }

    // The rest is what the solvers ask of a distribution.

    /// Solver hook: the points inside the support where the density has a jump, a kink or a pole.
    fn breaks(&self) -> Vec<f64> {
        Vec::new()
    }

    /// Solver hook: ascending points that resolve the density. They are about half a local standard deviation apart
    /// near every peak, and reach far into the tails. Scans, quadrature and plots start from them.
    fn landmarks(&self) -> Vec<f64> {
        landmarks::from_quantiles(&self)
    }

    /// Solver hook: [`Self::ln_density`] at a position finer than a double.
    fn ln_density_at(&self, x: Position) -> f64 {
        local::ln_density_near_bound(self.support(), x, |x| self.ln_density(x))
    }

    /// Solver hook: the log density and its derivative. The default differentiates numerically.
    fn tangent(&self, x: Position) -> Tangent {
        local::tangent(self.support(), &self.breaks(), x, |x| self.ln_density_at(x))
    }

    /// Solver hook: both tails at a position finer than a double.
    fn tails(&self, x: Position) -> Tails {
        let support = self.support();
        if x < support.lower.into() {
            return Tails::BEFORE;
        } else if x >= support.upper.into() {
            return Tails::AFTER;
        }
        let at = if support.kind == Kind::Integer { x.floor() } else { x.get() };
        let tails = Tails { below: self.cdf(at), above: self.sf(at) };
        if support.is_continuous() { local::shifted(tails, x.rest(), || self.ln_density(at)) } else { tails }
    }

    /// The density's monotone stretches. Override it only to cache the result.
    #[doc(hidden)]
    fn landscape(&self) -> Result<Arc<Landscape>> {
        Landscape::of(&self).map(Arc::new)
    }

    /// What the distribution is made from, so that expectations can be taken over its parts.
    #[doc(hidden)]
    fn structure(&self) -> Structure<'_> {
        Structure::Whole
    }
}

macro_rules! described {
    ($($object:ty),*) => {$(
        impl fmt::Display for $object {
            /// Its formula, or else its kind and range.
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                describe(self, f)
            }
        }

        impl fmt::Debug for $object {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                // `{:#?}` asks for a layout, and must not round the parameters as `{:#}` does.
                write!(f, "{self}")
            }
        }
    )*};
}
described!(dyn Univariate + '_, dyn Univariate + Send + Sync + '_);

/// Writes any distribution: its formula, or else its kind and range.
pub(crate) fn describe(distribution: &(impl Univariate + ?Sized), f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if let Some(formula) = distribution.formula() {
        return fmt::Display::fmt(&formula, f);
    }
    let Support { lower, upper, kind } = distribution.support();
    let what = match kind {
        Kind::Continuous => "a density",
        Kind::Integer => "a count",
        Kind::Empirical => "a list of values",
    };
    write!(f, "{what} from {} to {}", Brief(lower), Brief(upper))
}

/// `Display` by [`describe`], and a `Debug` that shows these getters and none of the caches.
macro_rules! printed {
    ($type:ident { $($getter:ident),* }) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                crate::univariate::describe(self, f)
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($type))$(.field(stringify!($getter), &self.$getter()))*.finish()
            }
        }
    };
}
pub(crate) use printed;

macro_rules! forward {
    ($($pointer:ty),*) => {$(
        #[warn(clippy::missing_trait_methods)]
        impl<D: Univariate + ?Sized> Univariate for $pointer {
            fn support(&self) -> Support { (**self).support() }
            fn ln_density(&self, x: f64) -> f64 { (**self).ln_density(x) }
            fn cdf(&self, x: f64) -> f64 { (**self).cdf(x) }
            fn density(&self, x: f64) -> f64 { (**self).density(x) }
            fn sf(&self, x: f64) -> f64 { (**self).sf(x) }
            fn probability_between(&self, lower: f64, upper: f64) -> Result<f64> { (**self).probability_between(lower, upper) }
            fn probability(&self, lower: Position, upper: Position) -> Result<f64> { (**self).probability(lower, upper) }
            fn quantile(&self, p: f64) -> Result<f64> { (**self).quantile(p) }
            fn upper_quantile(&self, p: f64) -> Result<f64> { (**self).upper_quantile(p) }
            fn equal_tailed(&self, mass: Mass) -> Result<Interval> { (**self).equal_tailed(mass) }
            fn hpd(&self, mass: Mass) -> Result<Region> { (**self).hpd(mass) }
            fn intervals(&self, mass: Mass) -> Result<Intervals> { (**self).intervals(mass) }
            fn modes(&self) -> Result<Modes> { (**self).modes() }
            fn mean(&self) -> Result<Option<f64>> { (**self).mean() }
            fn sd(&self) -> Result<Option<f64>> { (**self).sd() }
            fn variance(&self) -> Result<Option<f64>> { (**self).variance() }
            fn expect(&self, f: &dyn Fn(Position) -> f64, kinks: &[f64]) -> Result<f64> { (**self).expect(f, kinks) }
            fn landmarks(&self) -> Vec<f64> { (**self).landmarks() }
            fn breaks(&self) -> Vec<f64> { (**self).breaks() }
            fn landscape(&self) -> Result<Arc<Landscape>> { (**self).landscape() }
            fn ln_density_at(&self, x: Position) -> f64 { (**self).ln_density_at(x) }
            fn tangent(&self, x: Position) -> Tangent { (**self).tangent(x) }
            fn tails(&self, x: Position) -> Tails { (**self).tails(x) }
            fn structure(&self) -> Structure<'_> { (**self).structure() }
            fn formula(&self) -> Option<Formula> { (**self).formula() }
            #[cfg(feature = "rand")]
            fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> { (**self).draw(generator) }
        }
    )*};
}
forward!(&D, Box<D>, Arc<D>);

/// The three methods on doubles, for a type that implements `ln_density_at` and `tails`.
macro_rules! in_doubles {
    () => {
        fn ln_density(&self, x: f64) -> f64 {
            self.ln_density_at(x.into())
        }

        fn cdf(&self, x: f64) -> f64 {
            self.tails(x.into()).below
        }

        fn sf(&self, x: f64) -> f64 {
            self.tails(x.into()).above
        }
    };
}
pub(crate) use in_doubles;

/// Both quantiles, for a type whose landmarks are cheap enough to bracket them.
macro_rules! quantiles_from_landmarks {
    () => {
        fn quantile(&self, p: f64) -> crate::Result<f64> {
            crate::numeric::invert::quantile(self, crate::numeric::invert::Tail::Below(p), &self.landmarks())
        }

        fn upper_quantile(&self, p: f64) -> crate::Result<f64> {
            crate::numeric::invert::quantile(self, crate::numeric::invert::Tail::Above(p), &self.landmarks())
        }
    };
}
pub(crate) use quantiles_from_landmarks;

/// `landscape`, for a type with a [`hpd::Cache`] in a field of that name.
macro_rules! cached_landscape {
    () => {
        fn landscape(&self) -> crate::Result<std::sync::Arc<crate::hpd::Landscape>> {
            self.landscape.get_or_init(|| crate::hpd::Landscape::of(self).map(std::sync::Arc::new)).clone()
        }
    };
}
pub(crate) use cached_landscape;
