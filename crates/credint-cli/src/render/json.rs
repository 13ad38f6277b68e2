//! JSON, with one posterior a line so that a long run can stream.

use credint_core::draws::{Bound, Probability};
use credint_core::{Interval, Intervals};
use serde::{Serialize, Serializer};

use super::{Renderer, fields};
use crate::report::{Report, Row, verdict_name};
use crate::syntax::Precision;

pub const SCHEMA: u32 = 1;

/// JSON has no infinity, so that is a string.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f64::INFINITY => serializer.serialize_str("inf"),
            f64::NEG_INFINITY => serializer.serialize_str("-inf"),
            value => serializer.serialize_f64(value + 0.0),
        }
    }
}

/// A key that may not apply, and where it does may be null.
type Maybe = Option<Option<Number>>;

#[derive(Serialize)]
struct PosteriorJson<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    distribution: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prior: Option<&'a str>,
    method: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    mean: Maybe,
    #[serde(skip_serializing_if = "Option::is_none")]
    sd: Maybe,
    #[serde(skip_serializing_if = "Option::is_none")]
    median: Maybe,
    mode: Option<Number>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    modes: &'a [f64],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    intervals: Vec<IntervalsJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probabilities: Vec<EventJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    decisions: Vec<DecisionJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rope: Option<RopeJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bayes_factor: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    log10_bayes_factor: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostics: Option<DiagnosticsJson>,
}

#[derive(Serialize)]
struct IntervalsJson<'a> {
    mass: f64,
    eti: [Number; 2],
    hpd: Vec<[Number; 2]>,
    hpd_mass: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hpd_piece_masses: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hpd_unique: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mcse_eti: Option<[Option<f64>; 2]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    mcse_hpd: &'a [[Option<f64>; 2]],
}

#[derive(Serialize)]
struct EventJson<'a> {
    event: &'a str,
    p: Option<f64>,
    #[serde(flatten)]
    doubt: Doubt,
}

/// How far a probability from draws can be trusted.
#[derive(Serialize, Default)]
struct Doubt {
    #[serde(skip_serializing_if = "Option::is_none")]
    mcse: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bound: Option<&'static str>,
}

#[derive(Serialize)]
struct DecisionJson<'a> {
    loss: &'a str,
    estimate: Option<Number>,
    expected_loss: Option<Number>,
}

#[derive(Serialize)]
struct RopeJson {
    p: f64,
    #[serde(flatten)]
    doubt: Doubt,
    verdict: &'static str,
}

#[derive(Serialize)]
struct DiagnosticsJson {
    rhat: Option<Number>,
    ess_bulk: Option<f64>,
    ess_tail: Option<f64>,
    mcse_mean: Option<f64>,
    mcse_median: Option<f64>,
}

#[derive(Serialize)]
struct ArmJson<'a> {
    name: &'a str,
    p_best: f64,
    #[serde(flatten)]
    doubt: Doubt,
    expected_loss: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    mcse_expected_loss: Option<f64>,
}

pub fn bound_name(p: Probability) -> Option<&'static str> {
    p.bound.map(|bound| if bound == Bound::Upper { "upper" } else { "lower" })
}

fn doubt(p: Probability) -> Doubt {
    Doubt { mcse: p.error, bound: bound_name(p) }
}

fn event(event: &str, p: Option<Probability>) -> EventJson<'_> {
    EventJson { event, p: p.map(|p| p.value), doubt: p.map(doubt).unwrap_or_default() }
}

fn intervals<'a>(row: &'a Row, index: usize, intervals: &Intervals) -> IntervalsJson<'a> {
    let ends = |interval: Interval| [Number(interval.lower()), Number(interval.upper())];
    let (pieces, errors) =
        (intervals.hpd.pieces(), row.sampling.as_ref().map(|sampling| &sampling.errors[index]));
    IntervalsJson {
        mass: intervals.mass.get(),
        eti: ends(intervals.equal_tailed),
        hpd: pieces.iter().map(|piece| ends(piece.interval)).collect(),
        hpd_mass: intervals.hpd.mass(),
        hpd_piece_masses: pieces.iter().filter(|_| pieces.len() > 1).map(|piece| piece.mass).collect(),
        hpd_unique: (!intervals.hpd.is_unique()).then_some(false),
        mcse_eti: errors.map(|errors| errors.equal_tailed),
        mcse_hpd: errors.map_or(&[], |errors| &errors.hpd),
    }
}

fn write(value: &impl Serialize, out: &mut Vec<u8>) {
    // Writing to memory fails only for a map whose keys are not strings, and there is none.
    let _ = serde_json::to_writer(out, value);
}

/// Writes a further key of the top-level object, whose value is a list with one item a line.
pub fn write_list<T: Serialize>(key: &str, items: impl IntoIterator<Item = T>, out: &mut Vec<u8>) {
    out.extend(format!(",\n  \"{key}\": [").bytes());
    for (i, item) in items.into_iter().enumerate() {
        out.extend(if i == 0 { "\n    " } else { ",\n    " }.bytes());
        write(&item, out);
    }
}

pub fn open() -> Vec<u8> {
    format!("{{\n  \"schema\": {SCHEMA}").into()
}

/// Ends a list, adds the warnings, and ends the object.
pub fn close(warnings: &[String], out: &mut Vec<u8>) {
    out.extend(b"\n  ]");
    write_list("warnings", warnings, out);
    out.extend(if warnings.is_empty() { "]\n}\n" } else { "\n  ]\n}\n" }.bytes());
}

pub struct Json<'a>(pub &'a Report<'a>);

impl<'a> Json<'a> {
    fn posterior(&self, row: &'a Row) -> PosteriorJson<'a> {
        let (questions, summary) = (self.0.questions, row.summary.as_ref());
        // A row without an answer has a null summary; a lone mode has none.
        let moment =
            |value: Option<f64>| (summary.is_some() || row.mode().is_none()).then_some(value.map(Number));
        PosteriorJson {
            name: &row.posterior.name,
            distribution: fields::formula(row, Precision::Full),
            prior: row.posterior.prior.map(|index| self.0.about.priors[index].written.as_str()),
            method: row.posterior.method.name(),
            mean: moment(summary.and_then(|summary| summary.mean)),
            sd: moment(summary.and_then(|summary| summary.sd)),
            median: moment(summary.map(|summary| summary.median)),
            mode: row.mode().map(Number),
            modes: summary
                .map(|summary| &summary.modes.all)
                .filter(|all| all.len() > 1)
                .map_or(&[], |all| all.as_slice()),
            intervals: summary
                .iter()
                .flat_map(|summary| &summary.intervals)
                .enumerate()
                .map(|(i, each)| intervals(row, i, each))
                .collect(),
            probabilities: questions
                .events
                .iter()
                .enumerate()
                .map(|(i, asked)| event(&asked.text, row.probability(i)))
                .collect(),
            decisions: (questions.losses.iter().enumerate())
                .map(|(i, (loss, _))| DecisionJson {
                    loss,
                    estimate: row.decision(i).map(|best| Number(best.estimate)),
                    expected_loss: row.decision(i).map(|best| Number(best.expected_loss)),
                })
                .collect(),
            rope: row.rope.map(|(p, verdict)| RopeJson {
                p: p.value,
                doubt: doubt(p),
                verdict: verdict_name(verdict),
            }),
            bayes_factor: row.ln_bayes_factor().map(|ln| Number(ln.exp())),
            log10_bayes_factor: row.ln_bayes_factor().map(|ln| Number(ln / std::f64::consts::LN_10)),
            diagnostics: row.sampling.as_ref().map(|sampling| sampling.diagnostics).map(|of| {
                DiagnosticsJson {
                    rhat: of.rhat.map(Number),
                    ess_bulk: of.ess_bulk,
                    ess_tail: of.ess_tail,
                    mcse_mean: of.mcse_mean,
                    mcse_median: of.mcse_median,
                }
            }),
        }
    }
}

impl Renderer for Json<'_> {
    fn start(&self) -> Vec<u8> {
        let mut out = open();
        for &(key, value) in &self.0.about.figures {
            out.extend(format!(",\n  \"{key}\": ").bytes());
            write(&Number(value), &mut out);
        }
        write_list("posteriors", self.0.rows.iter().map(|row| self.posterior(row)), &mut out);
        out
    }

    fn row(&self, row: &Row, out: &mut Vec<u8>) {
        out.extend(b",\n    ");
        write(&Json(self.0).posterior(row), out);
    }

    fn end(&self, warnings: &[String]) -> Vec<u8> {
        let (relations, mut out) = (&self.0.relations, Vec::new());
        if !relations.events.is_empty() {
            out.extend(b"\n  ]");
            write_list("probabilities", relations.events.iter().map(|(text, p)| event(text, *p)), &mut out);
        }
        if let Some(comparison) = &relations.comparison {
            let arms = comparison.arms.iter().map(|(name, arm)| ArmJson {
                name,
                p_best: arm.p_best.value,
                doubt: doubt(arm.p_best),
                expected_loss: Number(arm.expected_loss),
                mcse_expected_loss: arm.loss_error,
            });
            out.extend(b"\n  ]");
            write_list("comparison", arms, &mut out);
        }
        close(warnings, &mut out);
        out
    }

    /// The brackets stay open, so no parser takes it.
    fn abandoned(&self) -> &'static str {
        "\n"
    }
}
