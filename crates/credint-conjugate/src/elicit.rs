//! Choosing a prior from two statements of belief.

use std::fmt;
use std::mem::discriminant;
use std::ops::RangeInclusive;
use std::sync::Arc;

use credint_core::plumbing::special::normal_quantile;
use credint_core::plumbing::{Brief, check, find_root};
use credint_core::{
    Beta, Error, Gamma, InverseGamma, LogNormal, Normal, Result, SharedUnivariate, Univariate,
};

/// Concentrations are scanned in steps of an eighth in their log, so that two fits seldom share a step.
const STEPS_PER_UNIT: f64 = 8.0;
/// The scan runs from about 1e-6 to 6e14, which is just under the largest shape that a family takes.
const LN_SIZE_STEPS: RangeInclusive<i32> = -112..=272;
/// A miss, which is the log of a ratio, changes sign by rounding alone while it is smaller than this.
const ROUNDING: f64 = 1e-14;
/// A root is followed until its miss is below the spacing of doubles at 1.
const ROOT_TOLERANCE: f64 = 1e-16;
/// A root that still misses by this much is a jump, not a fit.
const LARGEST_MISS: f64 = 1e-10;
/// A beta's mean is sought within this logit of a half: down to 2e-22, where its shapes are still in range.
const LARGEST_LOGIT: f64 = 50.0;
/// A log-normal's sigma is this power of its concentration, so that the scan covers sigmas from 1e-11 to 4e4.
const SIGMA_POWER: f64 = -0.75;

/// The families that a prior can be chosen from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// A normal, for a parameter on the whole line.
    Normal,
    /// A log-normal, for a positive parameter.
    LogNormal,
    /// A beta, for a parameter from 0 to 1.
    Beta,
    /// A gamma, for a positive parameter such as a rate.
    Gamma,
    /// An inverse gamma, for a positive parameter such as a variance.
    InverseGamma,
}

/// One statement about a prior.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Belief {
    /// The prior has this mean.
    Mean(f64),
    /// The prior has this mode.
    Mode(f64),
    /// The prior has this standard deviation.
    Sd(f64),
    /// With the first number as its probability, the parameter lies below the second.
    Quantile(f64, f64),
}

/// A prior that meets both beliefs.
#[derive(Debug, Clone)]
pub struct Elicited {
    /// The member of the family that fits. Where two do, it is the more concentrated.
    pub prior: SharedUnivariate,
    /// A second, more skewed member that fits too, if there is one.
    pub alternative: Option<SharedUnivariate>,
    /// How many observations the prior is worth: trials for a beta, events for a gamma, values for a variance's prior.
    pub observations: Option<f64>,
}

impl Belief {
    fn value(self) -> f64 {
        let (Self::Mean(x) | Self::Mode(x) | Self::Sd(x) | Self::Quantile(_, x)) = self;
        x
    }

    /// The more a belief says of location alone, the earlier it comes.
    fn rank(&self) -> u8 {
        match self {
            Self::Mode(_) => 0,
            Self::Mean(_) => 1,
            Self::Quantile(..) => 2,
            Self::Sd(_) => 3,
        }
    }

    /// How many sds above a normal's mean this belief's value lies.
    fn normal_score(self) -> f64 {
        if let Self::Quantile(p, _) = self { normal_quantile(p) } else { 0.0 }
    }

    /// What a distribution says in place of this belief's value.
    fn of(self, distribution: &dyn Univariate) -> Result<f64> {
        Ok(match self {
            Self::Mean(_) => distribution.mean()?.unwrap_or(f64::INFINITY),
            Self::Mode(_) => distribution.modes()?.highest.unwrap_or(f64::NAN),
            Self::Sd(_) => distribution.sd()?.unwrap_or(f64::INFINITY),
            Self::Quantile(p, _) => distribution.quantile(p)?,
        })
    }
}

impl fmt::Display for Belief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Mean(x) => write!(f, "mean {}", Brief(x)),
            Self::Mode(x) => write!(f, "mode {}", Brief(x)),
            Self::Sd(x) => write!(f, "sd {}", Brief(x)),
            Self::Quantile(p, x) => write!(f, "{}% below {}", Brief(100.0 * p), Brief(x)),
        }
    }
}

/// The member of `family` that meets both beliefs.
///
/// ```
/// # use credint_conjugate::credint_core::Univariate;
/// use credint_conjugate::elicit::{Belief, Family, elicit};
///
/// let prior = elicit(Family::Beta, [Belief::Quantile(0.025, 0.1), Belief::Quantile(0.975, 0.4)])?.prior;
/// assert!((prior.cdf(0.4) - 0.975).abs() < 1e-12);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
///
/// # Errors
/// Fails, with the reason, if no member does, or if a belief is outside the family's range.
pub fn elicit(family: Family, mut beliefs: [Belief; 2]) -> Result<Elicited> {
    // The first belief places the prior, and the second sets its spread.
    beliefs.sort_by_key(Belief::rank);
    let [first, second] = beliefs;
    let impossible =
        |why: &str| Error::Impossible(format!("no prior of this family has {first} and {second}: {why}"));
    check_range(family, first)?;
    check_range(family, second)?;
    if let Some(why) = contradiction(family, beliefs) {
        return Err(impossible(&why));
    }
    if family == Family::Normal {
        let prior = normal(first, second)
            .map_err(|_| impossible("a normal is symmetric, and these do not fix a positive sd"))?;
        return Ok(Elicited::alone(prior, None));
    }
    let sizes = sizes_that_fit(family, first, second);
    let Some(&largest) = sizes.first() else {
        return Err(impossible(
            "no spread, however small or large, puts them that way round and that far apart",
        ));
    };
    let mut elicited = place(family, first, largest)?;
    if let Some(&smaller) = sizes.get(1) {
        elicited.alternative = Some(place(family, first, smaller)?.prior);
    }
    Ok(elicited)
}

impl Elicited {
    fn alone(prior: impl Univariate + Send + Sync + 'static, observations: Option<f64>) -> Self {
        Self { prior: Arc::new(prior), alternative: None, observations }
    }
}

fn normal(first: Belief, second: Belief) -> Result<Normal> {
    let sd = match second {
        Belief::Sd(sd) => sd,
        _ => (second.value() - first.value()) / (second.normal_score() - first.normal_score()),
    };
    Normal::new(first.value() - sd * first.normal_score(), sd)
}

/// The concentrations, from the largest down, at which the member that meets `first` meets `second` too.
fn sizes_that_fit(family: Family, first: Belief, second: Belief) -> Vec<f64> {
    let miss = |ln_size: f64| miss(family, first, second, ln_size.exp()).unwrap_or(f64::NAN);
    let mut sizes = Vec::new();
    let (mut last_ln_size, mut last_miss) = (f64::NAN, f64::NAN);
    for ln_size in LN_SIZE_STEPS.rev().map(|i| f64::from(i) / STEPS_PER_UNIT) {
        let here = miss(ln_size);
        let changes_sign = (here < 0.0 && last_miss >= 0.0) || (here > 0.0 && last_miss <= 0.0);
        if changes_sign && here.abs().max(last_miss.abs()) > ROUNDING {
            let rising = |x: f64| Ok((-here.signum() * miss(x)).into());
            if let Ok(root) =
                find_root("the prior", (ln_size, last_ln_size), f64::NAN, ROOT_TOLERANCE, rising)
                && miss(root.get()).abs() < LARGEST_MISS
            {
                sizes.push(root.get().exp());
            }
        }
        (last_ln_size, last_miss) = (ln_size, here);
    }
    sizes
}

/// The log of the ratio by which the member of this concentration that meets `first` misses `second`.
fn miss(family: Family, first: Belief, second: Belief, size: f64) -> Result<f64> {
    let prior = place(family, first, size)?.prior;
    Ok((second.of(&prior)? / second.value()).ln())
}

fn check_range(family: Family, belief: Belief) -> Result<()> {
    let name = match belief {
        Belief::Mean(_) => "the mean",
        Belief::Mode(_) => "the mode",
        Belief::Sd(sd) => {
            check::positive("the sd", sd)?;
            "the sd"
        }
        Belief::Quantile(p, _) => {
            check::that(p > 0.0 && p < 1.0, "a quantile's probability", p, "above 0 and below 1")?;
            "a quantile"
        }
    };
    let x = belief.value();
    match (family, belief) {
        (Family::Normal, _) => check::finite(name, x)?,
        (Family::Beta, Belief::Mode(_)) => check::probability(name, x)?,
        (Family::Beta, _) => check::that(x > 0.0 && x < 1.0, name, x, "above 0 and below 1 for a beta")?,
        _ => check::positive(name, x)?,
    };
    Ok(())
}

/// Why two beliefs cannot both hold, where there is a simple reason.
fn contradiction(family: Family, beliefs: [Belief; 2]) -> Option<String> {
    match (family, beliefs) {
        (_, [Belief::Quantile(p, x), Belief::Quantile(q, y)]) => {
            let is_out_of_order = (q - p) * (y - x).signum() <= 0.0 || x == y;
            is_out_of_order.then(|| "a higher probability needs a higher value".into())
        }
        (_, [a, b]) if discriminant(&a) == discriminant(&b) => Some("they must be of different kinds".into()),
        (Family::Beta, [Belief::Mean(mean), Belief::Sd(sd)]) => {
            let limit = (mean * (1.0 - mean)).sqrt();
            (sd >= limit).then(|| format!("with that mean the sd must be below {:.4}", Brief(limit)))
        }
        (Family::Beta, [Belief::Mode(_), Belief::Sd(sd)]) => {
            // The widest is the uniform, whose variance is 1/12.
            (sd * sd >= 1.0 / 12.0).then(|| "a beta with a mode has an sd below 0.2887".into())
        }
        (
            Family::Beta,
            [Belief::Mode(0.5) | Belief::Mean(0.5), Belief::Mean(0.5) | Belief::Quantile(0.5, 0.5)],
        ) => Some("every symmetric beta does, so they do not fix the spread".into()),
        (
            Family::LogNormal | Family::Gamma | Family::InverseGamma,
            [Belief::Mode(mode), Belief::Mean(mean)],
        ) => {
            (mode >= mean).then(|| "the family is skewed to the right, so its mean is above its mode".into())
        }
        _ => None,
    }
}

/// The member of this concentration that meets one belief about location.
///
/// A positive family is scaled until it does. A shape gets 1 more where the belief needs that in order to exist.
fn place(family: Family, belief: Belief, size: f64) -> Result<Elicited> {
    let x = belief.value();
    Ok(match family {
        Family::Beta => {
            let beta = place_beta(belief, size)?;
            let trials = beta.a() + beta.b();
            Elicited::alone(beta, Some(trials))
        }
        Family::Gamma => {
            let shape = size + f64::from(matches!(belief, Belief::Mode(_)));
            let unscaled = belief.of(&Gamma::new(shape, 1.0)?)?;
            Elicited::alone(Gamma::new(shape, unscaled / x)?, Some(shape))
        }
        Family::InverseGamma => {
            let shape = size + f64::from(matches!(belief, Belief::Mean(_)));
            let unscaled = belief.of(&InverseGamma::new(shape, 1.0)?)?;
            Elicited::alone(InverseGamma::new(shape, x / unscaled)?, Some(2.0 * shape))
        }
        Family::LogNormal => {
            let sigma = size.powf(SIGMA_POWER);
            let unscaled = belief.of(&LogNormal::new(0.0, sigma)?)?;
            Elicited::alone(LogNormal::new((x / unscaled).ln(), sigma)?, None)
        }
        Family::Normal => unreachable!("a normal is fitted in closed form"),
    })
}

fn place_beta(belief: Belief, size: f64) -> Result<Beta> {
    match belief {
        Belief::Quantile(p, x) => {
            let at = |logit: f64| Beta::new(size / (1.0 + (-logit).exp()), size / (1.0 + logit.exp()));
            let gap = |logit: f64| Ok((p - at(logit)?.cdf(x)).into());
            let guess = (x / (1.0 - x)).ln();
            at(find_root("the prior", (-LARGEST_LOGIT, LARGEST_LOGIT), guess, 0.0, gap)?.get())
        }
        Belief::Mode(x) => Beta::new(size * x + 1.0, size * (1.0 - x) + 1.0),
        Belief::Mean(x) | Belief::Sd(x) => Beta::new(size * x, size * (1.0 - x)),
    }
}
