//! A density that is an integral at each point, and is tabulated the first time that its shape is wanted.

use std::sync::OnceLock;

use super::conditioning::Conditioning;
use super::operand::SMOOTH_ORDER;
use super::operands::{Corner, Pair, from_operands};
use crate::compose::pins::{Pin, Pins};
use crate::family::density_from_tangent;
use crate::numeric::{Mesh, Table, expectation, landmarks};
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{Error, Position, Result, Support, Tails, Tangent, Univariate, hpd};

/// A smaller tail than this is integrated directly, since the table thins out there.
const LEAST_TABULATED_TAIL: f64 = 1e-25;
/// How closely the table's tails must agree with a direct integral.
const AGREEMENT: f64 = 1e-9;
/// Within this share of an edge's own rounding error, the distance from that edge loses its digits.
const UNRESOLVED: f64 = 1e-3;

/// The density of two operands' result, as an integral or a sum over the right one.
pub(super) struct Convolution {
    pair: Pair,
    conditioning: Conditioning,
    support: Support,
    breaks: Vec<f64>,
    /// From the reported edges to the exact ones.
    pins: Pins,
    table: OnceLock<Result<Table>>,
    landscape: hpd::Cache,
}

/// The result's edges: its bounds, where the operands' edges meet, and zero for a product or a ratio.
fn edges(pair: &Pair, conditioning: &Conditioning) -> Vec<Pin> {
    let mut corners: Vec<Corner> = pair.extremes().into_iter().flatten().collect();
    for left in &conditioning.left.edges {
        for right in &conditioning.right.edges {
            // Where two edges meet, the result has an edge whose order is the sum of theirs.
            if left.order + right.order < SMOOTH_ORDER {
                corners.push(Corner { left: left.x, right: right.x });
            }
        }
    }
    let pin = |Corner { left, right }| Pin {
        reported: pair.operation.on_paper(left, right),
        exact: pair.operation.apply(Position::from(left), Position::from(right)),
    };
    let zero = (!pair.operation.is_additive()).then_some(Pin::ZERO);
    corners.into_iter().map(pin).chain(zero).collect()
}

impl Convolution {
    /// Fails if the result is too narrow for doubles to tell its bounds apart.
    pub fn new(pair: Pair) -> Result<Self> {
        let conditioning = Conditioning::new(&pair)?;
        let support = pair.support();
        if !(support.lower < support.upper) {
            return Err(Error::NeedsDraws);
        }
        let edges = edges(&pair, &conditioning);
        let inside = edges.iter().map(|pin| pin.reported).filter(|&x| support.surrounds(x));
        Ok(Self {
            breaks: landmarks::tidy(inside.collect()),
            pins: Pins::rounding(edges),
            pair,
            conditioning,
            support,
            table: OnceLock::new(),
            landscape: OnceLock::new(),
        })
    }

    /// NaN where the integral fails, or `z` is too near an edge that no double holds.
    fn integrated_ln_density(&self, z: Position) -> f64 {
        let pinned = self.pins.locate(z);
        let is_unresolved = pinned.offset.get().abs() < UNRESOLVED * pinned.pin.exact.rest().abs();
        if is_unresolved && pinned.offset != Position::ZERO {
            return f64::NAN;
        }
        self.conditioning.ln_density(&self.pair, pinned.exact()) + pinned.slope.ln()
    }

    fn integrated_tails(&self, z: Position) -> Tails {
        if z <= self.support.lower.into() {
            Tails::BEFORE
        } else if z >= self.support.upper.into() {
            Tails::AFTER
        } else {
            self.conditioning.tails(&self.pair, self.pins.locate(z).exact())
        }
    }

    fn tabulate(&self) -> Result<Table> {
        let breaks = self.breaks.iter().map(|&x| x.into());
        let mesh =
            Mesh::new(self.support.lower, self.support.upper, breaks, self.conditioning.marks(&self.pair)?);
        let table = Table::new(&mesh.graded(), &|z| self.integrated_ln_density(z))?;
        self.confirm(&table)?;
        Ok(table)
    }

    /// Holds the table to a direct integral in the thick of the mass, which shows whether it missed a peak.
    fn confirm(&self, table: &Table) -> Result<()> {
        let Conditioning { left, right } = &self.conditioning;
        // The right operand's median is often zero, which would put a product or a ratio on an edge.
        let typical = self.pair.operation.on_paper(left.median, right.upper_quartile);
        if (table.cdf(typical) - self.integrated_tails(typical.into()).below).abs() > AGREEMENT {
            return Err(Error::Accuracy("the shape of the density"));
        }
        Ok(())
    }

    /// None where the density cannot be tabulated.
    fn table(&self) -> Option<&Table> {
        self.table.get_or_init(|| self.tabulate()).as_ref().ok()
    }
}

impl Univariate for Convolution {
    density_from_tangent!();
    quantiles_from_landmarks!();
    cached_landscape!();
    from_operands!();

    fn support(&self) -> Support {
        self.support
    }

    fn tangent(&self, z: Position) -> Tangent {
        self.table().map_or(Tangent::UNKNOWN, |table| table.tangent(z))
    }

    fn tails(&self, z: Position) -> Tails {
        let Some(tabulated) = self.table().map(|table| table.tails(z)) else {
            return self.integrated_tails(z);
        };
        if tabulated.least() >= LEAST_TABULATED_TAIL {
            return tabulated;
        }
        let integrated = self.integrated_tails(z);
        if integrated.below.is_nan() { tabulated } else { integrated }
    }

    /// An event's one or two integrals cost far less than the table.
    fn probability(&self, lower: Position, upper: Position) -> Result<f64> {
        let is_tabulated = self.table.get().is_some();
        if !is_tabulated && lower < upper {
            let (start, end) = (self.integrated_tails(lower), self.integrated_tails(upper));
            if let Some(probability) = expectation::by_subtraction(start, end) {
                return Ok(probability);
            }
        }
        expectation::probability(self, lower, upper)
    }

    fn landmarks(&self) -> Vec<f64> {
        self.table().map(Table::landmarks).unwrap_or_default()
    }

    fn breaks(&self) -> Vec<f64> {
        self.breaks.clone()
    }
}
