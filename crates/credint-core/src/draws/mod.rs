//! Posteriors known only by draws: their summaries, regions and convergence diagnostics.

mod blocks;
mod chains;
mod circle;
mod diagnostics;
mod end_errors;
mod ess;
mod fft;
mod lanes;
mod modes;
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
pub(crate) use ragged::Ragged;
pub use share::{Bound, Probability};
use sorted::Sorted;

use crate::univariate::in_doubles;
use crate::{
    Error, Joined, Kind, Mass, Modes, Piece, Position, Region, Result, Structure, Support, Tails, Univariate,
    check, moments,
};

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
    mean: f64,
    sd: Option<f64>,
    mixing: diagnostics::Mixing,
    /// Set for a function of counts whose values are unevenly spaced.
    coarse: Option<Resolution>,
    /// What the draws simulate, where that is known.
    origin: Option<Joined>,
    /// The dips that the rule accepts, which the mode and every region share.
    valleys: OnceLock<Vec<valleys::Valley>>,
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
            mean,
            sd,
            mixing,
            coarse: None,
            origin: None,
            valleys: OnceLock::new(),
        })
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
        Self { rule, valleys: OnceLock::new(), ..self }
    }

    /// Says that the draws are a function of several counts.
    ///
    /// If it has many values, unevenly spaced, they bunch by chance ties. The HPD and mode then follow its broad shape.
    pub fn of_several_counts(self) -> Self {
        Self { coarse: ragged::resolution(&self.sorted), valleys: OnceLock::new(), ..self }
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
        let equal_tailed = [mass.tail(), 1.0 - mass.tail()]
            .map(|p| diagnostics::quantile_error(&self.sorted, &self.chains, p));
        let hpd = match self.circle {
            None => end_errors::end_errors(&self.sorted, hpd),
            Some(_) => Vec::new(),
        };
        IntervalErrors { equal_tailed, hpd }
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
            valleys::find(&self.sorted, resolution, evidence)
        })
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

impl Univariate for Draws {
    in_doubles!();

    fn support(&self) -> Support {
        let values = self.sorted.values();
        Support { lower: values[0], upper: values[values.len() - 1], kind: Kind::Empirical }
    }

    fn ln_density_at(&self, x: Position) -> f64 {
        let (before, after) = (self.tails(x.just_below()), self.tails(x));
        before.until(after).ln()
    }

    fn tails(&self, x: Position) -> Tails {
        let total = self.sorted.total();
        let below = match self.circle {
            None => {
                self.sorted.before(self.sorted.values().partition_point(|&value| Position::from(value) <= x))
            }
            Some(circle) => self
                .sorted
                .weighted()
                .filter(|&(value, _)| Position::from(circle.wrap(value)) <= x)
                .map(|(_, weight)| weight)
                .sum(),
        };
        Tails { below: below / total, above: (total - below).max(0.0) / total }
    }

    fn quantile(&self, p: f64) -> Result<f64> {
        Ok(self.sorted.quantile(check::probability("a quantile's probability", p)?))
    }

    fn upper_quantile(&self, p: f64) -> Result<f64> {
        self.quantile(1.0 - p)
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        let valleys = if self.rule == HpdRule::Interval { &[] } else { self.valleys() };
        let pieces = region::pieces(&self.sorted, valleys, mass.get());
        let pieces: Vec<_> = match self.circle {
            None => pieces,
            Some(circle) => pieces.into_iter().flat_map(|piece| circle.split(piece, &self.sorted)).collect(),
        };
        region::of_pieces(pieces)
    }

    fn modes(&self) -> Result<Modes> {
        let most_draws = self.coarse.map_or(f64::INFINITY, |coarse| coarse.ess);
        Ok(modes::find(&self.sorted, self.valleys(), most_draws, |x| self.wrap(x)))
    }

    fn mean(&self) -> Result<Option<f64>> {
        let mean = self.divergent(1.0)?.unwrap_or(self.circle.map_or(self.mean, |circle| circle.mean));
        Ok(Some(mean).filter(|mean| !mean.is_nan()))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(match self.divergent(2.0)? {
            Some(infinite) => self.mean()?.filter(|mean| mean.is_finite()).map(|_| infinite),
            None => self.circle.map_or(self.sd, |circle| Some(circle.sd)),
        })
    }

    fn structure(&self) -> Structure<'_> {
        self.origin.as_ref().map_or(Structure::Whole, Structure::Joined)
    }

    fn expect(&self, f: &dyn Fn(Position) -> f64, _: &[f64]) -> Result<f64> {
        // The draws of a count repeat a few values many times.
        let (mut last_value, mut last_result) = (f64::NAN, f64::NAN);
        let mut sum = 0.0;
        for (value, weight) in self.sorted.weighted() {
            if value != last_value {
                last_value = value;
                last_result = f(self.wrap(value).into());
            }
            sum += weight * last_result;
        }
        Ok(sum / self.sorted.total())
    }

    /// Every distinct value.
    fn landmarks(&self) -> Vec<f64> {
        let mut values = self.sorted.values().to_vec();
        values.dedup();
        values
    }
}
