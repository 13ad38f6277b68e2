//! Random draws, against the closed forms that they should follow.

use std::sync::Arc;

use credint_core::simulate::{Sampler, Seed, sample};
use credint_core::*;
use rand::distr::Distribution;
use rand::rngs::{SmallRng, Xoshiro128PlusPlus};
use rand::{Rng, RngExt, SeedableRng};

const DRAWS: usize = 40_000;

#[track_caller]
fn assert_drawn_from(drawn: &dyn Univariate, truth: &dyn Univariate) {
    assert_follows(sample(drawn, DRAWS, Seed(1)).unwrap(), truth);
}

/// Kolmogorov's statistic passes 2 in one sample of 1,500.
#[track_caller]
fn assert_follows(mut draws: Vec<f64>, truth: &dyn Univariate) {
    draws.sort_by(f64::total_cmp);
    let gap = |(rank, &x): (usize, &f64)| (truth.cdf(x) - (rank as f64 + 0.5) / DRAWS as f64).abs();
    let statistic = draws.iter().enumerate().map(gap).fold(0.0, f64::max) * (DRAWS as f64).sqrt();
    assert!(statistic < 2.0, "{statistic}");
}

#[test]
fn poles_at_both_ends() {
    let density = LogDensity::from_jets(|x| -0.7 * x.ln() - 0.4 * (1.0 - x).ln(), 0.0, 1.0, &[]).unwrap();
    assert_drawn_from(&density, &Beta::new(0.3, 0.6).unwrap());
}

#[test]
fn heavy_tails() {
    let density = LogDensity::from_jets(|x| -(x * x).ln_1p(), f64::NEG_INFINITY, f64::INFINITY, &[]).unwrap();
    assert_drawn_from(&density, &StudentT::new(1.0, 0.0, 1.0).unwrap());
}

#[test]
fn a_remote_tail() {
    let exponential = || Exponential::new(2.0).unwrap();
    let far = Truncated::new(exponential(), 1000.0, f64::INFINITY).unwrap();
    assert_drawn_from(&far, &Affine::new(exponential(), 1.0, 1000.0).unwrap());
}

#[test]
fn a_sampler_takes_any_generator_and_any_distribution() {
    let gamma = Gamma::new(2.5, 3.0).unwrap();
    let borrowed = Sampler::new(&gamma);
    assert_follows(SmallRng::seed_from_u64(1).sample_iter(borrowed).take(DRAWS).collect(), &gamma);

    let shared: SharedUnivariate = Arc::new(Laplace::new(1.0, 2.0).unwrap());
    let generator: &mut dyn Rng = &mut Xoshiro128PlusPlus::seed_from_u64(1);
    assert_follows(Sampler::new(shared.clone()).sample_iter(generator).take(DRAWS).collect(), &shared);
}

#[test]
fn a_sampler_gives_nan_where_a_draw_fails() {
    struct Broken;

    impl Univariate for Broken {
        fn support(&self) -> Support {
            Support::UNIT
        }

        fn ln_density(&self, _: f64) -> f64 {
            0.0
        }

        fn cdf(&self, _: f64) -> f64 {
            f64::NAN
        }
    }

    let mut generator = SmallRng::seed_from_u64(1);
    assert!(Broken.draw(&mut generator).is_err());
    assert!(generator.sample(Sampler::new(Broken)).is_nan());
}
