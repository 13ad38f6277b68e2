//! Statistics and results go to JSON and back unchanged, and impossible ones are not read.

use std::fmt::Debug;

use credint_conjugate::coverage::{Coverage, Held};
use credint_conjugate::credint_core::Result;
use credint_conjugate::regression::{NoiseEstimate, Quantity};
use credint_conjugate::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The JSON of a value, which must read back as the same value.
#[track_caller]
fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) -> Value {
    let text = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&text).unwrap(), value, "{text}");
    serde_json::from_str(&text).unwrap()
}

fn merged<S: Statistic>(mut first: S, second: S) -> S {
    first.merge(&second);
    first
}

fn read<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

#[track_caller]
fn assert_refused<T: DeserializeOwned + Debug>(value: Value, reason: &str) {
    let message = serde_json::from_value::<T>(value).unwrap_err().to_string();
    assert!(message.contains(reason), "{message}");
}

#[test]
fn counts_keep_their_scatter() -> Result<()> {
    let scatter = json!({"rows": 2.0, "squares": 4.75, "inverse_sizes": 0.375});
    let trials = merged(Trials::new(1, 4)?, Trials::new(6, 8)?);
    assert_eq!(round_trip(&trials), json!({"successes": 7.0, "trials": 12.0, "scatter": scatter}));
    let counts = merged(Counts::new(1, 4.0)?, Counts::new(6, 8.0)?);
    assert_eq!(round_trip(&counts), json!({"count": 7.0, "exposure": 12.0, "scatter": scatter}));
    Ok(())
}

#[test]
fn totals_alone_are_one_row() -> Result<()> {
    assert_eq!(read::<Trials>(json!({"successes": 8, "trials": 12})), Trials::new(8, 12)?);
    assert_eq!(read::<Counts>(json!({"count": 3, "exposure": 0.5})), Counts::new(3, 0.5)?);
    Ok(())
}

#[test]
fn the_plain_statistics_have_plain_fields() -> Result<()> {
    assert_eq!(round_trip(&Lifetimes::new(2.0, 7.5)?), json!({"events": 2.0, "time": 7.5}));
    let maximum = merged(Maximum::one(3.0)?, Maximum::one(1.0)?);
    assert_eq!(round_trip(&maximum), json!({"count": 2.0, "largest": 3.0}));
    assert_eq!(round_trip(&Tally::new(vec![4.0, 0.0])?), json!({"counts": [4.0, 0.0]}));
    Ok(())
}

#[test]
fn a_sample_far_from_zero_carries_on_to_the_last_digit() -> Result<()> {
    let values = [1e12 + 1.0, 1e12 + 2.0, 1e12 + 4.0, 1e12 + 9.0];
    let written = round_trip(&Sample::from_values(&values[..3])?);
    assert_ne!(written["mean_rest"], 0.0);
    assert_eq!(merged(read(written), Sample::one(values[3])?), Sample::from_values(&values)?);
    Ok(())
}

#[test]
fn a_spread_may_be_unknown_or_infinite() -> Result<()> {
    let unknown = serde_json::to_value(Sample::from_summary(5.0, 2.0, None)?).unwrap();
    assert_eq!(unknown["squares"], Value::Null);
    let sample: Sample = read(unknown);
    assert_eq!((sample.size(), sample.mean(), sample.sd()), (5.0, 2.0, None));
    assert_eq!(round_trip(&Sample::from_values(&[-1e200, 1e200])?)["squares"], "inf");
    Ok(())
}

#[test]
fn known_sds_may_differ() -> Result<()> {
    let first = KnownSd::new(Sample::from_values(&[1.0, 2.0])?, 1.0)?;
    assert_eq!(round_trip(&first)["unequal_count"], Value::Null);
    let written = round_trip(&merged(first, KnownSd::new(Sample::one(4.0)?, 2.0)?));
    assert_eq!(written["unequal_count"], 3.0);
    assert_eq!(written["sample"]["size"], 2.25);
    Ok(())
}

#[test]
fn results_have_plain_fields() {
    let coverage = Coverage { equal_tailed: 0.9, hpd: 0.8, confidence: 0.95 };
    assert_eq!(round_trip(&coverage), json!({"equal_tailed": 0.9, "hpd": 0.8, "confidence": 0.95}));
    let held = Held { equal_tailed: true, hpd: false, confidence: true };
    assert_eq!(round_trip(&held), json!({"equal_tailed": true, "hpd": false, "confidence": true}));
    assert_eq!(round_trip(&[Quantity::Sd, Quantity::Slope(2)]), json!(["sd", {"slope": 2}]));
    assert_eq!(round_trip(&NoiseEstimate::LeastSquares), "least_squares");
}

#[test]
fn impossible_statistics_are_refused() {
    let scatter = |rows: f64, squares: f64| json!({"rows": rows, "squares": squares, "inverse_sizes": 1});
    assert_refused::<Trials>(json!({"successes": 5, "trials": 4}), "cannot come from 4 trials");
    assert_refused::<Trials>(json!({"successes": 0.5, "trials": 4}), "whole number");
    assert_refused::<Trials>(json!({"successes": 1, "trials": 4, "scatter": scatter(5.0, 1.0)}), "at most");
    assert_refused::<Counts>(json!({"count": 1, "exposure": 0}), "above zero where there are events");
    assert_refused::<Counts>(
        json!({"count": 1, "exposure": 1, "scatter": scatter(1.0, -1.0)}),
        "sum of squares",
    );
    assert_refused::<Lifetimes>(json!({"events": 1, "time": -1}), "a time");
    assert_refused::<Maximum>(json!({"count": 0, "largest": 1}), "at least 1");
    assert_refused::<Maximum>(json!({"count": 1, "largest": -1}), "a value");
    assert_refused::<Tally>(json!({"counts": [1, -1]}), "a count");
    assert_refused::<Sample>(json!({"size": 2.5, "mean": 0}), "whole number");
    assert_refused::<Sample>(json!({"size": 2, "mean": 1, "mean_rest": 0.1}), "the mean's rest");
    assert_refused::<Sample>(json!({"size": 2, "mean": 0, "squares": "-inf"}), "sum of squares");
    assert_refused::<Sample>(json!({"size": 1, "mean": 0, "squares": 2}), "zero for one value");
    let one = json!({"size": 1, "mean": 0});
    assert_refused::<KnownSd>(json!({"sample": one, "sd": 0}), "the known sd");
    assert_refused::<KnownSd>(json!({"sample": one, "sd": 1, "unequal_count": 1}), "at least 2");
}
