//! `draws`: a sampler's output.

use std::sync::Arc;

use credint_core::draws::{Chains, HpdRule};
use credint_core::plumbing::Brief;

use super::Source;
use crate::args::{self, HpdChoice};
use crate::column::{Column, Input};
use crate::error::{Error, Result, excerpt, refuse, suggestion};
use crate::input::draws::{Run, read};
use crate::posterior::{Body, Method, Posterior, Role};
use crate::question::{Questions, is_same_name};
use crate::render::counted;
use crate::report::About;
use crate::syntax::{option_number, split_list};

/// Names with `*` as the only wildcard.
struct Patterns<'a>(Vec<&'a str>);

impl<'a> Patterns<'a> {
    fn new(lists: &'a [String]) -> Self {
        Self(
            lists
                .iter()
                .flat_map(|list| split_list(list, ','))
                .map(|pattern| pattern.trim_matches('`'))
                .collect(),
        )
    }

    /// `theta` also stands for `theta[1]`, and a wildcard leaves the sampler's own columns hidden.
    fn one_matches(pattern: &str, name: &str) -> bool {
        let Some((first, rest)) = pattern.split_once('*') else {
            return is_same_name(pattern, name)
                || name.split_once('[').is_some_and(|(base, _)| is_same_name(base, pattern));
        };
        let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
        let inside = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
        let found = inside.and_then(|inside| {
            middle.split('*').try_fold(inside, |left, part| Some(left.split_once(part)?.1))
        });
        found.is_some() && (pattern.ends_with("__") || !name.ends_with("__"))
    }

    fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| Self::one_matches(pattern, name))
    }

    fn check(&self, option: &str, names: &[String]) -> Result<()> {
        match self.0.iter().find(|pattern| !names.iter().any(|name| Self::one_matches(pattern, name))) {
            Some(pattern) => refuse!(
                "{option}: no variable matches `{}`; {}",
                excerpt(pattern),
                suggestion(pattern, names.iter().map(String::as_str))
            ),
            None => Ok(()),
        }
    }
}

pub fn draws(arguments: &args::Draws, questions: &Questions) -> Result<Source> {
    let (patterns, angles, used) =
        (Patterns::new(&arguments.vars), Patterns::new(&arguments.circular), questions.names());
    let weights = arguments.weights.as_deref().or(arguments.log_weights.as_deref());
    let is_shown = |name: &str| match patterns.0[..] {
        [] => !name.ends_with("__") && !weights.is_some_and(|weights| is_same_name(weights, name)),
        _ => patterns.matches(name),
    };
    let is_wanted = |name: &str| {
        is_shown(name) || used.iter().copied().chain(weights).any(|used| is_same_name(used, name))
    };
    let mut run = read(&arguments.files, &arguments.file, &is_wanted)?;
    patterns.check("--vars", &run.all_names)?;
    angles.check("--circular", &run.all_names)?;
    if !run.columns.iter().any(|(name, _)| is_shown(name)) {
        refuse!(
            "{} has no variable to show: its columns hold text, count the iterations or end in __",
            arguments.files[0].display()
        );
    }
    let mut about = About::default();
    if let Some(text) = &arguments.burnin {
        burn_in(&mut run, text.trim())?;
    }
    about.facts.push(("Draws", describe(&run, arguments)));
    let chains = Arc::new(chains(&run, arguments)?);
    if let Some((name, ess)) = weights.zip(chains.weights_ess()) {
        about.facts.push(("Weights", format!("{name}, with an effective sample size of {:.4}", Brief(ess))));
        about.figures.push(("weights_ess", ess));
    }
    if questions.settings.simulation.is_forced {
        about.remarks.push("These are draws already, so --simulate changes nothing.".into());
    }
    let divergences = run.divergent.iter().flatten().filter(|&&diverged| diverged > 0.0).count() as f64;
    about.figures.extend(run.divergent.is_some().then_some(("divergences", divergences)));
    if divergences > 0.0 {
        let count = counted(divergences, "draw", "draws");
        run.warnings.push(format!(
            "{count} of {} diverged: the sampler may have missed part of the posterior",
            chains.total()
        ));
    }
    for (name, values) in run.columns.iter().filter(|(name, _)| angles.matches(name)) {
        run.warnings.extend(check_radians(name, values)?);
    }
    let rule = match arguments.hpd {
        HpdChoice::Auto => HpdRule::Auto,
        HpdChoice::Interval => HpdRule::Interval,
        HpdChoice::Region => HpdRule::Region,
    };
    let posterior = |(name, values): (String, Vec<f64>)| {
        let input = Input { values, is_angle: angles.matches(&name), ..Input::default() };
        let column = Box::new(Column::new(input, chains.clone(), rule));
        let role = if is_shown(&name) { Role::Main } else { Role::Hidden };
        let is_needed = role == Role::Main || used.iter().any(|used| is_same_name(used, &name));
        is_needed.then(|| Posterior { role, ..Posterior::new(name, Body::Draws(column), Method::Draws, 0) })
    };
    Ok(Source::of(about, run.columns.into_iter().filter_map(posterior).collect(), run.warnings))
}

/// Refuses angles that look like degrees, and warns of those that might be.
fn check_radians(name: &str, angles: &[f64]) -> Result<Option<String>> {
    /// An angle that a sampler leaves free may stray over the end of one turn, but seldom this far.
    const FARTHEST: f64 = 1.5 * std::f64::consts::TAU;
    /// Such angles still point one way. Degrees that are read as radians point every way.
    const LEAST_AGREEMENT: f64 = 0.5;
    let finite = || angles.iter().copied().filter(|angle| angle.is_finite());
    let largest = finite().map(f64::abs).fold(0.0, f64::max);
    if largest <= FARTHEST {
        return Ok(None);
    }
    let message = format!(
        "--circular takes radians, but `{}` reaches {:.4}; if it is in degrees, multiply the column by pi/180",
        excerpt(name),
        Brief(largest)
    );
    let agreement =
        finite().map(f64::sin).sum::<f64>().hypot(finite().map(f64::cos).sum()) / finite().count() as f64;
    if agreement < LEAST_AGREEMENT { Err(Error::input(message)) } else { Ok(Some(message)) }
}

fn burn_in(run: &mut Run, text: &str) -> Result<()> {
    let (amount, is_share) = (option_number("--burnin", text)?, text.ends_with('%'));
    if !(amount >= 0.0 && (is_share || amount.fract() == 0.0)) {
        refuse!("--burnin is a whole number of draws or a share such as 10%, not {}", excerpt(text));
    }
    let (mut rows, mut lengths, mut start) = (Vec::new(), Vec::new(), 0);
    for &length in &run.lengths {
        // The margin reads a share as the decimal that was written.
        let dropped = if is_share { amount * length as f64 * (1.0 + 1e-13) } else { amount } as usize;
        if dropped >= length {
            refuse!(
                "--burnin {} leaves nothing of a chain of {}",
                excerpt(text),
                counted(length as f64, "draw", "draws")
            );
        }
        rows.extend(start + dropped..start + length);
        lengths.push(length - dropped);
        start += length;
    }
    run.select(&rows, lengths);
    Ok(())
}

fn chains(run: &Run, arguments: &args::Draws) -> Result<Chains> {
    let chains = if run.is_independent {
        Chains::independent(run.lengths.iter().sum())
    } else {
        Chains::new(run.lengths.clone())
    }?;
    let (option, wanted) = match (&arguments.weights, &arguments.log_weights) {
        (Some(name), _) => ("--weights", name),
        (_, Some(name)) => ("--log-weights", name),
        _ => return Ok(chains),
    };
    let named = |is_match: &dyn Fn(&str) -> bool| run.columns.iter().find(|(name, _)| is_match(name));
    let Some((_, values)) =
        named(&|name| name == wanted).or_else(|| named(&|name| is_same_name(name, wanted)))
    else {
        refuse!(
            "{option}: there is no column `{}`; {}",
            excerpt(wanted),
            suggestion(wanted, run.all_names.iter().map(String::as_str))
        );
    };
    let weighted = if arguments.weights.is_some() {
        chains.with_weights(values.clone())
    } else {
        chains.with_ln_weights(values)
    };
    weighted.map_err(|error| Error::from(error).within(format!("{option} {}", excerpt(wanted))))
}

fn describe(run: &Run, arguments: &args::Draws) -> String {
    let total = counted(run.lengths.iter().sum::<usize>() as f64, "draw", "draws");
    let chains = if run.is_independent {
        String::new()
    } else {
        format!(" in {}", counted(run.lengths.len() as f64, "chain", "chains"))
    };
    let burn_in = arguments
        .burnin
        .as_ref()
        .map_or(String::new(), |text| format!(", after a burn-in of {}", text.trim()));
    format!("{total}{chains}, from {}{burn_in}", run.format)
}
