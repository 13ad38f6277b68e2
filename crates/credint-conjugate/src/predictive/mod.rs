//! Predictive distributions that have no closed form.

mod count;
mod uniforms;

pub(crate) use count::CountToCome;
pub(crate) use uniforms::MeanOfUniforms;
