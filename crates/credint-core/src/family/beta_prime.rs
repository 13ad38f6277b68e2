use super::{Beta, density_from_tangent};
use crate::formula::{Form, Signature};
use crate::numeric::landmarks;
use crate::pearson::{Expansion, Kernel, Pearson, Profile, Ratio, tuned};
use crate::univariate::printed;
use crate::{Formula, Modes, Position, Result, Support, Tails, Tangent, Univariate, check};

/// Density ∝ yᵃ⁻¹ (1 + y)⁻ᵃ⁻ᵇ for y = x / scale > 0: the odds of a beta, scaled.
#[derive(Clone)]
pub struct BetaPrime {
    share: Beta,
    scale: f64,
}

printed!(BetaPrime { a, b, scale });

impl BetaPrime {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("betaprime", Form::Shape).labelled(&["", "", "scale"]);

    /// The odds of a beta with these two shapes, so that the scale is 1.
    ///
    /// # Errors
    /// Unless both are from 1e-30 to 1e15.
    pub fn new(a: f64, b: f64) -> Result<Self> {
        Self::with_scale(a, b, 1.0)
    }

    /// The odds of a beta with these two shapes, times `scale`.
    ///
    /// # Errors
    /// Unless both shapes are from 1e-30 to 1e15 and the scale is positive.
    pub fn with_scale(a: f64, b: f64, scale: f64) -> Result<Self> {
        Ok(Self { share: Beta::new(a, b)?, scale: check::positive("the scale", scale)? })
    }

    /// The first shape.
    pub fn a(&self) -> f64 {
        self.share.a()
    }

    /// The second shape.
    pub fn b(&self) -> f64 {
        self.share.b()
    }

    /// The factor that the odds are multiplied by.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The beta's value at `x`, measured from its nearer end.
    fn share_at(&self, x: Position) -> Position {
        if x.get() <= self.scale {
            x / (x + self.scale)
        } else {
            Position::ONE - Position::from(self.scale) / (x + self.scale)
        }
    }
}

impl Univariate for BetaPrime {
    density_from_tangent!();
    tuned!();

    fn support(&self) -> Support {
        Support::POSITIVE
    }

    fn tangent(&self, x: Position) -> Tangent {
        if x.get() < 0.0 || x.get() == f64::INFINITY {
            return Tangent::OUTSIDE;
        }
        let (a, b) = (self.a(), self.b());
        let ln_jacobian = -self.scale.ln() - 2.0 * (x.get() / self.scale).ln_1p();
        let from_zero = if a == 1.0 { 0.0 } else { (a - 1.0) * (self.scale / x.get()) };
        Tangent {
            ln_density: self.share.ln_density_at(self.share_at(x)) + ln_jacobian,
            slope: (from_zero - (b + 1.0)) / (x.get() + self.scale),
        }
        .or_outside()
    }

    fn tails(&self, x: Position) -> Tails {
        if x.get() <= 0.0 { Tails::BEFORE } else { self.share.tails(self.share_at(x)) }
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(self.scale * (self.a() - 1.0).max(0.0) / (self.b() + 1.0)))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.scale * self.a() / (self.b() - 1.0).max(0.0)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let (a, b) = (self.a(), self.b());
        Ok((b > 1.0).then(|| self.scale * (a * (a + (b - 1.0)) / (b - 2.0).max(0.0)).sqrt() / (b - 1.0)))
    }

    fn landmarks(&self) -> Vec<f64> {
        let marks = landmarks::from_scores(|z| self.scale * self.share.rough_ln_odds(z).exp());
        if self.b() < 1.0 { super::with_mode(marks, self.scale * self.a().max(0.5)) } else { marks }
    }

    fn formula(&self) -> Option<Formula> {
        let parameters = [self.a(), self.b(), self.scale];
        Formula::family(Self::SIGNATURE, &parameters[..if self.scale == 1.0 { 2 } else { 3 }])
    }
}

impl Pearson for BetaPrime {
    fn profile(&self) -> Profile {
        if self.a() > 1.0 { Profile::Peaked } else { Profile::Falling }
    }

    fn expansion(&self) -> Option<Expansion> {
        let (near, far) = (self.a() - 1.0, self.b() + 1.0);
        (near.min(far - 2.0) >= Expansion::LEAST_POWER).then(|| {
            let mode = near / far;
            let spread = (mode * (1.0 + mode) / far).sqrt();
            let p = (1.0 + 2.0 * mode) / (far * spread);
            Expansion { mode: self.scale * mode, scale: self.scale * spread, p, q: 1.0 / far, root: 0.0 }
        })
    }

    fn kernel(&self) -> Option<Kernel> {
        Kernel::beta(self.a(), self.b(), [-1.0, 1.0])
    }

    fn value_at(&self, Ratio { top, bottom }: Ratio) -> f64 {
        self.scale * (top / bottom)
    }
}
