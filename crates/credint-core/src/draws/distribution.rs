//! [`Draws`] as a distribution.

use super::{Draws, HpdRule, modes, region};
use crate::univariate::in_doubles;
use crate::{
    Interval, Kind, Mass, Modes, Piece, Position, Region, Result, Structure, Support, Tails, Univariate,
    check,
};

impl Univariate for Draws {
    in_doubles!();

    fn support(&self) -> Support {
        let values = self.sorted.values();
        Support {
            lower: self.restore(values[0]),
            upper: self.restore(values[values.len() - 1]),
            kind: Kind::Empirical,
        }
    }

    fn ln_density_at(&self, x: Position) -> f64 {
        let (before, after) = (self.tails(x.just_below()), self.tails(x));
        before.until(after).ln()
    }

    fn tails(&self, x: Position) -> Tails {
        let total = self.sorted.total();
        let below = match self.circle {
            None => self.sorted.before(
                self.sorted.values().partition_point(|&value| Position::from(self.restore(value)) <= x),
            ),
            Some(circle) => self
                .sorted
                .weighted()
                .filter(|&(value, _)| Position::from(circle.wrap(value)) <= x)
                .map(|(_, weight)| weight)
                .sum(),
        };
        Tails { below: below / total, above: (total - below).max(0.0) / total }
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        Ok(self.restore(self.sorted.quantile(check::probability("a quantile's probability", p)?)))
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        self.quantile(1.0 - p)
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        let valleys = if self.rule == HpdRule::Interval { &[] } else { self.valleys() };
        let pieces = region::pieces(&self.sorted, valleys, mass.get());
        let pieces: Vec<_> = match self.circle {
            None => {
                let end = |x| self.restore(x);
                let restored = |Piece { interval, mass }| Piece {
                    interval: Interval::between(end(interval.lower()), end(interval.upper())),
                    mass,
                };
                pieces.into_iter().map(restored).collect()
            }
            Some(circle) => pieces.into_iter().flat_map(|piece| circle.split(piece, &self.sorted)).collect(),
        };
        region::of_pieces(pieces)
    }

    fn modes(&self) -> Result<Modes> {
        Ok(modes::of(self.peaks(), |x| self.wrap(x)))
    }

    fn mean(&self) -> Result<Option<f64>> {
        let mean = self.divergent(1.0)?.unwrap_or(self.circle.map_or(self.mean, |circle| circle.mean));
        Ok(Some(mean).filter(|mean| !mean.is_nan()))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(match self.divergent(2.0)? {
            Some(infinite) => self.mean()?.filter(|mean| mean.is_finite()).map(|_| infinite),
            None => self.circle.map_or(self.sd, |circle| Some(circle.sd)),
        })
    }

    fn structure(&self) -> Structure<'_> {
        self.origin.as_ref().map_or(Structure::Whole, Structure::Joined)
    }

    fn expect(&self, f: &dyn Fn(Position) -> f64, _: &[f64]) -> Result<f64> {
        // The draws of a count repeat a few values many times.
        let (mut last_value, mut last_result) = (f64::NAN, f64::NAN);
        let mut sum = 0.0;
        for (value, weight) in self.sorted.weighted() {
            if value != last_value {
                last_value = value;
                last_result = f(self.wrap(self.restore(value)).into());
            }
            sum += weight * last_result;
        }
        Ok(sum / self.sorted.total())
    }

    /// Every distinct value.
    fn landmarks(&self) -> Vec<f64> {
        let mut values = self.sorted.values().to_vec();
        values.dedup();
        values.retain(|&value| self.restore(value).is_finite());
        values
    }
}
