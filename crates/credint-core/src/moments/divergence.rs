//! Whether an expectation is infinite.
//!
//! The integrand is followed toward each end of the support and each pole of the function, over hundreds of powers
//! of ten and in logs. If it has stopped falling, the integral diverges, however little mass lies there.

use crate::compose::branches::Function;
use crate::{Jet, Kind, Position, Support, Univariate};

/// How many powers of ten each probe lies along its way.
pub(super) const DECADES: [f64; 11] = [1.0, 2.0, 3.0, 6.0, 9.0, 12.0, 20.0, 40.0, 80.0, 160.0, 280.0];
/// A pole that falls between two doubles looks finite from any closer than this.
const DECADES_OF_A_DOUBLE: f64 = 12.0;
/// A function that grows by less than e to this power is left to the integral, since the density has a finite one.
const LEAST_GROWTH: f64 = 7.0;
/// A log mass beyond this has lost its last digits.
const HUGE_LOG: f64 = 1e6;
/// A height below this share of such a log is its rounding.
const CANCELLED: f64 = 1e-12;
/// How far the integrand's log may fall, by rounding, and still be level.
const LEVEL: f64 = 1e-7;
/// The same toward a pole that is placed only to a double, which makes the nearest probe's distance inexact.
const ROUGHLY_LEVEL: f64 = 1e-2;
/// The distances that a probe may be at: nearly the range of doubles.
const DISTANCES: std::ops::Range<f64> = 1e-300..1e300;

/// A way toward a point or toward infinity.
#[derive(Debug, Clone, Copy)]
pub(super) struct Approach {
    target: Position,
    /// The side of the target that it comes from.
    side: f64,
    /// The distance that it starts from.
    scale: f64,
    /// The target is inside the support, and known only to a double.
    pub is_inner: bool,
}

impl Approach {
    /// Toward each end of the support, and toward each of `breaks` from both sides.
    pub fn all(distribution: &dyn Univariate, breaks: &[Position]) -> Vec<Self> {
        let Support { lower, upper, kind } = distribution.support();
        if kind == Kind::Empirical {
            return Vec::new();
        }
        let marks = distribution.landmarks();
        let middle = marks.get(marks.len() / 4).zip(marks.get(3 * marks.len() / 4));
        let scale = middle.map_or(1.0, |(a, b)| (b - a).max(b.abs()).max(DISTANCES.start));
        let ends = [(lower, 1.0), (upper, -1.0)].map(|(end, side)| Self {
            target: end.into(),
            side,
            scale,
            is_inner: false,
        });
        let toward = |target: Position, side: f64| Self { target, side, scale, is_inner: true };
        let inner = breaks.iter().flat_map(|&target| [toward(target, 1.0), toward(target, -1.0)]);
        // A count cannot creep up on a point.
        ends.into_iter().chain(inner).filter(|way| kind == Kind::Continuous || way.is_endless()).collect()
    }

    fn is_endless(self) -> bool {
        self.target.get().is_infinite()
    }

    /// The position so many powers of ten along, and the log of the length that it stands for.
    pub fn at(self, decades: f64) -> Option<(Position, f64)> {
        let distance = self.scale * 10f64.powf(if self.is_endless() { decades } else { -decades });
        let x = if self.is_endless() {
            // A whole number, in case this is a count.
            Position::from(-self.side * distance.ceil())
        } else {
            self.target + self.side * distance
        };
        let is_resolved = DISTANCES.contains(&distance) && distance >= self.target.resolution();
        is_resolved.then_some((x, distance.ln()))
    }
}

/// The function's value at one probe, and the log of the mass that the probe stands for.
pub(super) struct Probe {
    pub value: Jet,
    pub ln_mass: f64,
}

impl Probe {
    fn height(&self) -> f64 {
        self.value.ln_abs() + self.ln_mass
    }

    /// Whether two huge logs have cancelled, and left only their rounding.
    fn is_noise(&self) -> bool {
        self.ln_mass.abs() > HUGE_LOG && self.height().abs() < CANCELLED * self.ln_mass.abs()
    }
}

/// Infinity with the function's sign, if the integrand has stopped falling by the last of the probes.
pub(super) fn limit_along(probes: impl Iterator<Item = Probe>, is_roughly_placed: bool) -> Option<f64> {
    // A density that is exactly zero so far out has usually overflowed, and says nothing.
    let sound =
        probes.take_while(|probe| !probe.is_noise()).filter(|probe| probe.ln_mass > f64::NEG_INFINITY);
    let seen: Vec<Probe> = sound.filter(|probe| probe.height() > f64::NEG_INFINITY).collect();
    let [.., earlier, last] = &seen[..] else { return None };
    let slack = if is_roughly_placed { ROUGHLY_LEVEL } else { LEVEL };
    let grows = !(last.value.ln_abs() - seen[0].value.ln_abs() < LEAST_GROWTH);
    (grows && last.height() >= earlier.height() - slack).then(|| last.value.sign() * f64::INFINITY)
}

/// The limit of E f(X) if it diverges at an end of the support or at one of f's `breaks`: NaN if both ways.
pub(super) fn divergence(distribution: &dyn Univariate, f: Function<'_>, breaks: &[Position]) -> Option<f64> {
    along_each(distribution, f, Approach::all(distribution, breaks))
}

/// The limit of E f(X) if it diverges along any of these ways: NaN if with both signs.
pub(super) fn along_each(distribution: &dyn Univariate, f: Function<'_>, ways: Vec<Approach>) -> Option<f64> {
    ways.into_iter().filter_map(|way| along(distribution, f, way)).reduce(|sum, limit| sum + limit)
}

fn along(distribution: &dyn Univariate, f: Function<'_>, way: Approach) -> Option<f64> {
    let is_roughly_placed = way.is_inner && f(way.target.into()).get().is_finite();
    let decades = DECADES.into_iter().filter(|&decades| !is_roughly_placed || decades <= DECADES_OF_A_DOUBLE);
    let probes = decades.map_while(|decades| way.at(decades)).map(|(x, ln_length)| Probe {
        value: f(x.into()),
        ln_mass: distribution.ln_density_at(x) + ln_length,
    });
    limit_along(probes, is_roughly_placed)
}
