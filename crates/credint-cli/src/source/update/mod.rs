//! `update`: a prior and data.
//!
//! The data become groups, each with a sufficient statistic (`observe`, `categories`). Each prior becomes a
//! function from a group to its posteriors (`updater`, `pooled`).

mod categories;
mod observe;
mod pooled;
mod updater;

use credint_conjugate::{
    CountModel, Counts, KnownSd, Lifetimes, Maximum, NormalInverseGamma, Sample, Trials,
};
use credint_core::plumbing::{Brief, check};
use observe::{Input, Observed, observe};
use updater::Job;

use super::Source;
use crate::args::{self, Data, ModelName};
use crate::error::{Result, refuse};
use crate::question::Questions;
use crate::render::counted;

pub const JEFFREYS_OF_A_POISSON_RATE: &str = "1/sqrt(rate)";
pub const JEFFREYS_OF_A_MEAN: &str = "constant";

/// How a model is spoken of.
struct Words<S> {
    model: &'static str,
    parameter: &'static str,
    /// Jeffreys' prior, where it is improper.
    jeffreys: &'static str,
    /// What `--predict` stands for, with N for its value.
    prediction: &'static str,
    data: fn(&S) -> String,
}

const MEAN_TO_COME: &str = "the mean of the next N values";

pub fn update(arguments: &args::Update, questions: &Questions) -> Result<Source> {
    check_options(arguments)?;
    let data = &arguments.data;
    match arguments.model {
        ModelName::Binomial => {
            let inputs = [
                Input::count("--successes", &data.successes),
                Input::count("--trials", &data.trials).or(1.0),
            ];
            let observed = observe(arguments, inputs.into(), |row| Trials::from_count(row[0], row[1]))?;
            let data = |data: &Trials| {
                format!(
                    "{} in {}",
                    counted(data.totals().0, "success", "successes"),
                    counted(data.totals().1, "trial", "trials")
                )
            };
            let words = Words {
                model: "binomial",
                parameter: "the chance of success",
                jeffreys: "",
                prediction: "the number of successes in the next N trials",
                data,
            };
            Job::new(arguments, questions, words)?.with_pooling(observed)
        }
        ModelName::Poisson => {
            let inputs =
                [Input::count("--counts", &data.counts), Input::real("--exposure", &data.exposure).or(1.0)];
            let observed = observe(arguments, inputs.into(), |row| Counts::from_count(row[0], row[1]))?;
            let data = |data: &Counts| {
                format!(
                    "{} in exposure {}",
                    counted(data.totals().0, "event", "events"),
                    Brief(data.totals().1)
                )
            };
            let words = Words {
                model: "Poisson",
                parameter: "the rate",
                jeffreys: JEFFREYS_OF_A_POISSON_RATE,
                prediction: "the count over the next exposure of N",
                data,
            };
            Job::new(arguments, questions, words)?.with_pooling(observed)
        }
        ModelName::Exponential => {
            let inputs =
                [Input::real("--times", &data.times), Input::count("--events", &data.events).or(1.0)];
            let observed = observe(arguments, inputs.into(), |row| Lifetimes::new(row[1], row[0]))?;
            let data = |data: &Lifetimes| {
                format!("{} in time {}", counted(data.totals().0, "event", "events"), Brief(data.totals().1))
            };
            let words = Words {
                model: "exponential",
                parameter: "the rate",
                jeffreys: "1/rate",
                prediction: "the mean of the next N times",
                data,
            };
            Job::new(arguments, questions, words)?.with_one_parameter(observed)
        }
        ModelName::Uniform => {
            let observed =
                observe(arguments, vec![Input::real("--values", &data.values)], |row| Maximum::one(row[0]))?;
            let data = |data: &Maximum| {
                format!("{}, largest {}", counted(data.totals().0, "value", "values"), Brief(data.totals().1))
            };
            let words = Words {
                model: "uniform from zero",
                parameter: "the upper bound",
                jeffreys: "1/bound",
                prediction: MEAN_TO_COME,
                data,
            };
            Job::new(arguments, questions, words)?.with_one_parameter(observed)
        }
        ModelName::Normal if data.known_sd.is_some() || data.known_var.is_some() => {
            known_sd(arguments, questions)
        }
        ModelName::Normal => unknown_sd(arguments, questions),
        ModelName::Categorical => categories::update(arguments, questions),
    }
}

/// The inputs that give a normal sample: its values, or its summary.
fn sample_inputs(data: &Data) -> Vec<Input> {
    let summary = [
        Input::count("--n", &data.n),
        Input::real("--mean", &data.mean),
        Input::real("--sample-sd", &data.sample_sd).or(f64::NAN),
    ];
    if data.n.is_some() { summary.into() } else { vec![Input::real("--values", &data.values)] }
}

#[inline]
fn sample(row: &[f64]) -> credint_core::Result<Sample> {
    match *row {
        [size, mean, sd] => Sample::from_summary(size, mean, Some(sd).filter(|sd| !sd.is_nan())),
        _ => Sample::one(row[0]),
    }
}

fn known_sd(arguments: &args::Update, questions: &Questions) -> Result<Source> {
    let (data, mut inputs) = (&arguments.data, sample_inputs(&arguments.data));
    let (spread, is_variance) = (inputs.len(), data.known_var.is_some());
    inputs.push(if is_variance {
        Input::real("--known-var", &data.known_var)
    } else {
        Input::real("--known-sd", &data.known_sd)
    });
    let observed = observe(arguments, inputs, move |row| {
        let sd = if is_variance {
            check::positive("the known variance", row[spread])?.sqrt()
        } else {
            row[spread]
        };
        KnownSd::new(sample(&row[..spread])?, sd)
    })?;
    let data = |data: &KnownSd| {
        let sd =
            data.sd().map_or("weighted by their known sds".into(), |sd| format!("known sd {:.6}", Brief(sd)));
        format!("{}, mean {:.7}, {sd}", counted(data.totals().0, "value", "values"), Brief(data.totals().1))
    };
    let words = Words {
        model: "normal with known sd",
        parameter: "the mean",
        jeffreys: JEFFREYS_OF_A_MEAN,
        prediction: MEAN_TO_COME,
        data,
    };
    Job::new(arguments, questions, words)?.with_one_parameter(observed)
}

fn unknown_sd(arguments: &args::Update, questions: &Questions) -> Result<Source> {
    if arguments.data.n.is_some() && arguments.data.sample_sd.is_none() {
        refuse!("--n and --mean also need --sample-sd, or else --known-sd or --known-var");
    }
    let observed: Observed<Sample> = observe(arguments, sample_inputs(&arguments.data), sample)?;
    let data = |data: &Sample| {
        let sd = data.sd().map_or(String::new(), |sd| format!(", sd {:.4}", Brief(sd)));
        format!("{}, mean {:.7}{sd}", counted(data.size(), "value", "values"), Brief(data.mean()))
    };
    let words = Words {
        model: "normal",
        parameter: "the mean",
        jeffreys: "1/variance",
        prediction: MEAN_TO_COME,
        data,
    };
    let parse = |text: &str| {
        crate::syntax::family_mixture(text, "nig", &[&["m"], &["k"], &["a"], &["b"]], |p| {
            NormalInverseGamma::new(p[0], p[1], p[2], p[3])
        })
    };
    let job = Job::new(arguments, questions, words)?;
    let parts =
        if arguments.predict.is_some() { vec![String::new()] } else { vec!["mean".into(), "sd".into()] };
    job.with_parts(observed, updater::Parts { names: parts, main: 1, proper_defaults: None }, parse)
}

/// Refuses a data option that the model would ignore.
fn check_options(arguments: &args::Update) -> Result<()> {
    use ModelName::*;
    let data = &arguments.data;
    let options: [(&str, &Option<String>, &[ModelName]); 12] = [
        ("--successes", &data.successes, &[Binomial]),
        ("--trials", &data.trials, &[Binomial]),
        ("--counts", &data.counts, &[Poisson, Categorical]),
        ("--exposure", &data.exposure, &[Poisson]),
        ("--times", &data.times, &[Exponential]),
        ("--events", &data.events, &[Exponential]),
        ("--values", &data.values, &[Normal, Categorical, Uniform]),
        ("--n", &data.n, &[Normal]),
        ("--mean", &data.mean, &[Normal]),
        ("--sample-sd", &data.sample_sd, &[Normal]),
        ("--known-sd", &data.known_sd, &[Normal]),
        ("--known-var", &data.known_var, &[Normal]),
    ];
    if let Some((option, ..)) =
        options.iter().find(|(_, text, models)| text.is_some() && !models.contains(&arguments.model))
    {
        let own: Vec<&str> = options
            .iter()
            .filter(|(.., models)| models.contains(&arguments.model))
            .map(|(option, ..)| *option)
            .collect();
        refuse!("this model takes {}, not {option}", own.join(", "));
    }
    if data.label.is_some() && !data.each_row && arguments.model != Categorical {
        refuse!("--label names the rows of --each-row; for one posterior a group, use --by");
    }
    Ok(())
}
