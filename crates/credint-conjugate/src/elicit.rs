//! Choosing a prior from two statements of belief.

use std::sync::Arc;

use credint_core::plumbing::special::normal_quantile;
use credint_core::plumbing::{Brief, check, find_root};
use credint_core::{
    Beta, Error, Gamma, InverseGamma, LogNormal, Normal, Result, SharedUnivariate, Univariate,
};

/// The families that can be fitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// On the whole line.
    Normal,
    /// Positive.
    LogNormal,
    /// From 0 to 1.
    Beta,
    /// Positive.
    Gamma,
    /// Positive.
    InverseGamma,
}

/// One statement about a prior.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Belief {
    /// Its mean.
    Mean(f64),
    /// Its mode.
    Mode(f64),
    /// Its standard deviation.
    Sd(f64),
    /// The probability that it lies below a value, and that value.
    Quantile(f64, f64),
}

/// A prior that meets both beliefs.
pub struct Elicited {
    /// The prior. Where two fit, it is the more concentrated.
    pub prior: SharedUnivariate,
    /// The other, more skewed one, if there is one.
    pub alternative: Option<SharedUnivariate>,
    /// How many observations it is worth: trials for a beta, events for a gamma, values for a variance's prior.
    pub observations: Option<f64>,
}

impl Belief {
    fn value(self) -> f64 {
        let (Self::Mean(x) | Self::Mode(x) | Self::Sd(x) | Self::Quantile(_, x)) = self;
        x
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

impl std::fmt::Display for Belief {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Mean(x) => write!(f, "mean {}", Brief(x)),
            Self::Mode(x) => write!(f, "mode {}", Brief(x)),
            Self::Sd(x) => write!(f, "sd {}", Brief(x)),
            Self::Quantile(p, x) => write!(f, "{}% below {}", Brief(100.0 * p), Brief(x)),
        }
    }
}

/// The member of `family` that meets both beliefs. Fails, with the reason, if none does.
///
/// ```
/// # use credint_conjugate::credint_core::Univariate;
/// use credint_conjugate::elicit::{Belief, Family, elicit};
///
/// let prior = elicit(Family::Beta, [Belief::Quantile(0.025, 0.1), Belief::Quantile(0.975, 0.4)])?.prior;
/// assert!((prior.cdf(0.4) - 0.975).abs() < 1e-12);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
pub fn elicit(family: Family, mut beliefs: [Belief; 2]) -> Result<Elicited> {
    // The first belief places the prior, and the second sets its spread.
    beliefs.sort_by_key(|belief| match belief {
        Belief::Mode(_) => 0,
        Belief::Mean(_) => 1,
        Belief::Quantile(..) => 2,
        Belief::Sd(_) => 3,
    });
    let [first, second] = beliefs;
    let impossible =
        |why: &str| Error::Impossible(format!("no prior of this family has {first} and {second}: {why}"));
    check_each(family, beliefs)?;
    if let Some(why) = contradiction(family, beliefs) {
        return Err(impossible(&why));
    }
    if family == Family::Normal {
        let score =
            |belief: Belief| if let Belief::Quantile(p, _) = belief { normal_quantile(p) } else { 0.0 };
        let sd = if let Belief::Sd(sd) = second {
            sd
        } else {
            (second.value() - first.value()) / (score(second) - score(first))
        };
        let prior = Normal::new(first.value() - sd * score(first), sd)
            .map_err(|_| impossible("a normal is symmetric, and these do not fix a positive sd"))?;
        return Ok(Elicited { prior: Arc::new(prior), alternative: None, observations: None });
    }
    let miss = |ln_size: f64| {
        place(family, first, ln_size.exp())
            .and_then(|(prior, _)| Ok((second.of(&prior)? / second.value()).ln()))
            .unwrap_or(f64::NAN)
    };
    let mut fits = Vec::new();
    let mut previous = (f64::NAN, f64::NAN);
    for ln_size in (-112..=272).rev().map(|i| f64::from(i) / 8.0) {
        let here = miss(ln_size);
        if (here < 0.0 && previous.1 >= 0.0 || here > 0.0 && previous.1 <= 0.0)
            && here.abs().max(previous.1.abs()) > 1e-14
        {
            let root = find_root("the prior", (ln_size, previous.0), f64::NAN, 1e-16, |x| {
                Ok((-here.signum() * miss(x)).into())
            });
            fits.extend(root.ok().map(|root| root.get()).filter(|&root| miss(root).abs() < 1e-10));
        }
        previous = (ln_size, here);
    }
    let mut fits = fits.into_iter().map(|ln_size| place(family, first, ln_size.exp()));
    let (prior, observations) = fits.next().ok_or_else(|| {
        impossible("no spread, however small or large, puts them that way round and that far apart")
    })??;
    Ok(Elicited { prior, alternative: fits.next().transpose()?.map(|fit| fit.0), observations })
}

fn check_each(family: Family, beliefs: [Belief; 2]) -> Result<()> {
    for belief in beliefs {
        let (name, x) = match belief {
            Belief::Sd(sd) => ("the sd", check::positive("the sd", sd)?),
            Belief::Quantile(p, x) => {
                check::that(p > 0.0 && p < 1.0, "a quantile's probability", p, "above 0 and below 1")
                    .map(|_| ("a quantile", x))?
            }
            Belief::Mean(x) => ("the mean", x),
            Belief::Mode(x) => ("the mode", x),
        };
        match (family, belief) {
            (Family::Normal, _) => check::finite(name, x)?,
            (Family::Beta, Belief::Mode(_)) => check::probability(name, x)?,
            (Family::Beta, _) => check::that(x > 0.0 && x < 1.0, name, x, "above 0 and below 1 for a beta")?,
            _ => check::positive(name, x)?,
        };
    }
    Ok(())
}

/// Why two beliefs cannot both hold, where there is a simple reason.
fn contradiction(family: Family, beliefs: [Belief; 2]) -> Option<String> {
    match (family, beliefs) {
        (_, [Belief::Quantile(p, x), Belief::Quantile(q, y)]) => ((q - p) * (y - x).signum() <= 0.0
            || x == y)
            .then(|| "a higher probability needs a higher value".into()),
        (_, [a, b]) if std::mem::discriminant(&a) == std::mem::discriminant(&b) => {
            Some("they must be of different kinds".into())
        }
        (Family::Beta, [Belief::Mean(mean), Belief::Sd(sd)]) => {
            let limit = (mean * (1.0 - mean)).sqrt();
            (sd >= limit).then(|| format!("with that mean the sd must be below {:.4}", Brief(limit)))
        }
        (Family::Beta, [Belief::Mode(_), Belief::Sd(sd)]) => {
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

/// The member of this concentration that meets one belief about location, and the observations that it is worth.
fn place(family: Family, belief: Belief, size: f64) -> Result<(SharedUnivariate, Option<f64>)> {
    let x = belief.value();
    let has_mode = matches!(belief, Belief::Mode(_));
    Ok(match family {
        Family::Beta => {
            let at = |logit: f64| Beta::new(size / (1.0 + (-logit).exp()), size / (1.0 + logit.exp()));
            let beta = match belief {
                Belief::Quantile(p, _) => {
                    let gap = |logit: f64| Ok((p - at(logit)?.cdf(x)).into());
                    at(find_root("the prior", (-50.0, 50.0), (x / (1.0 - x)).ln(), 0.0, gap)?.get())?
                }
                _ => Beta::new(
                    size * x + f64::from(u8::from(has_mode)),
                    size * (1.0 - x) + f64::from(u8::from(has_mode)),
                )?,
            };
            let trials = beta.a() + beta.b();
            (Arc::new(beta), Some(trials))
        }
        Family::Gamma => {
            let shape = size + f64::from(u8::from(has_mode));
            (Arc::new(Gamma::new(shape, belief.of(&Gamma::new(shape, 1.0)?)? / x)?), Some(shape))
        }
        Family::InverseGamma => {
            let shape = size + f64::from(u8::from(matches!(belief, Belief::Mean(_))));
            (
                Arc::new(InverseGamma::new(shape, x / belief.of(&InverseGamma::new(shape, 1.0)?)?)?),
                Some(2.0 * shape),
            )
        }
        Family::LogNormal | Family::Normal => {
            let sigma = size.powf(-0.75);
            (Arc::new(LogNormal::new((x / belief.of(&LogNormal::new(0.0, sigma)?)?).ln(), sigma)?), None)
        }
    })
}
