//! Results go to JSON and back unchanged.

use std::fmt::Debug;

use credint_decide::credint_core::draws::Chains;
use credint_decide::credint_core::*;
use credint_decide::*;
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

#[test]
fn decisions_goals_and_ropes_have_plain_fields() -> Result<()> {
    let decision = Squared.estimate(&Normal::new(5.0, 2.0)?)?;
    assert_eq!(round_trip(&decision), json!({"estimate": 5.0, "expected_loss": 4.0}));
    assert_eq!(round_trip(&[Goal::Highest, Goal::Lowest]), json!(["highest", "lowest"]));
    for verdict in [Verdict::Inside, Verdict::Outside, Verdict::Undecided] {
        let standing = Rope { probability: 0.25, verdict };
        assert_eq!(round_trip(&standing), json!({"probability": 0.25, "verdict": verdict.to_string()}));
    }
    Ok(())
}

#[test]
fn an_arm_keeps_its_bound_and_its_errors() -> Result<()> {
    let low: Vec<f64> = (0..20).map(|i| f64::from(i).sin()).collect();
    let high: Vec<f64> = (0..20).map(|i| 3.0 + f64::from(i).cos()).collect();
    let written = round_trip(&compare_draws(&[&low, &high], &Chains::independent(20)?, Goal::Highest)?);
    assert_eq!(written[0]["p_best"]["bound"], "upper");
    assert_eq!(written[1]["p_best"]["bound"], "lower");
    assert!(written[0]["loss_error"].is_f64());
    Ok(())
}

#[test]
fn infinities_survive() -> Result<()> {
    // The Cauchy's lead has no mean, so choosing the normal has an infinite expected loss.
    let arms = compare(&[&Normal::new(0.0, 1.0)?, &StudentT::new(1.0, 0.0, 1.0)?], Goal::Highest)?;
    assert_eq!(round_trip(&arms)[0]["expected_loss"], "inf");
    assert_eq!(round_trip(&Arm { loss_error: Some(f64::INFINITY), ..arms[0] })["loss_error"], "inf");
    let decision = Decision { estimate: f64::NEG_INFINITY, expected_loss: f64::INFINITY };
    assert_eq!(round_trip(&decision), json!({"estimate": "-inf", "expected_loss": "inf"}));
    Ok(())
}

#[test]
fn whole_numbers_are_read_and_other_words_are_not() {
    let read =
        |loss: Value| serde_json::from_value::<Decision>(json!({"estimate": -2, "expected_loss": loss}));
    assert_eq!(read(json!(3)).unwrap(), Decision { estimate: -2.0, expected_loss: 3.0 });
    assert!(read(json!("much")).unwrap_err().to_string().contains(r#"a number, "inf" or "-inf""#));
    assert!(read(Value::Null).is_err());
}
