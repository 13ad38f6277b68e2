//! The standard convex losses of d = estimate − truth.

use credint_core::plumbing::{Rising, check, find_root};
use credint_core::{Beta, Formula, Gamma, Normal, Position, Result, StudentT, Univariate, ln_expect_exp};

use crate::loss::{Decision, Loss, infinite, settle, within_support};

fn finite_mean(posterior: &dyn Univariate) -> Result<f64> {
    posterior
        .mean()?
        .filter(|mean| mean.is_finite())
        .ok_or_else(|| infinite("the posterior has no finite mean"))
}

fn finite_sd(posterior: &dyn Univariate) -> Result<f64> {
    finite_mean(posterior)?;
    // One draw has no sd, and no spread either.
    let sd = posterior.sd()?.unwrap_or(0.0);
    if sd.is_finite() { Ok(sd) } else { Err(infinite("the posterior has no finite variance")) }
}

/// The expectation of a function of d, with kinks at these values of d.
fn expect_error(
    posterior: &dyn Univariate,
    estimate: f64,
    kinks: &[f64],
    f: impl Fn(f64) -> f64,
) -> Result<f64> {
    let kinks: Vec<f64> = kinks.iter().map(|d| estimate - d).collect();
    posterior.expect(&|truth| f(Position::from(estimate).minus(truth)), &kinks)
}

/// Where the expected slope of a loss is zero.
fn balance(
    posterior: &dyn Univariate,
    guess: f64,
    tolerance: f64,
    slope: impl FnMut(f64) -> Result<Rising>,
) -> Result<f64> {
    let support = posterior.support();
    Ok(find_root("the best estimate", (support.lower, support.upper), guess, tolerance, slope)?.get())
}

/// d². The best estimate is the mean, for a count too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Squared;

impl Loss for Squared {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        (estimate - truth).powi(2)
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let (estimate, sd) = (finite_mean(posterior)?, finite_sd(posterior)?);
        // The sd of draws divides by n − 1, and their average loss does not.
        let is_list = posterior.support().kind == credint_core::Kind::Empirical;
        Ok(Decision {
            estimate,
            expected_loss: if is_list { self.risk(posterior, estimate)? } else { sd * sd },
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Sides {
    under: f64,
    over: f64,
}

impl Sides {
    fn new(under: f64, over: f64) -> Result<Self> {
        Ok(Self { under: check::positive("under", under)?, over: check::positive("over", over)? })
    }

    fn weight(self, error: f64) -> f64 {
        if error < 0.0 { self.under } else { self.over }
    }
}

/// |d| times `under` for an estimate that is too low, and times `over` for one that is too high.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Linear(Sides);

impl Linear {
    /// |d|, whose best estimate is the median.
    pub const ABSOLUTE: Self = Self(Sides { under: 1.0, over: 1.0 });

    /// Fails unless both costs are positive.
    pub fn new(under: f64, over: f64) -> Result<Self> {
        Sides::new(under, over).map(Self)
    }
}

impl Loss for Linear {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0.weight(estimate - truth) * (estimate - truth).abs()
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        let (mean, Sides { under, over }) = (finite_mean(posterior)?, self.0);
        // E(X − a)⁺ − E(a − X)⁺ is the mean minus a, so one side gives the other. The smaller is the one to find.
        let side = if estimate > mean { 1.0 } else { -1.0 };
        let end = if side > 0.0 { posterior.support().upper } else { posterior.support().lower };
        let is_negligible = ((under + over) * (end - estimate)).abs()
            < f64::EPSILON * (self.0.weight(side) * (estimate - mean)).abs();
        let beyond = match closed_form_excess(posterior, estimate, mean, side) {
            Some(excess) => excess,
            None if is_negligible => 0.0,
            None => expect_error(posterior, estimate, &[0.0], |error| (-side * error).max(0.0))?,
        };
        Ok((under + over) * beyond + self.0.weight(side) * (estimate - mean).abs())
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let Sides { under, over } = self.0;
        let share = under.min(over) / (under + over);
        settle(
            self,
            posterior,
            if under <= over { posterior.quantile(share)? } else { posterior.upper_quantile(share)? },
        )
    }
}

/// E max(side·(X − a), 0) for a Pearson density, where ∫(x − mean) f = −Q·f. Declines where the terms cancel.
fn closed_form_excess(posterior: &dyn Univariate, a: f64, mean: f64, side: f64) -> Option<f64> {
    let Formula::Family(family, parameters) = posterior.formula()? else { return None };
    let q = match (family, &parameters[..]) {
        (Normal::SIGNATURE, &[_, sd]) => sd * sd,
        (Beta::SIGNATURE, &[alpha, beta]) => a * (1.0 - a) / (alpha + beta),
        (Gamma::SIGNATURE, &[_, rate]) => a / rate,
        (StudentT::SIGNATURE, &[df, location, scale]) => {
            (df * scale * scale + (a - location).powi(2)) / (df - 1.0)
        }
        _ => return None,
    };
    let (first, tails) = (q * posterior.ln_density(a).exp(), posterior.tails(a.into()));
    let excess = first - (a - mean).abs() * if side > 0.0 { tails.above } else { tails.below };
    (excess > 0.01 * first && excess > 1e-5 * mean.abs()).then_some(excess)
}

/// d² times `under` for an estimate that is too low, and times `over` for one that is too high.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quadratic(Sides);

impl Quadratic {
    /// Fails unless both costs are positive.
    pub fn new(under: f64, over: f64) -> Result<Self> {
        Sides::new(under, over).map(Self)
    }
}

impl Loss for Quadratic {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0.weight(estimate - truth) * (estimate - truth).powi(2)
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        expect_error(posterior, estimate, &[0.0], |error| self.0.weight(error) * error * error)
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let (mean, sd, Sides { under, over }) = (finite_mean(posterior)?, finite_sd(posterior)?, self.0);
        if under == over || sd == 0.0 {
            return Squared
                .estimate(posterior)
                .map(|best| Decision { expected_loss: under * best.expected_loss, ..best });
        }
        let optimum = balance(posterior, mean, 1e-14 * sd * under.min(over), |estimate| {
            let tails = posterior.tails(estimate.into());
            // The weighted error is the linear loss with the cost of falling short negated.
            let value = Linear(Sides { under: -under, over }).risk(posterior, estimate)?;
            Ok(Rising { value, slope: over * tails.below + under * tails.above })
        })?;
        settle(self, posterior, optimum)
    }
}

/// e^(cd) − cd − 1: exponential on one side and linear on the other. A positive c punishes overestimates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Linex {
    c: f64,
}

impl Linex {
    /// Fails if `c` is zero.
    pub fn new(c: f64) -> Result<Self> {
        Ok(Self { c: check::that(c != 0.0 && c.is_finite(), "c", c, "finite and not zero")? })
    }
}

/// eʸ − y − 1, without cancellation near zero.
fn exp_excess(y: f64) -> f64 {
    if y.abs() > 0.2 {
        y.exp_m1() - y
    } else {
        y * y / 2.0 * (3..15).rev().fold(1.0, |sum, k| 1.0 + sum * y / f64::from(k))
    }
}

impl Loss for Linex {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        exp_excess(self.c * (estimate - truth))
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        let (optimum, least) = self.optimum(posterior)?;
        Ok(least + exp_excess(self.c * (estimate - optimum)))
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let (estimate, expected_loss) = self.optimum(posterior)?;
        if estimate.fract() != 0.0 && posterior.support().kind == credint_core::Kind::Integer {
            return settle(self, posterior, estimate);
        }
        Ok(Decision { estimate, expected_loss })
    }
}

impl Linex {
    /// The best real estimate and its risk, which is ln E e^(−c(X − mean)).
    fn optimum(&self, posterior: &dyn Univariate) -> Result<(f64, f64)> {
        let (mean, c) = (finite_mean(posterior)?, self.c);
        let risk = match posterior.formula() {
            Some(Formula::Family(Normal::SIGNATURE, parameters)) => (c * parameters[1]).powi(2) / 2.0,
            Some(Formula::Family(Gamma::SIGNATURE, parameters)) if c <= -parameters[1] => f64::INFINITY,
            Some(Formula::Family(Gamma::SIGNATURE, parameters)) => {
                parameters[0] * exp_excess((c / parameters[1]).ln_1p())
            }
            _ => match ln_expect_exp(posterior, -c, mean)? {
                // The log of an expectation so near 1 has lost its digits.
                small if small < 0.01 => {
                    expect_error(posterior, mean, &[], |error| exp_excess((c * error).min(700.0)))?.ln_1p()
                }
                large => large,
            },
        };
        if risk.is_finite() {
            Ok((within_support(posterior, mean - risk / c)?, risk))
        } else {
            Err(infinite("the posterior's tail is heavier than the loss's exponential side allows"))
        }
    }
}

/// d²/2 up to `delta`, and linear beyond.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Huber {
    delta: f64,
}

impl Huber {
    /// Fails unless `delta` is positive.
    pub fn new(delta: f64) -> Result<Self> {
        Ok(Self { delta: check::positive("delta", delta)? })
    }

    fn of_error(self, error: f64) -> f64 {
        let near = error.abs().min(self.delta);
        near * (error.abs() - near / 2.0)
    }
}

impl Loss for Huber {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.of_error(estimate - truth)
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        expect_error(posterior, estimate, &[-self.delta, self.delta], |error| self.of_error(error))
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        finite_mean(posterior)?;
        let delta = self.delta;
        let scale = posterior.sd()?.unwrap_or(0.0).min(delta);
        let optimum = balance(posterior, posterior.quantile(0.5)?, 1e-14 * scale, |estimate| {
            let value =
                expect_error(posterior, estimate, &[-delta, delta], |error| error.clamp(-delta, delta))?;
            Ok(Rising {
                value,
                slope: posterior
                    .probability(Position::sum(estimate, -delta), Position::sum(estimate, delta))?,
            })
        })?;
        settle(self, posterior, optimum)
    }
}
