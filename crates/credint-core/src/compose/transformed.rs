//! The distribution of a function of one other.

use std::sync::{Arc, OnceLock};

use super::preimages::Piece;
use super::{Atoms, LogAxis, LogScale, branches};
use crate::family::density_from_tangent;
use crate::moments::{self, NEGLIGIBLE};
use crate::numeric::invert::{self, Tail};
use crate::numeric::landmarks;
use crate::structure::{Function, flattened};
use crate::univariate::{cached_landscape, printed};
use crate::{
    Error, Formula, Jet, Position, Result, SharedFunction, SharedUnivariate, Structure, Support, Tails,
    Tangent, Univariate, hpd,
};

/// Every value is looked up in every monotone piece, so the cost grows with the square of their number.
const MOST_PIECES: usize = 100;
/// A function may magnify its argument's rounding this much, which still leaves its value thirteen digits.
const MOST_MAGNIFIED: f64 = 1e3;
/// A function that moves less than this beyond the reach of doubles has its values there beyond their reach too.
const LEAST_SPREAD: f64 = 1e-250;

/// The distribution of f(X) for any X: a [`Transformed`] density, or the [`Atoms`] of a count or of draws.
///
/// `formula` is how the result is to be printed.
///
/// ```
/// # use std::sync::Arc;
/// # use credint_core::{Binomial, Univariate, transform};
/// let lead = transform(Arc::new(Binomial::new(4.0, 0.5)?), |heads| (2.0 * heads - 4.0).abs(), None)?;
/// assert!((lead.density(2.0) - 0.5).abs() < 1e-15);
/// # Ok::<(), credint_core::Error>(())
/// ```
///
/// # Errors
/// [`Error::Undefined`] if `f` is undefined on a real share of the mass, and [`Error::NeedsDraws`] if the result has
/// no exact form.
pub fn transform(
    base: SharedUnivariate,
    f: impl Fn(Jet) -> Jet + Send + Sync + 'static,
    formula: Option<Formula>,
) -> Result<SharedUnivariate> {
    Ok(if base.support().is_continuous() {
        Arc::new(Transformed { formula, ..Transformed::of_shared(base, Arc::new(f))? })
    } else {
        Arc::new(Atoms::image(base, Arc::new(f))?.with_formula(formula))
    })
}

/// The distribution of f(X), for a continuous X and a piecewise monotone f.
///
/// ```
/// # use credint_core::{Beta, Transformed, Univariate};
/// let odds = Transformed::new(Beta::new(9.0, 5.0)?, |p| p / (1.0 - p))?;
/// assert!((odds.mean()?.unwrap() - 2.25).abs() < 1e-13);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Transformed {
    base: SharedUnivariate,
    /// What `f` is taken of: the base, or its own base if it is a transform too, and perhaps on a log scale.
    argument: SharedUnivariate,
    f: SharedFunction,
    pieces: Vec<Piece>,
    support: Support,
    formula: Option<Formula>,
    landmarks: OnceLock<Vec<f64>>,
    mean: OnceLock<Result<Option<f64>>>,
    landscape: hpd::Cache,
}

printed!(Transformed { base, support, formula });

/// The same function of the base's log scale, if it spreads out mass that lies beyond the reach of doubles.
fn resolved(base: SharedUnivariate, f: SharedFunction) -> Result<(SharedUnivariate, SharedFunction)> {
    let Some(axis) = LogAxis::of(&base) else { return Ok((base, f)) };
    let at = |t: f64| f(axis.position(t.into())).position();
    let spreads = |edge: f64| !(at(edge).minus(at(2.0 * edge)).abs() < LEAST_SPREAD);
    if !axis.overflowing_edges(&base).any(spreads) {
        return Ok((base, f));
    }
    Ok((Arc::new(LogScale::new(base, axis)?), Arc::new(move |t| f(axis.position(t)))))
}

/// The monotone pieces of `f`. Fails unless they hold all of the base's mass, and are few enough.
fn pieces_of(base: &SharedUnivariate, f: Function<'_>) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut undefined_mass = 0.0;
    // Where doubles cannot tell the function's values apart, the result has a point mass.
    let mut point_mass = 0.0;
    for branch in branches::split(base, f)? {
        let (start, end) = (base.tails(branch.lower), base.tails(branch.upper));
        let (first, last) = (branch.first().y, branch.last().y);
        if !branch.is_defined() || (first == last && !first.get().is_finite()) {
            undefined_mass += start.until(end);
            continue;
        }
        let piece = Piece::new(f, branch, start, end);
        if piece.range.lower < piece.range.upper {
            pieces.push(piece);
        } else {
            point_mass += piece.mass();
        }
    }
    if (undefined_mass + point_mass).is_nan() {
        return Err(Error::Accuracy("a probability"));
    } else if undefined_mass > NEGLIGIBLE {
        return Err(Error::undefined_on("the function", undefined_mass));
    }
    let with_mass = pieces.iter().filter(|piece| piece.mass() > NEGLIGIBLE).count();
    if point_mass > NEGLIGIBLE || !(1..=MOST_PIECES).contains(&with_mass) {
        return Err(Error::NeedsDraws);
    }
    Ok(pieces)
}

impl Transformed {
    /// The distribution of `f` of `base`. The function takes [`Jet`]s, which carry its derivatives along.
    ///
    /// # Errors
    /// If `f` is undefined or constant on a real share of the mass, or has more than 100 monotone pieces there, or if
    /// the base is not continuous.
    pub fn new(
        base: impl Univariate + Send + Sync + 'static,
        f: impl Fn(Jet) -> Jet + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::of_shared(Arc::new(base), Arc::new(f))
    }

    pub(super) fn of_shared(base: SharedUnivariate, f: SharedFunction) -> Result<Self> {
        if !base.support().is_continuous() {
            return Err(Error::Mismatch(
                "a change of variables needs a density; `transform` also takes counts".into(),
            ));
        }
        let (argument, f) = flattened(base.clone(), f);
        let (argument, f) = resolved(argument, f)?;
        let pieces = pieces_of(&argument, &*f)?;
        let support = Support::covering(pieces.iter().flat_map(Piece::ends));
        Ok(Self {
            base,
            argument,
            f,
            pieces,
            support,
            formula: None,
            landmarks: OnceLock::new(),
            mean: OnceLock::new(),
            landscape: OnceLock::new(),
        })
    }

    /// The distribution that the function is taken of.
    pub fn base(&self) -> &SharedUnivariate {
        &self.base
    }

    /// Whether the function rises throughout, or falls throughout.
    fn is_monotone(&self) -> bool {
        let is_rising = self.pieces[0].branch.is_rising();
        let follows = |pair: &[Piece]| {
            let (first, second) = (pair[0].range, pair[1].range);
            if is_rising { first.upper <= second.lower } else { first.lower >= second.upper }
        };
        self.pieces.iter().all(|piece| piece.branch.is_rising() == is_rising)
            && self.pieces.windows(2).all(follows)
    }

    /// The image of the base's quantile under a monotone function. None where its rounding would show, as
    /// beside a pole.
    fn image_of_quantile(&self, tail: Tail) -> Result<Option<f64>> {
        let of_base = if self.pieces[0].branch.is_rising() { tail } else { tail.mirrored() };
        let x = match of_base {
            Tail::Below(p) => self.argument.quantile(p)?,
            Tail::Above(p) => self.argument.upper_quantile(p)?,
        };
        let y = (self.f)(Jet::variable(x.into(), x));
        let is_accurate =
            y.get().is_finite() && x.is_normal() && y.slope().abs() <= MOST_MAGNIFIED * y.get().abs();
        Ok(is_accurate.then_some(y.get()))
    }

    fn at_tail(&self, tail: Tail) -> Result<f64> {
        if self.is_monotone()
            && let Some(y) = self.image_of_quantile(tail)?
        {
            return Ok(y);
        }
        let y = invert::quantile(self, tail, &self.landmarks())?;
        if self.pieces.iter().any(|piece| piece.is_cut_short_at(y)) {
            return Err(Error::Accuracy("a quantile of the transform"));
        }
        Ok(y)
    }
}

impl Univariate for Transformed {
    density_from_tangent!();
    cached_landscape!();

    fn support(&self) -> Support {
        self.support
    }

    fn tangent(&self, y: Position) -> Tangent {
        let holding = self.pieces.iter().filter(|piece| piece.range.holds(y));
        Tangent::sum(holding.map(|piece| piece.tangent(&self.argument, &*self.f, y)))
    }

    fn tails(&self, y: Position) -> Tails {
        let mut sum = Tails::ZERO;
        for piece in &self.pieces {
            let Ok(share) = piece.tails(&self.argument, &*self.f, y) else { return Tails::UNKNOWN };
            sum.below = (sum.below + share.below).clamp(0.0, 1.0);
            sum.above = (sum.above + share.above).clamp(0.0, 1.0);
        }
        sum
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        self.at_tail(Tail::Below(p))
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        self.at_tail(Tail::Above(p))
    }

    fn mean(&self) -> Result<Option<f64>> {
        self.mean.get_or_init(|| moments::mean(self)).clone()
    }

    /// Integrates on the base's scale, which needs no inverse and has no Jacobian.
    fn expect(&self, f: &dyn Fn(Position) -> f64, kinks: &[f64]) -> Result<f64> {
        let mut preimages = Vec::new();
        for Piece { branch, range, .. } in &self.pieces {
            preimages.extend([branch.lower.get(), branch.upper.get()]);
            for &kink in kinks.iter().filter(|&&kink| range.surrounds(kink)) {
                preimages.push(branch.invert(&*self.f, kink.into())?.get());
            }
        }
        let composed = |x: Position| {
            let y = (self.f)(x.into()).position();
            // The function is undefined only on a negligible mass.
            if y.get().is_nan() { 0.0 } else { f(y) }
        };
        self.argument.expect(&composed, &preimages)
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.get_or_init(|| landmarks::pool(self.pieces.iter().map(Piece::landmarks))).clone()
    }

    fn breaks(&self) -> Vec<f64> {
        let ends = self.pieces.iter().flat_map(Piece::ends);
        landmarks::tidy(ends.filter(|&y| self.support.surrounds(y)).collect())
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Image { base: self.argument.clone(), f: self.f.clone() }
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        Ok((self.f)(self.argument.draw(generator)?.into()).get())
    }
}

impl LogAxis {
    /// The distribution of a density's coordinate. The axis must cover its support.
    ///
    /// # Errors
    /// If the mass beyond the reach of doubles cannot be followed.
    pub fn rescaled<'a>(self, distribution: &'a dyn Univariate) -> Result<Box<dyn Univariate + 'a>> {
        Ok(match distribution.structure() {
            // The function keeps the digits of a value that no double holds, whether or not that tail is a power law.
            Structure::Image { base, f } => {
                Box::new(Transformed::of_shared(base, Arc::new(move |x| self.coordinate_of(f(x))))?)
            }
            _ => Box::new(LogScale::new(distribution, self)?),
        })
    }
}
