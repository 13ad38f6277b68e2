//! A density that is an integral at each point, and is tabulated the first time that its shape is wanted.

use std::sync::OnceLock;

use super::conditioning::Conditioning;
use super::operand::SMOOTH_ORDER;
use super::{Pair, from_operands};
use crate::compose::pins::{Pin, Pins};
use crate::family::density_from_tangent;
use crate::numeric::{Mesh, Table, expectation, landmarks};
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{Error, Position, Result, Support, Tails, Tangent, Univariate, hpd};

/// A smaller tail than this is integrated directly, since the table thins out there.
const LEAST_TABULATED_TAIL: f64 = 1e-25;
/// How closely the table's tails must agree with a direct integral.
const AGREEMENT: f64 = 1e-9;

pub(super) struct Convolution {
    pair: Pair,
    conditioning: Conditioning,
    support: Support,
    breaks: Vec<f64>,
    pins: Pins,
    table: OnceLock<Result<Table>>,
    landscape: hpd::Cache,
}

impl Convolution {
    pub fn new(pair: Pair) -> Result<Self> {
        let conditioning = Conditioning::new(&pair)?;
        let support = pair.support();
        if !(support.lower < support.upper) {
            return Err(Error::NeedsDraws);
        }
        // Where two edges meet, the result has an edge whose order is the sum of theirs.
        let mut corners: Vec<[f64; 2]> = pair.extremes().into_iter().flatten().collect();
        for left in &conditioning.left.edges {
            let rough =
                conditioning.right.edges.iter().filter(|right| left.order + right.order < SMOOTH_ORDER);
            corners.extend(rough.map(|right| [left.x, right.x]));
        }
        let pin = |corner: [f64; 2]| Pin {
            reported: pair.result(corner),
            exact: pair.operation.apply(Position::from(corner[0]), Position::from(corner[1])),
        };
        let zero = (!pair.operation.is_additive()).then_some(Pin { reported: 0.0, exact: Position::ZERO });
        let edges: Vec<Pin> = corners.into_iter().map(pin).chain(zero).collect();
        let inside = edges.iter().map(|pin| pin.reported).filter(|&x| support.lower < x && x < support.upper);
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

    fn integrated_ln_density(&self, z: Position) -> f64 {
        let pinned = self.pins.locate(z);
        // Any nearer to an edge that no double holds, the distance from it would lose its digits.
        if pinned.offset.get().abs() < 1e-3 * pinned.pin.exact.rest().abs() && pinned.offset != Position::ZERO
        {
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
        let typical = self.pair.result([self.conditioning.left.median, self.conditioning.right.quartiles[1]]);
        let (tabulated, integrated) = (table.cdf(typical), self.integrated_tails(typical.into()).below);
        if (tabulated - integrated).abs() > AGREEMENT {
            Err(Error::Accuracy("the shape of the density"))
        } else {
            Ok(table)
        }
    }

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
        self.table().map_or(Tangent { ln_density: f64::NAN, slope: 0.0 }, |table| table.tangent(z))
    }

    fn tails(&self, z: Position) -> Tails {
        let Some(tabulated) = self.table().map(|table| table.tails(z)) else {
            return self.integrated_tails(z);
        };
        if tabulated.below.min(tabulated.above) >= LEAST_TABULATED_TAIL {
            return tabulated;
        }
        Some(self.integrated_tails(z)).filter(|tails| !tails.below.is_nan()).unwrap_or(tabulated)
    }

    /// An event's one or two integrals cost far less than the table.
    fn probability(&self, lower: Position, upper: Position) -> Result<f64> {
        let is_tabulated = self.table.get().is_some();
        let direct =
            || expectation::by_subtraction(self.integrated_tails(lower), self.integrated_tails(upper));
        match (!is_tabulated && lower < upper).then(direct).flatten() {
            Some(probability) => Ok(probability),
            None => expectation::probability(self, lower, upper),
        }
    }

    fn landmarks(&self) -> Vec<f64> {
        self.table().map(Table::landmarks).unwrap_or_default()
    }

    fn breaks(&self) -> Vec<f64> {
        self.breaks.clone()
    }
}
