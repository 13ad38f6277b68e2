use std::f64::consts::PI;

use crate::numeric::assert::{close, near};
use crate::numeric::{Mesh, NODES, Nodes};
use crate::{Error, Exponential, Position, Result};

const INFINITY: f64 = f64::INFINITY;
const FAILURE: Result<f64> = Err(Error::Accuracy("an integral"));

fn plain(lower: f64, upper: f64) -> Mesh {
    Mesh::new(lower, upper, [], Vec::new())
}

fn integral(mesh: &Mesh, f: impl Fn(f64) -> f64) -> Result<f64> {
    let (from, to) = mesh.range();
    mesh.integrate(from, to, |x, ln_step| f(x.get()) * ln_step.exp())
}

/// For an integrand that leaves the range of doubles, given by its log.
fn integral_of_exp(mesh: &Mesh, ln: impl Fn(Position) -> f64) -> Result<f64> {
    let (from, to) = mesh.range();
    mesh.integrate(from, to, |x, ln_step| (ln(x) + ln_step).exp())
}

#[test]
fn smooth_and_oscillating_functions() {
    close(integral(&plain(0.0, 1.0), |x| 4.0 / (1.0 + x * x)).unwrap(), PI, 1e-14);
    // The tolerance is a share of the integral of the absolute value, here about 64.
    near(integral(&plain(0.0, 100.0), f64::sin).unwrap(), 1.0 - 100f64.cos(), 64e-13);
    close(integral(&plain(1e-200, 1e200), f64::recip).unwrap(), 400.0 * 10f64.ln(), 1e-13);
}

#[test]
fn a_part_of_the_range() {
    let mesh = Mesh::new(0.0, 10.0, [4.0.into()], vec![1.0, 2.5, 7.0]);
    let square = |x: Position, ln_step: f64| x.get().powi(2) * ln_step.exp();
    close(mesh.integrate(2.0.into(), 5.0.into(), square).unwrap(), 39.0, 1e-14);
    assert_eq!(mesh.integrate(2.0.into(), 2.0.into(), square), Ok(0.0));
}

#[test]
fn kinks_and_jumps_are_found_without_a_break() {
    close(integral(&plain(0.0, 1.0), |x| (x - 0.3).abs()).unwrap(), 0.29, 1e-12);
    close(integral(&plain(0.0, 1.0), |x| f64::from(x > 0.3)).unwrap(), 0.7, 1e-12);
}

#[test]
fn poles_at_either_end() {
    close(integral(&plain(0.0, 1.0), f64::ln).unwrap(), -1.0, 1e-13);
    // At the least order, half of the integral is nearer to the pole than 1e-300.
    for order in [0.5, 0.05, 1e-3] {
        let at_zero = integral_of_exp(&plain(0.0, 1.0), |x| (order - 1.0) * x.ln());
        let at_one = integral_of_exp(&plain(0.0, 1.0), |x| (order - 1.0) * Position::ONE.minus(x).ln());
        close(at_zero.unwrap(), 1.0 / order, 1e-12);
        close(at_one.unwrap(), 1.0 / order, 1e-12);
    }
}

#[test]
fn a_pole_at_an_inner_break() {
    let mesh = Mesh::new(0.0, 5.0, [1.0.into()], Vec::new());
    close(integral_of_exp(&mesh, |x| -0.5 * x.minus(1.0).abs().ln()).unwrap(), 6.0, 1e-13);
}

#[test]
fn infinite_ranges_with_light_and_heavy_tails() {
    let line = plain(-INFINITY, INFINITY);
    close(integral(&line, |x| (-x * x).exp()).unwrap(), PI.sqrt(), 1e-13);
    close(integral_of_exp(&line, |x| -2.0 * x.get().hypot(1.0).ln()).unwrap(), PI, 1e-13);
    close(integral(&plain(-INFINITY, 2.0), f64::exp).unwrap(), 2f64.exp(), 1e-13);
    // A thousandth of this lies beyond 1e300.
    close(integral_of_exp(&plain(1.0, INFINITY), |x| -1.01 * x.ln()).unwrap(), 100.0, 1e-12);
    // Γ(0.01), from mpmath, has both a pole and a tail.
    let gamma = integral_of_exp(&plain(0.0, INFINITY), |x| -0.99 * x.ln() - x.get());
    close(gamma.unwrap(), 99.432_585_119_150_6, 1e-12);
}

#[test]
fn marks_show_a_narrow_peak() {
    let marks = (-4..=4).map(|i| 700.0 + 2e-6 * f64::from(i)).collect();
    let mesh = Mesh::new(-INFINITY, INFINITY, [], marks);
    let found = integral_of_exp(&mesh, |x| -(x.minus(700.0) / 1e-6).powi(2));
    close(found.unwrap(), 1e-6 * PI.sqrt(), 1e-13);
}

#[test]
fn a_divergent_power_law_is_infinite() {
    assert_eq!(integral_of_exp(&plain(1.0, INFINITY), |x| -x.ln()), Ok(INFINITY));
    assert_eq!(integral_of_exp(&plain(0.0, 1.0), |x| -x.ln()), Ok(INFINITY));
    assert_eq!(integral(&plain(1.0, INFINITY), |x| -x.powf(-0.5)), Ok(-INFINITY));
}

#[test]
fn slight_noise_is_accepted_and_more_is_an_error() {
    // The last bits of x, mixed, as a number from −1/2 to 1/2.
    let noise = |x: f64| (x.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 11) as f64 / 2f64.powi(53) - 0.5;
    close(integral(&plain(1.0, 2.0), |x| x + 1e-9 * noise(x)).unwrap(), 1.5, 1e-9);
    assert_eq!(integral(&plain(1.0, 2.0), |x| x + 1e-3 * noise(x)), FAILURE);
}

#[test]
fn what_cannot_be_resolved_is_an_error() {
    assert_eq!(integral(&plain(0.0, 1.0), |x| (0.5 - x).sqrt()), FAILURE);
    assert_eq!(integral(&plain(1.0, 2.0), |x| (1e9 * x).sin()), FAILURE);
    assert_eq!(integral(&plain(0.0, INFINITY), |_| f64::NAN), FAILURE);
}

#[test]
fn each_of_several_integrals_has_its_own_tolerance() {
    let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
        values[0] = nodes.ln_step.map(f64::exp);
        values[1] = std::array::from_fn(|i| 1e-100 * (nodes.ln_step[i] - 0.5 * nodes.x[i].ln()).exp());
    };
    let sums = plain(0.0, 1.0).integrate_many(2, &mut integrand).unwrap();
    close(sums[0], 1.0, 1e-13);
    close(sums[1], 2e-100, 1e-13);
}

#[test]
fn the_tails_at_the_nodes_are_those_of_the_density() {
    let exponential = Exponential::new(1.0).unwrap();
    let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
        values[0] = nodes.density(&exponential);
        for (x, tails) in nodes.x.iter().zip(nodes.tails(&exponential, &values[0], 0.0)) {
            close(tails.below, -(-x.get()).exp_m1(), 1e-12);
            close(tails.above, (-x.get()).exp(), 1e-12);
        }
    };
    let mesh = Mesh::new(0.5, 60.0, [], vec![1.0, 2.0, 4.0]);
    close(mesh.integrate_many(1, &mut integrand).unwrap()[0], (-0.5f64).exp(), 1e-13);
}
