use std::sync::OnceLock;

use super::{NARROW_SHAPE, density_from_tangent};
use crate::formula::{Form, Signature};
use crate::numeric::special::{LN_SQRT_2PI, beta_tails, fall_from_mode, ln_beta, stirling_error, times_ln};
use crate::numeric::{landmarks, local};
use crate::pearson::{Expansion, Kernel, Pearson, Profile, Ratio, tuned};
use crate::univariate::printed;
use crate::{Formula, Modes, Position, Result, Support, Tails, Tangent, Univariate, check};

/// Density ∝ xᵃ⁻¹ (1 − x)ᵇ⁻¹ on [0, 1].
///
/// ```
/// # use credint_core::{Beta, Mass, Univariate};
/// // A U shape has a piece at each end.
/// let region = Beta::new(0.5, 0.5)?.hpd(Mass::P95)?;
/// assert_eq!(region.pieces().len(), 2);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Beta {
    a: f64,
    b: f64,
    /// Lazy, because the tuned path never needs it.
    ln_constant: OnceLock<f64>,
}

printed!(Beta { a, b });

impl Beta {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("beta", Form::Shape);

    /// The beta with these two shapes.
    ///
    /// # Errors
    /// Unless both are from 1e-30 to 1e15.
    #[inline]
    pub fn new(a: f64, b: f64) -> Result<Self> {
        Ok(Self::unchecked(check::shape("a", a)?, check::shape("b", b)?))
    }

    #[inline]
    pub(crate) fn unchecked(a: f64, b: f64) -> Self {
        Self { a, b, ln_constant: OnceLock::new() }
    }

    /// The first shape.
    pub fn a(&self) -> f64 {
        self.a
    }

    /// The second shape.
    pub fn b(&self) -> f64 {
        self.b
    }

    /// Roughly the log odds at normal score z.
    pub(crate) fn rough_ln_odds(&self, z: f64) -> f64 {
        let (a, b) = (self.a, self.b);
        let share = b / (a + b);
        (a / b).ln() + landmarks::gamma_ln_ratio(a, z * share.sqrt())
            - landmarks::gamma_ln_ratio(b, -z * (1.0 - share).sqrt())
    }

    /// The mode measured from whichever end is nearer, so that it is rounded only once.
    fn peak(&self) -> f64 {
        /// With a smaller total the peak is so wide that a second rounding is lost in it.
        const LEAST_NARROW_TOTAL: f64 = 100.0;
        let total = (self.a - 1.0) + (self.b - 1.0);
        if self.a <= self.b || total < LEAST_NARROW_TOTAL {
            (self.a - 1.0) / total
        } else {
            1.0 - (self.b - 1.0) / total
        }
    }
}

impl Univariate for Beta {
    density_from_tangent!();
    tuned!();

    fn support(&self) -> Support {
        Support::UNIT
    }

    #[inline]
    fn tangent(&self, x: Position) -> Tangent {
        if !Support::UNIT.holds(x) {
            return Tangent::OUTSIDE;
        }
        let (p, q) = (self.a - 1.0, self.b - 1.0);
        let complement = Position::ONE - x;
        let (u, v) = (x.get(), complement.get());
        if p.min(q) < 1.0 {
            let constant = *self.ln_constant.get_or_init(|| -ln_beta(self.a, self.b));
            let over = |power: f64, base: f64| if power == 0.0 { 0.0 } else { power / base };
            let ln_density = constant + times_ln(p, x.ln()) + times_ln(q, complement.ln());
            return Tangent { ln_density, slope: over(p, u) - over(q, v) };
        }
        // Relative to the mode, where the plain formula's terms would cancel.
        let n = p + q;
        let at_mode = *self.ln_constant.get_or_init(|| {
            (n + 1.0).ln() + 0.5 * (n / p / q).ln() - LN_SQRT_2PI + stirling_error(n)
                - stirling_error(p)
                - stirling_error(q)
        });
        let excess = (x * q).minus(complement * p);
        let ln_density = at_mode
            + fall_from_mode(p, u * (n / p), excess / p)
            + fall_from_mode(q, v * (n / q), -excess / q);
        Tangent { ln_density, slope: -excess / (u * v) }
    }

    fn tails(&self, x: Position) -> Tails {
        let complement = Position::ONE - x;
        if x.get() <= 0.0 {
            return Tails::BEFORE;
        } else if complement.get() <= 0.0 {
            return Tails::AFTER;
        }
        let (tails, rest) = if x.get() <= 0.5 {
            (beta_tails(self.a, self.b, x.get()), x.rest())
        } else {
            (beta_tails(self.b, self.a, complement.get()).swapped(), -complement.rest())
        };
        if self.a.min(self.b) > NARROW_SHAPE {
            local::shifted(tails, rest, || self.ln_density_at(x))
        } else {
            tails
        }
    }

    #[inline]
    fn modes(&self) -> Result<Modes> {
        Ok(match self.profile() {
            Profile::Peaked | Profile::Symmetric => Modes::one(self.peak()),
            Profile::Falling => Modes::one(0.0),
            Profile::Rising => Modes::one(1.0),
            Profile::Other => self.landscape()?.modes(),
        })
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.a / (self.a + self.b)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let total = self.a + self.b;
        Ok(Some((self.a * self.b / (total + 1.0)).sqrt() / total))
    }

    fn landmarks(&self) -> Vec<f64> {
        /// A U shape has its quantiles in the two corners, so its valley needs marks of its own.
        const ACROSS_THE_VALLEY: [f64; 7] = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99];
        let marks = landmarks::from_scores(|z| 1.0 / (1.0 + (-self.rough_ln_odds(z)).exp()));
        if self.a.max(self.b) < 1.0 { landmarks::pool([marks, ACROSS_THE_VALLEY.to_vec()]) } else { marks }
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.a, self.b])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        crate::simulate::draw(rand_distr::Beta::new(self.a, self.b), generator)
    }
}

impl Pearson for Beta {
    #[inline]
    fn profile(&self) -> Profile {
        match (self.a, self.b) {
            (a, b) if a > 1.0 && a == b => Profile::Symmetric,
            (a, b) if a > 1.0 && b > 1.0 => Profile::Peaked,
            (a, b) if a < b && b >= 1.0 => Profile::Falling,
            (a, b) if b < a && a >= 1.0 => Profile::Rising,
            _ => Profile::Other,
        }
    }

    #[inline]
    fn expansion(&self) -> Option<Expansion> {
        let (p, q) = (self.a - 1.0, self.b - 1.0);
        (p.min(q) >= Expansion::LEAST_POWER).then(|| {
            let inverse_total = 1.0 / (p + q);
            let spread = (p * q * inverse_total).sqrt();
            let scale = spread * inverse_total;
            Expansion {
                mode: self.peak(),
                scale,
                p: (q - p) * inverse_total / spread,
                q: -inverse_total,
                root: 0.0,
            }
        })
    }

    fn kernel(&self) -> Option<Kernel> {
        Kernel::beta(self.a, self.b, [-1.0, -1.0])
    }

    fn value_at(&self, Ratio { top, bottom }: Ratio) -> f64 {
        if top <= bottom { top / (top + bottom) } else { 1.0 - bottom / (top + bottom) }
    }
}
