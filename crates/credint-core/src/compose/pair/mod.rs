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
mod operation;

use std::sync::Arc;

use convolution::Convolution;
use copies::Copies;
use count_sum::CountSum;
use operand::Operand;
pub use operation::Operation;

use super::{Affine, Atoms, LogAxis, Transformed};
use crate::{
    Error, Jet, Joined, Kind, Part, Result, Rounded, SharedUnivariate, Support, Univariate, moments,
};

/// The log of a probability of zero that is too small to matter to a product or a ratio.
const LN_NEGLIGIBLE_ZERO: f64 = -35.0;

/// The distribution of `left` and `right` under `operation`, given that they are **independent**.
///
/// Densities are combined by quadrature and counts by summation. Fails where a divisor can be zero, and with
/// [`Error::NeedsDraws`] where the result has both a density and a point mass, or too many values to list.
///
/// ```
/// # use std::sync::Arc;
/// # use credint_core::{Beta, Operation, Univariate, combine};
/// let (a, b) = (Arc::new(Beta::new(3.0, 9.0)?), Arc::new(Beta::new(7.0, 5.0)?));
/// let difference = combine(b, Operation::Difference, a)?;
/// assert!((difference.sf(0.0) - 0.959_752_321_981_4).abs() < 1e-12);
/// # Ok::<(), credint_core::Error>(())
/// ```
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
    image(combine(image(pair.left, Jet::ln)?, in_logs, image(pair.right, Jet::ln)?)?, Jet::exp)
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
            atoms.extend((value.get().is_finite() && weight > LEAST_WEIGHT).then_some((value, weight)));
        }
    }
    Ok(Arc::new(Atoms::joined(atoms, pair.joined)?))
}

/// A value, or a pair of them, that is less likely than this is left out of a combination.
const LEAST_WEIGHT: f64 = 1e-32;

fn likely_values(count: &SharedUnivariate) -> Result<Vec<(f64, f64)>> {
    Ok(Atoms::list(count)?.into_iter().filter(|&(_, weight)| weight > LEAST_WEIGHT).collect())
}

/// Two operands, and what follows from them whatever the method.
struct Pair {
    left: SharedUnivariate,
    operation: Operation,
    right: SharedUnivariate,
    joined: Joined,
}

impl Pair {
    fn new(left: SharedUnivariate, operation: Operation, right: SharedUnivariate) -> Self {
        let parts = [&left, &right]
            .into_iter()
            .zip(0..)
            .map(|(part, group)| Part { distribution: part.clone(), group });
        let joined = Joined {
            parts: parts.collect(),
            f: Arc::new(move |values| operation.apply(values[0], values[1])),
        };
        Self { left, operation, right, joined }
    }

    /// The operands' bounds that give the least result, and those that give the greatest. None if it has no bounds.
    fn extremes(&self) -> Option<[[f64; 2]; 2]> {
        let (left, right) = (self.left.support(), self.right.support());
        if self.operation == Operation::Ratio && right.lower < 0.0 && right.upper > 0.0 {
            return None;
        }
        // A divisor that ends at zero from below must keep its sign.
        let ends =
            |support: Support| [support.lower, if support.upper == 0.0 { -0.0 } else { support.upper }];
        let result = |&[left, right]: &[f64; 2]| self.operation.apply(left, right);
        let corners = ends(left).into_iter().flat_map(|left| ends(right).map(|right| [left, right]));
        let corners = corners.filter(|corner| !result(corner).is_nan());
        let by_result = |a: &[f64; 2], b: &[f64; 2]| result(a).total_cmp(&result(b));
        Some([corners.clone().min_by(by_result)?, corners.max_by(by_result)?])
    }

    /// The result as it would be on paper.
    fn result(&self, [left, right]: [f64; 2]) -> f64 {
        self.operation.apply(Rounded::from(left), Rounded::from(right)).simplest()
    }

    fn support(&self) -> Support {
        let [lower, upper] = self
            .extremes()
            .map_or([f64::NEG_INFINITY, f64::INFINITY], |ends| ends.map(|end| self.result(end)));
        Support { lower, upper, kind: self.left.support().kind }
    }

    /// The mean and sd of the right operand as it enters: for a ratio, of its reciprocal.
    fn right_moments(&self) -> Result<(Option<f64>, Option<f64>)> {
        if self.operation != Operation::Ratio {
            return Ok((self.right.mean()?, self.right.sd()?));
        }
        let mean = Some(moments::expect_function(&self.right, &|x| 1.0 / x)?).filter(|mean| !mean.is_nan());
        Ok((mean, moments::sd_of(&self.right, &|x| 1.0 / x, mean)?))
    }

    fn mean(&self) -> Result<Option<f64>> {
        let Some((left, right)) = self.left.mean()?.zip(self.right_moments()?.0) else { return Ok(None) };
        if self.operation.is_additive() {
            return Ok(Some(self.operation.apply(left, right)).filter(|mean| !mean.is_nan()));
        }
        // An infinite factor times one that takes both signs diverges both ways.
        let takes_both_signs =
            |part: &SharedUnivariate| part.support().lower < 0.0 && part.support().upper > 0.0;
        let is_undefined = (left.is_infinite() && takes_both_signs(&self.right))
            || (right.is_infinite() && takes_both_signs(&self.left));
        Ok(Some(left * right).filter(|mean| !mean.is_nan() && !is_undefined))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let (Some(right_mean), Some(right_sd)) = self.right_moments()? else { return Ok(None) };
        let Some((mean, sd)) = self.left.mean()?.zip(self.left.sd()?) else { return Ok(None) };
        Ok(Some(match self.operation.is_additive() {
            true => sd.hypot(right_sd),
            false => (sd * right_sd).hypot(sd * right_mean).hypot(mean * right_sd),
        }))
    }
}

/// The methods that follow from the operands, for a type with a [`Pair`] in a field named `pair`.
macro_rules! from_operands {
    () => {
        fn mean(&self) -> crate::Result<Option<f64>> {
            self.pair.mean()
        }

        fn sd(&self) -> crate::Result<Option<f64>> {
            self.pair.sd()
        }

        fn structure(&self) -> crate::Structure<'_> {
            crate::Structure::Joined(&self.pair.joined)
        }

        #[cfg(feature = "rand")]
        fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> crate::Result<f64> {
            let (left, right) = (self.pair.left.draw(generator)?, self.pair.right.draw(generator)?);
            Ok(self.pair.operation.apply(left, right))
        }
    };
}
use from_operands;
