//! All-or-nothing losses. An estimate's *window* is the stretch of true values that count as a hit.

use std::ops::RangeInclusive;

use credint_core::plumbing::{Mesh, check, find_root};
use credint_core::{Atoms, Kind, Position, Result, Rounded, Univariate};

use crate::decision::{BEST_ESTIMATE, Decision, LEVEL, inaccurate};
use crate::loss::Loss;

/// A window whose quick mass is within this of the most may be the best. It is far more than a tail can be off by.
const MARGIN: f64 = 1e-8;

/// The loss that is 0 within a tolerance of the truth, and 1 beyond it.
///
/// ```
/// # use credint_decide::credint_core::Exponential;
/// use credint_decide::{Loss, ZeroOne};
///
/// // The likeliest window of width 1 starts at zero.
/// let best = ZeroOne::within(0.5)?.estimate(&Exponential::new(1.0)?)?;
/// assert!((best.estimate - 0.5).abs() < 1e-12);
/// assert!((best.expected_loss - (-1f64).exp()).abs() < 1e-12);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ZeroOne {
    tolerance: f64,
}

impl ZeroOne {
    /// The loss with this tolerance. With none the best estimate is the mode, and a density's expected loss is 1.
    ///
    /// # Errors
    /// Fails if the tolerance is negative or not finite.
    pub fn within(tolerance: f64) -> Result<Self> {
        Ok(Self { tolerance: check::non_negative("the tolerance", tolerance)? })
    }

    /// The largest error that costs nothing.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The values that count as a hit, as (lower, upper]. For a count or a list, the ends are as on paper.
    fn window(&self, posterior: &dyn Univariate, estimate: f64) -> (Position, Position) {
        let end = |offset: f64| {
            if posterior.support().is_continuous() {
                Position::sum(estimate, offset)
            } else {
                (Rounded::from(estimate) + offset.into()).simplest().into()
            }
        };
        (end(-self.tolerance).just_below(), end(self.tolerance))
    }

    /// The probability of a hit.
    fn held(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        let (lower, upper) = self.window(posterior, estimate);
        posterior.probability(lower, upper)
    }

    /// The centres whose windows could hold as much as the one at the median. The rest lie too far into a tail.
    fn contenders(&self, posterior: &dyn Univariate, median: f64) -> Result<RangeInclusive<f64>> {
        // Half of it leaves room for rounding.
        let tail = self.held(posterior, median)? / 2.0;
        let reach = self.tolerance + if posterior.support().is_continuous() { 0.0 } else { 1.0 };
        Ok(posterior.quantile(tail)? - reach..=posterior.upper_quantile(tail)? + reach)
    }

    /// Centres at which the window's mass stops rising, and the places where it may have a kink.
    ///
    /// Of two that are level, the earlier is chosen.
    fn candidates(&self, posterior: &dyn Univariate) -> Result<Vec<f64>> {
        let support = posterior.support();
        let is_count = support.kind == Kind::Integer;
        let half = if is_count { self.tolerance.floor() } else { self.tolerance };
        let modes = posterior.modes()?.all;
        let mut edges = posterior.breaks();
        edges.extend([support.lower, support.upper]);
        edges.retain(|x| x.is_finite());
        let median = posterior.quantile(0.5)?;
        let contenders = self.contenders(posterior, median)?;

        let marks = posterior.landmarks().into_iter().chain(modes.iter().chain(&edges).copied());
        let centres = marks.flat_map(|x| [x - half, x, x + half]).filter(|x| contenders.contains(x));
        let centres = centres.chain([*contenders.start(), *contenders.end()]).collect();

        let mut candidates = Slide { posterior, half, is_count }.peaks(centres)?;
        candidates.reverse();
        candidates.extend(modes);
        candidates.push(median);
        candidates
            .extend(edges.iter().flat_map(|&edge| [within_reach(edge, -half), within_reach(edge, half)]));
        candidates.retain(|x| contenders.contains(x));
        if is_count {
            return Ok(candidates.iter().flat_map(|x| [x.floor(), x.ceil()]).collect());
        }
        Ok(candidates)
    }

    /// The candidates whose windows hold about the most, by a subtraction that is quick but may have lost digits.
    fn likeliest(&self, posterior: &dyn Univariate, candidates: Vec<f64>) -> Vec<f64> {
        let held = |&estimate: &f64| {
            let (lower, upper) = self.window(posterior, estimate);
            posterior.tails(lower).until(posterior.tails(upper))
        };
        let masses: Vec<f64> = candidates.iter().map(held).collect();
        let most = masses.iter().copied().fold(0.0, f64::max);
        let likely = candidates.into_iter().zip(masses).filter(|&(_, mass)| !(mass < most - MARGIN));
        likely.map(|(estimate, _)| estimate).collect()
    }

    /// The centre of the run of listed values that fits in the window and weighs most.
    fn best_of_list(&self, posterior: &dyn Univariate) -> Result<f64> {
        let atoms = Atoms::list(posterior)?;
        let mut run = &atoms[..];
        let mut held = 0.0;
        let mut most = 0.0;
        let mut centre = f64::NAN;
        for &(last, weight) in &atoms {
            held += weight;
            while let [(first, first_weight), rest @ ..] = run
                && Rounded::from(last) - (*first).into() > (2.0 * self.tolerance).into()
            {
                held -= first_weight;
                run = rest;
            }
            if held > most * (1.0 + LEVEL) {
                let (first, _) = run[0];
                most = held;
                centre = ((Rounded::from(first) + last.into()) / 2.0.into()).simplest();
            }
        }
        Ok(centre)
    }
}

/// A window that slides along a density or a count.
struct Slide<'a> {
    posterior: &'a dyn Univariate,
    half: f64,
    is_count: bool,
}

impl Slide<'_> {
    /// The log density that leaves the window as it moves up, minus what enters. It is positive where mass is lost.
    fn leak(&self, centre: f64) -> f64 {
        let (from, to) =
            if self.is_count { (centre.floor(), centre.floor() + 1.0) } else { (centre, centre) };
        let leaving = self.posterior.ln_density_at(Position::sum(from, -self.half));
        let entering = self.posterior.ln_density_at(Position::sum(to, self.half));
        let leak = leaving - entering;
        if leak.is_nan() { 0.0 } else { leak }
    }

    /// The centres, between these and in ascending order, at which the window's mass stops rising.
    fn peaks(&self, centres: Vec<f64>) -> Result<Vec<f64>> {
        let mesh = Mesh::new(f64::NEG_INFINITY, f64::INFINITY, [], centres);
        let marks = mesh.marks();
        let leaks: Vec<f64> = marks.iter().map(|&centre| self.leak(centre)).collect();
        let leak = |centre: f64| Ok(self.leak(centre).into());
        let mut peaks = Vec::new();
        for i in (1..marks.len()).filter(|&i| leaks[i - 1] < 0.0 && leaks[i] >= 0.0) {
            peaks.push(find_root(BEST_ESTIMATE, (marks[i - 1], marks[i]), f64::NAN, 0.0, leak)?.get());
        }
        Ok(peaks)
    }
}

/// `edge + offset`, rounded toward the edge. A window there must not miss a pole's last double, which can hold much.
fn within_reach(edge: f64, offset: f64) -> f64 {
    let exact = Position::sum(edge, offset);
    let is_rounded_away = exact.rest() * offset < 0.0;
    if !is_rounded_away {
        exact.get()
    } else if offset > 0.0 {
        exact.get().next_down()
    } else {
        exact.get().next_up()
    }
}

impl Loss for ZeroOne {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        let error = Rounded::from(estimate) - truth.into();
        f64::from(error > self.tolerance.into() || -error > self.tolerance.into())
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        let (lower, upper) = self.window(posterior, estimate);
        let below = posterior.probability(f64::NEG_INFINITY.into(), lower)?;
        let above = posterior.probability(upper, f64::INFINITY.into())?;
        Ok(below + above)
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let candidates = if self.tolerance == 0.0 {
            let modes = posterior.modes()?;
            Vec::from_iter(modes.highest.or(modes.all.first().copied()))
        } else if posterior.support().kind == Kind::Empirical {
            vec![self.best_of_list(posterior)?]
        } else {
            self.likeliest(posterior, self.candidates(posterior)?)
        };
        let always_misses = self.tolerance == 0.0 && posterior.support().is_continuous();
        let mut best = None;
        let mut best_odds = 0.0;
        for estimate in candidates {
            let expected_loss = if always_misses { 1.0 } else { self.risk(posterior, estimate)? };
            // The odds of a hit tell windows apart whether they hold almost nothing or almost everything.
            let odds = self.held(posterior, estimate)? / expected_loss;
            if best.is_none() || odds > best_odds * (1.0 + LEVEL) {
                best = Some(Decision { estimate, expected_loss });
                best_odds = odds;
            }
        }
        best.ok_or_else(inaccurate)
    }
}
