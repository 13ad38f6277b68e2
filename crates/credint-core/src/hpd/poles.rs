//! A region whose pieces all lie closer to poles than any double, as for Beta(0.001, 0.002).

use super::landscape::Landscape;
use crate::numeric::find_root;
use crate::{Interval, Mass, Piece, Region, Result};

/// Each pole as a piece, with the share that its power law gives it at one common level.
pub(super) fn region(landscape: &Landscape, mass: Mass) -> Result<Region> {
    // With density ∝ d^(a − 1) at distance d, the mass within d is that density times d / a.
    let mass_at = |level: f64| {
        landscape.knots.iter().filter(|knot| knot.is_pole()).map(move |knot| {
            let distance = knot.x.minus(knot.position());
            let power = knot.slope * distance;
            let ln_distance = distance.abs().ln() + (level - knot.height) / power;
            (knot.position().get(), (level + ln_distance).exp() / (1.0 + power))
        })
    };
    let shortfall =
        |level: f64| Ok((mass.get() / mass_at(level).map(|pole| pole.1).sum::<f64>()).ln().into());
    let level = find_root("the highest-density region", (0.0, f64::INFINITY), 700.0, 1e-14, shortfall)?.get();
    let mut poles: Vec<(f64, f64)> = mass_at(level).collect();
    poles.dedup_by(|next, kept| {
        kept.1 += if next.0 == kept.0 { next.1 } else { 0.0 };
        next.0 == kept.0
    });
    Region::new(
        poles.into_iter().map(|(x, mass)| Piece { interval: Interval::between(x, x), mass }),
        mass.get(),
        true,
    )
}
