//! Posteriors known only by draws: their summaries, regions and convergence diagnostics.

mod blocks;
mod chains;
mod circle;
mod diagnostics;
mod distribution;
mod end_errors;
mod ess;
mod fft;
mod infinite;
mod kernel;
mod lanes;
mod modes;
pub mod order;
mod ragged;
mod region;
mod share;
mod sorted;
mod valleys;

use std::fmt;
use std::sync::{Arc, OnceLock};

use blocks::Resolution;
pub use chains::Chains;
use circle::Circle;
pub use circle::shorter_way;
pub use diagnostics::{Diagnostics, IntervalErrors};
use infinite::Finite;
pub(crate) use ragged::Ragged;
pub use share::{Bound, Probability};
use sorted::Sorted;

use crate::{Error, Joined, Mass, Piece, Region, Result, Support, Univariate, check, moments};

/// How the HPD of draws is found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum HpdRule {
    /// One interval, unless the draws show separate modes beyond reasonable doubt.
    #[default]
    Auto,
    /// The narrowest window of floor(mass · n) + 1 sorted draws, the leftmost on a tie.
    Interval,
    /// A threshold on a density estimate that keeps every moderately clear dip.
    Region,
}

/// One variable's draws. Quantiles are R's type 7, and the sd divides by n − 1.
///
/// ```
/// use credint_core::draws::Draws;
/// use credint_core::{Mass, Univariate};
///
/// let values: Vec<f64> = (0..400).map(|i| f64::from(i * 37 % 101)).collect();
/// let draws = Draws::from_chains(&[&values[..200], &values[200..]])?;
/// assert_eq!(draws.to_string(), "400 draws in 2 chains");
/// assert!(draws.hpd(Mass::new(0.9)?)?.mass() >= 0.9);
/// assert!(draws.diagnostics().rhat.unwrap() < 1.01);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Draws {
    sorted: Sorted,
    chains: Arc<Chains>,
    rule: HpdRule,
    circle: Option<Circle>,
    /// Set if some draws are infinite.
    finite: Option<Finite>,
    mean: f64,
    sd: Option<f64>,
    mixing: diagnostics::Mixing,
    /// Set for a function of counts whose values are unevenly spaced.
    coarse: Option<Resolution>,
    /// What the draws simulate, where that is known.
    origin: Option<Joined>,
    /// The dips that the rule accepts, which the mode and every region share.
    valleys: OnceLock<Vec<valleys::Valley>>,
    peaks: OnceLock<Vec<modes::Peak>>,
}

impl Draws {
    /// Independent draws, as from a simulation. They have no R-hat.
    ///
    /// ```
    /// use credint_core::Univariate;
    /// use credint_core::draws::Draws;
    ///
    /// assert_eq!(Draws::independent(&[3.0, 1.0, 2.0, 10.0])?.quantile(0.5)?, 2.5);
    /// # Ok::<(), credint_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] if there are none, and [`Error::Parameter`] if one is not finite.
    pub fn independent(values: &[f64]) -> Result<Self> {
        Self::new(values, Arc::new(Chains::independent(values.len())?))
    }

    /// One Markov chain, in the order that it was drawn.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] if it is empty, and [`Error::Parameter`] if a draw is not finite.
    pub fn from_chain(values: &[f64]) -> Result<Self> {
        Self::new(values, Arc::new(Chains::new(vec![values.len()])?))
    }

    /// Several Markov chains, whose lengths may differ.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] if there are none or one is empty, and [`Error::Parameter`] if a draw is not finite.
    pub fn from_chains(chains: &[impl AsRef<[f64]>]) -> Result<Self> {
        let chains: Vec<&[f64]> = chains.iter().map(AsRef::as_ref).collect();
        let layout = Chains::new(chains.iter().map(|chain| chain.len()).collect())?;
        Self::new(&chains.concat(), Arc::new(layout))
    }

    /// Draws with weights, or whose [`Chains`] a run's variables share. `values` are the chains one after another.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] if their number differs from the chains', and [`Error::Parameter`] if one is not finite.
    pub fn new(values: &[f64], chains: Arc<Chains>) -> Result<Self> {
        if values.len() != chains.total() {
            return Err(Error::Mismatch(format!(
                "there are {} draws, but the chains hold {}",
                values.len(),
                chains.total()
            )));
        }
        // Times zero, a sum of finite values is zero, and that needs no branch.
        if lanes::lanes(values, values, |value, _| 0.0 * value) != 0.0 {
            for &value in values {
                check::finite("every draw", value)?;
            }
        }
        let sorted = Sorted::new(values, chains.weights());
        let (mean, sd) = sorted.moments();
        let mixing = diagnostics::Mixing::measure(values, &sorted, &chains, mean, sd);
        Ok(Self {
            sorted,
            chains,
            rule: HpdRule::Auto,
            circle: None,
            finite: None,
            mean,
            sd,
            mixing,
            coarse: None,
            origin: None,
            valleys: OnceLock::new(),
            peaks: OnceLock::new(),
        })
    }

    /// As [`Self::new`], but up to a tenth of the draws may be infinite. The mean and the sd then are too, or do not
    /// exist. The median and the intervals stand, with an infinite end if they reach those draws.
    ///
    /// # Errors
    ///
    /// Those of [`Self::new`], except for those draws.
    pub fn allowing_infinite(values: &[f64], chains: Arc<Chains>) -> Result<Self> {
        if !values.iter().any(|value| value.is_infinite()) {
            return Self::new(values, chains);
        }
        let (finite, with_stand_ins) = Finite::with_stand_ins(values, chains.weights())?;
        let mut draws = Self { finite: Some(finite), ..Self::new(&with_stand_ins, chains)? };
        // Those with no weight change nothing.
        let Support { lower, upper, .. } = draws.support();
        if !(lower + upper).is_finite() {
            draws.mean = lower + upper;
            draws.sd = None;
            draws.mixing.diagnostics.mcse_mean = None;
        }
        Ok(draws)
    }

    /// A stored value as it was given.
    fn restore(&self, x: f64) -> f64 {
        self.finite.map_or(x, |finite| finite.restore(x))
    }

    /// Angles in radians. The circle is cut where the draws are sparsest, and the mean and sd are the circular ones.
    ///
    /// An HPD that crosses the end of the range comes as two pieces. An equal-tailed interval runs past that end.
    ///
    /// # Errors
    ///
    /// Those of [`Self::new`].
    pub fn of_angles(values: &[f64], chains: Arc<Chains>) -> Result<Self> {
        let (circle, unwrapped) = Circle::unwrap(values, chains.weights());
        Ok(Self { circle: Some(circle), ..Self::new(&unwrapped, chains)? })
    }

    /// Whether the draws are angles.
    pub fn is_circular(&self) -> bool {
        self.circle.is_some()
    }

    /// The same draws as numbers on a line, each moved by whole turns to within half a turn of `centre`.
    ///
    /// # Errors
    ///
    /// [`Error::Parameter`] if `centre` is not finite.
    pub fn unwrapped_about(&self, centre: f64) -> Result<Self> {
        // A draw with no weight is not among the sorted ones, and may be anywhere.
        let mut values = vec![centre; self.chains.total()];
        for (&value, &index) in self.sorted.values().iter().zip(self.sorted.order()) {
            values[index as usize] = centre + shorter_way(value - centre);
        }
        Ok(Self::new(&values, self.chains.clone())?.with_rule(self.rule))
    }

    /// Changes how the HPD is found.
    pub fn with_rule(self, rule: HpdRule) -> Self {
        Self { rule, valleys: OnceLock::new(), peaks: OnceLock::new(), ..self }
    }

    /// Says that the draws are a function of several counts.
    ///
    /// If it has many values, unevenly spaced, they bunch by chance ties. The HPD and mode then follow its broad shape.
    pub fn of_several_counts(self) -> Self {
        Self {
            coarse: ragged::resolution(&self.sorted),
            valleys: OnceLock::new(),
            peaks: OnceLock::new(),
            ..self
        }
    }

    /// Says what the draws simulate. A moment or an expected loss that it lacks is then not taken from them.
    pub fn simulating(self, origin: Joined) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// The limit of the expectation of the value to this power, if the draws simulate something in which it diverges.
    fn divergent(&self, power: f64) -> Result<Option<f64>> {
        self.origin.as_ref().map_or(Ok(None), |origin| moments::limit_of(origin, &|x| x.pow(power)))
    }

    /// R-hat, effective sample sizes and Monte Carlo errors.
    pub fn diagnostics(&self) -> Diagnostics {
        self.mixing.diagnostics
    }

    /// The Monte Carlo errors of both intervals' ends. `hpd` is this variable's region at `mass`.
    pub fn interval_errors(&self, mass: Mass, hpd: &Region) -> IntervalErrors {
        // An error at a stand-in, or that reaches one, would depend on where that was put.
        let if_finite = |end: f64, error: Option<f64>| {
            error.filter(|&error| end.is_finite() && self.finite.is_none_or(|finite| finite.spans(error)))
        };
        let of_quantile = |p| {
            if_finite(
                self.restore(self.sorted.quantile(p)),
                diagnostics::quantile_error(&self.sorted, &self.chains, p),
            )
        };
        let of_pieces = match self.circle {
            None => end_errors::end_errors(&self.sorted, &self.chains, hpd),
            Some(_) => Vec::new(),
        };
        let of_piece = |(piece, [lower, upper]): (&Piece, [Option<f64>; 2])| {
            [if_finite(piece.interval.lower(), lower), if_finite(piece.interval.upper(), upper)]
        };
        IntervalErrors {
            equal_tailed: [mass.tail(), 1.0 - mass.tail()].map(of_quantile),
            hpd: hpd.pieces().iter().zip(of_pieces).map(of_piece).collect(),
        }
    }

    /// The Monte Carlo error of the highest mode. None where that is the commonest of a few values.
    pub fn mode_error(&self) -> Option<f64> {
        modes::error(self.peaks(), &self.sorted, &self.chains)
    }

    /// Whether some chain never visits a large piece of `region`, so that its pieces may be stuck chains, not modes.
    pub fn chains_disagree_on(&self, region: &Region) -> bool {
        /// A chain may well miss a piece with less mass than this by chance.
        const LARGE: f64 = 0.05;
        if region.pieces().len() < 2 || self.chains.lengths().len() < 2 || self.circle.is_some() {
            return false;
        }
        region.pieces().iter().any(|piece| piece.mass > LARGE && self.some_chain_misses(piece))
    }

    fn some_chain_misses(&self, piece: &Piece) -> bool {
        /// A chain with less than this share of the visits that it owes a piece has only strayed into it.
        const STRAY: f64 = 0.05;
        let lengths = self.chains.lengths();
        let mut visits = vec![0.0; lengths.len()];
        for &index in &self.sorted.order()[self.sorted.indices_of(piece.interval)] {
            visits[self.chains.chain_of(index as usize)] += 1.0;
        }
        visits.iter().zip(lengths).any(|(visits, &length)| *visits < STRAY * piece.mass * length as f64)
    }

    fn valleys(&self) -> &[valleys::Valley] {
        self.valleys.get_or_init(|| {
            let evidence = if self.rule == HpdRule::Region { valleys::MODERATE } else { valleys::STRONG };
            let fine = Resolution::of_draws(self.mixing.local_ess);
            let resolution =
                self.coarse.map_or(fine, |coarse| Resolution { ess: coarse.ess.min(fine.ess), ..coarse });
            let mut edges = blocks::edges(&self.sorted, resolution);
            if self.chains.is_uneven() {
                blocks::allow_for_uneven_draws(&mut edges, &self.sorted, &self.chains);
            }
            let mut valleys = valleys::find(&self.sorted, &edges, evidence);
            // The stand-ins for infinite draws are no mode.
            let is_finite = |position: usize| self.restore(self.sorted.values()[position]).is_finite();
            valleys.retain(|valley| is_finite(valley.cut.saturating_sub(1)) && is_finite(valley.cut));
            valleys
        })
    }

    fn peaks(&self) -> &[modes::Peak] {
        let most_draws = self.coarse.map_or(self.chains.effective_count(), |coarse| coarse.ess);
        self.peaks.get_or_init(|| modes::peaks(&self.sorted, self.valleys(), most_draws))
    }

    /// For angles, the same angle in the draws' own range. Otherwise the number itself.
    pub fn wrap(&self, x: f64) -> f64 {
        self.circle.map_or(x, |circle| circle.wrap(x))
    }
}

impl fmt::Display for Draws {
    /// How many draws there are and how they are arranged, such as "4000 draws in 4 chains".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        let count = self.chains.total();
        let weighted = if self.sorted.is_weighted() { "weighted " } else { "" };
        let independent = if self.chains.is_markov() { "" } else { "independent " };
        write!(f, "{count} {weighted}{independent}draw{}", plural(count))?;
        if self.is_circular() {
            write!(f, " of an angle")?;
        }
        if self.chains.is_markov() {
            let chains = self.chains.lengths().len();
            write!(f, " in {chains} chain{}", plural(chains))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Draws {
    /// Leaves out the values, of which there may be millions.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draws")
            .field("chains", &self.chains.lengths())
            .field("is_weighted", &self.sorted.is_weighted())
            .field("is_circular", &self.is_circular())
            .field("rule", &self.rule)
            .field("diagnostics", &self.diagnostics())
            .finish_non_exhaustive()
    }
}
