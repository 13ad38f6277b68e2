//! Holding an answer against the draws. Every slack is wide enough for millions of sound answers to pass.

use std::cmp::Ordering;

use serde_json::Value;

use crate::random::{DRAWS, Draw};
use crate::request::{Loss, Request};
use crate::source::{Range, Row};

/// The standard errors that an answer may be off by.
const SLACK: f64 = 6.0;
/// Values that are closer than this share of themselves may be equal on paper.
const ROUNDING: f64 = 1e-11;
const N: f64 = DRAWS as f64;

#[derive(Default)]
pub struct Verdict {
    pub faults: Vec<String>,
    pub refusals: Vec<String>,
}

pub fn verdict(request: &Request, answer: Result<Value, String>) -> Verdict {
    let mut verdict = Verdict::default();
    // An infinite loss is an answer. That it is never said of a bounded row is checked with the row.
    let is_refusal = |message: &&str| !message.contains("the expected loss is infinite");
    let report = match answer {
        Ok(report) => report,
        Err(error) => {
            return Verdict {
                refusals: Some(&*error).filter(is_refusal).map(String::from).into_iter().collect(),
                ..verdict
            };
        }
    };
    let warnings = report["warnings"].as_array().unwrap().iter().map(|warning| warning.as_str().unwrap());
    verdict.refusals.extend(
        warnings.filter(|warning| warning.starts_with("no answer")).filter(is_refusal).map(String::from),
    );
    for answer in report["posteriors"].as_array().unwrap() {
        let row = request.rows.iter().find(|row| answer["name"] == row.name).unwrap();
        // Where the simulation itself has overflowed, it cannot judge.
        if row.draws.iter().all(|draw| !draw.x.is_nan()) {
            Judge::new(row, answer, &mut verdict.faults).row(request);
        }
    }
    relations(request, &report, &mut verdict.faults);
    verdict
}

/// Null is NaN.
fn number(value: &Value) -> f64 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(f64::NAN)
}

/// An event of chance `p` has from `least` to `most` of the draws, as ties are counted.
fn disagreement(what: &str, p: f64, (least, most): (f64, f64)) -> Option<String> {
    let slack = SLACK * (N * p * (1.0 - p)).abs().sqrt() + 10.0;
    let is_off = p * N < least - slack || p * N > most + slack;
    is_off.then(|| format!("{what}: {p}, but {} to {} of the draws", least / N, most / N))
}

fn mean_and_error(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let mean = values.clone().sum::<f64>() / N;
    (mean, values.map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / N)
}

struct Judge<'a> {
    row: &'a Row,
    answer: &'a Value,
    sorted: Vec<f64>,
    faults: &'a mut Vec<String>,
}

impl<'a> Judge<'a> {
    fn new(row: &'a Row, answer: &'a Value, faults: &'a mut Vec<String>) -> Self {
        let mut sorted: Vec<f64> = row.draws.iter().map(|draw| draw.x).collect();
        sorted.sort_by(f64::total_cmp);
        Self { row, answer, sorted, faults }
    }

    fn require(&mut self, holds: bool, fault: impl FnOnce() -> String) {
        self.faults.extend((!holds).then(|| format!("{}: {}", self.row.name, fault())));
    }

    /// How many draws are surely inside the pieces, and how many are inside or on an end.
    fn held(&self, pieces: &[(f64, f64)]) -> (f64, f64) {
        // A difference inherits the rounding of its operands, which may be larger than it is.
        let floor =
            1e-13 * self.sorted[DRAWS / 10].abs().max(self.sorted[9 * DRAWS / 10].abs()).min(1.0) + 1e-300;
        let before = |x: f64, side: f64| {
            let moved = if x.is_finite() { x + side * (ROUNDING * x.abs() + floor) } else { x };
            self.sorted.partition_point(|&draw| draw < moved || (draw == moved && side > 0.0)) as f64
        };
        let count = |side: f64| {
            pieces.iter().map(|&(lower, upper)| (before(upper, side) - before(lower, -side)).max(0.0)).sum()
        };
        (count(-1.0), count(1.0))
    }

    fn chance(&mut self, what: &str, p: f64, pieces: &[(f64, f64)]) {
        let fault = disagreement(&format!("{what} {pieces:?}"), p, self.held(pieces));
        self.require(fault.is_none(), || fault.unwrap_or_default());
    }

    fn row(&mut self, request: &Request) {
        let answer = self.answer;
        if let Some(threshold) = request.threshold {
            self.chance("the event", number(&answer["probabilities"][0]["p"]), &[(threshold, f64::INFINITY)]);
        }
        if answer["median"].is_null() {
            return;
        }
        if let Some(range) = request.rope {
            self.chance("the ROPE", number(&answer["rope"]["p"]), &[range]);
        }
        let eti = &answer["intervals"][0]["eti"];
        let tail = (1.0 - request.mass) / 2.0;
        self.chance("the lower tail", tail, &[(f64::NEG_INFINITY, number(&eti[0]))]);
        self.chance("the upper tail", tail, &[(number(&eti[1]), f64::INFINITY)]);
        self.chance("the lower half", 0.5, &[(f64::NEG_INFINITY, number(&answer["median"]))]);
        self.region(request.mass);
        self.moments();
        if let Some(loss) = &request.loss {
            self.decision(loss);
        }
    }

    /// The region holds what it claims, has the mode, and is no longer than a window of draws that holds more.
    fn region(&mut self, mass: f64) {
        let interval = &self.answer["intervals"][0];
        let pieces: Vec<(f64, f64)> = interval["hpd"]
            .as_array()
            .unwrap()
            .iter()
            .map(|piece| (number(&piece[0]), number(&piece[1])))
            .collect();
        let held = number(&interval["hpd_mass"]);
        self.require(held >= mass - 1e-9, || format!("the HPD holds only {held}"));
        self.chance("the HPD", held, &pieces);
        for (&piece, mass) in pieces.iter().zip(interval["hpd_piece_masses"].as_array().into_iter().flatten())
        {
            self.chance("a piece", number(mass), &[piece]);
        }
        let has_ties = self.sorted.windows(2).filter(|pair| pair[0] == pair[1]).count() > 2;
        if has_ties || self.answer["method"] == "simulation" {
            return;
        }
        let count = (mass * N + SLACK * (N * mass * (1.0 - mass)).sqrt()) as usize;
        let shortest = self
            .sorted
            .windows(count)
            .map(|window| window[count - 1] - window[0])
            .fold(f64::INFINITY, f64::min);
        let width: f64 = pieces.iter().map(|(lower, upper)| upper - lower).sum();
        self.require(width <= shortest * (1.0 + 1e-6), || {
            format!("the HPD {pieces:?} is longer than {shortest}")
        });
        let mode = number(&self.answer["mode"]);
        let has_mode = mode.is_nan() || pieces.iter().any(|&(lower, upper)| lower <= mode && mode <= upper);
        self.require(has_mode || interval["hpd_unique"] == false, || {
            format!("the mode {mode} is outside {pieces:?}")
        });
    }

    /// Whether no tail reaches far, so that the draws' own errors can be trusted.
    fn is_tame(&self) -> bool {
        let (centre, error) = mean_and_error(self.sorted.iter().copied());
        error.is_normal()
            && (self.sorted[DRAWS - 1] - centre).max(centre - self.sorted[0]) < 7.0 * error * N.sqrt()
    }

    fn moments(&mut self) {
        let (mean, sd) = (number(&self.answer["mean"]), number(&self.answer["sd"]));
        self.require(self.row.range != Range::Share || sd.is_finite(), || {
            format!("a share has the mean {mean} and sd {sd}")
        });
        let (drawn, error) = mean_and_error(self.sorted.iter().copied());
        if !(sd.is_finite() && error.is_normal()) {
            return;
        }
        let slack = SLACK * error.max(sd / N.sqrt()) + ROUNDING * drawn.abs();
        self.require((mean - drawn).abs() <= slack, || format!("the mean is {mean}, not {drawn}"));
        // A tail that no draw has reached can add to the sd, but takes nothing from it.
        let (variance, error) = mean_and_error(self.sorted.iter().map(|x| (x - drawn).powi(2)));
        let is_sound = !self.is_tame() || sd * sd >= variance - SLACK * error - (ROUNDING * drawn).powi(2);
        let is_bounded = self.row.range == Range::Share && self.is_tame();
        let is_sound = is_sound && !(is_bounded && sd * sd > variance + SLACK * error + 10.0 / N);
        self.require(is_sound, || format!("the sd is {sd}, not {}", variance.sqrt()));
    }

    /// The expected loss is no less than the draws show, and no other estimate does better on them.
    fn decision(&mut self, loss: &Loss) {
        let best = &self.answer["decisions"][0];
        let (estimate, expected) = (number(&best["estimate"]), number(&best["expected_loss"]));
        self.require(self.row.range != Range::Share || estimate.is_finite(), || {
            "a share has no best estimate".into()
        });
        let (drawn, error) = mean_and_error(self.sorted.iter().map(|x| loss(estimate - x)));
        let largest = loss(estimate - self.sorted[0]).max(loss(estimate - self.sorted[DRAWS - 1]));
        if !(self.is_tame() && estimate.is_finite() && error.is_finite() && largest < 300.0 * drawn) {
            return;
        }
        // Only a variance that the draws bear out, and a central estimate, say that no unseen tail adds to the loss.
        let sd = mean_and_error(self.sorted.iter().copied()).1 * N.sqrt();
        let is_central = (self.sorted[DRAWS / 100]..=self.sorted[99 * DRAWS / 100]).contains(&estimate);
        let is_light = number(&self.answer["sd"]) < 1.05 * sd && largest < 60.0 * drawn && is_central;
        let slack =
            SLACK * error + 10.0 * largest / N + loss(ROUNDING * estimate).max(loss(-ROUNDING * estimate));
        let is_sound = expected >= drawn - slack && (!is_light || expected <= drawn + slack);
        self.require(is_sound, || format!("the expected loss is {expected}, not {drawn}"));
        for rival in (1..20).map(|i| self.sorted[i * DRAWS / 20]).filter(|_| is_light).collect::<Vec<_>>() {
            let (gain, error) =
                mean_and_error(self.sorted.iter().map(|x| loss(estimate - x) - loss(rival - x)));
            self.require(!(gain > SLACK * error + 10.0 * largest / N), || {
                format!("{rival} does better than {estimate}")
            });
        }
    }
}

/// None where rounding leaves the order open.
fn order(a: Draw, b: Draw) -> Option<Ordering> {
    let apart = |a: f64, b: f64| {
        a.partial_cmp(&b).filter(|_| (a - b).abs() > ROUNDING * a.abs().min(b.abs()) + 1e-15)
    };
    let by_logs =
        || apart(a.ln, b.ln).filter(|_| a.x < 1e-9).or(apart(b.ln_rest, a.ln_rest).filter(|_| a.x > 0.5));
    apart(a.x, b.x).or_else(|| by_logs().filter(|_| (a.ln + a.ln_rest + b.ln + b.ln_rest).is_finite()))
}

fn relations(request: &Request, report: &Value, faults: &mut Vec<String>) {
    let beats = |own: usize, rivals: &[usize], way: Ordering| {
        let orders = |i: usize| {
            rivals.iter().map(move |&rival| order(request.rows[own].draws[i], request.rows[rival].draws[i]))
        };
        let surely = (0..DRAWS).filter(|&i| orders(i).all(|order| order == Some(way))).count();
        let perhaps = (0..DRAWS).filter(|&i| orders(i).all(|order| order != Some(way.reverse()))).count();
        (surely as f64, perhaps as f64)
    };
    if request.asks_order {
        faults.extend(disagreement(
            "the order",
            number(&report["probabilities"][0]["p"]),
            beats(0, &[1], Ordering::Greater),
        ));
    }
    let Some((count, is_lower_better)) = request.arms else { return };
    let Some(standings) = report["comparison"].as_array().filter(|standings| standings.len() == count) else {
        return;
    };
    let (way, sign) = if is_lower_better { (Ordering::Less, -1.0) } else { (Ordering::Greater, 1.0) };
    for (own, standing) in standings.iter().enumerate() {
        let rivals: Vec<usize> = (0..count).filter(|&rival| rival != own).collect();
        faults.extend(disagreement(
            &format!("arm {own} is best"),
            number(&standing["p_best"]),
            beats(own, &rivals, way),
        ));
        let value = |arm: usize, i: usize| sign * request.rows[arm].draws[i].x;
        let shortfalls = (0..DRAWS)
            .map(|i| rivals.iter().map(|&rival| value(rival, i) - value(own, i)).fold(0.0, f64::max));
        let (drawn, error) = mean_and_error(shortfalls.clone());
        let expected = number(&standing["expected_loss"]);
        let is_steady = shortfalls.fold(0.0, f64::max) < 30.0 * drawn && drawn > 1e-9 * value(own, 0).abs();
        let is_bounded = request.rows[..count].iter().all(|row| row.range == Range::Share);
        let is_off =
            expected < drawn - SLACK * error || (is_bounded && expected > drawn + SLACK * error + 10.0 / N);
        faults.extend(
            (is_steady && is_off).then(|| format!("arm {own} has the expected loss {expected}, not {drawn}")),
        );
    }
}
