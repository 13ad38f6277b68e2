//! Where posteriors come from. A source knows no question and no format.

pub(crate) mod beliefs;
pub(crate) mod draws;
pub(crate) mod formulas;
pub(crate) mod opened;
pub(crate) mod regress;
pub(crate) mod update;
