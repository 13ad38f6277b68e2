//! The four operations, and the way back from a result to either operand.

use std::ops::{Add, Div, Mul, Sub};

use crate::{Position, Rounded};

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
    pub(super) fn apply<N>(self, left: N, right: N) -> N
    where
        N: Add<Output = N> + Sub<Output = N> + Mul<Output = N> + Div<Output = N>,
    {
        match self {
            Self::Sum => left + right,
            Self::Difference => left - right,
            Self::Product => left * right,
            Self::Ratio => left / right,
        }
    }

    /// The result as it would be on paper.
    pub(super) fn on_paper(self, left: f64, right: f64) -> f64 {
        self.apply(Rounded::from(left), Rounded::from(right)).simplest()
    }

    /// The left operand that gives `result`.
    pub(super) fn left_for(self, result: Position, right: Position) -> Position {
        match self {
            Self::Sum => result - right,
            Self::Difference => result + right,
            Self::Product => result / right,
            Self::Ratio => result * right,
        }
    }

    /// The derivative of the left operand by the result.
    pub(super) fn stretch(self, right: Position) -> f64 {
        match self {
            Self::Sum | Self::Difference => 1.0,
            Self::Product => 1.0 / right.get(),
            Self::Ratio => right.get(),
        }
    }

    /// The right operand that gives `result`.
    pub(super) fn right_for(self, result: Position, left: Position) -> Position {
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
