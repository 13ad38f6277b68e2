use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::OnePeak;
use crate::numeric::assert::close;
use crate::{Interval, Mass, Support};

fn poisson(mean: f64) -> OnePeak<impl Fn(f64) -> f64> {
    let ratio = move |k: f64| mean / (k + 1.0);
    OnePeak { support: Support::integer(0.0, f64::INFINITY), near_peak: mean, variance: mean, ratio }
}

fn binomial(n: f64, p: f64) -> OnePeak<impl Fn(f64) -> f64> {
    let ratio = move |k: f64| (n - k) * p / ((k + 1.0) * (1.0 - p));
    OnePeak {
        support: Support::integer(0.0, n),
        near_peak: (n + 1.0) * p,
        variance: n * p * (1.0 - p),
        ratio,
    }
}

fn mass(value: f64) -> Mass {
    Mass::new(value).unwrap()
}

#[test]
fn it_answers_99_in_100_counts_with_an_sd_under_100() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut declined = 0;
    for i in 0..500 {
        let size = 10f64.powf(random.random_range(-1.0..3.99));
        let mass = mass([0.5, 0.8, 0.9, 0.95, 0.99][i % 5]);
        declined += u32::from(poisson(size).intervals(mass).is_none());
        declined += u32::from(binomial(size.ceil(), random.random()).intervals(mass).is_none());
    }
    assert!(declined <= 10, "{declined} of 1000");
}

#[test]
fn its_answer_is_that_of_the_listed_probabilities() {
    // In 256ths, the probabilities of 0 to 4 are 81, 108, 54, 12 and 1.
    let found = binomial(4.0, 0.25).intervals(mass(0.92)).unwrap();
    assert_eq!(found.median, 1.0);
    assert_eq!(found.equal_tailed, Interval::between(0.0, 3.0));
    assert_eq!(found.hpd.span(), Interval::between(0.0, 2.0));
    close(found.hpd.mass(), 243.0 / 256.0, 1e-15);
}

#[test]
fn it_declines_a_tie_a_wide_count_and_an_extreme_mass() {
    // Either 1 or 3 would complete the region.
    assert!(binomial(4.0, 0.5).intervals(mass(0.5)).is_none());
    assert!(poisson(2e4).intervals(mass(0.95)).is_none());
    assert!(poisson(3.3).intervals(mass(1.0 - 1e-9)).is_none());
}
