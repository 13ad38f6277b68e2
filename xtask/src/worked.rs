//! The tables of the worked examples. Every number is an answer of the command, and a snapshot pins it.

use serde_json::Value;

use crate::command::{json, numbers};
use crate::{Result, markdown};

const ETI: &str = "/posteriors/0/intervals/0/eti";
const HPD: &str = "/posteriors/0/intervals/0/hpd";

pub fn table(name: &str) -> Result<String> {
    match name {
        "coin" => coin(),
        "skew" => skew(),
        "normal" => normal(),
        "coverage" => coverage(),
        _ => Err(format!("there is no table named `{name}`").into()),
    }
}

/// The numbers at a JSON pointer, in which `*` stands for every item of a list.
fn at(answer: &Value, pointer: &str) -> Vec<f64> {
    match pointer.split_once("/*") {
        Some((list, rest)) => answer
            .pointer(list)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .flat_map(|item| at(item, rest))
            .collect(),
        None => answer.pointer(pointer).map_or(Vec::new(), numbers),
    }
}

fn list(values: Vec<f64>, decimals: usize) -> String {
    values.iter().map(|value| format!("{value:.decimals$}").replace('-', "−")).collect::<Vec<_>>().join(", ")
}

fn with_error(value: Vec<f64>, error: Vec<f64>) -> String {
    value
        .iter()
        .zip(error)
        .map(|(value, error)| format!("{value:.4} ± {error:.4}"))
        .collect::<Vec<_>>()
        .join(", ")
}

fn pairs<const N: usize>(rows: [(&str, String); N]) -> String {
    markdown::table(&["Quantity", "Value"], rows.map(|(label, value)| vec![label.into(), value]))
}

fn coin() -> Result<String> {
    let update = "update binomial --successes 8 --trials 12 --prior flat";
    let events: String =
        [0.4, 0.5, 0.6, 0.7, 0.8].map(|threshold| format!(" --prob '>{threshold}'")).concat();
    let p = json(&format!("{update}{events} --loss squared --loss absolute --loss zero-one"))?;
    let between = json(&format!("{update} --prob 0.4..0.6"))?;
    let odds = format!("{update} --transform 'x/(1-x)' --prob '>2'");
    let (odds, drawn) = (json(&odds)?, json(&format!("{odds} --simulate 200000"))?);
    let to_odds = |values: Vec<f64>| values.into_iter().map(|p| p / (1.0 - p)).collect();
    let (chance, mean) = ("/posteriors/0/probabilities/*/p", "/posteriors/0/mean");
    Ok(pairs([
        ("Equal-tailed interval", list(at(&p, ETI), 4)),
        ("HPD interval", list(at(&p, HPD), 4)),
        (
            "Mean, median and mode: best under squared, absolute and 0–1 loss",
            list(at(&p, "/posteriors/0/decisions/*/estimate"), 4),
        ),
        ("P(p > t) for t = 0.4, 0.5, 0.6, 0.7, 0.8", list(at(&p, chance), 4)),
        ("P(0.4 < p < 0.6)", list(at(&between, chance), 4)),
        (
            "The maximum-likelihood estimate, which is the mode under a flat prior",
            list(at(&p, "/posteriors/0/mode"), 4),
        ),
        ("Odds p/(1 − p): their mean", list(at(&odds, mean), 4)),
        ("The odds at the mean of p, lower by Jensen's inequality", list(to_odds(at(&p, mean)), 4)),
        ("Odds: equal-tailed interval, which is the transform of p's", list(at(&odds, ETI), 4)),
        ("Odds: HPD interval", list(at(&odds, HPD), 4)),
        ("The transform of p's HPD, which is another interval", list(to_odds(at(&p, HPD)), 4)),
        ("P(odds > 2)", list(at(&odds, chance), 4)),
        (
            "From 200,000 seeded draws: the mean odds",
            with_error(at(&drawn, mean), at(&drawn, "/posteriors/0/diagnostics/mcse_mean")),
        ),
        (
            "From the draws: their equal-tailed interval",
            with_error(at(&drawn, ETI), at(&drawn, "/posteriors/0/intervals/0/mcse_eti")),
        ),
        (
            "From the draws: P(odds > 2)",
            with_error(at(&drawn, chance), at(&drawn, "/posteriors/0/probabilities/0/mcse")),
        ),
    ]))
}

fn skew() -> Result<String> {
    let row = |posterior: &str| {
        let answer = json(&format!("summary '{posterior}'"))?;
        let [equal_tailed, hpd] =
            [ETI, HPD].map(|pointer| at(&answer, pointer)).map(|ends| ends[1] - ends[0]);
        let saving = (100.0 * (1.0 - hpd / equal_tailed)).abs();
        Ok(vec![posterior.into(), format!("{equal_tailed:.4}"), format!("{hpd:.4}"), format!("{saving:.1}%")])
    };
    let rows = ["Beta(10, 10)", "Beta(9, 5)", "Beta(1.5, 12)", "Gamma(1.2)"]
        .into_iter()
        .map(row)
        .collect::<Result<Vec<_>>>()?;
    Ok(markdown::table(&["Posterior", "Equal-tailed width", "HPD width", "Saving"], rows))
}

fn normal() -> Result<String> {
    let (standard, shifted) =
        (json("summary 'normal(0, 1)'")?, json("summary 'normal(10, 2)' --prob '>12'")?);
    let (prior, rounded) =
        (json("summary 'normal(0, var=0.1)'")?, json("summary 'normal(0.596, var=0.0259)'")?);
    let posterior = json("update normal --prior 'normal(0, var=0.1)' --n 20 --mean 0.805 --known-var 0.7")?;
    let variance = at(&posterior, "/posteriors/0/sd").into_iter().map(|sd| sd * sd).collect();
    Ok(pairs([
        ("Standard normal: HPD", list(at(&standard, HPD), 2)),
        ("Mean 10, sd 2: equal-tailed interval", list(at(&shifted, ETI), 2)),
        ("Its HPD, which is the same", list(at(&shifted, HPD), 2)),
        ("Its P(θ > 12)", list(at(&shifted, "/posteriors/0/probabilities/0/p"), 4)),
        (
            "CD4 counts: the 97.5% point of the prior, which has mean 0 and variance 0.1",
            list(at(&prior, &format!("{ETI}/1")), 2),
        ),
        (
            "After n = 20 with mean 0.805 and known variance 0.7: the posterior mean",
            list(at(&posterior, "/posteriors/0/mean"), 3),
        ),
        ("The posterior variance", list(variance, 4)),
        ("The HPD, wholly above zero", list(at(&posterior, HPD), 3)),
        ("The HPD from the rounded mean and variance", list(at(&rounded, HPD), 3)),
    ]))
}

fn coverage() -> Result<String> {
    let row = |(label, truth): (&str, &str)| {
        let study = format!("coverage binomial --prior 'beta(3, 3)' --n 20 {truth}");
        let (exact, drawn) = (json(&study)?, json(&format!("{study} --simulate 40000"))?);
        Ok(vec![
            label.into(),
            list(at(&exact, "/coverage/0/eti"), 4),
            with_error(at(&drawn, "/coverage/0/eti"), at(&drawn, "/coverage/0/mcse/eti")),
        ])
    };
    let rows = [("Drawn from the prior", ""), ("Always 0.9", "--truth 0.9")]
        .into_iter()
        .map(row)
        .collect::<Result<Vec<_>>>()?;
    Ok(markdown::table(&["The truth", "Exact coverage", "In 40,000 seeded trials"], rows))
}

#[test]
fn every_number_is_pinned() {
    for name in ["coin", "skew", "normal", "coverage"] {
        insta::assert_snapshot!(name, table(name).unwrap());
    }
}
