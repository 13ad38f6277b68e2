//! Replacing a posterior with a function of it.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::grammar::apply::apply;
use crate::grammar::expression::Transform;
use crate::method::Method;
use crate::posterior::{Body, Posterior, Transformation, only_a_mode};
use crate::sampled::Sampled;
use crate::setting::TRANSFORM;
use crate::text::excerpt;

/// None for a result that has no exact form, which is left to simulation.
pub(crate) fn or_simulated<T>(exact: credint_core::Result<Option<T>>) -> credint_core::Result<Option<T>> {
    if matches!(exact, Err(credint_core::Error::NeedsDraws)) { Ok(None) } else { exact }
}

/// The posterior of `transform` of a posterior.
pub(crate) fn transformed(
    mut posterior: Posterior,
    transform: &Transform,
    keeps_formula: bool,
) -> Result<Posterior> {
    let Transform { text, term } = transform;
    if let Some(origin) = &mut posterior.origin {
        origin.likelihood = None;
    }
    match &posterior.body {
        Body::Mode(_) => return Err(only_a_mode()),
        Body::Missing(_) => {}
        Body::Draws(sampled) => posterior.body = Body::Draws(Sampled::computed(term, &[sampled]).into()),
        Body::Distribution(base) => {
            let text_to_keep = keeps_formula.then_some(text.as_str());
            let exact = posterior.method.is_exact().then(|| apply(base.clone(), term, text_to_keep));
            let transformation = Some(Transformation { term: term.clone(), base: base.clone() });
            match or_simulated(exact.transpose()) {
                Ok(Some(exact)) => posterior.body = Body::Distribution(exact),
                Ok(None) => posterior.method = Method::Simulation,
                Err(error) => {
                    posterior.body =
                        Body::Missing(Error::from(error).within(format!("{TRANSFORM} {}", excerpt(text))));
                    return Ok(posterior);
                }
            }
            posterior.link.transform = transformation;
        }
    }
    Ok(posterior)
}

/// A stand-in with the same order among the others. None unless its transform can round different values to one.
pub(crate) fn unsaturated(posterior: &Posterior) -> Option<Posterior> {
    let Transformation { term, base } = posterior.link.transform.as_ref()?;
    let gentler = Transform { text: String::new(), term: Arc::new(term.unsaturated()?) };
    let original = Posterior { body: Body::Distribution(base.clone()), ..posterior.clone() };
    transformed(original, &gentler, false).ok().filter(|stand_in| !stand_in.is_missing())
}
