//! What `--prior` says, for a model with one parameter.

use credint_conjugate::{Model, Prior};
use credint_core::SharedUnivariate;
use credint_core::plumbing::Brief;

use crate::error::{Error, Result, refuse};
use crate::posterior::Method;
use crate::report::PriorNote;
use crate::syntax::{self, Precision, formula_text};

/// The priors that have a name instead of a formula.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Jeffreys,
    Flat,
    Empirical,
    Hierarchical,
}

impl Keyword {
    pub fn of(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().as_str() {
            "jeffreys" | "jeffrey" | "jeffreys'" => Some(Self::Jeffreys),
            "flat" | "uniform" => Some(Self::Flat),
            "empirical" => Some(Self::Empirical),
            "hierarchical" => Some(Self::Hierarchical),
            _ => None,
        }
    }
}

impl PriorNote {
    pub fn named(written: &str, described: impl Into<String>) -> Self {
        Self { written: written.trim().into(), described: described.into(), distribution: None }
    }

    /// `origin` says where the distribution came from, if the user did not write it.
    pub fn of(distribution: SharedUnivariate, origin: Option<&str>) -> Self {
        let text = |precision| {
            distribution.formula().map_or(String::new(), |formula| formula_text(&formula, precision))
        };
        let described =
            text(Precision::Readable) + &origin.map_or(String::new(), |origin| format!(" ({origin})"));
        Self { written: text(Precision::Full), described, distribution: Some(distribution) }
    }
}

pub struct Chosen<M: Model> {
    pub prior: Prior<M>,
    pub method: Method,
    pub note: PriorNote,
    pub warning: Option<String>,
}

pub fn cannot_pool() -> Error {
    Error::input(
        "empirical and hierarchical priors are for `update binomial` and `update poisson`, with --by or --each-row",
    )
}

/// `jeffreys` is the density of Jeffreys' prior in words, for where it is improper.
pub fn choose<M: Model>(text: &str, jeffreys: &str) -> Result<Chosen<M>> {
    let (prior, name, density) = match Keyword::of(text) {
        Some(Keyword::Jeffreys) => (Prior::Jeffreys, "Jeffreys", jeffreys),
        Some(Keyword::Flat) => (Prior::Flat, "flat", "constant"),
        Some(_) => return Err(cannot_pool()),
        None => return written(text).map_err(|error| error.within("--prior")),
    };
    let note = match prior.distribution()? {
        Some(proper) => PriorNote::of(proper, Some(name)),
        None => PriorNote::named(&name.to_lowercase(), format!("{name} (improper, {density})")),
    };
    Ok(Chosen { prior, method: Method::Exact, note, warning: None })
}

fn written<M: Model>(text: &str) -> Result<Chosen<M>> {
    if !text.contains('(') {
        let names = ["jeffreys", "flat", "empirical", "hierarchical"];
        refuse!(
            "`{}` is neither a distribution nor a named prior; {}",
            crate::error::excerpt(text),
            crate::error::suggestion(text, names)
        );
    }
    let (distribution, _) = syntax::distribution(text.trim())?;
    let prior = Prior::from_distribution(distribution.clone())?;
    let outside = 1.0 - prior.mass_in_range()?;
    let warning = (outside > 0.01).then(|| {
        format!(
            "{:.3}% of the prior lies outside the parameter's range, and is cut off; truncate(…) says so",
            Brief(100.0 * outside)
        )
    });
    let method = if matches!(prior, Prior::Other(_)) { Method::Quadrature } else { Method::Exact };
    Ok(Chosen { prior, method, note: PriorNote::of(distribution, None), warning })
}
