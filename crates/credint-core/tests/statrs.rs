//! The adapter gives right answers where statrs itself does not.

use credint_core::{Mass, Univariate, from_statrs, from_statrs_count};
use statrs::distribution::{Beta, Geometric, Gumbel, StudentsT, Triangular};

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-12 * expected.abs(), "{found}, not {expected}");
}

#[test]
fn large_shapes_go_through_our_own_functions() {
    assert_near(from_statrs(Beta::new(1e7, 1e7).unwrap()).unwrap().cdf(0.5), 0.5);
    // The normal quantile plus (z³ + z) / (4 df), and the next term.
    let z: f64 = 1.959963984540054;
    let t = z + (z.powi(3) + z) / 4e7 + (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96e14;
    assert_near(
        from_statrs(StudentsT::new(0.0, 1.0, 1e7).unwrap()).unwrap().upper_quantile(0.025).unwrap(),
        t,
    );
}

#[test]
fn other_families_get_their_regions() {
    // A triangle's region leaves out a similar triangle on each side.
    let span = from_statrs(Triangular::new(0.0, 10.0, 2.0).unwrap())
        .unwrap()
        .hpd(Mass::new(0.96).unwrap())
        .unwrap()
        .span();
    assert_near(span.lower(), 0.4);
    assert_near(span.upper(), 8.4);
    assert_near(
        from_statrs(Gumbel::new(1.0, 2.0).unwrap()).unwrap().mean().unwrap().unwrap(),
        1.0 + 2.0 * std::f64::consts::EULER_GAMMA,
    );
    let run = from_statrs_count(Geometric::new(0.5).unwrap()).unwrap().hpd(Mass::new(0.9).unwrap()).unwrap();
    assert_eq!((run.span().lower(), run.span().upper()), (1.0, 4.0));
    assert_near(run.mass(), 0.9375);
}
