//! Results survive JSON, and what is read back is checked.

use std::fmt::Debug;
use std::sync::Arc;

use credint_core::draws::{Chains, Draws};
use credint_core::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[track_caller]
fn assert_survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    let text = serde_json::to_string(value).unwrap();
    assert_eq!(&serde_json::from_str::<T>(&text).unwrap(), value, "{text}");
}

#[track_caller]
fn assert_refused<T: DeserializeOwned + Debug>(value: Value, reason: &str) {
    let message = serde_json::from_value::<T>(value).unwrap_err().to_string();
    assert!(message.contains(reason), "{message}");
}

fn summary(distribution: Result<impl Univariate>) -> Summary {
    Summary::of(&distribution.unwrap(), &[Mass::P95, Mass::new(0.5).unwrap()]).unwrap()
}

fn piece(lower: f64, upper: f64, mass: f64) -> Value {
    json!({"interval": {"lower": lower, "upper": upper}, "mass": mass})
}

#[test]
fn summaries_of_every_kind_survive() {
    let normal = |mean| Normal::new(mean, 1.0).unwrap();
    let values: Vec<f64> =
        (1..500).map(|i| normal(f64::from(i % 2) * 20.0).quantile(f64::from(i) / 500.0).unwrap()).collect();
    for summary in [
        summary(Beta::new(9.0, 5.0)),
        summary(Beta::new(0.001, 0.002)),
        summary(Uniform::new(0.0, 1.0)),
        summary(BetaBinomial::new(12.0, 0.5, 0.5)),
        summary(Poisson::new(0.0)),
        summary(Mixture::new([(0.3, normal(0.0)), (0.7, normal(9.0))])),
        summary(Atoms::new(vec![(0.0, 6.0), (1.0, 0.1), (2.5, 3.0)])),
        summary(Draws::new(&values, Arc::new(Chains::independent(values.len()).unwrap()))),
    ] {
        assert_survives(&summary);
    }
}

#[test]
fn an_infinite_moment_stays_apart_from_one_that_does_not_exist() {
    let heavy = summary(Pareto::new(0.001, 1.0));
    let written = serde_json::to_value(&heavy).unwrap();
    assert_eq!([&written["mean"], &written["sd"]], [&json!("inf"), &Value::Null]);
    assert_eq!(written["intervals"][0]["equal_tailed"]["upper"], "inf");
    assert_survives(&heavy);
    assert_survives(&summary(StudentT::new(1.0, 0.0, 1.0)));
    assert_survives(&summary(StudentT::new(2.0, 0.0, 1.0)));
}

#[test]
fn the_fields_have_their_rust_names() {
    let region = Region::single(Interval::new(1.0, 2.5).unwrap(), 0.95);
    assert_eq!(json!(region), json!({"pieces": [piece(1.0, 2.5, 0.95)], "mass": 0.95, "unique": true}));
    assert_eq!(json!(Support::REAL), json!({"lower": "-inf", "upper": "inf", "kind": "continuous"}));
    assert_eq!(json!(Modes::one(2.0)), json!({"highest": 2.0, "all": [2.0]}));
    assert_eq!(json!(Mass::P95), json!(0.95));
    assert_survives(&Support::integer(0.0, f64::INFINITY));
    assert_eq!(
        serde_json::from_str::<Interval>(r#"{"lower": -1, "upper": 2}"#).ok(),
        Interval::new(-1.0, 2.0).ok()
    );
}

#[test]
fn what_no_solver_could_return_is_refused() {
    assert_refused::<Mass>(json!(95), "above 0 and below 1");
    assert_refused::<Interval>(json!({"lower": 2, "upper": 1}), "at least the lower end");
    assert_refused::<Interval>(json!({"lower": "nan", "upper": 1}), "expected a number");
    assert_refused::<Interval>(json!({"lower": null, "upper": 1}), "expected a number");
    assert_refused::<Support>(
        json!({"lower": 1, "upper": 0, "kind": "continuous"}),
        "at least the lower end",
    );
    assert_refused::<Support>(json!({"lower": 0.5, "upper": 3, "kind": "integer"}), "a whole number");
    assert_refused::<Piece>(piece(0.0, 1.0, -0.1), "between 0 and 1");
    assert_refused::<Modes>(json!({"highest": 1, "all": [2, 1]}), "must ascend");

    let region = |pieces: &[Value]| json!({"pieces": pieces, "mass": 0.9, "unique": true});
    assert_refused::<Region>(region(&[]), "at least one piece");
    assert_refused::<Region>(region(&[piece(0.0, 2.0, 0.4), piece(1.0, 3.0, 0.5)]), "without overlap");
    assert_refused::<Region>(region(&[piece(0.0, 1.0, 0.4), piece(2.0, 3.0, 0.4)]), "the sum of its pieces");

    let mut negative = json!(summary(Beta::new(9.0, 5.0)));
    negative["sd"] = json!(-1);
    assert_refused::<Summary>(negative, "the sd must be");
}
