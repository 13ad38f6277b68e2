//! A distribution on a finite list of values.

use std::sync::OnceLock;

use crate::doubles::FEW_ROUNDINGS;
use crate::draws::Ragged;
use crate::moments::{self, NEGLIGIBLE};
use crate::numeric::listing::{self, list_within};
use crate::univariate::{in_doubles, printed};
use crate::{
    Error, Formula, Interval, Jet, Joined, Kind, Mass, Modes, Piece, Position, Region, Result, Rounded,
    SharedFunction, SharedUnivariate, Structure, Support, Tails, Univariate, check,
};

/// The tails left out of a function of one count with a formula, where the list then stays short.
const FAR_LEFT_OUT: f64 = 1e-300;
const SHORT_LIST: usize = 20_000;
/// A sum of weights that misses a probability by less than this share reaches it on paper.
const SAME_SUM: f64 = 1e-14;
/// Weights that differ by less than this share tie, since each has the rounding of a log density.
const SAME_WEIGHT: f64 = 1e-13;
/// A peak below this share of the highest is a ripple in a tail, and is not listed as a mode.
const LEAST_PEAK: f64 = 1e-6;

/// A distribution on a finite list of values, such as a function of a count.
///
/// Values that are equal on paper are one value, however they were rounded. The HPD is the smallest set of values,
/// given as runs of neighbours in the list. The exception is a function of two counts whose many values are unevenly
/// spaced, as a ratio's are. Which of those is likeliest is a matter of chance ties, so its HPD and mode are those of
/// its broad shape.
///
/// ```
/// # use credint_core::{Atoms, Univariate};
/// let prize = Atoms::new(vec![(0.0, 6.0), (10.0, 1.0), (2.5, 1.0)])?;
/// assert_eq!(prize.values(), [0.0, 2.5, 10.0]);
/// assert_eq!(prize.cdf(2.5), 0.875);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Atoms {
    /// Ascending and distinct.
    values: Vec<f64>,
    weights: Vec<f64>,
    /// Before each value, and after the last.
    tails: Vec<Tails>,
    origin: Origin,
    ragged: OnceLock<Option<Ragged>>,
    mean: OnceLock<Result<Option<f64>>>,
    sd: OnceLock<Result<Option<f64>>>,
    formula: Option<Formula>,
}

printed!(Atoms { values, weights });

/// What the values were made from.
#[derive(Clone)]
enum Origin {
    Given,
    Image(SharedUnivariate, SharedFunction),
    Joined(Joined),
}

impl Atoms {
    /// The most values that a count is expanded into.
    pub const MOST: usize = listing::MOST;

    /// From values and their weights. Values that differ only by rounding are merged, and weights are rescaled.
    ///
    /// # Errors
    /// Unless the values are finite, no weight is negative and some weight is positive.
    pub fn new(atoms: Vec<(f64, f64)>) -> Result<Self> {
        Self::merged(atoms.into_iter().map(|(value, weight)| (value.into(), weight)).collect(), Origin::Given)
    }

    /// A function of a count or a list.
    pub(super) fn image(base: SharedUnivariate, f: SharedFunction) -> Result<Self> {
        let far_list = base.formula().and_then(|_| list_within(&base, FAR_LEFT_OUT, SHORT_LIST).ok());
        let arguments = far_list.map_or_else(|| Self::list(&base), Ok)?;
        let value = |x: f64| {
            // A factor that is rounded moves the value as much as rounding the argument would.
            let sensitivity = f(Jet::variable(x.into(), x)).slope().abs();
            Rounded::new(f(x.into()).get(), f64::EPSILON * sensitivity)
        };
        let (atoms, lost): (Vec<_>, Vec<_>) = arguments
            .into_iter()
            .map(|(x, weight)| (value(x), weight))
            .partition(|(value, _)| value.get().is_finite());
        let undefined_mass = total_weight(&lost);
        if undefined_mass > NEGLIGIBLE {
            return Err(Error::undefined_on("the function", undefined_mass));
        }
        Self::merged(atoms, Origin::Image(base, f))
    }

    /// The values that a function of several counts takes.
    pub(super) fn joined(atoms: Vec<(Rounded, f64)>, joined: Joined) -> Result<Self> {
        Self::merged(atoms, Origin::Joined(joined))
    }

    fn merged(mut atoms: Vec<(Rounded, f64)>, origin: Origin) -> Result<Self> {
        for &(value, weight) in &atoms {
            check::finite("a value", value.get())?;
            check::non_negative("a weight", weight)?;
        }
        atoms.retain(|&(_, weight)| weight > 0.0);
        atoms.sort_unstable_by(|(a, _), (b, _)| a.get().total_cmp(&b.get()));
        let total = check::positive("the total weight", total_weight(&atoms))?;
        let mut values = Vec::new();
        let mut weights = Vec::new();
        let mut rest = &atoms[..];
        // Each is held against the first of its run, so that a chain of near ties does not become one value.
        while let Some((&(first, _), others)) = rest.split_first() {
            let (tied, later) =
                rest.split_at(1 + others.iter().take_while(|&&(value, _)| value == first).count());
            let surest = tied.iter().map(|&(value, _)| value).min_by(|a, b| a.error().total_cmp(&b.error()));
            values.push(surest.unwrap_or(first).simplest());
            weights.push(total_weight(tied) / total);
            rest = later;
        }
        Ok(Self {
            values,
            tails: Tails::between_masses(&weights),
            weights,
            origin,
            ragged: OnceLock::new(),
            mean: OnceLock::new(),
            sd: OnceLock::new(),
            formula: None,
        })
    }

    /// Attaches the description that [`Univariate::formula`] returns.
    pub fn with_formula(self, formula: Option<Formula>) -> Self {
        Self { formula, ..self }
    }

    /// The values, ascending and distinct.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The probability of each of the [`values`](Self::values).
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Every value of a count or a list with its probability, leaving out tails below 1e-30.
    ///
    /// # Errors
    /// For a density, and for a count with more than [`Self::MOST`] such values.
    pub fn list(distribution: &(impl Univariate + ?Sized)) -> Result<Vec<(f64, f64)>> {
        listing::list(&distribution)
    }

    /// The position of the value that `x` stands for, or else that of the first value above it.
    fn find(&self, x: f64) -> Result<usize, usize> {
        let next = self.values.partition_point(|&value| value < x);
        let distance = |i: &usize| self.values.get(*i).map_or(f64::INFINITY, |value| (value - x).abs());
        let nearest =
            [next.wrapping_sub(1), next].into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|i| distance(i) <= FEW_ROUNDINGS * x.abs() && x.is_finite()).ok_or(next)
    }

    /// The first value at which the tails are no longer short of a quantile.
    fn first_value_past(&self, is_short: impl Fn(&Tails) -> bool) -> f64 {
        self.values[self.tails[1..self.values.len()].partition_point(is_short)]
    }

    /// The values at these neighbouring places in the list, as one piece.
    fn piece_of(&self, run: &[usize]) -> Piece {
        Piece {
            interval: Interval::between(self.values[run[0]], self.values[run[run.len() - 1]]),
            mass: run.iter().map(|&i| self.weights[i]).sum(),
        }
    }

    /// Its broad shape, where single values' weights are a matter of chance ties.
    fn ragged(&self) -> Option<&Ragged> {
        let find =
            || if is_of_several(self.structure()) { Ragged::of(&self.values, &self.weights) } else { None };
        self.ragged.get_or_init(find).as_ref()
    }
}

fn total_weight(atoms: &[(Rounded, f64)]) -> f64 {
    atoms.iter().map(|&(_, weight)| weight).sum()
}

/// Whether a distribution comes, at any remove, from a function of several others.
fn is_of_several(structure: Structure<'_>) -> bool {
    match structure {
        Structure::Image { base, .. } => is_of_several(base.structure()),
        other => matches!(other, Structure::Joined(_)),
    }
}

impl Univariate for Atoms {
    in_doubles!();

    fn support(&self) -> Support {
        Support { lower: self.values[0], upper: self.values[self.values.len() - 1], kind: Kind::Empirical }
    }

    fn ln_density_at(&self, x: Position) -> f64 {
        self.find(x.get()).map_or(f64::NEG_INFINITY, |i| self.weights[i].ln())
    }

    fn tails(&self, x: Position) -> Tails {
        match self.find(x.get()) {
            Ok(i) if x.rest() >= 0.0 => self.tails[i + 1],
            Ok(i) | Err(i) => self.tails[i],
        }
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        check::probability("a quantile's probability", p)?;
        Ok(self.first_value_past(|tails| tails.below < p * (1.0 - SAME_SUM)))
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        check::probability("a quantile's probability", p)?;
        Ok(self.first_value_past(|tails| tails.above > p * (1.0 + SAME_SUM)))
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        if let Some(ragged) = self.ragged() {
            return ragged.hpd(mass);
        }
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        let mut held = Position::ZERO;
        let mut taken = 0;
        for &i in &order {
            held = held + self.weights[i];
            taken += 1;
            if held.get() >= mass.get() * (1.0 - SAME_SUM) {
                break;
            }
        }
        let lightest = self.weights[order[taken - 1]];
        let unique = order.get(taken).is_none_or(|&next| self.weights[next] < lightest * (1.0 - SAME_WEIGHT));
        order.truncate(taken);
        order.sort_unstable();
        let pieces = order.chunk_by(|a, b| a + 1 == *b).map(|run| self.piece_of(run));
        Region::new(pieces, held.get().min(1.0), unique)
    }

    fn modes(&self) -> Result<Modes> {
        if let Some(ragged) = self.ragged() {
            return Ok(ragged.modes());
        }
        let weight = |i: usize| self.weights.get(i).copied().unwrap_or(0.0);
        let peaks = (0..self.values.len())
            .filter(|&i| weight(i) > weight(i.wrapping_sub(1)) && weight(i) >= weight(i + 1));
        let top = self.weights.iter().copied().fold(0.0, f64::max);
        let highest = self
            .weights
            .iter()
            .position(|&weight| weight >= top * (1.0 - SAME_WEIGHT))
            .map(|i| self.values[i]);
        Ok(Modes {
            highest,
            all: peaks.filter(|&i| weight(i) > LEAST_PEAK * top).map(|i| self.values[i]).collect(),
        })
    }

    fn mean(&self) -> Result<Option<f64>> {
        self.mean.get_or_init(|| moments::mean(self)).clone()
    }

    fn sd(&self) -> Result<Option<f64>> {
        self.sd.get_or_init(|| moments::sd(self, self.mean()?)).clone()
    }

    fn expect(&self, f: &dyn Fn(Position) -> f64, _: &[f64]) -> Result<f64> {
        Ok(self.values.iter().zip(&self.weights).map(|(&value, weight)| weight * f(value.into())).sum())
    }

    /// Every value.
    fn landmarks(&self) -> Vec<f64> {
        self.values.clone()
    }

    fn structure(&self) -> Structure<'_> {
        match &self.origin {
            Origin::Given => Structure::Whole,
            Origin::Image(base, f) => Structure::Image { base: base.clone(), f: f.clone() },
            Origin::Joined(joined) => Structure::Joined(joined),
        }
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }
}
