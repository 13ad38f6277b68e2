use super::Jet;
use crate::Position;
use crate::numeric::assert::{close, near};

fn at(x: f64) -> Jet {
    Jet::variable(x.into(), 1.0)
}

fn tiny() -> Jet {
    Jet::variable((-5000.0).into(), 1.0).exp()
}

#[test]
fn a_log_undoes_an_exponential_that_underflowed() {
    let back = (3.0 * tiny()).sqrt().ln();
    assert!((back.get() - (3f64.ln() - 5000.0) / 2.0).abs() < 1e-12);
    assert_eq!((back.slope(), back.curvature()), (0.5, 0.0));
}

#[test]
fn a_trace_survives_until_the_value_cancels() {
    let almost_one = 1.0 - tiny();
    assert_eq!(almost_one.logit().get(), 5000.0);
    assert_eq!((-almost_one.ln()).ln().get(), -5000.0);
    assert!(((1.0 - almost_one.pow(3.0)).ln().get() - (3f64.ln() - 5000.0)).abs() < 1e-12);
    assert_eq!((almost_one - (1.0 - 2.0 * tiny())).step().get(), 1.0);
}

#[test]
fn derivatives_match_finite_differences_of_plain_doubles() {
    type Pair = (fn(Jet) -> Jet, fn(f64) -> f64);
    let functions: [Pair; 12] = [
        (|x| (x * x).exp(), |x| (x * x).exp()),
        (|x| (x * x + 2.0).ln() - x.ln_1p(), |x| (x * x + 2.0).ln() - x.ln_1p()),
        (|x| x.log10() * x.sqrt(), |x| x.log10() * x.sqrt()),
        (|x| x.sin().pow(1.7), |x| x.sin().powf(1.7)),
        (|x| (-x).pow(-3.0) + x.pow(2.0), |x| x * x - x.powi(-3)),
        (|x| x.pow(x), |x| x.powf(x)),
        (|x| (5.0 * x * x).cos(), |x| (5.0 * x * x).cos()),
        (|x| x.exp() / (x * x - 3.0), |x| x.exp() / (x * x - 3.0)),
        (|x| (x / 2.0).logit(), |x| (x / (2.0 - x)).ln()),
        (|x| (3.0 * x).invlogit(), |x| 1.0 / (1.0 + (-3.0 * x).exp())),
        (|x| (x * x - 0.5).abs() + (x - 0.6).step(), |x| (x * x - 0.5).abs() + f64::from(x > 0.6)),
        (|x| x.exp().min(2.0) * (x * x).max(0.1), |x| x.exp().min(2.0) * (x * x).max(0.1)),
    ];
    // Five-point differences are good to the fourth power of the step, and lose its square to rounding.
    let step = 2f64.powi(-12);
    for (on_jets, on_doubles) in functions {
        for x in [0.25, 0.5, 0.875, 1.0005] {
            let [a, b, value, c, d] = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|i| on_doubles(x + i * step));
            let slope = (8.0 * (c - b) - (d - a)) / (12.0 * step);
            let curvature = (16.0 * (b + c) - (a + d) - 30.0 * value) / (12.0 * step * step);
            let jet = on_jets(at(x));
            near(jet.get(), value, 1e-14 * (1.0 + value.abs()));
            near(jet.slope(), slope, 1e-9 * (1.0 + slope.abs()));
            near(jet.curvature(), curvature, 1e-6 * (1.0 + curvature.abs()));
        }
    }
}

#[test]
fn a_small_step_keeps_derivatives_finite_near_a_pole() {
    let y = Jet::variable(1e-200.into(), 1e-200).ln();
    assert_eq!((y.slope(), y.curvature()), (1.0, -1.0));
}

#[test]
fn values_beyond_doubles_come_back() {
    let x = at(1000.0);
    let huge = x.pow(400.0);
    assert_eq!(huge.get(), f64::INFINITY);
    close(huge.ln_abs(), 1200.0 * 10f64.ln(), 1e-15);
    let back = -huge / x.pow(399.0);
    close(back.get(), -1000.0, 1e-12);
    close(back.slope(), -1.0, 1e-12);
    // ln(2 cosh x) is x here, to far more digits than a double has.
    let sum = (x.exp() + (-x).exp()).ln();
    assert_eq!((sum.get(), sum.slope()), (1000.0, 1.0));
    close((3.0 * x.exp() - x.exp()).ln().get(), 1000.0 + 2f64.ln(), 1e-15);
}

#[test]
fn digits_near_one_are_kept() {
    let almost_one = Jet::variable(Position::ONE - 1e-30, 1.0);
    close(almost_one.logit().get(), 30.0 * 10f64.ln(), 1e-15);
    close((1.0 - almost_one.sqrt()).get(), 0.5e-30, 1e-15);
    close((1.0 - almost_one.pow(7.0)).get(), 7e-30, 1e-15);
    close((at(1e-30).exp() - 1.0).get(), 1e-30, 1e-15);
    close((1.0 - at(1e-20).cos()).get(), 0.5e-40, 1e-15);
    close((at(1e20) / (1.0 + at(1e20))).slope(), 1e-40, 1e-15);
}

#[test]
fn the_branch_changes_only_across_a_kink_a_pole_or_an_edge() {
    let functions: [fn(Jet) -> Jet; 6] =
        [Jet::abs, Jet::ln, Jet::sqrt, Jet::step, |x| 1.0 / x, |x| x.max(0.0)];
    for f in functions {
        assert_eq!(f(at(1.0)).branch(), f(at(2.0)).branch());
        assert_eq!(f(at(-1.0)).branch(), f(at(-2.0)).branch());
        assert_ne!(f(at(-1.0)).branch(), f(at(1.0)).branch());
    }
    assert_eq!(at(-1.0).pow(2.0).exp().branch(), at(1.0).pow(2.0).exp().branch());
}

#[test]
fn what_is_undefined_is_nan() {
    let undefined = at(-1.0).ln();
    for y in [undefined, at(-1.0).sqrt(), undefined.min(0.0), at(0.0).max(undefined), undefined.step()] {
        assert!(y.get().is_nan(), "{y:?}");
    }
}
