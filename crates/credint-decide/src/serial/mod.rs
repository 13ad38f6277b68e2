//! How the fields of results go to and from serde.

mod number;

use credint_core::draws::{Bound, Probability};
use number::Number;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// For a double that may be infinite.
pub(crate) mod unbounded {
    use super::*;

    pub fn serialize<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        Number(*value).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Number::deserialize(deserializer).map(|Number(value)| value)
    }
}

/// For a double that may be infinite or absent.
pub(crate) mod optional {
    use super::*;

    pub fn serialize<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
        value.map(Number).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|Number(value)| value))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Probability")]
pub(crate) struct ProbabilityRecord {
    value: f64,
    error: Option<f64>,
    #[serde(default, with = "bound")]
    bound: Option<Bound>,
}

mod bound {
    use super::*;

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Bound", rename_all = "lowercase")]
    enum BoundRecord {
        Upper,
        Lower,
    }

    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    struct Present(#[serde(with = "BoundRecord")] Bound);

    pub fn serialize<S: Serializer>(bound: &Option<Bound>, serializer: S) -> Result<S::Ok, S::Error> {
        bound.map(Present).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Bound>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|Present(bound)| bound))
    }
}
