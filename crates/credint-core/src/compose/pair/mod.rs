//! The sum, difference, product or ratio of two independent distributions.
//!
//! | Operands | Method |
//! |---|---|
//! | Two densities, or a smooth one and a wide count | [`Convolution`]: an integral at each point, tabulated |
//! | A density and a count | [`Copies`]: a mixture of the density's copies |
//! | Two counts, added or subtracted | [`CountSum`]: a sum at each point |
//! | Any other two counts or lists | [`Atoms`]: every pair of values |

mod conditioning;
mod convolution;
mod copies;
mod count_sum;
mod operand;
mod operands;
mod operation;

use std::sync::Arc;

use convolution::Convolution;
use copies::Copies;
use count_sum::CountSum;
use operand::Operand;
use operands::{LEAST_WEIGHT, Pair, likely_values};
pub use operation::Operation;

use super::{Affine, Atoms, LogAxis, Transformed};
use crate::{Error, Jet, Kind, Result, Rounded, SharedUnivariate, Univariate};

/// The log of a probability of zero that is too small to matter to a product or a ratio.
const LN_NEGLIGIBLE_ZERO: f64 = -35.0;

/// The distribution of `left` and `right` under `operation`, given that they are **independent**.
///
/// Densities are combined by quadrature and counts by summation.
///
/// ```
/// # use std::sync::Arc;
/// # use credint_core::{Beta, Operation, Univariate, combine};
/// let (a, b) = (Arc::new(Beta::new(3.0, 9.0)?), Arc::new(Beta::new(7.0, 5.0)?));
/// let difference = combine(b, Operation::Difference, a)?;
/// assert!((difference.sf(0.0) - 0.959_752_321_981_4).abs() < 1e-12);
/// # Ok::<(), credint_core::Error>(())
/// ```
///
/// # Errors
/// [`Error::Undefined`] where a divisor can be zero, and [`Error::NeedsDraws`] where the result has both a density and
/// a point mass, or too many values to list.
pub fn combine(
    left: SharedUnivariate,
    operation: Operation,
    right: SharedUnivariate,
) -> Result<SharedUnivariate> {
    let has_zero = |part: &SharedUnivariate| {
        !part.support().is_continuous() && part.ln_density(0.0) > LN_NEGLIGIBLE_ZERO
    };
    if operation == Operation::Ratio && has_zero(&right) {
        return Err(Error::Undefined("the divisor can be zero, so the ratio is undefined".into()));
    }
    match (left.support().kind, right.support().kind) {
        (Kind::Continuous, Kind::Continuous) => of_densities(Pair::new(left, operation, right)),
        (Kind::Continuous, _) if !operation.is_additive() && has_zero(&right) => Err(Error::NeedsDraws),
        (Kind::Continuous, _) => of_density_and_count(Pair::new(left, operation, right)),
        (_, Kind::Continuous) => match operation {
            Operation::Sum | Operation::Product => combine(right, operation, left),
            Operation::Difference => {
                Ok(Arc::new(Affine::of_shared(combine(right, operation, left)?, -1.0, 0.0)?))
            }
            Operation::Ratio => combine(image(right, |x| 1.0 / x)?, Operation::Product, left),
        },
        (Kind::Integer, Kind::Integer) if operation.is_additive() => {
            Ok(Arc::new(CountSum::new(Pair::new(left, operation, right))?))
        }
        _ => of_lists(Pair::new(left, operation, right)),
    }
}

fn image(base: SharedUnivariate, f: fn(Jet) -> Jet) -> Result<SharedUnivariate> {
    Ok(Arc::new(Transformed::of_shared(base, Arc::new(f))?))
}

/// A product or ratio of positive densities whose mass runs beyond doubles is a sum or difference of their logs.
fn of_densities(pair: Pair) -> Result<SharedUnivariate> {
    let parts = [&pair.left, &pair.right];
    let overflows =
        |part: &SharedUnivariate| LogAxis::new(0.0, f64::INFINITY).is_some_and(|axis| !axis.resolves(part));
    let is_positive = |part: &SharedUnivariate| part.support().lower >= 0.0;
    if pair.operation.is_additive()
        || !parts.into_iter().all(is_positive)
        || !parts.into_iter().any(overflows)
    {
        return Ok(Arc::new(Convolution::new(pair)?));
    }
    let in_logs = if pair.operation == Operation::Product { Operation::Sum } else { Operation::Difference };
    let ln_result = combine(image(pair.left, Jet::ln)?, in_logs, image(pair.right, Jet::ln)?)?;
    image(ln_result, Jet::exp)
}

fn of_density_and_count(pair: Pair) -> Result<SharedUnivariate> {
    /// A smooth density at least this many counts wide hides the steps between them.
    const LEAST_WIDTH: f64 = 4.0;
    let density = Operand::new(&pair.left)?;
    let hides_steps = pair.operation.is_additive()
        && pair.right.support().kind == Kind::Integer
        && density.is_smooth()
        && density.marks.windows(2).all(|gap| gap[1] - gap[0] >= LEAST_WIDTH);
    Ok(if hides_steps { Arc::new(Convolution::new(pair)?) } else { Arc::new(Copies::new(pair, &density)?) })
}

fn of_lists(pair: Pair) -> Result<SharedUnivariate> {
    let (lefts, rights) = (likely_values(&pair.left)?, likely_values(&pair.right)?);
    if lefts.len().saturating_mul(rights.len()) > Atoms::MOST {
        return Err(Error::NeedsDraws);
    }
    let mut atoms = Vec::new();
    for &(left, left_weight) in &lefts {
        for &(right, right_weight) in &rights {
            let value = pair.operation.apply(Rounded::from(left), Rounded::from(right));
            let weight = left_weight * right_weight;
            if value.get().is_finite() && weight > LEAST_WEIGHT {
                atoms.push((value, weight));
            }
        }
    }
    Ok(Arc::new(Atoms::joined(atoms, pair.joined)?))
}
