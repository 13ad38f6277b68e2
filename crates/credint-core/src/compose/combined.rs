//! The sum, difference, product or ratio of two independent distributions.

use std::sync::Arc;

use super::convolution::{Convolution, is_smooth};
use super::{Affine, Atoms, Mixture};
use crate::{Error, Kind, Point, Result, Shared, Univariate};

/// Up to this many values, a count combined with a density is a mixture of copies of that density.
const MOST_COPIES: usize = 1500;

/// An arithmetic operation on two posteriors.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    /// left + right.
    Sum,
    /// left − right.
    Difference,
    /// left × right.
    Product,
    /// left / right.
    Ratio,
}

impl Operation {
    fn apply(self, left: Point, right: Point) -> Point {
        match self {
            Self::Sum => left + right,
            Self::Difference => left - right,
            Self::Product => left * right,
            Self::Ratio => left / right,
        }
    }

    pub(super) fn on_doubles(self, left: f64, right: f64) -> f64 {
        self.apply(left.into(), right.into()).get()
    }

    /// The left operand that gives `result`.
    pub(super) fn left_for(self, result: Point, right: Point) -> Point {
        match self {
            Self::Sum => result - right,
            Self::Difference => result + right,
            Self::Product => result / right,
            Self::Ratio => result * right,
        }
    }

    /// Its derivative by the result.
    pub(super) fn stretch(self, right: Point) -> f64 {
        match self {
            Self::Sum | Self::Difference => 1.0,
            Self::Product => 1.0 / right.get(),
            Self::Ratio => right.get(),
        }
    }

    /// The right operand that gives `result`.
    pub(super) fn right_for(self, result: Point, left: Point) -> Point {
        match self {
            Self::Sum => result - left,
            Self::Difference => left - result,
            Self::Product => result / left,
            Self::Ratio => left / result,
        }
    }

    pub(super) fn is_additive(self) -> bool {
        matches!(self, Self::Sum | Self::Difference)
    }
}

/// The distribution of `left` and `right` under `operation`, given that they are **independent**.
///
/// Densities are combined by quadrature and counts by summation. Fails where the result has both a density and
/// a point mass ([`Error::PointMass`]), where a divisor can be zero, or where two lists have too many pairs.
///
/// ```
/// # use std::sync::Arc;
/// # use credint_core::{Beta, Operation, Univariate, combine};
/// let (a, b) = (Arc::new(Beta::new(3.0, 9.0)?), Arc::new(Beta::new(7.0, 5.0)?));
/// let difference = combine(b, Operation::Difference, a)?;
/// assert!((difference.sf(0.0) - 0.959_752_321_981_4).abs() < 1e-12);
/// # Ok::<(), credint_core::Error>(())
/// ```
pub fn combine(left: Shared, operation: Operation, right: Shared) -> Result<Shared> {
    let (left_kind, right_kind) = (left.support().kind, right.support().kind);
    let has_zero = |part: &Shared| !part.support().is_continuous() && part.ln_density(0.0) > -35.0;
    if operation == Operation::Ratio && has_zero(&right) {
        return Err(Error::NoAnswer("the divisor can be zero, so the ratio is undefined".into()));
    }
    let both_counts = left_kind == Kind::Integer && right_kind == Kind::Integer;
    if left_kind != Kind::Continuous
        && right_kind != Kind::Continuous
        && !(both_counts && operation.is_additive())
    {
        let (lefts, rights) = (Atoms::list(&left)?, Atoms::list(&right)?);
        if lefts.len().saturating_mul(rights.len()) > Atoms::MOST {
            return Err(Error::PointMass);
        }
        let pairs = lefts
            .iter()
            .flat_map(|l| rights.iter().map(move |r| (operation.on_doubles(l.0, r.0), l.1 * r.1)));
        return Ok(Arc::new(Atoms::new(pairs.filter(|pair| pair.0.is_finite()).collect())?));
    }
    if !operation.is_additive() && (has_zero(&left) || has_zero(&right)) {
        return Err(Error::PointMass);
    }
    // The left operand is the one evaluated inside the integral. It must have the density, and is best smooth and wide.
    let spread = |part: &Shared| -> Result<f64> { Ok(part.quantile(0.75)? - part.quantile(0.25)?) };
    let swap = match (left_kind == Kind::Continuous, right_kind == Kind::Continuous) {
        (true, true) if is_smooth(&left) == is_smooth(&right) => {
            operation.is_additive() && spread(&right)? > 100.0 * spread(&left)?
        }
        (true, true) => is_smooth(&right),
        (_, has_density) => has_density,
    };
    match operation {
        Operation::Sum | Operation::Product if swap => in_order(right, operation, left),
        Operation::Difference if swap => {
            Ok(Arc::new(Affine::new(in_order(right, operation, left)?, -1.0, 0.0)?))
        }
        Operation::Ratio if left_kind != Kind::Continuous => {
            in_order(Arc::new(super::Transformed::new(right, |x| 1.0 / x)?), Operation::Product, left)
        }
        _ => in_order(left, operation, right),
    }
}

fn in_order(left: Shared, operation: Operation, right: Shared) -> Result<Shared> {
    if left.support().is_continuous()
        && !right.support().is_continuous()
        && right.sd()?.is_some_and(|sd| sd < 1e3)
    {
        let mut values = Atoms::list(&right).unwrap_or_default();
        values.retain(|&(value, weight)| weight > 1e-24 && (value != 0.0 || operation.is_additive()));
        if (1..=MOST_COPIES).contains(&values.len()) {
            let copy = |(value, weight): (f64, f64)| {
                let (scale, shift) = match operation.is_additive() {
                    true => (1.0, operation.on_doubles(0.0, value)),
                    false => (operation.on_doubles(1.0, value), 0.0),
                };
                Ok((weight, Affine::new(left.clone(), scale, shift)?))
            };
            return Ok(Arc::new(Mixture::new(values.into_iter().map(copy).collect::<Result<Vec<_>>>()?)?));
        }
    }
    Ok(Arc::new(Convolution::new(left, operation, right)?))
}
