//! Linear regression, with ridge and lasso as priors on the slopes. The intercept's prior is always flat.
//!
//! ```
//! # use credint_conjugate::credint_core::Univariate;
//! use credint_conjugate::regression::{Design, LinearFit, Quantity};
//!
//! let design = Design::new(vec![1.1, 2.9, 5.2, 6.8], vec![("x".into(), vec![0.0, 1.0, 2.0, 3.0])])?;
//! let slope = LinearFit::flat(&design, None)?.marginal(&Quantity::Slope(0))?;
//! assert!((slope.mean()?.unwrap() - 1.94).abs() < 1e-12);
//! # Ok::<(), credint_conjugate::credint_core::Error>(())
//! ```

mod design;
mod frame;
mod joint;
mod lasso;
mod linear;
mod noise;
mod singular;

pub use design::Design;
pub use frame::Quantity;
pub use lasso::{Lasso, NoiseEstimate};
pub use linear::LinearFit;
