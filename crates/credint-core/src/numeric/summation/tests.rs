use std::cell::Cell;
use std::f64::consts::PI;

use super::sum;
use crate::Error;
use crate::numeric::assert::close;

const INFINITY: f64 = f64::INFINITY;

#[test]
fn every_term_counts_once_at_any_length() {
    for last in [0.0, 1.0, 127.0, 128.0, 129.0, 130.0, 1000.0, 65_537.0] {
        let squares = last * (last + 1.0) * (2.0 * last + 1.0) / 6.0;
        close(sum(0.0, last, &[], &|k| k * k).unwrap(), squares, 1e-14);
        close(sum(0.0, last, &[-4.0, 0.5, 77.0, 77.0, 1e9], &|k| k * k).unwrap(), squares, 1e-14);
    }
}

#[test]
fn a_trillion_terms_take_a_few_thousand() {
    let count = Cell::new(0);
    let reciprocal = |k: f64| {
        assert!((1.0..=1e12).contains(&k) && k.fract() == 0.0, "{k} is no term");
        count.set(count.get() + 1);
        1.0 / k
    };
    // The harmonic number, from mpmath.
    close(sum(1.0, 1e12, &[], &reciprocal).unwrap(), 28.208_236_780_830_582, 1e-13);
    assert!(count.get() < 50_000, "{count:?}");
}

#[test]
fn infinite_ranges() {
    close(sum(0.0, INFINITY, &[], &|k| (-k / 1e6).exp()).unwrap(), -1.0 / (-1e-6f64).exp_m1(), 1e-13);
    close(sum(1.0, INFINITY, &[], &|k| k.powi(-4)).unwrap(), PI.powi(4) / 90.0, 1e-13);
    close(sum(-INFINITY, 0.0, &[], &f64::exp2).unwrap(), 2.0, 1e-15);
    // By Poisson's formula, a wide bell sums to its integral.
    let bell = |k: f64| (-((k - 3e9) / 1e4).powi(2)).exp();
    close(sum(-INFINITY, INFINITY, &[3e9 - 2e4, 3e9, 3e9 + 2e4], &bell).unwrap(), 1e4 * PI.sqrt(), 1e-13);
}

#[test]
fn a_heavy_tail_diverges_or_is_refused() {
    assert_eq!(sum(1.0, INFINITY, &[], &|k| 1.0 / k), Ok(INFINITY));
    assert_eq!(sum(1.0, INFINITY, &[], &|k| -k.sqrt()), Ok(-INFINITY));
    assert_eq!(sum(1.0, INFINITY, &[], &|k| k.powf(-1.1)), Err(Error::Accuracy("a sum over a heavy tail")));
}
