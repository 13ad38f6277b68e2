//! All-or-nothing losses.

use std::ops::RangeInclusive;

use credint_core::plumbing::{Mesh, check, find_root};
use credint_core::{Atoms, Error, Kind, Position, Result, Rounded, Univariate};

use crate::{Decision, Loss};

/// No loss within a tolerance of the truth, and 1 beyond it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ZeroOne {
    tolerance: f64,
}

impl ZeroOne {
    /// With no tolerance the best estimate is the mode, and a density's expected loss is 1. Fails if it is negative.
    pub fn within(tolerance: f64) -> Result<Self> {
        Ok(Self { tolerance: check::non_negative("the tolerance", tolerance)? })
    }

    /// The values that count as a hit, as (lower, upper]. For a count or a list, the ends are as on paper.
    fn window(&self, posterior: &dyn Univariate, estimate: f64) -> (Position, Position) {
        let [lower, upper] =
            [-self.tolerance, self.tolerance].map(|offset| match posterior.support().is_continuous() {
                true => Position::sum(estimate, offset),
                false => (Rounded::from(estimate) + offset.into()).simplest().into(),
            });
        (lower.just_below(), upper)
    }

    /// The centres whose windows could hold as much as the one at the median. The rest lie too far into a tail.
    fn contenders(&self, posterior: &dyn Univariate, median: f64) -> Result<RangeInclusive<f64>> {
        let (lower, upper) = self.window(posterior, median);
        // Half of it leaves room for rounding.
        let held = posterior.probability(lower, upper)? / 2.0;
        let reach = self.tolerance + if posterior.support().is_continuous() { 0.0 } else { 1.0 };
        Ok(posterior.quantile(held)? - reach..=posterior.upper_quantile(held)? + reach)
    }

    /// Centres at which the window's mass stops rising, and the places where it may have a kink.
    fn candidates(&self, posterior: &dyn Univariate) -> Result<Vec<f64>> {
        let support = posterior.support();
        let is_count = support.kind == Kind::Integer;
        let half = if is_count { self.tolerance.floor() } else { self.tolerance };
        let modes = posterior.modes()?.all;
        let edges: Vec<f64> = posterior
            .breaks()
            .into_iter()
            .chain([support.lower, support.upper])
            .filter(|x| x.is_finite())
            .collect();
        let marks =
            posterior.landmarks().into_iter().chain(modes.iter().copied()).chain(edges.iter().copied());
        let median = posterior.quantile(0.5)?;
        let contenders = self.contenders(posterior, median)?;
        let centres = marks.flat_map(|x| [x - half, x, x + half]).filter(|x| contenders.contains(x));
        let centres = centres.chain([*contenders.start(), *contenders.end()]);
        let mesh = Mesh::new(f64::NEG_INFINITY, f64::INFINITY, [], centres.collect());
        // Positive where moving the window up loses mass.
        let loses = |centre: f64| {
            let (leaving, entering) =
                if is_count { (centre.floor(), centre.floor() + 1.0) } else { (centre, centre) };
            let gap = posterior.ln_density_at(Position::sum(leaving, -half))
                - posterior.ln_density_at(Position::sum(entering, half));
            if gap.is_nan() { 0.0 } else { gap }
        };
        let mut candidates: Vec<f64> = modes.into_iter().chain([median]).collect();
        let signs: Vec<(f64, f64)> = mesh.marks().iter().map(|&x| (x, loses(x))).collect();
        for pair in signs.windows(2).filter(|pair| pair[0].1 < 0.0 && pair[1].1 >= 0.0) {
            let root = find_root("the best estimate", (pair[0].0, pair[1].0), f64::NAN, 0.0, |x| {
                Ok(loses(x).into())
            })?;
            candidates.insert(0, root.get());
        }
        candidates
            .extend(edges.iter().flat_map(|&edge| [-half, half].map(|offset| within_reach(edge, offset))));
        candidates.retain(|x| contenders.contains(x));
        Ok(if is_count {
            candidates.iter().flat_map(|x| [x.floor(), x.ceil()]).collect()
        } else {
            candidates
        })
    }

    /// The candidates whose windows hold about the most, by a subtraction that is quick but may have lost digits.
    fn likeliest(&self, posterior: &dyn Univariate, candidates: Vec<f64>) -> Vec<f64> {
        /// Far more than a tail can be off by.
        const MARGIN: f64 = 1e-8;
        let held = |&estimate: &f64| {
            let (lower, upper) = self.window(posterior, estimate);
            posterior.tails(lower).until(posterior.tails(upper))
        };
        let masses: Vec<f64> = candidates.iter().map(held).collect();
        let most = masses.iter().copied().fold(0.0, f64::max);
        candidates
            .into_iter()
            .zip(masses)
            .filter(|&(_, mass)| !(mass < most - MARGIN))
            .map(|(x, _)| x)
            .collect()
    }

    /// The centre of the run of listed values that fits in the window and weighs most.
    fn best_of_list(&self, posterior: &dyn Univariate) -> Result<f64> {
        let atoms = Atoms::list(posterior)?;
        let (mut first, mut held, mut best) = (0, 0.0, (0.0, f64::NAN));
        for &(value, weight) in &atoms {
            held += weight;
            while Rounded::from(value) - atoms[first].0.into() > (2.0 * self.tolerance).into() {
                (held, first) = (held - atoms[first].1, first + 1);
            }
            if held > best.0 * (1.0 + 1e-12) {
                best = (held, ((Rounded::from(atoms[first].0) + value.into()) / 2.0.into()).simplest());
            }
        }
        Ok(best.1)
    }
}

/// `edge + offset`, rounded toward the edge. A window there must not miss a pole's last double, which can hold much.
fn within_reach(edge: f64, offset: f64) -> f64 {
    let exact = Position::sum(edge, offset);
    match exact.rest() * offset < 0.0 {
        true if offset > 0.0 => exact.get().next_down(),
        true => exact.get().next_up(),
        false => exact.get(),
    }
}

impl Loss for ZeroOne {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        let error = Rounded::from(estimate) - truth.into();
        f64::from(u8::from(error > self.tolerance.into() || -error > self.tolerance.into()))
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        let (lower, upper) = self.window(posterior, estimate);
        Ok(posterior.probability(f64::NEG_INFINITY.into(), lower)?
            + posterior.probability(upper, f64::INFINITY.into())?)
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
        let mut best: Option<(f64, Decision)> = None;
        for estimate in candidates {
            let is_point = self.tolerance == 0.0 && posterior.support().is_continuous();
            let expected_loss = if is_point { 1.0 } else { self.risk(posterior, estimate)? };
            // The odds of a hit tell windows apart whether they hold almost nothing or almost everything.
            let (lower, upper) = self.window(posterior, estimate);
            let hit = posterior.probability(lower, upper)?;
            if best.is_none_or(|(odds, _)| hit / expected_loss > odds * (1.0 + 1e-12)) {
                best = Some((hit / expected_loss, Decision { estimate, expected_loss }));
            }
        }
        best.map(|(_, decision)| decision).ok_or(Error::Accuracy("the best estimate"))
    }
}
