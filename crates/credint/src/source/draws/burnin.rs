//! Dropping the start of each chain.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use credint_core::plumbing::Brief;

use super::run::Run;
use crate::error::{Error, Result};
use crate::grammar::lists::number;
use crate::refuse;
use crate::setting::BURNIN;
use crate::text::{counted, excerpt};

/// Lifts a share over its own rounding, so that 29% of 100 draws is 29 and not 28.
const AS_WRITTEN: f64 = 1.0 + 1e-13;

/// How much to drop from the start of each chain. It is read from text such as `500` or `10%`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Burnin {
    /// So many draws.
    Count(usize),
    /// This share of its draws, rounded down.
    Share(f64),
}

impl FromStr for Burnin {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match number(text)? {
            share @ 0.0.. if text.trim_end().ends_with('%') => Ok(Self::Share(share)),
            count @ 0.0.. if count.fract() == 0.0 => Ok(Self::Count(count as usize)),
            _ => {
                refuse!(Syntax, "it is a whole number of draws or a share such as 10%, not {}", excerpt(text))
            }
        }
    }
}

impl Display for Burnin {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Share(share) => write!(f, "{}%", Brief(100.0 * share)),
        }
    }
}

impl Burnin {
    pub(super) fn apply(self, run: &mut Run) -> Result<()> {
        let mut kept = Vec::new();
        for chain in run.chains() {
            let length = chain.len();
            let dropped = match self {
                Self::Count(count) => count,
                Self::Share(share @ 0.0..) => (share * length as f64 * AS_WRITTEN) as usize,
                Self::Share(_) => refuse!(Request, "{BURNIN} cannot be {self}"),
            };
            if dropped >= length {
                let draws = counted(length as f64, "draw", "draws");
                refuse!(Request, "{BURNIN} {self} leaves nothing of a chain of {draws}");
            }
            kept.push(chain.skip(dropped).collect());
        }
        run.select(&kept);
        Ok(())
    }
}
