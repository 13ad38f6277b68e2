//! Posteriors that are written out.

use std::collections::HashSet;

use super::opened::{Needs, Open, Opened, Source};
use crate::error::Result;
use crate::grammar::distribution::Distribution;
use crate::grammar::lists::named;
use crate::posterior::{Body, Posterior, Stream};
use crate::refuse;
use crate::report::About;
use crate::text::excerpt;

/// Independent posteriors that are already known.
///
/// ```
/// # use credint::{Ask, Exec, Formulas};
/// let arms = Formulas::parse(["A=beta(3, 9)", "B=beta(7, 5)"])?;
/// let report = credint::run(arms, &Ask { compare: true, ..Ask::default() }, &Exec::default())?;
/// let leader = report.comparisons()[0].leader();
/// assert_eq!(leader.name, "B");
/// assert!((leader.standing.p_best.value - 0.959_752_321_981_4).abs() < 1e-12);
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Formulas(Vec<(String, Distribution)>);

impl Formulas {
    /// A lone posterior, which is called `x`.
    pub fn one(distribution: Distribution) -> Self {
        Self(vec![(String::new(), distribution)])
    }

    /// Posteriors with these names. Fails if two share one.
    pub fn named(posteriors: impl IntoIterator<Item = (impl Into<String>, Distribution)>) -> Result<Self> {
        let posteriors: Vec<_> = posteriors.into_iter().map(|(name, each)| (name.into(), each)).collect();
        check_distinct(posteriors.iter().map(|(name, _)| name.as_str()))?;
        Ok(Self(posteriors))
    }

    /// From texts such as `beta(9, 5)` or `A=gamma(3, rate=2)`. Among several, one without a name is called by its text.
    pub fn parse(texts: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let texts: Vec<_> = texts.into_iter().collect();
        let texts: Vec<&str> = texts.iter().map(|text| text.as_ref().trim()).collect();
        check_distinct(texts.iter().filter_map(|text| Some(named(text)?.0)))?;
        let posterior = |&text: &&str| {
            let (name, formula) = match named(text) {
                Some(("", _)) => refuse!(Syntax, "`{}` has no name before its =", excerpt(text)),
                Some(named) => named,
                None if texts.len() == 1 => ("", text),
                None => (text, text),
            };
            Ok((name.into(), formula.parse()?))
        };
        texts.iter().map(posterior).collect::<Result<_>>().map(Self)
    }
}

fn check_distinct<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|&name| !seen.insert(name)) {
        Some(name) => refuse!(Request, "two posteriors are named `{}`", excerpt(name)),
        None => Ok(()),
    }
}

impl From<Formulas> for Source {
    fn from(formulas: Formulas) -> Self {
        Self::new(formulas)
    }
}

impl Open for Formulas {
    fn open(self: Box<Self>, _: &Needs<'_>) -> Result<Opened> {
        if self.0.is_empty() {
            refuse!(Request, "there are no posteriors");
        }
        if self.0.iter().any(|(_, distribution)| !distribution.method.is_exact()) {
            refuse!(
                Request,
                "a distribution of draws is not a formula; give the draws to `Draws`, which states their error"
            );
        }
        let posterior = |(i, (name, Distribution { inner, method }))| {
            Posterior::new(name, Body::Distribution(inner), method, Stream(i))
        };
        Ok(Opened::of(About::default(), self.0.into_iter().enumerate().map(posterior).collect(), Vec::new()))
    }
}
