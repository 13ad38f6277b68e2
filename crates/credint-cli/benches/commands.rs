//! Wall time for whole commands, on all cores.
#![allow(missing_docs)]

use std::fmt::Write;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Conversion counts from 10 to a million trials.
fn counts(rows: usize) -> String {
    let (mut generator, mut text) = (Xoshiro256PlusPlus::seed_from_u64(1), String::from("id,k,n\n"));
    for id in 0..rows {
        let trials = 10f64.powf(generator.random_range(1.0..6.0)).round();
        writeln!(text, "u{id},{},{trials}", (trials * generator.random_range(0.0..0.3)).round()).unwrap();
    }
    text
}

fn draws(rows: usize, columns: usize) -> String {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = (0..columns)
        .map(|column| format!(",v{column}"))
        .fold(String::from("chain"), |header, name| header + &name);
    for row in 0..rows {
        write!(text, "\n{}", 4 * row / rows).unwrap();
        (0..columns).for_each(|_| {
            write!(text, ",{:.6}", (0..3).map(|_| generator.random::<f64>()).sum::<f64>()).unwrap()
        });
    }
    text + "\n"
}

fn commands(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(folder.path()).unwrap();
    for (name, text) in [
        ("million", counts(1_000_000)),
        ("rows", counts(10_000)),
        ("few", counts(1000)),
        ("draws", draws(4000, 1000)),
    ] {
        std::fs::write(name, text).unwrap();
    }
    let (binomial, each_row) = (
        "update binomial --successes k --trials n",
        "update binomial --successes k --trials n --each-row --format csv",
    );
    let jobs = [
        ("a million rows to CSV", format!("{each_row} --data million")),
        ("a million rows to JSON", format!("{binomial} --each-row --format json --data million")),
        ("a million rows to text", format!("{binomial} --each-row --data million")),
        ("a million rows with --predict 10", format!("{each_row} --data million --predict 10")),
        ("a million rows with a linear --loss", format!("{each_row} --data million --loss linear(3,1)")),
        ("a million groups", format!("{binomial} --by id --format csv --data million")),
        (
            "10,000 rows with a mixture prior",
            format!("{each_row} --data rows --prior 0.5*beta(1,1)+0.5*beta(20,80)"),
        ),
        ("10,000 rows with --transform logit", format!("{each_row} --data rows --transform logit(x)")),
        ("10,000 rows with an empirical prior", format!("{each_row} --data rows --prior empirical")),
        ("1,000 rows with a hierarchical prior", format!("{each_row} --data few --prior hierarchical")),
        ("4,000 draws of 1,000 variables", "draws draws --format csv".into()),
        ("--compare of two arms", "summary A=beta(300,700) B=beta(330,680) --compare".into()),
        ("coverage at n = 100,000", "coverage binomial --n 100000".into()),
        ("a PNG plot", "summary beta(9,5) --plot-file plot.png".into()),
    ];
    let mut group = criterion.benchmark_group("command");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).warm_up_time(Duration::from_millis(1));
    for (name, line) in jobs {
        let run = || {
            credint_cli::run(
                ["credint"].into_iter().chain(line.split(' ')),
                &mut std::io::sink(),
                &mut std::io::sink(),
            )
        };
        group.bench_function(name, |bencher| bencher.iter(|| assert_eq!(run(), 0)));
    }
}

criterion_group!(benches, commands);
criterion_main!(benches);
