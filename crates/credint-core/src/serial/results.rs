//! The records of summaries and their parts.

use serde::{Deserialize, Serialize};

use super::record::{Number, Record};
use crate::list::IntervalsList;
use crate::{Error, Interval, Intervals, Kind, Mass, Modes, Piece, Region, Result, Summary, Support, check};

/// How far masses may miss their total. It is far above any solver's tolerance, so that no true result is refused.
const MASS_SLACK: f64 = 1e-6;

crate::through_records! {
    Mass: f64,
    Support: SupportRecord,
    Interval: IntervalRecord,
    Piece: PieceRecord,
    Region: RegionRecord,
    Intervals: IntervalsRecord,
    Modes: ModesRecord,
    Summary: SummaryRecord,
}

impl Record<Mass> for f64 {
    fn of(mass: &Mass) -> Self {
        mass.get()
    }

    fn checked(self) -> Result<Mass> {
        Mass::new(self)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Support")]
struct SupportRecord {
    lower: Number,
    upper: Number,
    kind: Kind,
}

impl Record<Support> for SupportRecord {
    fn of(support: &Support) -> Self {
        Self { lower: Number(support.lower), upper: Number(support.upper), kind: support.kind }
    }

    fn checked(self) -> Result<Support> {
        let range = Interval::new(self.lower.0, self.upper.0)?;
        if self.kind == Kind::Integer {
            for end in [range.lower(), range.upper()] {
                check::that(end == end.floor(), "the end of a count's range", end, "a whole number")?;
            }
        }
        Ok(Support { lower: range.lower(), upper: range.upper(), kind: self.kind })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Interval")]
struct IntervalRecord {
    lower: Number,
    upper: Number,
}

impl Record<Interval> for IntervalRecord {
    fn of(interval: &Interval) -> Self {
        Self { lower: Number(interval.lower()), upper: Number(interval.upper()) }
    }

    fn checked(self) -> Result<Interval> {
        Interval::new(self.lower.0, self.upper.0)
    }
}

fn check_held(name: &'static str, mass: f64) -> Result<f64> {
    check::that((0.0..=1.0 + MASS_SLACK).contains(&mass), name, mass, "between 0 and 1")
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Piece")]
struct PieceRecord {
    interval: Interval,
    mass: f64,
}

impl Record<Piece> for PieceRecord {
    fn of(piece: &Piece) -> Self {
        Self { interval: piece.interval, mass: piece.mass }
    }

    fn checked(self) -> Result<Piece> {
        Ok(Piece { interval: self.interval, mass: check_held("a piece's mass", self.mass)? })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Region")]
struct RegionRecord {
    pieces: Vec<Piece>,
    mass: f64,
    unique: bool,
}

impl Record<Region> for RegionRecord {
    fn of(region: &Region) -> Self {
        Self { pieces: region.pieces().to_vec(), mass: region.mass(), unique: region.is_unique() }
    }

    fn checked(self) -> Result<Region> {
        if self.pieces.is_empty() {
            return Err(Error::Mismatch("a region must have at least one piece".into()));
        }
        if !self.pieces.is_sorted_by(|a, b| a.interval.upper() <= b.interval.lower()) {
            return Err(Error::Mismatch("a region's pieces must ascend without overlap".into()));
        }
        let mass = check_held("a region's mass", self.mass)?;
        let total: f64 = self.pieces.iter().map(|piece| piece.mass).sum();
        check::that(
            (total - mass).abs() <= MASS_SLACK,
            "a region's mass",
            mass,
            "the sum of its pieces' masses",
        )?;
        Region::new(self.pieces, mass, self.unique)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Intervals")]
struct IntervalsRecord {
    mass: Mass,
    median: Number,
    equal_tailed: Interval,
    hpd: Region,
}

impl Record<Intervals> for IntervalsRecord {
    fn of(intervals: &Intervals) -> Self {
        Self {
            mass: intervals.mass,
            median: Number(intervals.median),
            equal_tailed: intervals.equal_tailed,
            hpd: intervals.hpd.clone(),
        }
    }

    fn checked(self) -> Result<Intervals> {
        Ok(Intervals {
            mass: self.mass,
            median: self.median.0,
            equal_tailed: self.equal_tailed,
            hpd: self.hpd,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Modes")]
struct ModesRecord {
    highest: Option<Number>,
    all: Vec<Number>,
}

impl Record<Modes> for ModesRecord {
    fn of(modes: &Modes) -> Self {
        Self { highest: modes.highest.map(Number), all: modes.all.iter().copied().map(Number).collect() }
    }

    fn checked(self) -> Result<Modes> {
        if !self.all.is_sorted_by_key(|mode| mode.0) {
            return Err(Error::Mismatch("the modes must ascend".into()));
        }
        Ok(Modes {
            highest: self.highest.map(|mode| mode.0),
            all: self.all.iter().map(|mode| mode.0).collect(),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Summary")]
struct SummaryRecord {
    mean: Option<Number>,
    sd: Option<Number>,
    median: Number,
    modes: Modes,
    intervals: Vec<Intervals>,
}

impl Record<Summary> for SummaryRecord {
    fn of(summary: &Summary) -> Self {
        Self {
            mean: summary.mean.map(Number),
            sd: summary.sd.map(Number),
            median: Number(summary.median),
            modes: summary.modes.clone(),
            intervals: summary.intervals.to_vec(),
        }
    }

    fn checked(self) -> Result<Summary> {
        if let Some(Number(sd)) = self.sd {
            check::that(sd >= 0.0, "the sd", sd, "zero or positive")?;
        }
        Ok(Summary {
            mean: self.mean.map(|mean| mean.0),
            sd: self.sd.map(|sd| sd.0),
            median: self.median.0,
            modes: self.modes,
            intervals: IntervalsList::from(self.intervals),
        })
    }
}
