//! The references are from mpmath, at 60 digits or more.

use super::*;
use crate::numeric::assert::{close, near};

#[test]
fn the_log_of_the_gamma_function() {
    let cases = [
        (1e-30, 69.07755278982137),
        (0.5, 0.5723649429247001),
        (3.7, 1.428072326665388),
        (1e15, 3.353877639491067e16),
    ];
    for (x, expected) in cases {
        close(ln_gamma(x), expected, 1e-15);
    }
}

#[test]
fn the_error_of_stirlings_formula() {
    // Below 12 it is a difference of terms up to 30, and is added to others as large.
    near(stirling_error(0.5), 0.15342640972002736, 1e-15);
    near(stirling_error(11.9), 0.00700115605153421, 1e-14);
    for (x, expected) in
        [(12.0, 0.00694284010720953), (100.0, 0.0008333305556349147), (1e12, 8.333333333333334e-14)]
    {
        close(stirling_error(x), expected, 1e-15);
    }
}

#[test]
fn a_rising_factorial_keeps_its_digits_for_a_huge_start() {
    let cases = [
        (0.3, 2.5, 2.4308368079845115),
        (12.0, 0.5, -0.010413658831440293),
        (50.0, 200.0, 201.5534258410166),
        (1e6, 0.5, -1.2499999999999478e-7),
        (1e15, 3.0, 2.9999999999999975e-15),
    ];
    for (x, k, expected) in cases {
        close(ln_rising_excess(x, k), expected, 4e-15);
    }
}

#[test]
fn the_log_of_the_beta_function() {
    let cases = [
        (0.5, 0.5, 1.1447298858494002),
        (1e-10, 3.0, 23.025850929790458),
        (9.0, 5.0, -8.769507120030227),
        (1e12, 2.5, -68.79286991935032),
        (1e9, 1e9, -1386294370.2160115),
    ];
    for (a, b, expected) in cases {
        close(ln_beta(a, b), expected, 1e-14);
        assert_eq!(ln_beta(a, b), ln_beta(b, a));
    }
}

#[test]
fn a_log_less_its_tangent_on_both_sides_of_the_series() {
    let cases = [
        (1e-20, -5e-41),
        (-1e-5, -5.0000333335833364e-11),
        (0.25, -0.026856448685790246),
        (-0.25, -0.03768207245178093),
        (0.26, -0.02888827903661337),
        (-0.999, -5.908755278982136),
        (40.0, -36.28642793329569),
    ];
    for (x, expected) in cases {
        close(ln_1p_minus(x), expected, 2e-15);
        close(fall_from_mode(3.0, 1.0 + x, x), 3.0 * expected, 4e-15);
    }
}

#[test]
fn both_tails_keep_their_digits() {
    let cases = [
        (beta_tails(9.0, 5.0, 0.5), 0.1334228515625, 0.8665771484375),
        (beta_tails(9.0, 5.0, 1e-10), 7.149999997426002e-88, 1.0),
        (beta_tails(2.0, 300.0, 0.75), 1.0, 5.446418895132518e-179),
        (beta_tails(1e-8, 2.0, 0.25), 0.9999999936370564, 6.362943619080381e-9),
        (gamma_tails(3.0, 2.0), 0.32332358381693654, 0.6766764161830635),
        (gamma_tails(3.0, 500.0), 1.0, 8.941414636224381e-213),
        (gamma_tails(100.0, 10.0), 5.398589728139581e-63, 1.0),
        (gamma_tails(1e-8, 1e-9), 0.9999997985395185, 2.0146048151952996e-7),
        (normal_tails(-30.0), 4.906713927148187e-198, 1.0),
        (normal_tails(0.5), 0.6914624612740131, 0.3085375387259869),
        (normal_tails(9.0), 1.0, 1.1285884059538405e-19),
    ];
    for (tails, below, above) in cases {
        // A tail is the exponential of a log, and has that log's rounding.
        let tolerance = |tail: f64| 2e-15 * (1.0 - tail.ln());
        close(tails.below, below, tolerance(below));
        close(tails.above, above, tolerance(above));
    }
    close(normal_quantile(4.906713927148187e-198), -30.0, 1e-15);
    close(normal_quantile(0.6914624612740131), 0.5, 1e-15);
}

#[test]
fn logs_of_numbers_beyond_doubles() {
    close(ln_sum_exp([-5000.0, -5000.0, f64::NEG_INFINITY].into_iter()), 2f64.ln() - 5000.0, 1e-15);
    assert_eq!(ln_sum_exp(std::iter::empty()), f64::NEG_INFINITY);
    assert_eq!(ln_sum_exp([1.0, f64::INFINITY].into_iter()), f64::INFINITY);
    assert_eq!((times_ln(0.0, f64::NEG_INFINITY), times_ln(2.0, 3.0)), (0.0, 6.0));
    close(times_exp_in_halves(1e-300, 500.0 * 10f64.ln()), 1e200, 1e-12);
}
