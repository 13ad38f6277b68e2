use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use credint_core::plumbing::{Interpolant, Landscape, check, landmarks};
use credint_core::simulate::Rng;
use credint_core::{Position, Result, SharedUnivariate, Support, Tails, Univariate};

use crate::model::CountModel;

/// The likelihood of a larger count has a shape beyond the limit.
const LARGEST_COUNT: f64 = check::LARGEST_SHAPE / 2.0;
/// A series through fewer counts than this would take more integrals than it saves.
const LEAST_INTERPOLATED: f64 = 48.0;
/// A list of the count's values stops before the parameter has a tail this small.
const UNLIKELY: f64 = 1e-32;
/// The count scatters about its mean, so the series reaches twice the largest likely mean and this much more.
const BEYOND_THE_LIKELY: f64 = 4.0 * LEAST_INTERPOLATED;

/// Values by count. Each is an integral, and the searches ask for the same ones again and again.
struct Remembered<T>(Mutex<HashMap<u64, T>>);

impl<T: Copy> Remembered<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn at(&self, count: f64, compute: impl FnOnce() -> T) -> T {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(count.to_bits()).or_insert_with(compute)
    }
}

/// The count to come, averaged over any posterior of its parameter.
pub(crate) struct CountToCome<M> {
    posterior: SharedUnivariate,
    size: f64,
    support: Support,
    landmarks: Vec<f64>,
    /// The log probability is smooth in the count, so a wide range needs only a few hundred integrals.
    interpolant: Interpolant,
    ln_densities: Remembered<f64>,
    tails: Remembered<Tails>,
    landscape: OnceLock<Result<Arc<Landscape>>>,
    model: PhantomData<M>,
}

impl<M: CountModel> CountToCome<M> {
    pub fn shared(posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate> {
        let mut sets = vec![posterior.landmarks().into_iter().map(|x| (x * size).round()).collect()];
        for centre in posterior.modes()?.all.into_iter().chain([posterior.quantile(0.5)?]) {
            sets.push(M::count_given(centre, size)?.landmarks());
        }
        let support = Support::integer(0.0, M::RANGE.upper * size);
        // A search asks about a few counts far beyond the likely ones, which would not repay a series each.
        let likely = posterior.upper_quantile(UNLIKELY).map_or(LARGEST_COUNT, |x| 2.0 * x * size);
        let interpolated_to = (likely + BEYOND_THE_LIKELY).min(support.upper).min(LARGEST_COUNT);
        Ok(Arc::new(Self {
            posterior,
            size,
            support,
            landmarks: landmarks::pool(sets),
            interpolant: Interpolant::new(0.0, interpolated_to, LEAST_INTERPOLATED),
            ln_densities: Remembered::new(),
            tails: Remembered::new(),
            landscape: OnceLock::new(),
            model: PhantomData,
        }))
    }

    /// Averages a function of the parameter that varies only where the count `k` is likely.
    fn average(&self, k: f64, f: impl Fn(&M, Position) -> f64) -> f64 {
        let data = M::from_amount(k, self.size);
        self.posterior.expect(&|x| f(&data, x), &landmarks::sparse(&data.landmarks())).unwrap_or(f64::NAN)
    }
}

impl<M: CountModel> Univariate for CountToCome<M> {
    fn support(&self) -> Support {
        self.support
    }

    fn ln_density(&self, k: f64) -> f64 {
        if k.fract() != 0.0 || !(0.0..=self.support.upper.min(LARGEST_COUNT)).contains(&k) {
            return f64::NEG_INFINITY;
        }
        let integrated = |k: f64| self.average(k, |data, x| data.ln_likelihood(x).ln_density.exp()).ln();
        self.interpolant.at(k, &integrated).unwrap_or_else(|| self.ln_densities.at(k, || integrated(k)))
    }

    fn cdf(&self, x: f64) -> f64 {
        self.tails(x.into()).below
    }

    fn sf(&self, x: f64) -> f64 {
        self.tails(x.into()).above
    }

    fn tails(&self, x: Position) -> Tails {
        let k = x.floor();
        if k < 0.0 {
            return Tails::BEFORE;
        }
        let Ok(threshold) = M::threshold(k, self.size) else { return Tails::AFTER };
        self.tails.at(k, || Tails {
            below: self.average(k, |_, x| threshold.tails(x).above),
            above: self.average(k, |_, x| threshold.tails(x).below),
        })
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(self.posterior.mean()?.map(|mean| self.size * mean))
    }

    fn sd(&self) -> Result<Option<f64>> {
        // The variance at a known parameter, plus that of the count's mean.
        let Some(spread) = self.posterior.sd()? else { return Ok(None) };
        let within = self.posterior.expect(&|x| self.size * M::unit_variance(x.get()), &[])?;
        Ok(Some(within.sqrt().hypot(self.size * spread)))
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn landscape(&self) -> Result<Arc<Landscape>> {
        self.landscape.get_or_init(|| Landscape::of(self).map(Arc::new)).clone()
    }

    fn draw(&self, generator: &mut dyn Rng) -> Result<f64> {
        M::count_given(self.posterior.draw(generator)?, self.size)?.draw(generator)
    }
}
