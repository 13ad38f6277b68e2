use std::sync::OnceLock;

use super::{Beta, density_from_tangent};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::numeric::landmarks;
use crate::numeric::special::{LN_SQRT_2PI, ln_rising_excess};
use crate::pearson::{Expansion, Kernel, Pearson, Profile, Ratio, tuned};
use crate::univariate::printed;
use crate::{Formula, Modes, Position, Result, Support, Tails, Tangent, Univariate, check};

/// Beyond this root of the odds, the tail is an exact power law, and the odds themselves near overflow.
const FAR: f64 = 1e100;
/// With fewer degrees of freedom, the mass lies much further out than the density's own scores reach.
const HEAVY_DF: f64 = 5.0;

/// Density ∝ (1 + z²/df)^(−(df + 1)/2) with z = (x − location) / scale.
///
/// ```
/// # use credint_core::{StudentT, Univariate};
/// // A Cauchy has quantiles, but no mean.
/// let cauchy = StudentT::new(1.0, 0.0, 1.0)?;
/// assert!((cauchy.quantile(0.75)? - 1.0).abs() < 1e-14);
/// assert_eq!(cauchy.mean()?, None);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct StudentT {
    df: f64,
    location: f64,
    scale: f64,
    /// Lazy, because the tuned path never needs it.
    ln_peak: OnceLock<f64>,
}

printed!(StudentT { df, location, scale });

impl StudentT {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("t", Form::LocationScale);

    /// Student's t with `df` degrees of freedom, shifted and scaled.
    ///
    /// # Errors
    /// Unless `df` and `scale` are positive, `df` is at most 1e15 and the location is finite.
    pub fn new(df: f64, location: f64, scale: f64) -> Result<Self> {
        Ok(Self {
            df: check::shape("df", df)?,
            location: check::finite("the location", location)?,
            scale: check::positive("the scale", scale)?,
            ln_peak: OnceLock::new(),
        })
    }

    /// The degrees of freedom.
    pub fn df(&self) -> f64 {
        self.df
    }

    /// The centre.
    pub fn location(&self) -> f64 {
        self.location
    }

    /// The scale, which is less than the standard deviation.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// |z| / √df, whose square is the odds of a Beta(½, df/2).
    fn root_odds(&self, x: Position) -> f64 {
        (x.minus(self.location) / self.scale).abs() / self.df.sqrt()
    }

    /// Its log, which does not overflow.
    fn ln_root_odds(&self, x: Position) -> f64 {
        x.minus(self.location).abs().ln() - self.scale.ln() - 0.5 * self.df.ln()
    }

    /// Landmarks at the normal scores of a fall with this power: df for the tails, and df + 1 for the density.
    fn marks_for_power(&self, power: f64) -> Vec<f64> {
        landmarks::from_scores(|z| {
            self.location + self.scale * (self.df * (z * z / power).exp_m1()).sqrt().copysign(z)
        })
    }
}

impl Univariate for StudentT {
    density_from_tangent!();
    tuned!();

    fn support(&self) -> Support {
        Support::REAL
    }

    fn tangent(&self, x: Position) -> Tangent {
        let ln_peak = *self
            .ln_peak
            .get_or_init(|| ln_rising_excess(self.df / 2.0, 0.5) - LN_SQRT_2PI - self.scale.ln());
        let r = self.root_odds(x);
        let offset = x.minus(self.location);
        let fall = if r < FAR { (r * r).ln_1p() } else { 2.0 * self.ln_root_odds(x) };
        let slope = -(self.df + 1.0) / (self.df * self.scale * (self.scale / offset) + offset);
        Tangent { ln_density: ln_peak - 0.5 * (self.df + 1.0) * fall, slope }
    }

    fn tails(&self, x: Position) -> Tails {
        let r = self.root_odds(x);
        let odds = r.min(FAR).powi(2);
        let share =
            if odds <= 1.0 { (odds / (1.0 + odds)).into() } else { Position::ONE - 1.0 / (1.0 + odds) };
        let both = Beta::unchecked(0.5, self.df / 2.0).tails(share).above;
        let further_fall = if r > FAR { (self.df * (FAR.ln() - self.ln_root_odds(x))).exp() } else { 1.0 };
        let outer = 0.5 * (both * further_fall);
        let tails = Tails { below: 1.0 - outer, above: outer };
        if x.minus(self.location) > 0.0 { tails } else { tails.swapped() }
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(self.location))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok((self.df > 1.0).then_some(self.location))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok((self.df > 1.0).then(|| self.scale * (self.df / (self.df - 2.0).max(0.0)).sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        let of_mass = self.marks_for_power(self.df);
        if self.df < HEAVY_DF {
            landmarks::pool([self.marks_for_power(self.df + 1.0), of_mass])
        } else {
            of_mass
        }
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.df, self.location, self.scale])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        Ok(self.location + self.scale * crate::simulate::draw(rand_distr::StudentT::new(self.df), generator)?)
    }
}

impl Pearson for StudentT {
    fn profile(&self) -> Profile {
        Profile::Symmetric
    }

    fn expansion(&self) -> Option<Expansion> {
        (self.df / 2.0 >= Expansion::LEAST_POWER).then(|| {
            let q = 1.0 / (self.df + 1.0);
            Expansion { mode: self.location, scale: self.scale * (self.df * q).sqrt(), p: 0.0, q, root: 0.0 }
        })
    }

    fn kernel(&self) -> Option<Kernel> {
        Kernel::beta(0.5, self.df / 2.0, [0.0, 0.0])
    }

    /// The kernel is folded, so this is a distance from the location.
    fn value_at(&self, Ratio { top, bottom }: Ratio) -> f64 {
        self.scale * (self.df * top / bottom).sqrt()
    }

    fn kernel_quantile(&self, kernel: &Kernel, tail: Tail) -> Option<f64> {
        let (side, p) = match tail {
            Tail::Below(p) => (-1.0, p),
            Tail::Above(p) => (1.0, p),
        };
        let distance = if p == 0.5 {
            0.0
        } else {
            self.value_at(kernel.quantile(Tail::Above(2.0 * p).smaller().ok()?)?)
        };
        Some(self.location + side * distance)
    }
}
