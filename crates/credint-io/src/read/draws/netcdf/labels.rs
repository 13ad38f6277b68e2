//! The labels along a dimension, from its coordinate variable.

use credint::frame::{Numeric, words};
use hdf5_reader::{Dataset, Datatype, SliceInfo};
use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::slabs::{Fallible, numbers};
use crate::read::time;

/// The units of the CF conventions, in nanoseconds.
const UNITS: [(&str, f64); 7] = [
    ("days", 86_400e9),
    ("hours", 3600e9),
    ("minutes", 60e9),
    ("seconds", 1e9),
    ("milliseconds", 1e6),
    ("microseconds", 1e3),
    ("nanoseconds", 1.0),
];

fn text(dataset: &Dataset, attribute: &str) -> Option<String> {
    dataset.attribute(attribute).and_then(|attribute| attribute.read_string()).ok()
}

/// A dimension without a coordinate counts from 0, as ArviZ does.
pub(super) fn of(axis: Option<&Dataset>, length: u64) -> Fallible<Vec<String>> {
    let is_bare =
        |axis: &Dataset| text(axis, "NAME").is_some_and(|name| name.contains("not a netCDF variable"));
    let Some(axis) = axis.filter(|axis| axis.shape() == [length] && !is_bare(axis)) else {
        return Ok((0..length).map(|i| i.to_string()).collect());
    };
    if matches!(axis.dtype(), Datatype::String { .. } | Datatype::VarLen { .. }) {
        return Ok(axis.read_strings()?);
    }
    let is_single = matches!(axis.dtype(), Datatype::FloatingPoint { size: 4, .. });
    let clock = Clock::of(axis);
    let label = |value: f64| {
        let as_number = || words::of_number(if is_single { (value as f32).to_f64() } else { value });
        clock.as_ref().and_then(|clock| clock.date(value)).unwrap_or_else(as_number)
    };
    Ok(numbers(axis, &SliceInfo::all(1))?.into_iter().map(label).collect())
}

/// What a unit such as `days since 2026-01-01` says.
struct Clock {
    start: DateTime,
    nanoseconds: f64,
}

impl Clock {
    /// None for any other unit, and for the calendars of climate models.
    fn of(axis: &Dataset) -> Option<Self> {
        let is_ours =
            text(axis, "calendar").is_none_or(|name| name == "standard" || name.ends_with("gregorian"));
        let units = text(axis, "units").filter(|_| is_ours)?;
        let (unit, start) = units.split_once(" since ")?;
        let &(_, nanoseconds) = UNITS.iter().find(|(name, _)| *name == unit)?;
        Some(Self { start: start.trim_end_matches(['Z', ' ']).parse().ok()?, nanoseconds })
    }

    fn date(&self, value: f64) -> Option<String> {
        // Apart, the whole units are multiplied without rounding.
        let whole =
            (value.trunc() as i128).checked_mul(self.nanoseconds as i128).filter(|_| value.is_finite())?;
        let span =
            SignedDuration::try_from_nanos_i128(whole + (value.fract() * self.nanoseconds).round() as i128)?;
        self.start.checked_add(span).ok().map(time::date_time)
    }
}
