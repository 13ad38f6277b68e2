use std::f64::consts::SQRT_2;

use super::{Rising, find_root, middle};
use crate::Error;
use crate::numeric::assert::close;

const LINE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// The root, and how many values it took.
fn solve(bracket: (f64, f64), guess: f64, f: impl Fn(f64) -> Rising) -> (f64, usize) {
    let mut count = 0;
    let root = find_root("a root", bracket, guess, 0.0, |x| {
        assert!(bracket.0 < x && x < bracket.1, "{x} is not inside the bracket");
        count += 1;
        Ok(f(x))
    });
    (root.unwrap().get(), count)
}

#[test]
fn newton_finds_more_digits_than_a_double_holds() {
    let square = |x: f64| Ok(Rising { value: x.mul_add(x, -2.0), slope: 2.0 * x });
    let root = find_root("a root", (0.0, 2.0), 1.0, 0.0, square).unwrap();
    assert_eq!(root.get(), SQRT_2);
    // √2 less its nearest double, from mpmath.
    close(root.rest(), -9.667_293_313_452_913e-17, 1e-12);
}

#[test]
fn newton_and_secants_beat_bisection() {
    let omega = 0.567_143_290_409_783_8;
    let value = |x: f64| x - (-x).exp();
    let (root, count) = solve((0.0, 1.0), 0.9, |x| Rising { value: value(x), slope: 1.0 + (-x).exp() });
    close(root, omega, f64::EPSILON);
    assert!(count <= 6, "{count}");
    let (root, count) = solve((0.0, 1.0), 0.9, |x| value(x).into());
    close(root, omega, 2.0 * f64::EPSILON);
    assert!(count <= 12, "{count}");
}

#[test]
fn a_jump_is_pinned_at_any_scale_with_no_guess() {
    for jump in [-1e300, -3.0, -1e-200, 1e-300, 0.1, 7e150] {
        let (root, count) = solve(LINE, f64::NAN, |x| (if x < jump { -1.0 } else { 1.0 }).into());
        close(root, jump, f64::EPSILON);
        assert!(count <= 132, "{count} values for {jump:e}");
    }
}

#[test]
fn a_power_law_takes_one_long_step() {
    let ln_ratio = |x: f64| Rising { value: (x / 1e-200).ln(), slope: 1.0 / x };
    let (root, count) = solve((0.0, 1.0), 0.5, ln_ratio);
    close(root, 1e-200, 2.0 * f64::EPSILON);
    assert!(count <= 4, "{count}");
}

#[test]
fn steps_that_diverge_give_way_to_bisection() {
    // From this far out, Newton's method alone runs off to infinity.
    let (root, _) =
        solve(LINE, 50.0, |x| Rising { value: (x - 3.0).atan(), slope: 1.0 / (1.0 + (x - 3.0).powi(2)) });
    close(root, 3.0, f64::EPSILON);
}

#[test]
fn a_function_of_one_sign_leads_to_an_end() {
    close(solve((2.0, 5.0), 3.0, |x| x.into()).0, 2.0, f64::EPSILON);
    close(solve((2.0, 5.0), 3.0, |x| (x - 9.0).into()).0, 5.0, f64::EPSILON);
}

#[test]
fn a_nan_or_an_error_ends_the_search() {
    assert_eq!(find_root("it", LINE, 1.0, 0.0, |_| Ok(f64::NAN.into())), Err(Error::Accuracy("it")));
    assert_eq!(find_root("it", LINE, 1.0, 0.0, |_| Err(Error::NeedsDraws)), Err(Error::NeedsDraws));
}

#[test]
fn the_middle_is_by_value_or_by_order() {
    assert_eq!(middle(f64::MAX, f64::MAX, false), f64::MAX);
    assert_eq!(middle(1.0, 16.0, false), 8.5);
    assert_eq!(middle(1.0, 16.0, true), 4.0);
    assert_eq!(middle(-16.0, -1.0, true), -4.0);
    assert_eq!(middle(-5.0, 5.0, true), 0.0);
}
