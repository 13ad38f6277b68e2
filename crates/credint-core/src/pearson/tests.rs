//! Each half of the tuned path answers ordinary inputs. The laws hold those answers to the generic solver.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Pearson, Profile, Tail, Target, by_series};
use crate::numeric::assert::close;
use crate::{Beta, BetaPrime, Gamma, InverseGamma, Mass, RootInverseGamma, StudentT};

const CASES: u32 = 1000;
const MASSES: [f64; 5] = [0.5, 0.8, 0.9, 0.95, 0.99];

fn series_answers(family: &impl Pearson, mass: Mass) -> bool {
    let z = mass.normal_score();
    by_series(family, [Target::quantile(-z), Target::quantile(z), Target::quantile(0.0), Target::hpd(z)])
        .is_some()
}

fn kernel_answers(family: &impl Pearson, mass: Mass) -> bool {
    let Some(kernel) = family.kernel() else { return false };
    let tails = [Tail::Below(mass.tail()), Tail::Below(0.5), Tail::Above(mass.tail())];
    tails.into_iter().all(|tail| family.kernel_quantile(&kernel, tail).is_some())
        && (family.profile() != Profile::Peaked || kernel.hpd(mass).is_some())
}

/// The share of cases answered, with one shape between `least` and `most` and the other up to 1e4 times as large.
fn share_answered<F>(
    least: f64,
    most: f64,
    build: impl Fn(f64, f64) -> F,
    answers: impl Fn(&F, Mass) -> bool,
) -> f64 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut answered = 0;
    for _ in 0..CASES {
        let shape = random.random_range(least.ln()..most.ln()).exp();
        let larger = shape * 10f64.powf(random.random_range(0.0..4.0));
        let mass = Mass::new(MASSES[random.random_range(0..MASSES.len())]).unwrap();
        answered += u32::from(answers(&build(shape, larger), mass));
    }
    f64::from(answered) / f64::from(CASES)
}

/// The share that a path answers, for each family and each order of two shapes.
macro_rules! shares {
    ($least:expr, $most:expr, $answers:expr) => {
        [
            share_answered($least, $most, |a, b| Beta::new(a, b).unwrap(), $answers),
            share_answered($least, $most, |a, b| Beta::new(b, a).unwrap(), $answers),
            share_answered($least, $most, |a, b| BetaPrime::new(a, b).unwrap(), $answers),
            share_answered($least, $most, |a, b| BetaPrime::new(b, a).unwrap(), $answers),
            share_answered($least, $most, |a, b| Gamma::new(a, b).unwrap(), $answers),
            share_answered($least, $most, |a, b| InverseGamma::new(a, b).unwrap(), $answers),
            share_answered(
                $least,
                $most,
                |a, b| RootInverseGamma::new(InverseGamma::new(a, b).unwrap()),
                $answers,
            ),
            share_answered($least, $most, |a, b| StudentT::new(2.0 * a, 0.0, b).unwrap(), $answers),
        ]
    };
}

#[test]
fn the_series_answers_99_in_100_with_shapes_from_24() {
    let shares = shares!(24.0, 1e9, series_answers);
    assert!(shares.iter().all(|&share| share >= 0.99), "{shares:?}");
}

#[test]
fn the_kernel_answers_98_in_100_with_a_shape_up_to_24() {
    let shares = shares!(0.5, 24.0, kernel_answers);
    assert!(shares.iter().all(|&share| share >= 0.98), "{shares:?}");
}

#[test]
fn each_path_alone_finds_a_known_interval() {
    let mass = Mass::new(0.95).unwrap();
    let small = Beta::new(9.0, 5.0).unwrap();
    let ends = small.kernel().unwrap().hpd(mass).unwrap().map(|ratio| small.value_at(ratio));
    let [large] = by_series(&Gamma::new(50.0, 1.0).unwrap(), [Target::hpd(mass.normal_score())]).unwrap();
    // From mpmath.
    close(ends[0].min(ends[1]), 0.401306981324352, 1e-14);
    close(ends[0].max(ends[1]), 0.8736878892830863, 1e-14);
    close(large.interval().lower(), 36.510619572332786, 1e-14);
    close(large.interval().upper(), 64.05681601041319, 1e-14);
}
