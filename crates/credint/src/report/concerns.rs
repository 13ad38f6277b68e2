//! The faults of a run's rows, gathered into one warning of each kind.

use super::row::{Row, Sampling};
use crate::method::Method;
use crate::posterior::Body;
use crate::warning::{Gaps, LEAST_ESS_PER_CHAIN, MOST_RHAT, Warning, Worst};

#[derive(Default)]
pub(crate) struct Concerns {
    gaps: Gaps,
    not_finite: Worst,
    infinite: Worst,
    unmixed: Worst,
    few_draws: Worst,
    stuck: Worst,
    pub simulated_late: Worst,
}

impl Concerns {
    #[inline]
    pub fn note(&mut self, row: &Row) {
        for failure in row.failures() {
            self.gaps.note(row.name(), failure.message());
        }
        let is_mode = matches!(row.posterior.body, Body::Mode(_));
        if row.summary().is_none() && row.failures().is_empty() && !is_mode {
            self.not_finite.note(row.name());
        }
        if let Some(sampling) = row.sampling().filter(|_| row.method() == Method::Draws) {
            self.note_chains(row.name(), sampling);
        }
    }

    fn note_chains(&mut self, name: &str, sampling: &Sampling) {
        let diagnostics = sampling.diagnostics;
        if let Some(rhat) = diagnostics.rhat.filter(|&rhat| rhat > MOST_RHAT) {
            self.unmixed.note_figure(name, rhat, rhat);
        }
        let least_ess = [diagnostics.ess_bulk, diagnostics.ess_tail].into_iter().flatten().reduce(f64::min);
        if let Some(ess) = least_ess.filter(|&ess| ess < LEAST_ESS_PER_CHAIN * sampling.chains as f64) {
            self.few_draws.note_figure(name, ess.floor(), -ess);
        }
        if sampling.has_infinite_draws {
            self.infinite.note(name);
        }
        if sampling.is_stuck {
            self.stuck.note(name);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.gaps.merge(other.gaps);
        self.not_finite.merge(other.not_finite);
        self.infinite.merge(other.infinite);
        self.unmixed.merge(other.unmixed);
        self.few_draws.merge(other.few_draws);
        self.stuck.merge(other.stuck);
        self.simulated_late.merge(other.simulated_late);
    }

    pub fn warnings(self) -> impl Iterator<Item = Warning> {
        let of_draws = [
            self.not_finite.into_warning(Warning::NotFinite),
            self.infinite.into_warning(Warning::InfiniteDraws),
            self.unmixed.into_warning(Warning::Unmixed),
            self.few_draws.into_warning(Warning::FewEffectiveDraws),
            self.stuck.into_warning(Warning::StuckChains),
            self.simulated_late.into_warning(Warning::SimulatedLate),
        ];
        self.gaps.warnings().chain(of_draws.into_iter().flatten())
    }
}
