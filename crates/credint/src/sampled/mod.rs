//! Draws that are stored, or computed row by row from stored ones when they are needed.

mod angles;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use angles::Circle;
use credint_core::draws::{Chains, Draws, HpdRule};
use credint_core::plumbing::Brief;
use credint_core::{Jet, Joined, Part, Rounded};

use crate::error::Result;
use crate::grammar::term::Term;
use crate::refuse;

/// Stands for a computed value that is finite but beyond the range of doubles, so that its rank is kept.
pub(crate) const OVERFLOWED: f64 = 1e300;
/// A sampler's variable is taken for a count if this many of its first draws are whole numbers.
const DRAWS_TO_TELL_A_COUNT: usize = 256;

/// Stored draws.
#[derive(Default)]
pub(crate) struct Stored {
    pub values: Vec<f64>,
    pub is_angle: bool,
    /// What they simulate, unless they come from a sampler.
    pub source: Option<Part>,
    /// Finer values, by ascending row, for those that have all but rounded to a bound.
    pub sharpened: Vec<(usize, Jet)>,
}

impl Stored {
    fn is_count(&self) -> bool {
        match &self.source {
            Some(part) => !part.distribution.support().is_continuous(),
            None => self.values.iter().take(DRAWS_TO_TELL_A_COUNT).all(|value| value.fract() == 0.0),
        }
    }

    fn jet(&self, row: usize) -> Jet {
        let found = self.sharpened.binary_search_by_key(&row, |&(row, _)| row);
        found.map_or(self.values[row].into(), |i| self.sharpened[i].1)
    }
}

/// One quantity's draws, as a function of stored ones.
#[derive(Clone)]
pub(crate) struct Sampled {
    inputs: Vec<Arc<Stored>>,
    /// Its variables are positions in `inputs`.
    term: Arc<Term>,
    pub chains: Arc<Chains>,
    rule: HpdRule,
    is_angle: bool,
}

impl Sampled {
    pub fn new(input: Stored, chains: Arc<Chains>, rule: HpdRule) -> Self {
        Self {
            is_angle: input.is_angle,
            inputs: vec![Arc::new(input)],
            term: Arc::new(Term::Variable(0)),
            chains,
            rule,
        }
    }

    /// `term`, whose variables are positions in `columns`. There is at least one, and all share their chains.
    pub fn computed(term: &Term, columns: &[&Self]) -> Self {
        let circle = Circle {
            is_angle: &|index| columns[index].is_angle,
            centre: &|index| columns[index].mean_direction(),
        };
        Self { is_angle: circle.holds(term), ..Self::plainly(&circle.rewritten(term), columns) }
    }

    /// The same, with angles taken for plain numbers.
    fn plainly(term: &Term, columns: &[&Self]) -> Self {
        let mut inputs = Vec::new();
        let mut parts = Vec::new();
        for column in columns {
            parts.push(column.term.substituted(&|index| Term::Variable(inputs.len() + index)));
            inputs.extend(column.inputs.iter().cloned());
        }
        let term = Arc::new(term.substituted(&|index| parts[index].clone()));
        Self { inputs, term, chains: columns[0].chains.clone(), rule: columns[0].rule, is_angle: false }
    }

    /// Whether its values come from an expression, and so may have overflowed.
    pub fn is_computed(&self) -> bool {
        !matches!(*self.term, Term::Variable(_))
    }

    fn is_of_counts(&self) -> bool {
        self.inputs.iter().all(|input| input.is_count())
    }

    pub fn is_angle(&self) -> bool {
        self.is_angle
    }

    /// The mean of angles, near enough to cut their circle by.
    pub fn mean_direction(&self) -> f64 {
        let values = self.values().unwrap_or_default();
        let sum = |f: fn(f64) -> f64| values.iter().copied().map(f).filter(|x| x.is_finite()).sum::<f64>();
        let direction = sum(f64::sin).atan2(sum(f64::cos));
        let is_from_zero = values.iter().all(|&angle| angle >= 0.0);
        if is_from_zero { direction.rem_euclid(std::f64::consts::TAU) } else { direction }
    }

    /// Angles as numbers within half a turn of `centre`. Any other column stays as it is.
    pub fn unwrapped_about(&self, centre: f64) -> Self {
        if self.is_angle {
            Self::plainly(&angles::unwrapped(Term::Variable(0), centre), &[self])
        } else {
            self.clone()
        }
    }

    /// The draws that it is computed from, or the first of them.
    pub fn first_input(&self) -> &[f64] {
        &self.inputs[0].values
    }

    /// The rows in which doubles are too coarse for some input.
    pub fn sharpened_rows(&self) -> BTreeSet<usize> {
        self.inputs.iter().flat_map(|input| input.sharpened.iter().map(|&(row, _)| row)).collect()
    }

    pub fn jet(&self, row: usize) -> Jet {
        self.term.evaluate(&|index| self.inputs[index].jet(row))
    }

    /// Fails where a function is undefined at draws that are themselves sound.
    pub fn values(&self) -> Result<Cow<'_, [f64]>> {
        if let Term::Variable(index) = *self.term {
            return Ok(Cow::Borrowed(&self.inputs[index].values));
        }
        let at = |row: usize| self.term.evaluate(&|index| Rounded::from(self.inputs[index].values[row]));
        let finish = if self.is_of_counts() { Rounded::simplest } else { Rounded::get };
        let mut values: Vec<f64> = (0..self.chains.total()).map(|row| finish(at(row))).collect();
        let overflowed: Vec<usize> =
            (0..values.len()).filter(|&row| !(values[row].abs() < OVERFLOWED)).collect();
        for row in self.sharpened_rows().into_iter().chain(overflowed) {
            let jet = self.jet(row);
            let is_finite = jet.ln_abs() < f64::INFINITY;
            values[row] = if is_finite { jet.get().clamp(-OVERFLOWED, OVERFLOWED) } else { jet.get() };
        }
        let is_sound = |row: usize| self.inputs.iter().all(|input| input.values[row].is_finite());
        match (0..values.len()).filter(|&row| !values[row].is_finite() && is_sound(row)).count() {
            0 => Ok(Cow::Owned(values)),
            lost => {
                let share = Brief(100.0 * lost as f64 / values.len() as f64);
                refuse!(Data, "the function is undefined or infinite at {share:.3}% of the draws")
            }
        }
    }

    /// The values, for a question that has no answer unless all are numbers.
    pub fn finite_values(&self) -> Result<Cow<'_, [f64]>> {
        let values = self.values()?;
        if !values.iter().all(|value| value.is_finite()) {
            refuse!(Data, "some of its draws are NaN or infinite");
        }
        Ok(values)
    }

    /// What the column simulates, unless it comes from a sampler.
    pub fn origin(&self) -> Option<Joined> {
        let parts = self.inputs.iter().map(|input| input.source.clone()).collect::<Option<_>>()?;
        let term = self.term.clone();
        Some(Joined { parts, f: Arc::new(move |values| term.evaluate(&|index| values[index])) })
    }

    /// These `values` of the column as a distribution. None if one is NaN, or many are infinite.
    pub fn distribution(&self, values: &[f64]) -> Option<Draws> {
        let build = if self.is_angle { Draws::of_angles } else { Draws::allowing_infinite };
        let mut draws = build(values, self.chains.clone()).ok()?.with_rule(self.rule);
        if self.inputs.len() > 1 && self.is_of_counts() {
            draws = draws.of_several_counts();
        }
        Some(match self.origin() {
            Some(origin) => draws.simulating(origin),
            None => draws,
        })
    }
}
