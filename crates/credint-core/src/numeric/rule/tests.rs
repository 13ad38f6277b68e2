use super::{ABSCISSAE, GAUSS, KRONROD, PARTIAL, gauss, weigh};
use crate::numeric::assert::{close, near};

#[test]
fn each_rule_is_exact_up_to_its_degree() {
    for (weights, degree) in [(GAUSS, 19), (KRONROD, 31)] {
        for power in 0..=degree {
            let exact = if power % 2 == 0 { 2.0 / f64::from(power + 1) } else { 0.0 };
            near(weigh(&weights, &ABSCISSAE.map(|x| x.powi(power))), exact, 5e-16);
        }
    }
    close(gauss(3.0).map(|(x, weight)| weight * x.powi(19)).sum(), 3f64.powi(20) / 20.0, 1e-14);
}

#[test]
fn the_partial_weights_integrate_up_to_each_node() {
    for (i, end) in ABSCISSAE.into_iter().enumerate() {
        let integral = PARTIAL.iter().zip(ABSCISSAE).map(|(row, x)| row[i] * x.exp()).sum();
        near(integral, end.exp() - (-1f64).exp(), 1e-14);
    }
}
