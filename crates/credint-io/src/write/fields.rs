//! The answers about one posterior as labelled text, for a list or for a row of a table.

use credint::core::draws::Diagnostics;
use credint::core::plumbing::Brief;
use credint::core::{Interval, Intervals};
use credint::report::Sampling;
use credint::text::plain;
use credint::{Mass, Method, Report, Row};

use super::number::{Digits, percent};

pub(super) const ABSENT: &str = "-";
/// A row's ends get the same decimals, unless one is known this many times better or worse than is usual for them.
const FAR_APART: f64 = 8.0;
/// Draws that differ by less than this share of their size differ only by rounding.
const ROUNDING_NOISE: f64 = 1e-13;

type Read<'a> = Box<dyn Fn(&Row) -> Option<String> + Sync + 'a>;

pub(super) struct Field<'a> {
    pub label: String,
    read: Read<'a>,
}

impl Field<'_> {
    pub fn text(&self, row: &Row) -> String {
        (self.read)(row).unwrap_or_else(|| ABSENT.into())
    }
}

/// The fields that some row of a report has.
pub(super) struct Fields<'a> {
    pub all: Vec<Field<'a>>,
    report: &'a Report,
    fixed: Option<usize>,
    /// A list for one posterior has room for more than a table.
    is_list: bool,
}

/// The rounding of values on a posterior's own scale.
fn digits(row: &Row, fixed: Option<usize>) -> Digits {
    let intervals = row.summary().into_iter().flat_map(|summary| &summary.intervals);
    let size = row.sampling().and(row.summary()).map_or(0.0, |summary| summary.median.abs());
    Digits {
        fixed,
        width: intervals.map(|each| each.equal_tailed.width()).fold(f64::INFINITY, f64::min),
        error: row.sampling().and_then(Sampling::rounding),
        noise: ROUNDING_NOISE * size,
        is_discrete: !row.is_continuous(),
    }
}

/// The middle one of the errors of a row's ends, or the lower of two.
fn usual_error(row: &Row) -> Option<f64> {
    let ends = row.sampling()?.errors.iter().flat_map(|each| each.hpd.iter().chain([&each.equal_tailed]));
    let mut errors: Vec<f64> = ends.flatten().flatten().copied().filter(|error| error.is_normal()).collect();
    errors.sort_by(f64::total_cmp);
    errors.get(errors.len().saturating_sub(1) / 2).copied()
}

/// An interval's ends, to the digits that the row's ends support.
fn ends(row: &Row, interval: Interval, mut digits: Digits, errors: Option<&[Option<f64>; 2]>) -> [String; 2] {
    let usual = usual_error(row);
    let is_far =
        |own: &f64| usual.is_some_and(|usual| own.is_normal() && own.max(usual) > FAR_APART * own.min(usual));
    if row.sampling().is_none() || FAR_APART * interval.width() < digits.width {
        digits.width = digits.width.min(interval.width());
    }
    let [lower, upper] = errors.copied().unwrap_or_default();
    [(interval.lower(), lower), (interval.upper(), upper)]
        .map(|(end, own)| digits.with_error(own.filter(is_far).or(usual)).of(end))
}

/// The ends of each piece of the HPD at the mass numbered `index`.
pub(super) fn hpd_ends(row: &Row, index: usize, fixed: Option<usize>) -> Vec<[String; 2]> {
    let pieces =
        Vec::from_iter(intervals(row, index).into_iter().flat_map(|intervals| intervals.hpd.pieces()));
    // A width is shown to two digits, and one is enough to keep pieces from seeming to touch.
    let gaps = pieces.array_windows().map(|[a, b]| b.interval.lower() - a.interval.upper());
    let mut digits = digits(row, fixed);
    digits.width = gaps.map(|gap| 10.0 * gap).fold(digits.width, f64::min);
    let errors = |piece: usize| row.sampling()?.errors[index].hpd.get(piece);
    pieces.iter().enumerate().map(|(i, piece)| ends(row, piece.interval, digits, errors(i))).collect()
}

fn bracketed([lower, upper]: &[String; 2]) -> String {
    ["[", lower, ", ", upper, "]"].concat()
}

fn intervals(row: &Row, index: usize) -> Option<&Intervals> {
    Some(&row.summary()?.intervals[index])
}

fn joined(items: impl Iterator<Item = String>, separator: &str) -> String {
    items.collect::<Vec<_>>().join(separator)
}

impl<'a> Fields<'a> {
    pub fn new(report: &'a Report, fixed: Option<usize>) -> Self {
        Self { all: Vec::new(), report, fixed, is_list: report.rows.len() == 1 }
    }

    pub fn add(&mut self, label: impl AsRef<str>, read: impl Fn(&Row) -> Option<String> + Sync + 'a) {
        if self.report.rows.iter().any(|row| read(row).is_some()) {
            self.all.push(Field { label: plain(label.as_ref()).into(), read: Box::new(read) });
        }
    }

    fn either<'t>(&self, in_list: &'t str, in_table: &'t str) -> &'t str {
        if self.is_list { in_list } else { in_table }
    }

    pub fn add_answers(&mut self) {
        self.add_estimates();
        for (index, &mass) in self.report.masses.iter().enumerate() {
            self.add_intervals(index, mass);
        }
        let fixed = self.fixed;
        for column in self.report.sections.iter().flat_map(|section| &section.columns) {
            if let Some(label) = &column.label {
                let label = self.either(&label.in_list, &label.in_table);
                self.add(label, move |row| Some(digits(row, fixed).of_cell(column.cell(row)?)));
            }
        }
        self.add_diagnostics();
    }

    fn add_estimates(&mut self) {
        let fixed = self.fixed;
        let of_mean = move |row: &Row| {
            digits(row, fixed).with_error(row.sampling().and_then(|each| each.diagnostics.mcse_mean))
        };
        let of_mode = move |row: &Row| {
            digits(row, fixed).with_error(row.sampling().and_then(|sampling| sampling.mcse_mode))
        };
        let no_moment = self.either("does not exist", ABSENT);
        let no_mode = self.either("none is highest", ABSENT);
        self.add("mean", move |row| {
            Some(row.summary()?.mean.map_or(no_moment.into(), |mean| of_mean(row).of(mean)))
        });
        self.add("sd", move |row| {
            Some(row.summary()?.sd.map_or(no_moment.into(), |sd| of_mean(row).unplaced().of(sd)))
        });
        self.add("median", move |row| Some(digits(row, fixed).of(row.summary()?.median)));
        self.add("mode", move |row| Some(row.mode().map_or(no_mode.into(), |mode| of_mode(row).of(mode))));
        if self.is_list {
            self.add("local modes", move |row| {
                let modes = &row.summary()?.modes.all;
                (modes.len() > 1).then(|| joined(modes.iter().map(|&mode| of_mode(row).of(mode)), ", "))
            });
        }
    }

    fn add_intervals(&mut self, index: usize, mass: Mass) {
        let Self { fixed, is_list, .. } = *self;
        self.add(format!("{} equal-tailed", percent(mass)), move |row| {
            let errors = row.sampling().map(|sampling| &sampling.errors[index].equal_tailed);
            Some(bracketed(&ends(row, intervals(row, index)?.equal_tailed, digits(row, fixed), errors)))
        });
        self.add(format!("{} HPD", percent(mass)), move |row| {
            intervals(row, index).map(|_| joined(hpd_ends(row, index, fixed).iter().map(bracketed), " ∪ "))
        });
        self.add(self.either("  which holds", "HPD holds"), move |row| {
            let hpd = &intervals(row, index)?.hpd;
            let share = |mass: f64| format!("{:.4}%", Brief(100.0 * mass));
            let is_count = !row.is_continuous() && row.method().is_exact();
            if is_list && hpd.pieces().len() > 1 {
                Some(joined(hpd.pieces().iter().map(|piece| share(piece.mass)), " + "))
            } else {
                is_count.then(|| share(hpd.mass()))
            }
        });
        if is_list {
            self.add("  its ends' MCSE", move |row| {
                let errors: Vec<f64> =
                    row.sampling()?.errors[index].hpd.iter().flatten().copied().collect::<Option<_>>()?;
                (!errors.is_empty())
                    .then(|| joined(errors.into_iter().map(|error| format!("{:.2}", Brief(error))), ", "))
            });
        }
    }

    fn add_diagnostics(&mut self) {
        fn of_chains(row: &Row) -> Option<Diagnostics> {
            Some(row.sampling().filter(|_| row.method() == Method::Draws)?.diagnostics)
        }
        self.add(self.either("MCSE of the mean", "MCSE"), |row| {
            Some(format!("{:.2}", Brief(row.sampling()?.diagnostics.mcse_mean?)))
        });
        self.add("R-hat", |row| Some(format!("{:.3}", of_chains(row)?.rhat?)));
        self.add("bulk ESS", |row| Some(format!("{:.0}", of_chains(row)?.ess_bulk?)));
        self.add("tail ESS", |row| Some(format!("{:.0}", of_chains(row)?.ess_tail?)));
    }
}
