use std::f64::consts::PI;

use super::{FAILURE, Table};
use crate::numeric::Mesh;
use crate::numeric::assert::{close, near};
use crate::{Position, Univariate};

/// What a table promises of a log density, and so relatively of a tail.
const PROMISED: f64 = 1e-11;

fn line() -> Mesh {
    Mesh::new(f64::NEG_INFINITY, f64::INFINITY, [], vec![-4.0, -2.0, 0.0, 2.0, 4.0])
}

fn logistic(x: Position) -> f64 {
    -x.get().abs() - 2.0 * (-x.get().abs()).exp().ln_1p()
}

#[test]
fn a_light_tailed_density_keeps_its_values_slopes_and_tails() {
    let table = Table::new(&line(), &logistic).unwrap();
    for x in [-50.0, -3.3, 0.0, 0.7, 12.0, 50.0] {
        near(table.ln_density(x), logistic(x.into()), PROMISED);
        near(table.tangent(x.into()).slope, -(x / 2.0).tanh(), 1e-9);
        close(table.cdf(x), 1.0 / (1.0 + (-x).exp()), PROMISED);
        close(table.sf(x), 1.0 / (1.0 + x.exp()), PROMISED);
    }
    close(table.quantile(0.975).unwrap(), 39f64.ln(), PROMISED);
}

#[test]
fn a_heavy_tail_goes_on_as_a_power_law() {
    let cauchy = |x: Position| -PI.ln() - 2.0 * x.get().hypot(1.0).ln();
    let table = Table::new(&line(), &cauchy).unwrap();
    for x in [0.5, 30.0, 1e6, 1e20, 1e100] {
        close(table.ln_density(-x), cauchy(x.into()), PROMISED);
        close(table.sf(x), x.recip().atan() / PI, 1e-9);
    }
}

#[test]
fn poles_keep_their_mass() {
    let arcsine = |x: Position| -PI.ln() - 0.5 * (x.ln() + Position::ONE.minus(x).ln());
    let table = Table::new(&Mesh::new(0.0, 1.0, [], vec![0.25, 0.5, 0.75]), &arcsine).unwrap();
    for distance in [0.3f64, 1e-5, 1e-30] {
        let tail = 2.0 / PI * distance.sqrt().asin();
        close(table.cdf(distance), tail, 1e-9);
        close(table.tails(Position::ONE - distance).above, tail, 1e-9);
    }
}

#[test]
fn a_jump_belongs_to_the_piece_above_it() {
    let steps = |x: Position| if x < Position::ONE { 0.25f64.ln() } else { 0.75f64.ln() };
    let table = Table::new(&Mesh::new(0.0, 2.0, [Position::ONE], Vec::new()), &steps).unwrap();
    close(table.ln_density(1f64.next_down()).exp(), 0.25, PROMISED);
    close(table.ln_density(1.0).exp(), 0.75, PROMISED);
    close(table.cdf(1.5), 0.625, PROMISED);
    assert_eq!(table.breaks(), [1.0]);
}

#[test]
fn only_the_tail_asked_for_goes_on_as_an_exponential() {
    let table = Table::new(&line(), &logistic).unwrap().with_exponential_tails([false, true]);
    close(table.ln_density(1e5), -1e5, 1e-9);
    assert_eq!(table.ln_density(-1e5), f64::NEG_INFINITY);
}

#[test]
fn a_density_that_lacks_mass_or_values_is_refused() {
    assert_eq!(Table::new(&line(), &|x| logistic(x) - 1e-6).unwrap_err(), FAILURE);
    let broken = |x: Position| if (0.5..1.0).contains(&x.get()) { f64::NAN } else { logistic(x) };
    assert_eq!(Table::new(&line(), &broken).unwrap_err(), FAILURE);
}
