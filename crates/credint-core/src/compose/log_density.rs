use std::sync::{Arc, OnceLock};

use super::{branches, search, survey};
use crate::numeric::invert::{self, Tail};
use crate::numeric::{Mesh, landmarks, local};
use crate::univariate::cached_landscape;
use crate::{
    Brief, Enclosure, Error, Formula, Jet, Position, Result, Support, Tails, Tangent, Univariate, check, hpd,
    moments,
};

/// The integral's error is a share of the whole, so a tail below this has lost digits to it.
const SMALL_TAIL: f64 = 1e-5;

/// A distribution given by the log of an unnormalised density. It is normalised once, by quadrature.
///
/// [`Self::from_expression`] finds every peak that is wider than a double. The other constructors see the function only at
/// points: 512 even steps of a finite range, and steps of 9% of |x| from 0.01 to 1000, coarser beyond. They find a
/// peak if its flanks show at one of those, and need a hint near any narrower spike that sits on a broad background.
///
/// ```
/// # use credint_core::{LogDensity, Mass, Univariate};
/// let double_well = LogDensity::new(|x| -(x * x - 4.0).powi(2) / 2.0, f64::NEG_INFINITY, f64::INFINITY, &[])?;
/// assert_eq!(double_well.hpd(Mass::new(0.95)?)?.pieces().len(), 2);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct LogDensity {
    unnormalised: Arc<dyn Fn(Position) -> Tangent + Send + Sync>,
    /// The same without the slope, where that is cheaper.
    height: Option<Arc<dyn Fn(Position) -> f64 + Send + Sync>>,
    ln_normaliser: f64,
    /// The breaks, and no marks.
    frame: Mesh,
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

impl LogDensity {
    /// From a function on doubles. Either bound may be infinite, and `hints` are points near narrow peaks.
    ///
    /// Fails if the function is NaN where there is mass, or if its integral is zero or infinite.
    pub fn new(
        ln_density: impl Fn(f64) -> f64 + Send + Sync + 'static,
        lower: f64,
        upper: f64,
        hints: &[f64],
    ) -> Result<Self> {
        let support = Support::continuous(lower, upper);
        let height = Arc::new(move |x: Position| local::ln_density_near_bound(support, x, &ln_density));
        let for_slope = height.clone();
        let mesh = Self::probe(lower, upper, hints, &*height)?;
        let tangent = move |x| local::tangent(support, &[], x, &*for_slope);
        Self::build(mesh, &[], Arc::new(tangent), Some(height))?.confirmed()
    }

    /// From a function on [`Jet`]s, whose exact slopes and kinks give the last digits of modes and edges.
    pub fn from_jets(
        ln_density: impl Fn(Jet) -> Jet + Send + Sync + 'static,
        lower: f64,
        upper: f64,
        hints: &[f64],
    ) -> Result<Self> {
        let probed = Self::probe(lower, upper, hints, &|x| ln_density(x.into()).get())?;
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
    pub fn from_expression(
        ln_density: impl Fn(Jet) -> Jet + Send + Sync + 'static,
        enclose: impl Fn(Enclosure) -> Enclosure,
        lower: f64,
        upper: f64,
        hints: &[f64],
    ) -> Result<Self> {
        let probed = Self::probe(lower, upper, hints, &|x| ln_density(x.into()).get())?;
        let probes = landmarks::tidy([&[lower], &probed.marks[..], &[upper]].concat());
        let resolving = survey::resolving_marks(&probes, &|x| ln_density(x.into()).get(), &enclose)?;
        let mesh = Mesh::new(lower, upper, [], [&probed.marks[..], &resolving].concat());
        Self::on_jets(mesh, &resolving, ln_density)
    }

    fn on_jets(
        mesh: Mesh,
        resolving: &[f64],
        ln_density: impl Fn(Jet) -> Jet + Send + Sync + 'static,
    ) -> Result<Self> {
        let (lower, upper) = mesh.range();
        let mesh = Mesh::new(lower.get(), upper.get(), branches::breaks_on(&mesh, &ln_density)?, mesh.marks);
        let tangent = move |x| {
            let y = ln_density(Jet::variable(x, 1.0));
            Tangent { ln_density: y.get(), slope: y.slope() }
        };
        Self::build(mesh, resolving, Arc::new(tangent), None)?.confirmed()
    }

    /// Fails unless a second integral, on other nodes, finds the same total.
    fn confirmed(self) -> Result<Self> {
        self.expect(&|_| 1.0, &[]).map_err(|_| Error::Accuracy("the density's integral"))?;
        Ok(self)
    }

    /// From a function with its slope, and a mesh whose marks lie near every peak, so that no search is needed.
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

    /// The probes as a mesh. Far out, where terms overflow, NaN is allowed once the density has died away.
    fn probe(lower: f64, upper: f64, hints: &[f64], ln_density: &dyn Fn(Position) -> f64) -> Result<Mesh> {
        check::that(upper > lower, "the upper bound", upper, "above the lower bound")?;
        let probes = search::probes(lower, upper, hints);
        let heights: Vec<f64> = probes.iter().map(|&x| ln_density(x.into())).collect();
        let top =
            heights.iter().copied().filter(|height| height.is_finite()).fold(f64::NEG_INFINITY, f64::max);
        let is_alive = |i: usize| heights.get(i).is_some_and(|&height| height > top - 700.0);
        let is_undefined = |i: usize| heights.get(i).is_some_and(|height| height.is_nan());
        let undefined = (0..probes.len()).filter(|&i| {
            let (beside, is_moderate) = ([i.wrapping_sub(1), i + 1], (1e-8..1e8).contains(&probes[i].abs()));
            is_undefined(i)
                && beside.iter().any(|&j| is_undefined(j))
                && (is_moderate || beside.iter().any(|&j| is_alive(j)) && probes[i].abs() > 1e-8)
        });
        match undefined.map(|i| probes[i]).min_by(|a, b| a.abs().ln().abs().total_cmp(&b.abs().ln().abs())) {
            Some(x) => {
                Err(Error::Undefined(format!("the density is negative or undefined at x = {:.4}", Brief(x))))
            }
            None => Ok(Mesh::new(lower, upper, [], probes)),
        }
    }

    /// The peaks are sought on `mesh`. Every one of the `resolving` marks is kept for the integral.
    fn build(
        mesh: Mesh,
        resolving: &[f64],
        unnormalised: Arc<dyn Fn(Position) -> Tangent + Send + Sync>,
        height: Option<Arc<dyn Fn(Position) -> f64 + Send + Sync>>,
    ) -> Result<Self> {
        let (lower, upper) = mesh.range();
        let (marks, poles) = search::around_peaks(&mesh, &|x| unnormalised(x).or_outside())?;
        let frame = Mesh::new(lower.get(), upper.get(), mesh.breaks.into_iter().chain(poles), Vec::new());
        let mut this = Self {
            unnormalised,
            height,
            ln_normaliser: 0.0,
            frame,
            edges: Vec::new(),
            tails: Vec::new(),
            fine_tails: OnceLock::new(),
            landmarks: marks,
            formula: None,
            mean: OnceLock::new(),
            sd: None,
            landscape: OnceLock::new(),
        };
        this.normalise(resolving)?;
        Ok(this)
    }

    fn normalise(&mut self, resolving: &[f64]) -> Result<()> {
        let (lower, upper) = self.frame.range();
        let marks = &self.landmarks;
        let cell_masses = marks
            .windows(2)
            .map(|pair| self.ln_density(pair[0]).min(self.ln_density(pair[1])) + (pair[1] - pair[0]).ln());
        let shift = cell_masses.filter(|mass| mass.is_finite()).fold(f64::NEG_INFINITY, f64::max);
        let refuse = |why: &str| Err(Error::Improper(format!("the density cannot be normalised: {why}")));
        if shift == f64::NEG_INFINITY {
            return refuse(
                "it is zero or infinite wherever the search looked; give a point where it has mass as a hint",
            );
        }
        let mesh = Mesh::new(
            lower.get(),
            upper.get(),
            self.frame.breaks.iter().copied(),
            [&landmarks::sparse(marks), resolving].concat(),
        )
        .graded();
        let integrand = |x: Position, ln_step: f64| (self.ln_density_at(x) - shift + ln_step).exp();
        let grows_outward = [(lower, -1e290), (upper, 1e290)]
            .iter()
            .any(|&(end, far)| end.get().is_infinite() && self.ln_density(far) + 667.0 > shift + 1.0);
        let mut panels = match mesh.integrate_by_panel(lower, upper, integrand) {
            Err(_) if grows_outward => return refuse("its integral is infinite"),
            panels => panels?,
        };
        let total: f64 = panels.iter().map(|(_, mass)| mass).sum();
        if !(total.is_finite() && total > 0.0) {
            return refuse("its integral is infinite");
        }
        panels.sort_by(|a, b| a.0.lower.total_cmp(&b.0.lower));
        let edges = panels.iter().map(|(cell, _)| cell.lower).chain([upper]).collect();
        let tails = Tails::between_masses(&panels.iter().map(|(_, mass)| *mass).collect::<Vec<_>>());
        // What the quadrature had to refine, the scan must see too.
        panels.retain(|(cell, mass)| *mass > 1e-18 * total && cell.width().is_finite());
        let refined: Vec<Position> = match resolving.is_empty() {
            true => panels.iter().flat_map(|(cell, _)| [cell.lower, cell.centre()]).collect(),
            // A survey leaves far more cells than the density needs, and every later integral would pay for them.
            false => {
                self.frame.coarsened(panels, integrand).iter().flat_map(|(cell, _)| cell.quarters()).collect()
            }
        };
        let refined = refined.into_iter().map(Position::get).collect();
        self.landmarks = landmarks::pool([std::mem::take(&mut self.landmarks), refined]);
        (self.edges, self.tails, self.ln_normaliser) = (edges, tails, shift + total.ln());
        Ok(())
    }

    /// Over all or part of one panel.
    fn integral(&self, from: Position, to: Position) -> f64 {
        let density = |x: Position, ln_step: f64| (self.ln_density_at(x) + ln_step).exp();
        // Only the landmarks give an endless panel its scale.
        let integral = match to.minus(from).is_finite() {
            true => self.frame.integrate(from, to, density),
            false => Mesh::for_quadrature(self, &[]).integrate(from, to, density),
        };
        integral.unwrap_or(f64::NAN)
    }

    /// The tails at the edges say which panel holds a quantile, so only that panel's landmarks are tried.
    fn at_tail(&self, tail: Tail) -> Result<f64> {
        let (Tail::Below(p) | Tail::Above(p)) = tail.smaller()?;
        if p < SMALL_TAIL {
            return invert::quantile(self, tail, &self.landmarks);
        }
        let end =
            self.tails.partition_point(|&tails| tail.excess(tails).0 < 0.0).clamp(1, self.edges.len() - 1);
        let first = self.landmarks.partition_point(|&x| x <= self.edges[end - 1].get()).saturating_sub(1);
        let last = self.landmarks.partition_point(|&x| x < self.edges[end].get());
        invert::quantile(self, tail, &self.landmarks[first..self.landmarks.len().min(last + 1)])
    }

    fn fine_tails(&self) -> &[Tails] {
        self.fine_tails.get_or_init(|| {
            let mass = |i: usize| {
                let (start, end) = (self.tails[i], self.tails[i + 1]);
                let is_small = start.below.min(end.above) < SMALL_TAIL;
                let fine = is_small.then(|| self.integral(self.edges[i], self.edges[i + 1]));
                fine.filter(|mass| mass.is_finite()).unwrap_or(start.until(end))
            };
            Tails::between_masses(&(0..self.edges.len() - 1).map(mass).collect::<Vec<f64>>())
        })
    }
}

impl Univariate for LogDensity {
    crate::univariate::in_doubles!();
    cached_landscape!();

    fn support(&self) -> Support {
        let (lower, upper) = self.frame.range();
        Support::continuous(lower.get(), upper.get())
    }

    fn ln_density_at(&self, x: Position) -> f64 {
        match &self.height {
            Some(height) => (height(x) - self.ln_normaliser).max(f64::NEG_INFINITY),
            None => self.tangent(x).ln_density,
        }
    }

    fn tangent(&self, x: Position) -> Tangent {
        if !self.support().holds(x) {
            return Tangent::OUTSIDE;
        }
        let tangent = (self.unnormalised)(x).or_outside();
        Tangent { ln_density: tangent.ln_density - self.ln_normaliser, ..tangent }
    }

    fn tails(&self, x: Position) -> Tails {
        let next = self.edges.partition_point(|&edge| edge <= x);
        if next == 0 {
            return Tails::BEFORE;
        } else if next == self.edges.len() {
            return Tails::AFTER;
        }
        let from_edges = |tails: &[Tails]| {
            let (start, end) = (tails[next - 1], tails[next]);
            Tails::from_smaller(
                start.below < end.above,
                || start.below + self.integral(self.edges[next - 1], x),
                || end.above + self.integral(x, self.edges[next]),
            )
        };
        let is_small = |tails: &Tails| tails.below.min(tails.above) < SMALL_TAIL;
        let at_most = Tails { below: self.tails[next].below, above: self.tails[next - 1].above };
        let rough = (!is_small(&at_most)).then(|| from_edges(&self.tails));
        rough.filter(|tails| !is_small(tails)).unwrap_or_else(|| from_edges(self.fine_tails()))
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
        let breaks = &self.frame.breaks;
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
