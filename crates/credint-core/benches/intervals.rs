//! Time for one interval or region, including building the distribution.
#![allow(missing_docs)]

use std::hint::black_box;
use std::sync::Arc;

use credint_core::draws::{Chains, Draws};
use credint_core::*;
use criterion::{Criterion, criterion_group, criterion_main};
use rand::{RngExt, SeedableRng};
use rand_distr::Distribution;

fn mass() -> Mass {
    Mass::new(0.95).unwrap()
}

fn generator() -> rand::rngs::Xoshiro256PlusPlus {
    SeedableRng::seed_from_u64(1)
}

/// Times the HPD and the equal-tailed interval.
fn both<D: Univariate>(criterion: &mut Criterion, name: &str, mut build: impl FnMut() -> Result<D>) {
    let mass = mass();
    criterion.bench_function(&format!("hpd/{name}"), |b| {
        b.iter(|| black_box(build().unwrap()).hpd(mass).unwrap())
    });
    criterion.bench_function(&format!("eti/{name}"), |b| {
        b.iter(|| black_box(build().unwrap()).equal_tailed(mass).unwrap())
    });
}

fn families(criterion: &mut Criterion) {
    for shape in [0.5, 1.5, 5.0, 10.0, 100.0, 1e6] {
        both(criterion, &format!("beta {shape}"), || Beta::new(black_box(shape), 3.0 * shape + 1.0));
        both(criterion, &format!("gamma {shape}"), || Gamma::new(black_box(shape), 2.0));
    }
    for shape in [3.0, 100.0] {
        both(criterion, &format!("invgamma {shape}"), || InverseGamma::new(black_box(shape), 2.0));
        both(criterion, &format!("betaprime {shape}"), || BetaPrime::new(black_box(shape), 2.0 * shape));
        both(criterion, &format!("t {shape}"), || StudentT::new(black_box(shape), 0.0, 1.0));
    }
    both(criterion, "normal", || Normal::new(black_box(1.0), 2.0));
    both(criterion, "lognormal", || LogNormal::new(black_box(1.0), 0.5));
    both(criterion, "poisson 1e9", || Poisson::new(black_box(1e9)));
}

/// Posteriors of conversion rates: 10 to a million trials, with rates near 16%. A sixth have a small shape.
fn rows(criterion: &mut Criterion) {
    let mut generator = generator();
    let rates = rand_distr::Beta::new(1.5, 8.0).unwrap();
    let row = |_| {
        let trials = 10f64.powf(generator.random_range(1.0..6.0)).round();
        let successes = rand_distr::Binomial::new(trials as u64, rates.sample(&mut generator))
            .unwrap()
            .sample(&mut generator) as f64;
        (1.0 + successes, 1.0 + trials - successes)
    };
    let rows: Vec<(f64, f64)> = (0..100_000).map(row).collect();
    let mut next = rows.iter().cycle();
    both(criterion, "beta rows", || next.next().map_or(Beta::new(1.0, 1.0), |&(a, b)| Beta::new(a, b)));
}

fn regions(criterion: &mut Criterion) {
    let mass = mass();
    let mut region = |name: &str, build: &dyn Fn() -> Result<SharedUnivariate>| {
        criterion.bench_function(&format!("hpd/{name}"), |b| b.iter(|| build().unwrap().hpd(mass).unwrap()));
    };
    region("mixture of 2 betas", &|| {
        Ok(Arc::new(Mixture::new([(0.3, Beta::new(2.0, 12.0)?), (0.7, Beta::new(30.0, 10.0)?)])?))
    });
    for count in [2, 10, 50, 200] {
        region(&format!("mixture of {count} normals"), &|| {
            let parts =
                (0..count).map(|i| Ok((1.0 + f64::from(i % 3), Normal::new(6.0 * f64::from(i), 1.0)?)));
            Ok(Arc::new(Mixture::new(parts.collect::<Result<Vec<_>>>()?)?))
        });
    }
    region("own density", &|| {
        let well = |x: Jet| -(x * x - 4.0).pow(2.0) / 2.0 + x / 4.0;
        Ok(Arc::new(LogDensity::from_jets(well, f64::NEG_INFINITY, f64::INFINITY, &[])?))
    });
    region("odds of a beta", &|| Ok(Arc::new(Transformed::new(Beta::new(9.0, 5.0)?, |p| p / (1.0 - p))?)));
    region("difference of betas", &|| {
        combine(Arc::new(Beta::new(360.0, 660.0)?), Operation::Difference, Arc::new(Beta::new(310.0, 710.0)?))
    });
}

fn draws(criterion: &mut Criterion) {
    let mut generator = generator();
    let mut x = 0.0;
    let step = |_| {
        x = 0.5 * x + generator.sample::<f64, _>(rand_distr::StandardNormal);
        x
    };
    let values: Vec<f64> = (0..4000).map(step).collect();
    let chains = Arc::new(Chains::new(vec![1000; 4]).unwrap());
    criterion.bench_function("summary/4000 draws", |b| {
        b.iter(|| Summary::of(&Draws::new(&values, chains.clone()).unwrap(), &[mass()]).unwrap())
    });
}

criterion_group!(benches, families, rows, regions, draws);
criterion_main!(benches);
