use std::sync::{Arc, OnceLock};

use super::preimages::Piece;
use super::{Atoms, LogAxis, LogScale, branches};
use crate::family::density_from_tangent;
use crate::moments::{self, NEGLIGIBLE};
use crate::numeric::invert::{self, Tail};
use crate::numeric::{expectation, landmarks};
use crate::structure::flattened;
use crate::univariate::cached_landscape;
use crate::{
    Brief, Error, Formula, Jet, Position, Result, SharedFunction, SharedUnivariate, Structure, Support,
    Tails, Tangent, Univariate, hpd,
};

/// Every value is looked up in every monotone piece, so the cost grows with the square of their number.
const MOST_PIECES: usize = 100;
/// A log density that no weight or Jacobian can bring back into the range of doubles.
const LN_NOTHING: f64 = -1e4;

/// The distribution of f(X) for any X: a [`Transformed`] density, or the [`Atoms`] of a count or of draws.
pub fn transform(
    base: SharedUnivariate,
    f: impl Fn(Jet) -> Jet + Send + Sync + 'static,
    formula: Option<Formula>,
) -> Result<SharedUnivariate> {
    Ok(match base.support().is_continuous() {
        true => Arc::new(Transformed { formula, ..Transformed::of_shared(base, Arc::new(f))? }),
        false => Arc::new(Atoms::image(base, Arc::new(f))?.with_formula(formula)),
    })
}

pub(super) fn undefined(share: f64) -> Error {
    Error::Undefined(format!("the function is undefined on {:.3}% of the mass", Brief(100.0 * share)))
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
    f: SharedFunction,
    pieces: Vec<Piece>,
    support: Support,
    formula: Option<Formula>,
    landmarks: OnceLock<Vec<f64>>,
    mean: OnceLock<Result<Option<f64>>>,
    landscape: hpd::Cache,
}

/// The same function of the base's log scale, if it spreads out mass that lies beyond the reach of doubles.
fn resolved(base: SharedUnivariate, f: SharedFunction) -> Result<(SharedUnivariate, SharedFunction)> {
    let Some(axis) = LogAxis::of(&base) else { return Ok((base, f)) };
    let at = |t: f64| f(axis.position(t.into())).position();
    // Where the function has all but reached a finite limit, its values are no finer than its arguments.
    let spreads = |edge: f64| !(at(edge).minus(at(2.0 * edge)).abs() < 1e-250);
    if !axis.overflowing_edges(&base).any(spreads) {
        return Ok((base, f));
    }
    Ok((Arc::new(LogScale::new(base, axis)?), Arc::new(move |t| f(axis.position(t)))))
}

impl Transformed {
    /// Fails if `f` is undefined or constant on a real share of the mass, or has more than 100 monotone pieces
    /// there, or if the base is not continuous.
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
        let (base, f) = flattened(base, f);
        let (base, f) = resolved(base, f)?;
        let mut pieces = Vec::new();
        // The mass on which the function is undefined, and that on which doubles cannot tell its values apart.
        let (mut lost, mut constant) = (0.0, 0.0);
        for branch in branches::split(&base, &*f)? {
            let (start, end) = (base.tails(branch.lower), base.tails(branch.upper));
            let (first, last) = branch.end_values();
            if !branch.is_defined() || (first == last && !first.get().is_finite()) {
                lost += start.until(end);
                continue;
            }
            match Piece::new(&*f, branch, start, end) {
                piece if piece.range.lower < piece.range.upper => pieces.push(piece),
                piece => constant += piece.mass(),
            }
        }
        if (lost + constant).is_nan() {
            return Err(Error::Accuracy("a probability"));
        } else if lost > NEGLIGIBLE {
            return Err(undefined(lost));
        }
        let with_mass = pieces.iter().filter(|piece| piece.mass() > NEGLIGIBLE).count();
        if constant > NEGLIGIBLE || !(1..=MOST_PIECES).contains(&with_mass) {
            return Err(Error::NeedsDraws);
        }
        let lower = pieces.iter().map(|piece| piece.range.lower).fold(f64::INFINITY, f64::min);
        let upper = pieces.iter().map(|piece| piece.range.upper).fold(f64::NEG_INFINITY, f64::max);
        Ok(Self {
            base,
            f,
            pieces,
            support: Support::continuous(lower, upper),
            formula: None,
            landmarks: OnceLock::new(),
            mean: OnceLock::new(),
            landscape: OnceLock::new(),
        })
    }

    /// One piece's share of the density.
    fn tangent_of(&self, piece: &Piece, y: Position) -> Tangent {
        // At a piece's end the density is its limit from inside.
        let y = match piece.range {
            range if y == range.lower.into() => y.nudged(1.0),
            range if y == range.upper.into() => y.nudged(-1.0),
            _ => y,
        };
        let horizon = piece.horizons.iter().find(|&&(limit, offset)| y.minus(limit).abs() < offset.abs());
        let Some(&(limit, offset)) = horizon else { return self.by_inverse(piece, y) };
        // Only a power law has mass out there, and it goes on as one.
        let last = self.by_inverse(piece, Position::sum(limit, offset));
        let (power, distance) = (last.slope * offset, y.minus(limit));
        if last.ln_density < LN_NOTHING {
            return Tangent::OUTSIDE;
        }
        Tangent { ln_density: last.ln_density + power * (distance / offset).ln(), slope: power / distance }
            .or_outside()
    }

    fn by_inverse(&self, piece: &Piece, y: Position) -> Tangent {
        let at = match piece.preimage(&*self.f, y) {
            Ok((_, Some(at))) => at,
            Ok((_, None)) => return Tangent::OUTSIDE,
            Err(_) => return Tangent { ln_density: f64::NAN, slope: 0.0 },
        };
        let base = self.base.tangent(at.x);
        let tangent = Tangent {
            ln_density: base.ln_density + at.step.ln() - at.slope.abs().ln(),
            slope: (base.slope * at.step - at.curvature / at.slope) / at.slope,
        };
        tangent.or_outside()
    }

    /// Whether the function rises throughout (true) or falls throughout (false).
    fn direction(&self) -> Option<bool> {
        let rising = self.pieces[0].branch.is_rising();
        let follows = |pair: &[Piece]| {
            let (first, second) = (pair[0].range, pair[1].range);
            if rising { first.upper <= second.lower } else { first.lower >= second.upper }
        };
        (self.pieces.iter().all(|piece| piece.branch.is_rising() == rising)
            && self.pieces.windows(2).all(follows))
        .then_some(rising)
    }

    fn at_tail(&self, tail: Tail) -> Result<f64> {
        if let Some(rising) = self.direction() {
            let x = match if rising { tail } else { tail.mirrored() } {
                Tail::Below(p) => self.base.quantile(p)?,
                Tail::Above(p) => self.base.upper_quantile(p)?,
            };
            // The base's quantile serves unless rounding it would show, as beside a pole.
            let y = (self.f)(Jet::variable(x.into(), x));
            if y.get().is_finite() && x.is_normal() && y.slope().abs() <= 1e3 * y.get().abs() {
                return Ok(y.get());
            }
        }
        let y = invert::quantile(self, tail, &self.landmarks())?;
        let is_resolved = |piece: &Piece| {
            let (first, last) = piece.branch.end_values();
            let (least, most) = (first.get().min(last.get()), first.get().max(last.get()));
            let is_at = |end: f64, limit: f64| {
                limit.is_infinite() && end.abs() < 1e150 && (y - end).abs() <= 1e-9 * end.abs()
            };
            !is_at(least, piece.range.lower) && !is_at(most, piece.range.upper)
        };
        if self.pieces.iter().all(is_resolved) {
            Ok(y)
        } else {
            Err(Error::Accuracy("a quantile of the transform"))
        }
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
        Tangent::sum(holding.map(|piece| self.tangent_of(piece, y)))
    }

    fn tails(&self, y: Position) -> Tails {
        let mut sum = Tails { below: 0.0, above: 0.0 };
        for piece @ Piece { branch, start, end, range, .. } in &self.pieces {
            let (below, above) = if y <= range.lower.into() {
                (0.0, piece.mass())
            } else if y >= range.upper.into() {
                (piece.mass(), 0.0)
            } else {
                let Ok((x, _)) = piece.preimage(&*self.f, y) else { return Tails::UNKNOWN };
                let here = self.base.tails(x);
                let before = expectation::mass_between(&self.base, (branch.lower, *start), (x, here));
                let after = expectation::mass_between(&self.base, (x, here), (branch.upper, *end));
                if branch.is_rising() { (before, after) } else { (after, before) }
            };
            sum = Tails {
                below: (sum.below + below).clamp(0.0, 1.0),
                above: (sum.above + above).clamp(0.0, 1.0),
            };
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
            for &kink in kinks.iter().filter(|&&kink| range.lower < kink && kink < range.upper) {
                preimages.push(branch.invert(&*self.f, kink.into())?.get());
            }
        }
        let composed =
            |x: Position| Some((self.f)(x.into()).position()).filter(|y| !y.get().is_nan()).map_or(0.0, f);
        self.base.expect(&composed, &preimages)
    }

    fn landmarks(&self) -> Vec<f64> {
        let image = |piece: &Piece| {
            let table = &piece.branch.table;
            table[1..table.len() - 1].iter().map(|(_, y)| y.get()).collect()
        };
        self.landmarks.get_or_init(|| landmarks::pool(self.pieces.iter().map(image))).clone()
    }

    fn breaks(&self) -> Vec<f64> {
        let ends = self.pieces.iter().flat_map(|piece| [piece.range.lower, piece.range.upper]);
        landmarks::tidy(ends.filter(|&y| self.support.lower < y && y < self.support.upper).collect())
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Image { base: self.base.clone(), f: self.f.clone() }
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        Ok((self.f)(self.base.draw(generator)?.into()).get())
    }
}
