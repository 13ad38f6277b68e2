//! The sufficient statistics to and from serde.
//!
//! Each goes through a record of plain fields, which is checked on the way in as a constructor would check it.
//! A record holds all that merging needs, so a statistic that is read back carries on to the same last digit.

use credint_core::plumbing::{Number, Record, check};
use credint_core::{Position, Result};
use serde::{Deserialize, Serialize};

use super::dispersion::Scatter;
use super::sample::check_size;
use super::{CountModel, Counts, KnownSd, Lifetimes, Maximum, Sample, Tally, Trials};

credint_core::through_records! {
    Scatter: ScatterRecord,
    Trials: TrialsRecord,
    Counts: CountsRecord,
    Lifetimes: LifetimesRecord,
    Maximum: MaximumRecord,
    Sample: SampleRecord,
    KnownSd: KnownSdRecord,
    Tally: TallyRecord,
}

/// A sum of squares or of reciprocals, which may have overflowed.
fn check_sum(name: &'static str, Number(sum): Number) -> Result<f64> {
    check::that(sum >= 0.0, name, sum, "zero or positive")
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Scatter")]
struct ScatterRecord {
    rows: f64,
    squares: Number,
    inverse_sizes: Number,
}

impl Record<Scatter> for ScatterRecord {
    fn of(scatter: &Scatter) -> Self {
        Self {
            rows: scatter.rows,
            squares: Number(scatter.squares),
            inverse_sizes: Number(scatter.inverse_sizes),
        }
    }

    fn checked(self) -> Result<Scatter> {
        Ok(Scatter {
            rows: check::count("the number of rows", self.rows)?,
            squares: check_sum("the sum of squares", self.squares)?,
            inverse_sizes: check_sum("the sum of inverse sizes", self.inverse_sizes)?,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Trials")]
struct TrialsRecord {
    successes: f64,
    trials: f64,
    /// Without it, the totals are one row.
    scatter: Option<Scatter>,
}

impl Record<Trials> for TrialsRecord {
    fn of(data: &Trials) -> Self {
        Self { successes: data.successes(), trials: data.trials(), scatter: Some(data.scatter) }
    }

    fn checked(self) -> Result<Trials> {
        let mut data = Trials::from_count(self.successes, self.trials)?;
        data.scatter = self.scatter.unwrap_or(data.scatter);
        let rows = data.scatter.rows;
        check::that(rows <= self.trials, "the number of rows", rows, "at most the number of trials")?;
        Ok(data)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Counts")]
struct CountsRecord {
    count: f64,
    exposure: f64,
    /// Without it, the totals are one row.
    scatter: Option<Scatter>,
}

impl Record<Counts> for CountsRecord {
    fn of(data: &Counts) -> Self {
        Self { count: data.count(), exposure: data.exposure(), scatter: Some(data.scatter) }
    }

    fn checked(self) -> Result<Counts> {
        let mut data = Counts::from_count(self.count, self.exposure)?;
        data.scatter = self.scatter.unwrap_or(data.scatter);
        Ok(data)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Lifetimes")]
struct LifetimesRecord {
    events: f64,
    time: f64,
}

impl Record<Lifetimes> for LifetimesRecord {
    fn of(data: &Lifetimes) -> Self {
        Self { events: data.events(), time: data.time() }
    }

    fn checked(self) -> Result<Lifetimes> {
        Lifetimes::new(self.events, self.time)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Maximum")]
struct MaximumRecord {
    count: f64,
    largest: f64,
}

impl Record<Maximum> for MaximumRecord {
    fn of(data: &Maximum) -> Self {
        Self { count: data.count, largest: data.largest }
    }

    fn checked(self) -> Result<Maximum> {
        Ok(Maximum { count: check_size(self.count)?, ..Maximum::one(self.largest)? })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Sample")]
struct SampleRecord {
    size: f64,
    mean: f64,
    /// What rounding the mean to a double leaves out.
    #[serde(default)]
    mean_rest: f64,
    /// The sum of squares about the mean, if it is known.
    squares: Option<Number>,
}

impl SampleRecord {
    /// The sample, whose size may be a sum of weights.
    fn weighted(self) -> Result<Sample> {
        let mean = Position::sum(check::finite("the mean", self.mean)?, self.mean_rest);
        let is_below_rounding = mean.get() == self.mean;
        check::that(is_below_rounding, "the mean's rest", self.mean_rest, "too small to change the mean")?;
        let squares = match self.squares {
            Some(squares) => check_sum("the sum of squares", squares)?,
            None => f64::NAN,
        };
        Ok(Sample { size: check::positive("n", self.size)?, mean, squares })
    }
}

impl Record<Sample> for SampleRecord {
    fn of(sample: &Sample) -> Self {
        let squares = (!sample.squares.is_nan()).then_some(Number(sample.squares));
        Self { size: sample.size, mean: sample.mean.get(), mean_rest: sample.mean.rest(), squares }
    }

    fn checked(self) -> Result<Sample> {
        check_size(self.size)?;
        let sample = self.weighted()?;
        let is_possible = sample.size > 1.0 || !(sample.squares > 0.0);
        check::that(is_possible, "the sum of squares", sample.squares, "zero for one value")?;
        Ok(sample)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "KnownSd")]
struct KnownSdRecord {
    /// Its size counts each value by its precision relative to `sd`.
    sample: SampleRecord,
    sd: f64,
    /// The number of values where their sds differ. Without it, all have `sd`.
    unequal_count: Option<f64>,
}

impl Record<KnownSd> for KnownSdRecord {
    fn of(data: &KnownSd) -> Self {
        let unequal_count = (!data.is_common).then_some(data.count);
        Self { sample: SampleRecord::of(&data.sample), sd: data.sd, unequal_count }
    }

    fn checked(self) -> Result<KnownSd> {
        let Some(count) = self.unequal_count else { return KnownSd::new(self.sample.checked()?, self.sd) };
        check::that(check_size(count)? >= 2.0, "n", count, "at least 2 where the sds differ")?;
        Ok(KnownSd { count, is_common: false, ..KnownSd::new(self.sample.weighted()?, self.sd)? })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Tally")]
struct TallyRecord {
    counts: Vec<f64>,
}

impl Record<Tally> for TallyRecord {
    fn of(tally: &Tally) -> Self {
        Self { counts: tally.counts().to_vec() }
    }

    fn checked(self) -> Result<Tally> {
        Tally::new(self.counts)
    }
}
