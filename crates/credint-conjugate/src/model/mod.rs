//! The models. Each has a file that holds its sufficient statistic and its conjugate update.

mod binomial;
mod categorical;
mod dispersion;
mod exponential;
mod known_sd;
mod multivariate;
mod normal;
mod one_parameter;
mod poisson;
mod sample;
#[cfg(feature = "serde")]
mod serial;
mod shared;
mod uniform;

pub use binomial::Trials;
pub use categorical::{Dirichlet, Tally};
pub use exponential::Lifetimes;
pub use known_sd::KnownSd;
pub use multivariate::Multivariate;
pub use normal::NormalInverseGamma;
pub use one_parameter::{CountModel, Model};
pub use poisson::Counts;
pub use sample::Sample;
pub use uniform::Maximum;
