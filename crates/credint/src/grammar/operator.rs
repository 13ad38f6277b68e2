//! The operators and functions of expressions.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Operator {
    /// Whether its result is true or false.
    pub fn is_logical(self) -> bool {
        self.is_comparison() || matches!(self, Self::And | Self::Or)
    }

    pub fn is_comparison(self) -> bool {
        matches!(
            self,
            Self::Less | Self::AtMost | Self::Greater | Self::AtLeast | Self::Equal | Self::Unequal
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Function {
    Negate,
    Exp,
    Log,
    Log10,
    Log1p,
    Sqrt,
    Abs,
    Sin,
    Cos,
    Logit,
    Invlogit,
    /// An angle as a turn from −π to π. It has no name: terms about angles are rewritten to use it.
    ShorterWay,
}
