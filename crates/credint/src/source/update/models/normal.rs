//! Normal values, whose sd may be known.

use credint_conjugate::{KnownSd, NormalInverseGamma, Sample};
use credint_core::plumbing::{Brief, check};

use crate::error::Result;
use crate::grammar::mixture::JointFamily;
use crate::refuse;
use crate::source::opened::Opened;
use crate::source::update::data::{Data, Number};
use crate::source::update::input::{KNOWN_SD, KNOWN_VAR, MEAN, N, SAMPLE_SD, VALUES};
use crate::source::update::job::{Job, Words, mean_of_next};
use crate::source::update::model::Model;
use crate::source::update::several::Parameters;
use crate::text::counted;

impl Model {
    /// Normal values, given one by one or by their summary. Unless their sd is known, it has a posterior too.
    pub const NORMAL: Self = Self {
        name: "normal",
        help: "The mean, and the sd unless it is known",
        inputs: &[VALUES, N, MEAN, SAMPLE_SD, KNOWN_SD, KNOWN_VAR],
        update,
    };
}

pub(crate) const WITH_KNOWN_SD: Words<KnownSd> = Words {
    model: "normal with known sd",
    parameter: "the mean",
    jeffreys: "constant",
    prediction: |size| mean_of_next(size, "values"),
    data: describe_with_known_sd,
};

const WITH_UNKNOWN_SD: Words<Sample> = Words {
    model: "normal",
    parameter: "the mean",
    jeffreys: "1/variance",
    prediction: |size| mean_of_next(size, "values"),
    data: describe_sample,
};

const CONJUGATE: JointFamily<NormalInverseGamma> = JointFamily {
    name: "nig",
    parameters: &[&["m"], &["k"], &["a"], &["b"]],
    build: |given| NormalInverseGamma::new(given[0], given[1], given[2], given[3]),
};

fn describe_with_known_sd(data: &KnownSd) -> String {
    let (size, mean) = data.totals();
    let sd =
        data.sd().map_or("weighted by their known sds".into(), |sd| format!("known sd {:.6}", Brief(sd)));
    format!("{}, mean {:.7}, {sd}", counted(size, "value", "values"), Brief(mean))
}

fn describe_sample(data: &Sample) -> String {
    let sd = data.sd().map_or(String::new(), |sd| format!(", sd {:.4}", Brief(sd)));
    format!("{}, mean {:.7}{sd}", counted(data.size(), "value", "values"), Brief(data.mean()))
}

/// The numbers that give a sample: a value, or a size and a mean with perhaps an sd.
fn sample_numbers(data: &Data) -> Result<Vec<Number>> {
    let [values, n, mean, sample_sd] = [VALUES, N, MEAN, SAMPLE_SD].map(|input| data.given(input).is_some());
    let has_any_summary = n || mean || sample_sd;
    if !has_any_summary {
        return Ok(vec![data.real(VALUES)]);
    } else if values || !(n && mean) {
        refuse!(Request, "give either {}, or both {} and {}", VALUES.setting, N.setting, MEAN.setting);
    }
    let sd = sample_sd.then(|| data.average(SAMPLE_SD));
    Ok([data.count(N), data.average(MEAN)].into_iter().chain(sd).collect())
}

#[inline]
fn sample(row: &[f64]) -> credint_core::Result<Sample> {
    match *row {
        [size, mean, ref sd @ ..] => Sample::from_summary(size, mean, sd.first().copied()),
        _ => Sample::one(row[0]),
    }
}

fn update(job: Job<'_>) -> Result<Opened> {
    let numbers = sample_numbers(&job.data)?;
    match (job.data.given(KNOWN_SD), job.data.given(KNOWN_VAR)) {
        (Some(_), Some(_)) => {
            refuse!(Request, "give {} or {}, not both", KNOWN_SD.setting, KNOWN_VAR.setting)
        }
        (None, None) => with_unknown_sd(job, &numbers),
        (sd, _) => {
            let is_variance = sd.is_none();
            with_known_sd(job, numbers, is_variance)
        }
    }
}

fn with_known_sd(mut job: Job<'_>, mut numbers: Vec<Number>, is_variance: bool) -> Result<Opened> {
    let spread = numbers.len();
    numbers.push(job.data.average(if is_variance { KNOWN_VAR } else { KNOWN_SD }));
    let observed = job.observe(&numbers, move |row| {
        let sd = if is_variance {
            check::positive("the known variance", row[spread])?.sqrt()
        } else {
            row[spread]
        };
        KnownSd::new(sample(&row[..spread])?, sd)
    })?;
    job.with_one_parameter(&WITH_KNOWN_SD, observed)
}

fn with_unknown_sd(mut job: Job<'_>, numbers: &[Number]) -> Result<Opened> {
    if job.data.given(N).is_some() && job.data.given(SAMPLE_SD).is_none() {
        let [n, mean, sample_sd, sd, variance] =
            [N, MEAN, SAMPLE_SD, KNOWN_SD, KNOWN_VAR].map(|input| input.setting);
        refuse!(Request, "{n} and {mean} also need {sample_sd}, or else {sd} or {variance}");
    }
    let observed = job.observe(numbers, sample)?;
    // A prediction is one number, and needs no name.
    let names =
        if job.wants.predict.is_some() { vec![String::new()] } else { vec!["mean".into(), "sd".into()] };
    let parameters = Parameters { names, main: 1, family: CONJUGATE, jeffreys: None, flat: None };
    job.with_parameters(&WITH_UNKNOWN_SD, observed, parameters)
}
