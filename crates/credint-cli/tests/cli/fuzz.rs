//! Seeded damage to good input: the answer is sound, or the refusal is an error message.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Folder, fixture, gzip, run_words};

const PIECES: [&str; 24] = [
    "(", ")", ",", "\"", "\n", "\r", "#", ";", " ", "-", "^", "*", "0", "1e308", "1e-320", "inf", "nan", ".",
    "`", "[", "=", "é", "x", "\t",
];

fn damaged(good: &[u8], generator: &mut Xoshiro256PlusPlus) -> Vec<u8> {
    let mut bytes = good.to_vec();
    for _ in 0..generator.random_range(1..4) {
        let at = generator.random_range(0..bytes.len());
        match generator.random_range(0..4) {
            0 if bytes.len() > 1 => drop(bytes.drain(at..=at)),
            1 => bytes[at] = generator.random(),
            _ => drop(bytes.splice(
                at..at + generator.random_range(0..2),
                PIECES[generator.random_range(0..PIECES.len())].bytes(),
            )),
        }
    }
    bytes
}

fn rounds() -> usize {
    std::env::var("CREDINT_SWEEP").map_or(60, |count| count.parse().unwrap())
}

fn assert_sound(line: &str, argument: String) {
    let words = shlex::split(line)
        .unwrap()
        .into_iter()
        .map(|word| if word == "{}" { argument.clone() } else { word });
    let outcome = run_words(words.chain(["--format=json".into()]));
    let is_sound = match outcome.status {
        0 => serde_json::from_str::<serde_json::Value>(&outcome.out).is_ok(),
        status => status <= 2 && outcome.errors.starts_with("error: "),
    };
    assert!(is_sound, "{line} with {argument:?}: {}", outcome.errors);
}

#[test]
fn formulas_and_expressions() {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    let cases = [
        ("summary {}", "0.3*beta(2, 8) + 0.7*truncate(t(3, 1, scale=2), -1, inf)"),
        ("summary {}", "0.5*negbinomial(2.5, 0.3) + 0.5*betabinomial(40, 0.5, 0.7)"),
        ("summary {}", "logdensity(-(x^2-4)^2/2 + sin(x), -10, 10)"),
        ("summary 'gamma(3)' --transform {}", "sqrt(abs(x - 1))/(1 + x^2)"),
        ("summary 'beta(9, 5)' --loss {}", "linear(under=19, over=1)"),
        ("summary A='beta(9, 5)' B='gamma(20)' --simulate 100 --prob {}", "0.4 < A < 0.6 and B/A > 2"),
        ("update poisson --counts 3,5 --prior {}", "0.5*gamma(2, rate=1) + 0.5*lognormal(1, 2)"),
    ];
    for (line, good) in cases.repeat(rounds()) {
        assert_sound(line, String::from_utf8_lossy(&damaged(good.as_bytes(), &mut generator)).into());
    }
}

#[test]
fn files() {
    let (mut generator, folder) = (Xoshiro256PlusPlus::seed_from_u64(2), Folder::new());
    let (table, update) = (
        b"store;sales;visits\n\"a b\";1.175;28651\nnorth;8;12\nc;25;1349\n",
        "update binomial --successes sales --trials visits --by store --data {}",
    );
    let cases = [
        (update, table.to_vec()),
        (update, gzip(table)),
        (update, fixture("stores.xlsx")),
        (update, fixture("stores.parquet")),
        ("update poisson --counts sold --by at,region,visit.from --data {}", fixture("typed.parquet")),
        ("update poisson --counts sold --by arm --data {}", fixture("merged.xls")),
        ("update poisson --counts sold --by arm --data {}", fixture("merged.ods")),
        ("regress 'sales ~ visits' --data {}", table.to_vec()),
        ("draws {}", fixture("trace.nc")),
        (
            "draws {}",
            b"# stan_version_major = 2\n# num_samples = 4\nlp__,chain__,a.1\n1,1,2\n2,1,3.5\n3,2,1\n4,2,8\n"
                .to_vec(),
        ),
    ];
    for (line, good) in cases.iter().cycle().take(cases.len() * rounds()) {
        assert_sound(line, folder.file("damaged", damaged(good, &mut generator)).trim_matches('\'').into());
    }
}
