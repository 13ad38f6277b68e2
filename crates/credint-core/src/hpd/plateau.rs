//! A level at which the density is flat, so that only part of what lies at it belongs to the region.

use super::cut::{Cut, End};
use super::landscape::Landscape;
use crate::Position;

/// The heights at which the density is flat, from the highest down.
pub(super) fn levels(landscape: &Landscape) -> Vec<f64> {
    let knots = &landscape.knots;
    let mut levels: Vec<f64> =
        (1..knots.len()).filter(|&i| landscape.is_flat(i - 1)).map(|i| knots[i].height).collect();
    levels.sort_by(|a, b| b.total_cmp(a));
    levels.dedup_by(|a, b| landscape.is_level(*a, *b));
    levels
}

/// The pieces of `without`, and this `share` of every flat stretch that `with` adds to them.
///
/// The share is kept next to the denser parts. Failing those, it goes uphill by the `slope`, or else in the centre.
pub(super) fn pieces(
    without: &Cut,
    with: &Cut,
    share: f64,
    slope: impl Fn(Position) -> f64,
) -> Vec<[End; 2]> {
    let mut pieces: Vec<[End; 2]> = Vec::new();
    let mut keep = |piece: [End; 2]| match pieces.last_mut() {
        Some(last) if last[1].x >= piece[0].x => last[1] = piece[1],
        _ => pieces.push(piece),
    };
    let span = |start: Position, end: Position| [start, end].map(End::fixed);
    for [first, last] in &with.pieces {
        let denser = without.pieces.iter().filter(|[start, end]| start.x >= first.x && end.x <= last.x);
        let mut start = first.x;
        let mut follows_denser = false;
        for next in denser.map(Some).chain([None]) {
            let end = next.map_or(last.x, |piece| piece[0].x);
            let kept = (end - start) * share;
            let is_alone = !follows_denser && next.is_none();
            let tilt = if is_alone { slope(start + end.minus(start) / 2.0) } else { 0.0 };
            match (follows_denser || tilt < 0.0, next.is_some() || tilt > 0.0) {
                (false, false) => {
                    let spare = (end - start - kept) / 2.0;
                    keep(span(start + spare, end - spare));
                }
                (false, true) => keep(span(end - kept, end)),
                (true, false) => keep(span(start, start + kept)),
                (true, true) => {
                    keep(span(start, start + kept / 2.0));
                    keep(span(end - kept / 2.0, end));
                }
            }
            if let Some(&piece) = next {
                keep(piece);
                (start, follows_denser) = (piece[1].x, true);
            }
        }
    }
    pieces
}
