//! Each sampler's files.

use crate::{Folder, assert_near, assert_refused, each, fixture, gzip, json, run};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

/// Five rows of warm-up at 1000, then draws from 0 up.
fn stan(model: &str, draws: usize) -> String {
    let settings = format!(
        "# stan_version_major = 2\n# model = {model}\n# method = sample\n#   num_samples = 20\n#   num_warmup = 10\n#   save_warmup = true\n#   thin = 2\n"
    );
    let (warm_up, rows) =
        (lines(5, |_| "-1,1,1000,0".into()), lines(draws, |i| format!("-1,{},{i},7", u8::from(i == 3))));
    format!(
        "{settings}lp__,divergent__,Z.1.2,t:1\n{warm_up}# Adaptation terminated\n{rows}# Elapsed Time: 1\n"
    )
}

#[test]
fn cmdstan() {
    let folder = Folder::new();
    let (first, second) =
        (folder.file("1.csv", stan("m", 10)), folder.file("2.csv.gz", gzip(stan("m", 10).as_bytes())));
    let answer = json(&format!("draws {first} {second}"));
    assert_eq!(
        (each(&answer, "name"), each(&answer, "mean")),
        (vec!["Z[1,2]".into(), "t.1".into()], vec!["4.5".into(), "7.0".into()])
    );
    assert_eq!(answer["divergences"], 2.0);
    assert!(
        run(&format!("draws {}", folder.file("3.csv", stan("m", 6) + "-1,0")))
            .errors
            .contains("6 of its 10 draws")
    );
    assert_refused(&format!("draws {first} {}", folder.file("4.csv", stan("other", 10))), "different model");
}

#[test]
fn the_first_row_of_advi_is_no_draw() {
    let text = format!(
        "# stan_version_major = 2\n# method = variational\nlp__,mu\n0,1000\n{}",
        lines(11, |i| format!("0,{i}"))
    );
    let folder = Folder::new();
    let answer = json(&format!("draws {}", folder.file("advi.csv", text)));
    assert!(
        answer["posteriors"][0]["mean"] == 5.0 && answer["posteriors"][0]["diagnostics"]["rhat"].is_null()
    );
}

#[test]
fn netcdf_has_its_coordinate_labels() {
    let folder = Folder::new();
    let answer = json(&format!(
        "draws {} --derive 'gap = theta[b] - theta[a]'",
        folder.file("trace.nc", fixture("trace.nc"))
    ));
    assert_eq!(each(&answer, "name"), ["theta[a]", "theta[b]", "gap"]);
    assert_eq!(each(&answer, "mean"), ["39.0", "40.0", "1.0"]);
    assert_refused(&format!("draws {}", folder.file("cut.nc", &fixture("trace.nc")[..3000])), "cannot read");
}

#[test]
fn traces_coda_and_tables() {
    let folder = Folder::new();
    let beast = folder.file(
        "beast.log",
        format!("# BEAST\nSample\trate\t\n{}", lines(21, |i| format!("{}\t{i}\t", 1000 * i))),
    );
    let mrbayes = folder
        .file("run.p", format!("[ID: 1]\nGen\trate\n{}", lines(21, |i| format!("{}\t{i}e+00", 500 * i))));
    let coda = folder.file("index.txt", "rate 1 21\n")
        + " "
        + &folder.file("chain.txt", lines(21, |i| format!("{}  {i}", i + 1)));
    let table = folder.file(
        "table.csv",
        format!("chain,draw,rate\n{}", lines(42, |i| format!("{},{},{}", i % 2, i / 2, i / 2))),
    );
    for files in [beast, mrbayes, coda, table] {
        let answer = json(&format!("draws {files} --burnin 10%"));
        assert_eq!(
            (each(&answer, "name"), each(&answer, "mean")),
            (vec!["rate".into()], vec!["11.0".into()]),
            "{files}"
        );
    }
}

#[test]
fn a_column_with_nan_does_not_stop_the_others() {
    let folder = Folder::new();
    let file = folder.file("a.csv", "a,b,w\n1,1,1\nnan,2,1\n3,4,2\n");
    let answer = json(&format!("draws {file} --weights w"));
    assert!(
        answer["posteriors"][0]["mean"].is_null() && answer["warnings"][0].as_str().unwrap().contains("NaN")
    );
    assert_near(&answer["posteriors"][1]["mean"], 2.75, 1e-15);
}
