use super::{check_ends, density_from_tangent, even_landmarks, quantiles_in_closed_form};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::univariate::printed;
use crate::{Formula, Position, Result, Support, Tails, Tangent, Univariate, check};

/// A density that rises in a straight line from `lower` to `mode`, and falls in one to `upper`.
#[derive(Clone, Copy, PartialEq)]
pub struct Triangular {
    lower: f64,
    mode: f64,
    upper: f64,
}

printed!(Triangular { lower, mode, upper });

impl Triangular {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("triangular", Form::Bounds);

    /// The triangle with these ends and this peak, which may be at either end.
    ///
    /// # Errors
    /// Unless the ends are finite and in order, with the mode from one to the other.
    pub fn new(lower: f64, mode: f64, upper: f64) -> Result<Self> {
        check_ends(lower, upper)?;
        check::that((lower..=upper).contains(&mode), "the mode", mode, "from the lower end to the upper")?;
        Ok(Self { lower, mode, upper })
    }

    /// The least value.
    pub fn lower(&self) -> f64 {
        self.lower
    }

    /// The peak.
    pub fn mode(&self) -> f64 {
        self.mode
    }

    /// The greatest value.
    pub fn upper(&self) -> f64 {
        self.upper
    }

    fn width(&self) -> f64 {
        self.upper - self.lower
    }

    /// The masses below and above the mode.
    fn sides(&self) -> Tails {
        Tails {
            below: (self.mode - self.lower) / self.width(),
            above: (self.upper - self.mode) / self.width(),
        }
    }

    fn rises_at(&self, x: Position) -> bool {
        x < self.mode.into() || self.mode == self.upper
    }

    fn at_tail(&self, tail: Tail) -> f64 {
        // How far from an end, as a share of the width, a tail of size p reaches.
        let reach = |p: f64, near: f64, far: f64| {
            if p <= near { (p * near).sqrt() } else { (near + p * far) / (1.0 + ((1.0 - p) * far).sqrt()) }
        };
        let Tails { below, above } = self.sides();
        match tail {
            Tail::Below(p) => self.lower + self.width() * reach(p, below, above),
            Tail::Above(p) => self.upper - self.width() * reach(p, above, below),
        }
    }
}

impl Univariate for Triangular {
    density_from_tangent!();
    quantiles_in_closed_form!();

    fn support(&self) -> Support {
        Support::continuous(self.lower, self.upper)
    }

    fn tangent(&self, x: Position) -> Tangent {
        if !self.support().holds(x) {
            return Tangent::OUTSIDE;
        }
        let foot = if self.rises_at(x) { self.lower } else { self.upper };
        let ln_share = x.minus(foot).abs().ln() - (self.mode - foot).abs().ln();
        Tangent { ln_density: ln_share + (2.0 / self.width()).ln(), slope: 1.0 / x.minus(foot) }
    }

    fn tails(&self, x: Position) -> Tails {
        if x <= self.lower.into() {
            return Tails::BEFORE;
        } else if x >= self.upper.into() {
            return Tails::AFTER;
        }
        let oriented = |tails: Tails| if self.rises_at(x) { tails } else { tails.swapped() };
        let foot = if self.rises_at(x) { self.lower } else { self.upper };
        // The shares of the way from the foot to the mode that lie before x and after it.
        let before = x.minus(foot) / (self.mode - foot);
        let after = x.minus(self.mode) / (foot - self.mode);
        let Tails { below: near, above: far } = oriented(self.sides());
        oriented(Tails { below: near * before * before, above: far + near * after * (1.0 + before) })
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.mode + ((self.lower - self.mode) + (self.upper - self.mode)) / 3.0))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let Tails { below, above } = self.sides();
        Ok(Some(self.width() * ((1.0 - below * above) / 18.0).sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        even_landmarks(|tail| self.at_tail(tail))
    }

    fn breaks(&self) -> Vec<f64> {
        if self.support().surrounds(self.mode) { vec![self.mode] } else { Vec::new() }
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.lower, self.mode, self.upper])
    }
}
