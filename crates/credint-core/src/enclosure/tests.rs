use rand::{RngExt, SeedableRng};

use super::Enclosure;
use crate::Jet;
use crate::numeric::assert::close;

/// The same expression in both kinds of number.
macro_rules! both {
    ($x:ident, $c:ident => $body:expr) => {
        (
            (|$x: Jet| {
                let $c = |constant: f64| Jet::from(constant);
                $body
            }) as fn(Jet) -> Jet,
            (|$x: Enclosure| {
                let $c = |constant: f64| Enclosure::from(constant);
                $body
            }) as fn(Enclosure) -> Enclosure,
        )
    };
}

#[test]
fn the_bounds_hold_every_value_and_slope() {
    let functions = [
        both!(x, c => ((-x * x).exp() + c(3.0) * (-(x - c(1.0)).pow(c(2.0)) / c(0.01)).exp()).ln()),
        both!(x, c => x.pow(c(3.0)) / (c(1.0) + x.abs()) - (c(4.0) * x).cos()),
        both!(x, c => x.pow(c(-3.0)).min(x.pow(c(-2.0))) + x.step()),
        both!(x, c => (x.abs().pow(c(700.0)) * (c(-900.0) * x.abs()).exp()).ln() + c(2.0).pow(x)),
        both!(x, c => (x * x * x - x).cos() / (x - c(0.5))),
        both!(x, c => x.abs().pow(c(0.5)) * (c(1.0) + x.exp()).ln().pow(c(-1.5))),
    ];
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
    for (i, (at_point, over_range)) in functions.into_iter().enumerate() {
        for _ in 0..2000 {
            let (lower, width) = (random.random_range(-4.0..4.0), 10f64.powf(random.random_range(-4.0..1.0)));
            let bounds = over_range(Enclosure::variable(lower, lower + width));
            let y = at_point(Jet::variable((lower + width * random.random::<f64>()).into(), 1.0));
            let holds = |least: f64, most: f64, y: f64| (least - y).max(y - most) <= 1e-9 * (1.0 + y.abs());
            assert!(holds(bounds.least(), bounds.most(), y.get()), "{i} from {lower}: {y:?} in {bounds:?}");
            assert!(holds(bounds.slope().least, bounds.slope().most, y.slope()), "{i}: {y:?} in {bounds:?}");
        }
    }
}

#[test]
fn one_function_has_its_exact_range() {
    let range = |y: Enclosure| (y.least(), y.most());
    let x = Enclosure::variable(-2.0, 3.0);
    assert_eq!(range(x.pow(2.0.into())), (0.0, 9.0));
    assert_eq!(range(x.pow(3.0.into())), (-8.0, 27.0));
    assert_eq!(range(x.abs()), (0.0, 3.0));
    assert_eq!(range(x.cos()), (3f64.cos(), 1.0));
    assert_eq!(range(x.exp()), ((-2f64).exp(), 3f64.exp()));
    assert_eq!(range(x.min(1.0.into())), (-2.0, 1.0));
    assert_eq!(range(x.step()), (0.0, 1.0));
    assert_eq!(range(x.ln()), (f64::NEG_INFINITY, 3f64.ln()));
    assert_eq!(range(Enclosure::from(1.0) / x), (f64::NEG_INFINITY, f64::INFINITY));
    assert_eq!(range(Enclosure::from(1.0) / Enclosure::variable(-4.0, -2.0)), (-0.5, -0.25));
    assert_eq!(range(Enclosure::from(0.0) * Enclosure::variable(0.0, f64::INFINITY)), (0.0, 0.0));
}

#[test]
fn a_sum_of_exponentials_keeps_its_log_beyond_doubles() {
    let x = Enclosure::variable(5000.0, 5001.0);
    let y = ((-x).exp() + Enclosure::from(3.0) * (-x).exp()).ln();
    close(y.least(), 4f64.ln() - 5001.0, 1e-15);
    close(y.most(), 4f64.ln() - 5000.0, 1e-15);
    close(y.slope().least, -1.0, 1e-15);
    close(y.slope().most, -1.0, 1e-15);
}
