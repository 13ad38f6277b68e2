//! A distribution from the log of an unnormalised density.
//!
//! `probes` and then `survey` say where to look, `peaks` puts landmarks around what shows there, and `integral`
//! normalises it.

mod integral;
mod peaks;
mod probes;
mod survey;

use std::sync::{Arc, OnceLock};

use integral::{Integral, Shared, Unnormalised};
use peaks::Peaks;

use super::branches;
use crate::numeric::invert::{self, Tail};
use crate::numeric::{Mesh, landmarks, local};
use crate::univariate::{cached_landscape, in_doubles, printed};
use crate::{
    Enclosure, Error, Formula, Jet, Position, Result, Support, Tails, Tangent, Univariate, hpd, moments,
};

/// The integral's error is a share of the whole, so a tail below this has lost digits to it.
const SMALL_TAIL: f64 = 1e-5;

/// A distribution given by the log of an unnormalised density. It is normalised once, by quadrature.
///
/// [`Self::from_expression`] finds every peak that is wider than a double. The other constructors see the function
/// only at points: 512 even steps of a finite range, and steps of 9% of |x| from 0.01 to 1000, coarser beyond. They
/// find a peak if its flanks show at one of those, and need a hint near any narrower spike on a broad background.
///
/// ```
/// # use credint_core::{LogDensity, Mass, Univariate};
/// let double_well = LogDensity::new(|x| -(x * x - 4.0).powi(2) / 2.0, f64::NEG_INFINITY, f64::INFINITY, &[])?;
/// assert_eq!(double_well.hpd(Mass::new(0.95)?)?.pieces().len(), 2);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct LogDensity {
    unnormalised: Unnormalised,
    ln_normaliser: f64,
    /// The edges of the panels that resolve the density, and the tails at each.
    edges: Vec<Position>,
    tails: Vec<Tails>,
    /// The same with every panel integrated to its own precision, for when a small tail is wanted.
    fine_tails: OnceLock<Vec<Tails>>,
    landmarks: Vec<f64>,
    formula: Option<Formula>,
    mean: OnceLock<Result<Option<f64>>>,
    sd: Option<f64>,
    landscape: hpd::Cache,
}

printed!(LogDensity { support, ln_normaliser, formula });

impl LogDensity {
    /// From a function on doubles. Either bound may be infinite, and `hints` are points near narrow peaks.
    ///
    /// # Errors
    /// [`Error::Undefined`] if the function is NaN where there is mass, and [`Error::Improper`] if its integral is
    /// zero or infinite.
    pub fn new(
        ln_density: impl Fn(f64) -> f64 + Send + Sync + 'static,
        lower: f64,
        upper: f64,
        hints: &[f64],
    ) -> Result<Self> {
        let support = Support::continuous(lower, upper);
        let height = Arc::new(move |x: Position| local::ln_density_near_bound(support, x, &ln_density));
        let for_slope = height.clone();
        let mesh = probes::mesh(lower, upper, hints, &*height)?;
        let tangent = move |x| local::tangent(support, &[], x, &*for_slope);
        Self::build(mesh, &[], Arc::new(tangent), Some(height))?.confirmed()
    }

    /// From a function on [`Jet`]s, whose exact slopes and kinks give the last digits of modes and edges.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn from_jets(
        ln_density: impl Fn(Jet) -> Jet + Send + Sync + 'static,
        lower: f64,
        upper: f64,
        hints: &[f64],
    ) -> Result<Self> {
        let probed = probes::mesh(lower, upper, hints, &|x| ln_density(x.into()).get())?;
        Self::on_jets(probed, &[], ln_density)
    }

    /// From one expression, evaluated on [`Jet`]s and on [`Enclosure`]s. Its bounds lead the search to all the mass.
    ///
    /// ```
    /// # use credint_core::{Enclosure, Jet, LogDensity, Univariate};
    /// // Half of the mass is in a spike at 1/3 that is a billionth wide.
    /// const HEIGHT: f64 = 1e9 / 1.772_453_850_905_516;
    /// let at = |x: Jet| (1.0 + HEIGHT * (-((x - 1.0 / 3.0) * 1e9).pow(2.0)).exp()).ln();
    /// let over = |x: Enclosure| {
    ///     let z = (x - (1.0 / 3.0).into()) * 1e9.into();
    ///     ((-z.pow(2.0.into())).exp() * HEIGHT.into() + 1.0.into()).ln()
    /// };
    /// let density = LogDensity::from_expression(at, over, 0.0, 1.0, &[])?;
    /// assert!((density.cdf(0.5) - 0.75).abs() < 1e-12);
    /// # Ok::<(), credint_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn from_expression(
        ln_density: impl Fn(Jet) -> Jet + Send + Sync + 'static,
        enclose: impl Fn(Enclosure) -> Enclosure,
        lower: f64,
        upper: f64,
        hints: &[f64],
    ) -> Result<Self> {
        let probed = probes::mesh(lower, upper, hints, &|x| ln_density(x.into()).get())?;
        let with_bounds = landmarks::tidy([&[lower], &probed.marks[..], &[upper]].concat());
        let surveyed = survey::resolving_marks(&with_bounds, &|x| ln_density(x.into()).get(), &enclose)?;
        let mesh = Mesh::new(lower, upper, [], [&probed.marks[..], &surveyed].concat());
        Self::on_jets(mesh, &surveyed, ln_density)
    }

    fn on_jets(
        mesh: Mesh,
        surveyed: &[f64],
        ln_density: impl Fn(Jet) -> Jet + Send + Sync + 'static,
    ) -> Result<Self> {
        let (lower, upper) = mesh.range();
        let mesh = Mesh::new(lower.get(), upper.get(), branches::breaks_on(&mesh, &ln_density)?, mesh.marks);
        let tangent = move |x| {
            let y = ln_density(Jet::variable(x, 1.0));
            Tangent { ln_density: y.get(), slope: y.slope() }
        };
        Self::build(mesh, surveyed, Arc::new(tangent), None)?.confirmed()
    }

    /// Fails unless a second integral, on other nodes, finds the same total.
    fn confirmed(self) -> Result<Self> {
        self.expect(&|_| 1.0, &[]).map_err(|_| Error::Accuracy("the density's integral"))?;
        Ok(self)
    }

    /// From a function with its slope, and a mesh whose marks lie near every peak, so that no search is needed.
    #[doc(hidden)]
    pub fn on_mesh(
        mesh: Mesh,
        tangent: impl Fn(Position) -> Tangent + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::build(mesh, &[], Arc::new(tangent), None)
    }

    /// Attaches the description that [`Univariate::formula`] returns.
    pub fn with_formula(self, formula: Formula) -> Self {
        Self { formula: Some(formula), ..self }
    }

    /// Supplies a mean and sd that are known in closed form, which saves two integrals.
    pub fn with_moments(self, mean: f64, sd: f64) -> Self {
        Self { mean: OnceLock::from(Ok(Some(mean))), sd: Some(sd), ..self }
    }

    /// The log of the unnormalised density's integral.
    pub fn ln_normaliser(&self) -> f64 {
        self.ln_normaliser
    }

    /// The peaks are sought on `mesh`. Every one of the `surveyed` marks is kept for the integral.
    fn build(
        mesh: Mesh,
        surveyed: &[f64],
        tangent: Shared<Tangent>,
        height: Option<Shared<f64>>,
    ) -> Result<Self> {
        let (lower, upper) = mesh.range();
        let peaks = Peaks::find(&mesh, &|x| tangent(x).or_outside())?;
        let frame =
            Mesh::new(lower.get(), upper.get(), mesh.breaks.into_iter().chain(peaks.poles), Vec::new());
        let unnormalised = Unnormalised { tangent, height, frame };
        let Integral { ln_total, edges, tails, refined } =
            unnormalised.integrate(&peaks.landmarks, surveyed)?;
        Ok(Self {
            unnormalised,
            ln_normaliser: ln_total,
            edges,
            tails,
            fine_tails: OnceLock::new(),
            landmarks: landmarks::pool([peaks.landmarks, refined]),
            formula: None,
            mean: OnceLock::new(),
            sd: None,
            landscape: OnceLock::new(),
        })
    }

    /// The mass of all or part of one panel.
    fn integral(&self, from: Position, to: Position) -> f64 {
        let density = |x: Position, ln_step: f64| (self.ln_density_at(x) + ln_step).exp();
        let integral = if to.minus(from).is_finite() {
            self.unnormalised.frame.integrate(from, to, density)
        } else {
            // Only the landmarks give an endless panel its scale.
            Mesh::for_quadrature(self, &[]).integrate(from, to, density)
        };
        integral.unwrap_or(f64::NAN)
    }

    /// The tails at the edges say which panel holds a quantile, so only that panel's landmarks are tried.
    fn at_tail(&self, tail: Tail) -> Result<f64> {
        let (Tail::Below(p) | Tail::Above(p)) = tail.smaller()?;
        if p < SMALL_TAIL {
            return invert::quantile(self, tail, &self.landmarks);
        }
        let is_short = |&tails: &Tails| tail.excess(tails).0 < 0.0;
        let end = self.tails.partition_point(is_short).clamp(1, self.edges.len() - 1);
        let first = self.landmarks.partition_point(|&x| x <= self.edges[end - 1].get()).saturating_sub(1);
        let last = self.landmarks.partition_point(|&x| x < self.edges[end].get());
        invert::quantile(self, tail, &self.landmarks[first..self.landmarks.len().min(last + 1)])
    }

    fn fine_tails(&self) -> &[Tails] {
        self.fine_tails.get_or_init(|| {
            let masses: Vec<f64> = (0..self.edges.len() - 1).map(|panel| self.fine_mass(panel)).collect();
            Tails::between_masses(&masses)
        })
    }

    /// A panel's mass, integrated afresh if it lies in a small tail.
    fn fine_mass(&self, panel: usize) -> f64 {
        let (start, end) = (self.tails[panel], self.tails[panel + 1]);
        if start.below.min(end.above) < SMALL_TAIL {
            let mass = self.integral(self.edges[panel], self.edges[panel + 1]);
            if mass.is_finite() {
                return mass;
            }
        }
        start.until(end)
    }

    /// The tails at `x` inside a panel, from those at the edges.
    fn tails_in(&self, panel: usize, x: Position, at_edges: &[Tails]) -> Tails {
        let (start, end) = (at_edges[panel], at_edges[panel + 1]);
        Tails::from_smaller(
            start.below < end.above,
            || start.below + self.integral(self.edges[panel], x),
            || end.above + self.integral(x, self.edges[panel + 1]),
        )
    }
}

impl Univariate for LogDensity {
    in_doubles!();
    cached_landscape!();

    fn support(&self) -> Support {
        self.unnormalised.support()
    }

    fn ln_density_at(&self, x: Position) -> f64 {
        self.unnormalised.height_at(x) - self.ln_normaliser
    }

    fn tangent(&self, x: Position) -> Tangent {
        self.unnormalised.tangent_at(x).scaled(-self.ln_normaliser)
    }

    fn tails(&self, x: Position) -> Tails {
        let next = self.edges.partition_point(|&edge| edge <= x);
        if next == 0 {
            return Tails::BEFORE;
        } else if next == self.edges.len() {
            return Tails::AFTER;
        }
        let panel = next - 1;
        let is_small = |tails: Tails| tails.least() < SMALL_TAIL;
        let at_most = Tails { below: self.tails[next].below, above: self.tails[panel].above };
        if !is_small(at_most) {
            let rough = self.tails_in(panel, x, &self.tails);
            if !is_small(rough) {
                return rough;
            }
        }
        self.tails_in(panel, x, self.fine_tails())
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        self.at_tail(Tail::Below(p))
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        self.at_tail(Tail::Above(p))
    }

    fn mean(&self) -> Result<Option<f64>> {
        self.mean.get_or_init(|| moments::mean(self)).clone()
    }

    fn sd(&self) -> Result<Option<f64>> {
        self.sd.map_or_else(|| moments::sd(self, self.mean()?), |sd| Ok(Some(sd)))
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        let breaks = &self.unnormalised.frame.breaks;
        breaks[1..breaks.len() - 1].iter().map(|x| x.get()).collect()
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        self.landscape()?.draw(self, generator)
    }
}
