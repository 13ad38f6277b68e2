//! The distribution of a term.

use std::sync::Arc;

use credint_core::{Affine, Atoms, Formula, Jet, Position, Result, Rounded, SharedUnivariate, transform};

use super::term::{Line, Term};

/// The distribution of `term` of `base`. With its `text`, the result can be printed and read back.
pub(crate) fn apply(base: SharedUnivariate, term: &Term, text: Option<&str>) -> Result<SharedUnivariate> {
    if let Term::Variable(_) = term {
        return Ok(base);
    }
    let formula =
        text.and_then(|text| Some(Formula::Text(format!("transform({}, {text})", base.formula()?))));
    let is_continuous = base.support().is_continuous();
    match term.line() {
        Some(Line { slope: 0.0, intercept }) => {
            Ok(Arc::new(Atoms::new(vec![(intercept, 1.0)])?.with_formula(formula)))
        }
        Some(Line { slope, intercept }) if is_continuous => {
            Ok(Arc::new(Affine::new(base, slope, intercept)?.with_formula(formula)))
        }
        _ => {
            let term = term.clone();
            transform(base, move |x| if is_continuous { term.at(x) } else { on_paper(&term, x) }, formula)
        }
    }
}

/// A function of a count, with its value and its comparisons as they are on paper, where 0.1 * 3 is 0.3.
fn on_paper(term: &Term, x: Jet) -> Jet {
    /// With more error than this, doubles have cancelled, and the jet's finer value is the better one.
    const MOST_ERROR: f64 = 1e-9;
    let jet = term.at(x);
    let rounded = term.at(Rounded::from(x.get()));
    let correction = Position::from(rounded.simplest()) - jet.position();
    let is_sound = correction.get().is_normal() && rounded.error() <= MOST_ERROR * (1.0 + jet.get().abs());
    if is_sound { jet + correction } else { jet }
}
