use super::{HIGH_DEGREE, Series};
use crate::Position;
use crate::numeric::assert::{close, near};
use crate::numeric::{Cell, Interpolant};

/// The series of `f` through every `stride`-th point of a cell whose only finite break is zero.
fn fit(lower: f64, upper: f64, stride: usize, f: impl Fn(f64) -> f64) -> Series {
    let cell = Cell {
        lower: lower.into(),
        upper: upper.into(),
        behind: f64::NEG_INFINITY.into(),
        ahead: f64::INFINITY.into(),
    };
    let blank = Series::on(cell);
    let values: Vec<f64> = (0..=HIGH_DEGREE).step_by(stride).map(|i| f(blank.point(i).get())).collect();
    blank.through(&values)
}

#[test]
fn a_polynomial_has_its_own_terms_and_no_others() {
    // x³ = (3·T₁ + T₃) / 4.
    let series = fit(-1.0, 1.0, 2, |x| 100.0 + x.powi(3)).trimmed();
    assert_eq!(series.terms.len(), 4);
    for (&term, expected) in series.terms.iter().zip([100.0, 0.75, 0.0, 0.25]) {
        near(term, expected, 2e-14);
    }
}

#[test]
fn a_smooth_function_and_its_slope_are_matched_between_the_points() {
    let series = fit(-2.0, 3.0, 1, f64::sin);
    let points = [-2.0, -1.234, 0.1, 2.9, 3.0];
    for (x, value) in points.into_iter().zip(series.values(&points.map(Position::from))) {
        let tangent = series.tangent(x.into());
        near(value, x.sin(), 1e-14);
        near(tangent.ln_density, x.sin(), 1e-14);
        near(tangent.slope, x.cos(), 1e-12);
    }
}

#[test]
fn a_power_is_straight_across_many_scales() {
    let series = fit(1e-250, 1e200, 2, |x| 3.0 * x.ln());
    for x in [1e-249, 1e-7, 5e180] {
        let tangent = series.tangent(x.into());
        near(tangent.ln_density, 3.0 * x.ln(), 1e-11);
        close(tangent.slope, 3.0 / x, 1e-12);
    }
}

#[test]
fn the_error_tells_a_resolved_function_from_a_rough_one() {
    let wave = |x: f64| (6.0 * x).cos();
    let coarse = fit(-1.0, 1.0, 2, wave);
    let miss = (coarse.tangent(0.3.into()).ln_density - wave(0.3)).abs();
    assert!(1e-12 < miss && miss < coarse.error(), "{miss:e}");
    assert!(fit(-1.0, 1.0, 1, wave).error() < 1e-14);
    assert!(fit(-1.0, 1.0, 1, f64::abs).error() > 1e-4);
}

#[test]
fn an_interpolant_fits_once_and_declines_at_a_kink_or_an_end() {
    let count = std::cell::Cell::new(0);
    let exact = |x: f64| x.ln() + (x - 0.7).abs();
    let f = |x: f64| {
        count.set(count.get() + 1);
        exact(x)
    };
    let interpolant = Interpolant::new(0.0, 1.0, 1e-6);
    for x in [2e-5, 0.01, 0.5, 0.69, 0.99] {
        close(interpolant.at(x, &f).unwrap(), exact(x), 1e-12);
    }
    let so_far = count.get();
    close(interpolant.at(0.500_001, &f).unwrap(), exact(0.500_001), 1e-12);
    assert_eq!(count.get(), so_far);
    for x in [-1.0, 5e-7, 0.7, 1.0 - 5e-7] {
        assert_eq!(interpolant.at(x, &f), None, "{x}");
    }
}
