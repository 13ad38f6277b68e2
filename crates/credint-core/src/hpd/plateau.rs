//! A level at which the density is flat, so that only part of what lies at it belongs to the region.

use super::cut::{Cut, Span};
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

/// The spans of `without`, and this `share` of every flat stretch that `with` adds to them.
///
/// The share is kept next to the denser parts. Failing those, it goes uphill by the `slope`, or else in the centre.
pub(super) fn spans(without: &Cut, with: &Cut, share: f64, slope: impl Fn(Position) -> f64) -> Vec<Span> {
    let mut kept = Kept { spans: Vec::new(), share };
    for outer in &with.spans {
        let is_within = |span: &&Span| span.start.x >= outer.start.x && span.end.x <= outer.end.x;
        let mut start = outer.start.x;
        let mut follows_denser = false;
        for denser in without.spans.iter().filter(is_within) {
            kept.add_share(start, denser.start.x, if follows_denser { Side::Both } else { Side::End });
            kept.add(*denser);
            start = denser.end.x;
            follows_denser = true;
        }
        let end = outer.end.x;
        let side =
            if follows_denser { Side::Start } else { Side::uphill(slope(start + end.minus(start) / 2.0)) };
        kept.add_share(start, end, side);
    }
    kept.spans
}

/// Where in a flat stretch its share is kept.
enum Side {
    Start,
    End,
    Both,
    Centre,
}

impl Side {
    fn uphill(slope: f64) -> Self {
        if slope < 0.0 {
            Self::Start
        } else if slope > 0.0 {
            Self::End
        } else {
            Self::Centre
        }
    }
}

/// The spans kept so far, ascending.
struct Kept {
    spans: Vec<Span>,
    share: f64,
}

impl Kept {
    /// A span that touches the last one extends it.
    fn add(&mut self, span: Span) {
        match self.spans.last_mut() {
            Some(last) if last.end.x >= span.start.x => last.end = span.end,
            _ => self.spans.push(span),
        }
    }

    fn add_share(&mut self, start: Position, end: Position, side: Side) {
        let width = (end - start) * self.share;
        match side {
            Side::Start => self.add(Span::fixed(start, start + width)),
            Side::End => self.add(Span::fixed(end - width, end)),
            Side::Both => {
                self.add(Span::fixed(start, start + width / 2.0));
                self.add(Span::fixed(end - width / 2.0, end));
            }
            Side::Centre => {
                let spare = (end - start - width) / 2.0;
                self.add(Span::fixed(start + spare, end - spare));
            }
        }
    }
}
