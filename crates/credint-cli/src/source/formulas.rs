//! `summary` and `prior`: distributions that are written out, or found from beliefs.

use credint_conjugate::elicit::{Belief, Family, elicit};
use credint_core::plumbing::Brief;

use super::Source;
use crate::args::{self, FamilyName};
use crate::error::{Result, excerpt, refuse};
use crate::posterior::{Body, Method, Posterior};
use crate::report::About;
use crate::syntax::{self, Precision, formula_text, option_number};

pub fn summary(arguments: &args::Summary) -> Result<Source> {
    let mut posteriors: Vec<Posterior> = Vec::new();
    for (stream, text) in arguments.posteriors.iter().map(|text| text.trim()).enumerate() {
        let (name, formula) = match syntax::named(text) {
            Some(("", _)) => refuse!("`{}` has no name before its =", excerpt(text)),
            Some((name, _)) if posteriors.iter().any(|earlier| earlier.name == name) => {
                refuse!("two posteriors are named `{}`", excerpt(name))
            }
            Some(named) => named,
            None => (if arguments.posteriors.len() == 1 { "x" } else { text }, text),
        };
        let (distribution, method) = syntax::distribution(formula.trim())?;
        posteriors.push(Posterior::new(name.into(), Body::Distribution(distribution), method, stream));
    }
    Ok(Source::of(About::default(), posteriors, Vec::new()))
}

fn beliefs(arguments: &args::Prior) -> Result<[Belief; 2]> {
    let mut beliefs = Vec::new();
    let plain = [
        ("--mean", &arguments.mean, Belief::Mean as fn(f64) -> Belief),
        ("--mode", &arguments.mode, Belief::Mode),
        ("--sd", &arguments.sd, Belief::Sd),
    ];
    for (option, text, belief) in plain {
        beliefs.extend(text.as_deref().map(|text| option_number(option, text).map(belief)).transpose()?);
    }
    for text in &arguments.quantile {
        let Some((p, x)) = text.split_once('=') else {
            refuse!("--quantile needs a probability and a value, such as 0.975=0.4, not `{}`", excerpt(text));
        };
        beliefs.push(Belief::Quantile(option_number("--quantile", p)?, option_number("--quantile", x)?));
    }
    match beliefs[..] {
        [first, second] => Ok([first, second]),
        _ => refuse!("give exactly two of --mean, --mode, --sd and --quantile P=X, not {}", beliefs.len()),
    }
}

pub fn prior(arguments: &args::Prior) -> Result<Source> {
    let (family, worth) = match arguments.family {
        FamilyName::Normal => (Family::Normal, ""),
        FamilyName::Lognormal => (Family::LogNormal, ""),
        FamilyName::Beta => (Family::Beta, "trials"),
        FamilyName::Gamma => (Family::Gamma, "events"),
        FamilyName::Invgamma => (Family::InverseGamma, "values, as the prior of a variance"),
    };
    let beliefs = beliefs(arguments)?;
    let elicited = elicit(family, beliefs)?;
    let mut about = About {
        is_prior: true,
        facts: vec![("Beliefs", format!("{} and {}", beliefs[0], beliefs[1]))],
        ..About::default()
    };
    if let Some(observations) = elicited.observations {
        about.facts.push(("Worth", format!("{:.4} {worth}", Brief(observations))));
        about.figures.push(("observations", observations));
    }
    if let Some(other) = elicited.alternative.and_then(|other| other.formula()) {
        about.remarks.push(format!(
            "The more skewed {} meets the same beliefs.",
            formula_text(&other, Precision::Readable)
        ));
    }
    Ok(Source::of(
        about,
        vec![Posterior::new("x".into(), Body::Distribution(elicited.prior), Method::Exact, 0)],
        Vec::new(),
    ))
}
