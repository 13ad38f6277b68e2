use std::sync::{Arc, OnceLock};

use super::Atoms;
use super::branches::{self, Branch};
use crate::family::density_from_tangent;
use crate::numeric::invert::{self, Tail};
use crate::numeric::{expectation, landmarks};
use crate::univariate::cached_landscape;
use crate::{Brief, Error, Formula, Jet, Point, Result, Shared, Support, Tails, Tangent, Univariate, hpd};

/// The share of the mass on which a function may be undefined or constant without being refused.
const NEGLIGIBLE: f64 = 1e-15;
/// Every value is looked up in every monotone piece, so the cost grows with the square of their number.
const MOST_PIECES: usize = 100;

/// The distribution of f(X) for any X: a [`Transformed`] density, or the [`Atoms`] of a count or of draws.
pub fn transform(
    base: Shared,
    f: impl Fn(Jet) -> Jet + Send + Sync + 'static,
    formula: Option<Formula>,
) -> Result<Shared> {
    if base.support().is_continuous() {
        return Ok(Arc::new(Transformed { formula, ..Transformed::new(base, f)? }));
    }
    let mut values = Atoms::list(&base)?;
    let mut lost = 0.0;
    values.retain_mut(|(x, weight)| {
        *x = f((*x).into()).get();
        lost += if x.is_finite() { 0.0 } else { *weight };
        x.is_finite()
    });
    if lost > NEGLIGIBLE {
        Err(undefined(lost))
    } else {
        Ok(Arc::new(Atoms::new(values)?.with_formula(formula)))
    }
}

fn undefined(share: f64) -> Error {
    Error::NoAnswer(format!("the function is undefined on {:.3}% of the mass", Brief(100.0 * share)))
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
    base: Shared,
    f: Arc<dyn Fn(Jet) -> Jet + Send + Sync>,
    pieces: Vec<Piece>,
    support: Support,
    formula: Option<Formula>,
    landmarks: OnceLock<Vec<f64>>,
    mean: OnceLock<Result<Option<f64>>>,
    landscape: hpd::Cache,
}

#[derive(Clone)]
struct Piece {
    branch: Branch,
    /// The base's tails at the branch's ends.
    start: Tails,
    end: Tails,
    /// The range of the values.
    least: f64,
    most: f64,
}

impl Transformed {
    /// Fails if `f` is undefined or constant on a real share of the mass, or if the base is not continuous.
    pub fn new(
        base: impl Univariate + Send + Sync + 'static,
        f: impl Fn(Jet) -> Jet + Send + Sync + 'static,
    ) -> Result<Self> {
        if !base.support().is_continuous() {
            return Err(Error::NoAnswer(
                "a change of variables needs a density; `transform` also takes counts".into(),
            ));
        }
        let (mut pieces, mut lost) = (Vec::new(), 0.0);
        for branch in branches::split(&base, &f)? {
            let (start, end) = (base.tails(branch.lower), base.tails(branch.upper));
            let (first, last) = branch.end_values();
            if !branch.is_defined() || (first == last && !first.get().is_finite()) {
                lost += start.until(end);
            } else if first == last && start.until(end) > NEGLIGIBLE {
                return Err(Error::PointMass);
            } else if first != last {
                let (first, last) = (limit(&f, branch.lower, first), limit(&f, branch.upper, last));
                pieces.push(Piece { branch, start, end, least: first.min(last), most: first.max(last) });
            }
        }
        if lost > NEGLIGIBLE || pieces.is_empty() {
            return Err(undefined(lost));
        }
        if pieces.iter().filter(|piece| piece.start.until(piece.end) > NEGLIGIBLE).count() > MOST_PIECES {
            return Err(branches::too_many_turns());
        }
        let lower = pieces.iter().map(|piece| piece.least).fold(f64::INFINITY, f64::min);
        let upper = pieces.iter().map(|piece| piece.most).fold(f64::NEG_INFINITY, f64::max);
        if !(lower < upper) {
            return Err(Error::PointMass);
        }
        Ok(Self {
            base: Arc::new(base),
            f: Arc::new(f),
            pieces,
            support: Support::continuous(lower, upper),
            formula: None,
            landmarks: OnceLock::new(),
            mean: OnceLock::new(),
            landscape: OnceLock::new(),
        })
    }

    /// Whether the function rises throughout (true) or falls throughout (false).
    fn direction(&self) -> Option<bool> {
        let rising = self.pieces[0].branch.is_rising();
        let follows = |pair: &[Piece]| {
            if rising { pair[0].most <= pair[1].least } else { pair[0].least >= pair[1].most }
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
            !is_at(least, piece.least) && !is_at(most, piece.most)
        };
        if self.pieces.iter().all(is_resolved) {
            Ok(y)
        } else {
            Err(Error::Accuracy("a quantile of the transform"))
        }
    }
}

/// The function's limit at a branch's end, given its value just inside.
fn limit(f: &dyn Fn(Jet) -> Jet, end: Point, inside: Point) -> f64 {
    let (at_end, inside) = (f(end.into()).get(), inside.get());
    if at_end.is_infinite() || inside.abs() > 1e290 {
        inside.signum() * f64::INFINITY
    } else if (at_end - inside).abs() <= 1e-12 * (1.0 + inside.abs()) {
        at_end
    } else if inside.abs() < 1e-290 {
        0.0
    } else {
        inside
    }
}

impl Univariate for Transformed {
    density_from_tangent!();
    cached_landscape!();

    fn support(&self) -> Support {
        self.support
    }

    fn tangent(&self, y: Point) -> Tangent {
        let mut sum = Tangent::OUTSIDE;
        for &Piece { ref branch, least, most, .. } in
            self.pieces.iter().filter(|piece| Support::continuous(piece.least, piece.most).holds(y))
        {
            // At a piece's end the density is its limit from inside.
            let y = if y == least.into() {
                y.nudged(1.0)
            } else if y == most.into() {
                y.nudged(-1.0)
            } else {
                y
            };
            let Ok(x) = branch.invert(&*self.f, y) else {
                return Tangent { ln_density: f64::NAN, slope: 0.0 };
            };
            // Beyond the values that doubles reach, a finite limit continues the last of them and an infinite one has none.
            let (first, last) = (branch.table[0], branch.table[branch.table.len() - 1]);
            let (x, reached) = if x < first.0 {
                first
            } else if x > last.0 {
                last
            } else {
                (x, y)
            };
            if y.minus(reached).abs() > 1e-12 * (1.0 + reached.get().abs()) {
                continue;
            }
            let step = branch.step_at(x);
            let (base, here) = (self.base.tangent(x), (self.f)(Jet::variable(x, step)));
            let part = Tangent {
                ln_density: base.ln_density + step.ln()
                    - here.slope().abs().max(f64::MIN_POSITIVE * f64::EPSILON).ln(),
                slope: (base.slope * step - here.curvature() / here.slope()) / here.slope(),
            };
            sum = sum.plus(part.or_outside());
        }
        sum
    }

    fn tails(&self, y: Point) -> Tails {
        let mut sum = Tails { below: 0.0, above: 0.0 };
        for Piece { branch, start, end, least, most } in &self.pieces {
            let mass = start.until(*end);
            let (below, above) = if y <= (*least).into() {
                (0.0, mass)
            } else if y >= (*most).into() {
                (mass, 0.0)
            } else {
                let Ok(x) = branch.invert(&*self.f, y) else {
                    return Tails { below: f64::NAN, above: f64::NAN };
                };
                let here = self.base.tails(x);
                let before = expectation::mass_between(&self.base, (branch.lower, *start), (x, here));
                let after = expectation::mass_between(&self.base, (x, here), (branch.upper, *end));
                if branch.is_rising() { (before, after) } else { (after, before) }
            };
            sum = Tails { below: (sum.below + below).min(1.0), above: (sum.above + above).min(1.0) };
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
        self.mean.get_or_init(|| expectation::mean(&self.base, &*self.f)).clone()
    }

    fn sd(&self) -> Result<Option<f64>> {
        expectation::sd(&self.base, &*self.f, self.mean()?)
    }

    /// Integrates on the base's scale, which needs no inverse and has no Jacobian.
    fn expect(&self, f: &dyn Fn(Point) -> f64, kinks: &[f64]) -> Result<f64> {
        let mut preimages = Vec::new();
        for Piece { branch, least, most, .. } in &self.pieces {
            preimages.extend([branch.lower.get(), branch.upper.get()]);
            for &kink in kinks.iter().filter(|&kink| least < kink && kink < most) {
                preimages.push(branch.invert(&*self.f, kink.into())?.get());
            }
        }
        let composed =
            |x: Point| Some((self.f)(x.into()).point()).filter(|y| !y.get().is_nan()).map_or(0.0, f);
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
        let ends = self.pieces.iter().flat_map(|piece| [piece.least, piece.most]);
        landmarks::tidy(ends.filter(|&y| self.support.lower < y && y < self.support.upper).collect())
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut crate::simulate::Generator) -> Result<f64> {
        Ok((self.f)(self.base.draw(generator)?.into()).get())
    }
}
