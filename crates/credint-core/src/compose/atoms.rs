use crate::univariate::in_doubles;
use crate::{
    Error, Formula, Interval, Kind, Mass, Modes, Piece, Point, Region, Result, Support, Tails, Univariate,
    check,
};

/// A distribution on a finite list of values, such as a function of a count.
///
/// Its HPD is the smallest set of values, given as runs of neighbours in the list.
#[derive(Debug, Clone)]
pub struct Atoms {
    /// Ascending and distinct.
    values: Vec<f64>,
    weights: Vec<f64>,
    /// Before each value, and after the last.
    tails: Vec<Tails>,
    formula: Option<Formula>,
}

impl Atoms {
    /// The most values that a count is expanded into.
    pub const MOST: usize = 5_000_000;

    /// From values and their weights. Values that differ only by rounding are merged, and weights are rescaled.
    pub fn new(mut atoms: Vec<(f64, f64)>) -> Result<Self> {
        for &(value, weight) in &atoms {
            check::finite("a value", value)?;
            check::non_negative("a weight", weight)?;
        }
        atoms.retain(|&(_, weight)| weight > 0.0);
        atoms.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        atoms.dedup_by(|next, kept| {
            let is_same = next.0 - kept.0 <= 2.0 * f64::EPSILON * kept.0.abs();
            kept.1 += if is_same { next.1 } else { 0.0 };
            is_same
        });
        let total = check::positive("the total weight", atoms.iter().map(|atom| atom.1).sum())?;
        let (values, weights): (Vec<f64>, Vec<f64>) =
            atoms.into_iter().map(|(value, weight)| (value + 0.0, weight / total)).unzip();
        Ok(Self { values, tails: Tails::between_masses(&weights), weights, formula: None })
    }

    /// Attaches the description that [`Univariate::formula`] returns.
    pub fn with_formula(self, formula: Option<Formula>) -> Self {
        Self { formula, ..self }
    }

    /// Every value of a count or a list with its probability, leaving out tails below 1e-30.
    ///
    /// Fails for a density, and for a count with more than [`Self::MOST`] such values.
    pub fn list(distribution: &(impl Univariate + ?Sized)) -> Result<Vec<(f64, f64)>> {
        let with_weight = |x: f64| (x, distribution.ln_density(x).exp());
        match distribution.support().kind {
            Kind::Empirical => Ok(distribution.landmarks().into_iter().map(with_weight).collect()),
            Kind::Integer => match (distribution.quantile(1e-30)?, distribution.upper_quantile(1e-30)?) {
                (first, last) if last - first < Self::MOST as f64 => {
                    Ok((0..=(last - first) as usize).map(|i| with_weight(first + i as f64)).collect())
                }
                _ => Err(Error::NoAnswer(format!(
                    "the count takes more than {} values, too many to list",
                    Self::MOST
                ))),
            },
            Kind::Continuous => Err(Error::NoAnswer("a density has no list of values".into())),
        }
    }
}

impl Univariate for Atoms {
    in_doubles!();

    fn support(&self) -> Support {
        Support { lower: self.values[0], upper: self.values[self.values.len() - 1], kind: Kind::Empirical }
    }

    fn ln_density_at(&self, x: Point) -> f64 {
        self.values
            .binary_search_by(|value| value.total_cmp(&(x.get() + 0.0)))
            .map_or(f64::NEG_INFINITY, |i| self.weights[i].ln())
    }

    fn tails(&self, x: Point) -> Tails {
        self.tails[self.values.partition_point(|&value| Point::from(value) <= x)]
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        check::probability("a quantile's probability", p)?;
        Ok(self.values
            [self.tails[1..self.values.len()].partition_point(|tails| tails.below < p * (1.0 - 1e-14))])
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        check::probability("a quantile's probability", p)?;
        Ok(self.values
            [self.tails[1..self.values.len()].partition_point(|tails| tails.above > p * (1.0 + 1e-14))])
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.weights[b].total_cmp(&self.weights[a]));
        let mut held = Point::ZERO;
        let reaches = |&i: &usize| {
            held = held + self.weights[i];
            held.get() >= mass.get() * (1.0 - 1e-14)
        };
        let last = order.iter().position(reaches).unwrap_or(order.len() - 1);
        let unique = order
            .get(last + 1)
            .is_none_or(|&next| self.weights[next] < self.weights[order[last]] * (1.0 - 1e-13));
        order.truncate(last + 1);
        order.sort_unstable();
        let pieces = order.chunk_by(|a, b| a + 1 == *b).map(|run| Piece {
            interval: Interval::between(self.values[run[0]], self.values[run[run.len() - 1]]),
            mass: run.iter().map(|&i| self.weights[i]).sum(),
        });
        Region::new(pieces, held.get().min(1.0), unique)
    }

    fn modes(&self) -> Result<Modes> {
        let weight = |i: usize| self.weights.get(i).copied().unwrap_or(0.0);
        let peaks = (0..self.values.len())
            .filter(|&i| weight(i) > weight(i.wrapping_sub(1)) && weight(i) >= weight(i + 1));
        let top = self.weights.iter().copied().fold(0.0, f64::max);
        let highest =
            self.weights.iter().position(|&weight| weight >= top * (1.0 - 1e-13)).map(|i| self.values[i]);
        Ok(Modes {
            highest,
            all: peaks.filter(|&i| weight(i) > 1e-6 * top).map(|i| self.values[i]).collect(),
        })
    }

    fn expect(&self, f: &dyn Fn(Point) -> f64, _: &[f64]) -> Result<f64> {
        Ok(self.values.iter().zip(&self.weights).map(|(&value, weight)| weight * f(value.into())).sum())
    }

    /// Every value.
    fn landmarks(&self) -> Vec<f64> {
        self.values.clone()
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }
}
