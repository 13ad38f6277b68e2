//! Time for P(best) with every arm's expected loss, and for estimates under a loss.
#![allow(missing_docs)]

use credint_decide::credint_core::{Beta, Jet, Univariate};
use credint_decide::{Custom, Goal, Huber, Linear, Loss, compare};
use criterion::{Criterion, criterion_group, criterion_main};

fn arms(count: u32, trials: f64) -> Vec<Beta> {
    let successes =
        |i: u32| (0.1 * trials + 0.5 * trials.sqrt() * f64::from(i) / f64::from(count - 1)).round();
    (0..count).map(|i| Beta::new(1.0 + successes(i), 1.0 + trials - successes(i)).unwrap()).collect()
}

fn comparisons(criterion: &mut Criterion) {
    for (count, trials) in [(2, 20.0), (2, 1e3), (2, 1e5), (2, 1e8), (100, 1e4)] {
        let arms = arms(count, trials);
        let arms: Vec<&dyn Univariate> = arms.iter().map(|arm| arm as _).collect();
        criterion.bench_function(&format!("compare/{count} arms of {trials}"), |b| {
            b.iter(|| compare(&arms, Goal::Highest).unwrap())
        });
    }
}

fn estimates(criterion: &mut Criterion) {
    let posterior = Beta::new(9.0, 5.0).unwrap();
    let own = Custom(|estimate: Jet, x: Jet| (estimate - x).pow(2.0) / x);
    let losses: [(&str, &dyn Loss); 3] =
        [("linear", &Linear::new(3.0, 1.0).unwrap()), ("huber", &Huber::new(0.1).unwrap()), ("own", &own)];
    for (name, loss) in losses {
        criterion
            .bench_function(&format!("estimate/{name}"), |b| b.iter(|| loss.estimate(&posterior).unwrap()));
    }
}

criterion_group!(benches, comparisons, estimates);
criterion_main!(benches);
