//! Two operands together: the range and the moments of their result.

use std::sync::Arc;

use super::operation::Operation;
use crate::compose::Atoms;
use crate::{Joined, Part, Result, SharedUnivariate, Support, Univariate, moments};

/// A value, or a pair of them, that is less likely than this is left out of a combination.
pub(super) const LEAST_WEIGHT: f64 = 1e-32;

/// A count's values with their probabilities, but for those that are left out.
pub(super) fn likely_values(count: &SharedUnivariate) -> Result<Vec<(f64, f64)>> {
    Ok(Atoms::list(count)?.into_iter().filter(|&(_, weight)| weight > LEAST_WEIGHT).collect())
}

/// One value of each operand.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub left: f64,
    pub right: f64,
}

/// A mean and an sd, each None where it does not exist.
struct Moments {
    mean: Option<f64>,
    sd: Option<f64>,
}

/// Two operands, and what follows from them whatever the method.
pub(super) struct Pair {
    pub left: SharedUnivariate,
    pub operation: Operation,
    pub right: SharedUnivariate,
    pub joined: Joined,
}

impl Pair {
    pub fn new(left: SharedUnivariate, operation: Operation, right: SharedUnivariate) -> Self {
        let joined = Joined {
            parts: vec![
                Part { distribution: left.clone(), group: 0 },
                Part { distribution: right.clone(), group: 1 },
            ],
            f: Arc::new(move |values| operation.apply(values[0], values[1])),
        };
        Self { left, operation, right, joined }
    }

    /// The operands' bounds that give the least result, and those that give the greatest. None if it has no bounds.
    pub fn extremes(&self) -> Option<[Corner; 2]> {
        let (left, right) = (self.left.support(), self.right.support());
        if self.operation == Operation::Ratio && right.surrounds(0.0) {
            return None;
        }
        // A divisor that ends at zero from below must keep its sign.
        let ends =
            |support: Support| [support.lower, if support.upper == 0.0 { -0.0 } else { support.upper }];
        let with_each_right = |left: f64| ends(right).map(|right| Corner { left, right });
        let result = |corner: &Corner| self.operation.apply(corner.left, corner.right);
        let corners =
            ends(left).into_iter().flat_map(with_each_right).filter(|corner| !result(corner).is_nan());
        let by_result = |a: &Corner, b: &Corner| result(a).total_cmp(&result(b));
        Some([corners.clone().min_by(by_result)?, corners.max_by(by_result)?])
    }

    pub fn support(&self) -> Support {
        let kind = self.left.support().kind;
        let Some(extremes) = self.extremes() else { return Support { kind, ..Support::REAL } };
        let [lower, upper] = extremes.map(|corner| self.operation.on_paper(corner.left, corner.right));
        Support { lower, upper, kind }
    }

    /// Those of the right operand as it enters: for a ratio, of its reciprocal.
    fn right_moments(&self) -> Result<Moments> {
        if self.operation != Operation::Ratio {
            return Ok(Moments { mean: self.right.mean()?, sd: self.right.sd()? });
        }
        let mean = Some(moments::expect_function(&self.right, &|x| 1.0 / x)?).filter(|mean| !mean.is_nan());
        Ok(Moments { mean, sd: moments::sd_of(&self.right, &|x| 1.0 / x, mean)? })
    }

    pub fn mean(&self) -> Result<Option<f64>> {
        let Some((left, right)) = self.left.mean()?.zip(self.right_moments()?.mean) else { return Ok(None) };
        if self.operation.is_additive() {
            return Ok(Some(self.operation.apply(left, right)).filter(|mean| !mean.is_nan()));
        }
        // An infinite factor times one that takes both signs diverges both ways.
        let takes_both_signs = |part: &SharedUnivariate| part.support().surrounds(0.0);
        let is_undefined = (left.is_infinite() && takes_both_signs(&self.right))
            || (right.is_infinite() && takes_both_signs(&self.left));
        Ok(Some(left * right).filter(|mean| !mean.is_nan() && !is_undefined))
    }

    pub fn sd(&self) -> Result<Option<f64>> {
        let Moments { mean: Some(right_mean), sd: Some(right_sd) } = self.right_moments()? else {
            return Ok(None);
        };
        let Some((mean, sd)) = self.left.mean()?.zip(self.left.sd()?) else { return Ok(None) };
        Ok(Some(if self.operation.is_additive() {
            sd.hypot(right_sd)
        } else {
            (sd * right_sd).hypot(sd * right_mean).hypot(mean * right_sd)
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
pub(super) use from_operands;
