use std::f64::consts::PI;

use super::{Tail, first_integer, quantile};
use crate::numeric::assert::close;
use crate::{Binomial, Error, Exponential, Mixture, StudentT, Uniform};

#[test]
fn quantiles_match_closed_forms_with_any_marks() {
    let exponential = Exponential::new(2.0).unwrap();
    let cauchy = StudentT::new(1.0, 0.0, 1.0).unwrap();
    for marks in [&[][..], &[-5.0, 0.1, 1.0, 1e4]] {
        for p in [1e-100, 1e-9, 0.3, 0.9] {
            close(quantile(&exponential, Tail::Below(p), marks).unwrap(), -(-p).ln_1p() / 2.0, 1e-13);
            close(quantile(&exponential, Tail::Above(p), marks).unwrap(), -p.ln() / 2.0, 1e-13);
            close(quantile(&cauchy, Tail::Above(p), marks).unwrap(), 1.0 / (PI * p).tan(), 1e-13);
        }
    }
}

#[test]
fn the_ends_of_the_support_and_of_doubles() {
    let exponential = Exponential::new(2.0).unwrap();
    assert_eq!(quantile(&exponential, Tail::Below(0.0), &[]), Ok(0.0));
    assert_eq!(quantile(&exponential, Tail::Below(1.0), &[]), Ok(f64::INFINITY));
    assert!(matches!(quantile(&exponential, Tail::Below(1.5), &[]), Err(Error::Parameter { .. })));
    // This tail falls as x^(−1/100), so the quantile is near −1e970.
    let heavy = StudentT::new(0.01, 0.0, 1.0).unwrap();
    assert_eq!(quantile(&heavy, Tail::Below(1e-10), &[]), Ok(f64::NEG_INFINITY));
}

#[test]
fn a_tie_gives_the_least_solution() {
    let parts = [(0.5, Uniform::new(0.0, 1.0).unwrap()), (0.5, Uniform::new(5.0, 6.0).unwrap())];
    close(quantile(&Mixture::new(parts).unwrap(), Tail::Below(0.5), &[]).unwrap(), 1.0, 1e-14);
    // The cdf is 1/8 at 0 and 1/2 at 1.
    let coins = Binomial::new(3.0, 0.5).unwrap();
    for (p, expected) in [(0.125, 0.0), (0.126, 1.0), (0.5, 1.0), (0.501, 2.0)] {
        assert_eq!(quantile(&coins, Tail::Below(p), &[]), Ok(expected));
    }
}

#[test]
fn the_first_integer_is_exact_up_to_the_limit_of_doubles() {
    for first in [0.0, 1.0, 17.0, 123_456_789_012_345.0] {
        assert_eq!(first_integer(-1.0, f64::INFINITY, |k| k >= first), Ok(first));
        assert_eq!(first_integer(f64::NEG_INFINITY, 0.0, |k| k >= -first), Ok(-first));
    }
    assert!(matches!(first_integer(-1.0, f64::INFINITY, |k| k >= 1e17), Err(Error::Accuracy(_))));
}

#[test]
fn a_huge_first_integer_takes_few_probes() {
    for first in [3e15, 8e15] {
        let probes = std::cell::Cell::new(0);
        let reached = |k: f64| {
            probes.set(probes.get() + 1);
            assert!(probes.get() <= 120, "too many probes for {first:e}");
            k >= first
        };
        assert_eq!(first_integer(-1.0, f64::INFINITY, reached), Ok(first));
    }
}
