//! Draws that are no plain chain, as the command reads them with no help and with it.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::{Folder, assert_near, assert_refused, each, fixture, json, run};

/// A text with this header, and a line for each row.
fn table(header: &str, rows: usize, line: impl FnMut(usize) -> String) -> String {
    (0..rows).map(line).fold(format!("{header}\n"), |text, line| text + &line + "\n")
}

fn uniforms(count: usize) -> Vec<f64> {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..count).map(|_| generator.random()).collect()
}

fn draws(content: &str, options: &str) -> Value {
    let folder = Folder::new();
    json(&format!("draws {} {options}", folder.file("t.csv", content)))
}

fn assert_stops(content: &str, options: &str, cause: &str) {
    let folder = Folder::new();
    assert_refused(&format!("draws {} {options}", folder.file("t.csv", content)), cause);
}

fn diagnostics(answer: &Value) -> &Value {
    &answer["posteriors"][0]["diagnostics"]
}

#[test]
fn a_flattened_ensemble_has_its_walkers_diagnostics() {
    let noise = uniforms(1600);
    // Each of eight walkers moves every fifth step.
    let x = |row: usize| noise[row / 40 * 8 + row % 8];
    let flat = table("x", 4000, |row| x(row).to_string());
    let labelled = draws(&table("x,who", 4000, |row| format!("{},w{}", x(row), row % 8)), "--chain who");
    assert_eq!(diagnostics(&draws(&flat, "")), diagnostics(&labelled));
    assert_eq!(diagnostics(&draws(&flat, "--walkers 8")), diagnostics(&labelled));
    assert_ne!(diagnostics(&draws(&flat, "--rows chain")), diagnostics(&labelled));
    let with_steps = table("step,x", 4000, |row| format!("{},{}", row / 8, x(row)));
    assert_eq!(diagnostics(&draws(&with_steps, "")), diagnostics(&labelled));
    assert_stops(&flat, "--walkers 0", "from 1");
    assert_stops(&flat, "--chain who", "no column `who`");
}

#[test]
fn copies_add_nothing_whichever_variables_are_shown() {
    let (pool, order) = (uniforms(500), uniforms(4000));
    let mut rows: Vec<usize> = (0..4000).collect();
    rows.sort_by(|&a, &b| order[a].total_cmp(&order[b]));
    // Each draw has eight copies. The prediction is fresh in each row, and the count shows no copies by itself.
    let copied = table("x,fresh,count,id", 4000, |row| {
        format!("{},{},{},{row}", pool[rows[row] % 500], order[3999 - row], rows[row] % 500 % 7)
    });
    for options in ["", "--vars x", "--vars count", "--rows independent"] {
        let answer = draws(&copied, options);
        assert!(diagnostics(&answer)["rhat"].is_null(), "{options}");
        assert_near(&diagnostics(&answer)["ess_bulk"], 500.0, 1e-12);
    }
    assert_near(&diagnostics(&draws(&copied, ""))["mcse_mean"], (1.0 / 12.0 / 500f64).sqrt(), 0.05);
    // A variable that is not shown cannot fail the run.
    assert_eq!(each(&draws(&format!("{copied}0.5,oops,1,4000\n"), "--vars x"), "name"), ["x"]);
}

#[test]
fn a_stuck_chain_of_ratios_is_not_taken_for_resampled_draws() {
    let noise = uniforms(8000);
    let ratio = |row: usize| {
        (40.0 + 20.0 * noise[row] + 15.0 * f64::from(row >= 3000)).floor()
            / (70.0 + 20.0 * noise[4000 + row]).floor()
    };
    let folder = Folder::new();
    for text in [
        table("x", 4000, |row| ratio(row).to_string()),
        table("chain_id,x", 4000, |row| format!("{},{}", row / 1000, ratio(row))),
    ] {
        let outcome = run(&format!("draws {} --strict", folder.file("t.csv", text)));
        assert!(outcome.status == 3 && outcome.errors.contains("R-hat"), "{}", outcome.out);
    }
}

#[test]
fn nested_samples_are_weighted_and_have_no_rhat() {
    let sides = uniforms(2000);
    let nested = table("x,logl,logwt", 2000, |row| {
        let ln_radius = 2.0 - row as f64 / 200.0;
        let x = ln_radius.exp().copysign(sides[row] - 0.5);
        format!("{x},{},{}", -x * x / 2.0, ln_radius - x * x / 2.0)
    });
    for options in
        ["", "--vars x", "--rows independent", "--log-weights logwt", "--weights 'exp(logwt - 5000)'"]
    {
        let answer = draws(&nested, options);
        assert_near(&answer["posteriors"][0]["sd"], 1.0, 0.01);
        assert!(diagnostics(&answer)["rhat"].is_null() && answer["warnings"][0].is_null(), "{options}");
    }
    assert_stops(&nested, "--burnin 50%", "cut off");
    assert!(draws(&nested.replace("logwt", "other"), "")["warnings"].to_string().contains("give --weights"));
}

#[test]
fn a_grid_is_a_density() {
    let grid = |name: &str, height: fn(f64) -> f64| {
        table(&format!("z,{name}"), 65, |row| {
            format!("{},{}", row as f64 / 4.0 - 7.0, height(row as f64 / 4.0 - 8.0))
        })
    };
    let (density, scan) = (grid("density", |z| (-z * z / 2.0).exp()), grid("chi2", |z| 3000.0 + z * z));
    for answer in [
        draws(&density, ""),
        draws(&scan, "--log-weights -chi2/2"),
        draws(&scan, "--rows grid --weights 'exp(-chi2/2)'"),
    ] {
        assert_eq!(
            (each(&answer, "name"), each(&answer, "method")),
            (vec!["z".into()], vec!["quadrature".into()])
        );
        assert_near(&answer["posteriors"][0]["intervals"][0]["hpd"][0][1], 2.959_963_984_54, 1e-9);
    }
    assert_stops(&scan, "", "a grid in `z`");
    assert_stops(&density, "--burnin 5", "for draws");
    let numbered = table("X,z,density", 21, |row| format!("{},{},{row}", row + 1, row as f64 / 20.0));
    assert_near(&draws(&numbered, "")["posteriors"][0]["mean"], 2.0 / 3.0, 1e-3);
}

#[test]
fn weighted_values_may_be_a_count_a_tally_or_masses() {
    let geometric = draws(&table("k,posterior", 60, |k| format!("{k},{}", 7.0 / 2f64.powi(k as i32))), "");
    assert_near(&geometric["posteriors"][0]["sd"], 2f64.sqrt(), 1e-12);
    assert_eq!(each(&geometric, "method"), ["exact"]);

    let tally = draws(&table("k,n", 11, |k| format!("{k},{}", 100 * (k % 2))), "--weights n");
    assert_near(&tally["posteriors"][0]["sd"], (8.0 * 500.0 / 499f64).sqrt(), 1e-12);
    assert_eq!(diagnostics(&tally)["ess_bulk"], 500.0);

    // The masses of a lognormal with σ = 0.5, at even steps in its log.
    let masses = table("x,weight", 161, |row| {
        let z = row as f64 / 10.0 - 8.0;
        format!("{},{}", (z / 2.0).exp(), (-z * z / 2.0).exp())
    });
    let answer = draws(&masses, "");
    assert_near(&answer["posteriors"][0]["mean"], 0.125f64.exp(), 1e-6);
    assert!(answer["warnings"].to_string().contains("--rows grid"));
}

#[test]
fn a_formats_own_weights_are_used() {
    let noise = uniforms(300);
    let repeats = |row: usize| 1 + row * row % 4;
    let expanded = table("a", 300, |row| vec![noise[row].to_string(); repeats(row)].join("\n"));
    let expected = &draws(&expanded, "")["posteriors"][0];
    let row = |row: usize| format!("{}  {}\t{}", repeats(row), noise[299 - row], noise[row]);
    let folder = Folder::new();
    folder.file("base.paramnames", "a*\t\\alpha\n");
    let cobaya = folder.file("run.1.txt", table("#  weight  minuslogpost  a", 300, row));
    let getdist = folder.file("base_1.txt", table("# from MontePython", 300, row));
    for request in [cobaya.clone(), getdist, format!("{cobaya} --weights weight")] {
        assert_eq!(&json(&format!("draws {request}"))["posteriors"][1], expected, "{request}");
    }
    assert_refused(
        &format!("draws {}", folder.file("base_2.txt", "1 2 3 4\n")),
        "base.paramnames has 1 names",
    );

    assert_near(
        &draws("mu,.log_weight\n1,0\n4,0.6931471805599453\n", "")["posteriors"][0]["mean"],
        3.0,
        1e-15,
    );
    let people = draws("height,weight\n1,1\n4,2\n", "");
    assert!(
        people["posteriors"][0]["mean"] == 2.5
            && people["warnings"].to_string().contains("give it to --weights")
    );
}

#[test]
fn traces_lose_the_burn_in_that_their_tools_drop() {
    let trace = |header: &str| table(header, 100, |row| format!("{}\t-1\t{}", 10 * row, row));
    let mean = |header: &str, options: &str| draws(&trace(header), options)["posteriors"][1]["mean"].clone();
    assert_eq!(mean("Sample\tposterior\trate", ""), 54.5);
    assert_eq!(mean("Sample\tposterior\trate", "--burnin 0"), 49.5);
    assert_eq!(mean("[ID: 1]\nGen\tLnL\trate", ""), 62.0);
    assert_eq!(mean("iteration\tlp\trate", ""), 49.5);

    let noise = uniforms(400);
    let stuck = table("Iteration\tReplicate_ID\trate", 400, |row| {
        format!("{row}\t{}\t{}", row % 2, noise[row] + (row % 2) as f64)
    });
    assert!(diagnostics(&draws(&stuck, ""))["rhat"].as_f64().unwrap() > 1.5);
}

#[test]
fn a_long_table_gives_a_variable_for_each_label() {
    let row = |draw: usize, school: usize| {
        format!("1,{draw},{},{}.5,{draw}.5", ["Ash", "Elm"][school], 100 * school + draw)
    };
    let header = "chain,draw,school,theta,mu";
    let by_draw = table(header, 40, |i| row(i / 2, i % 2));
    for text in [&by_draw, &table(header, 40, |i| row(i % 20, i / 20))] {
        let answer = draws(text, "");
        assert_eq!(each(&answer, "name"), ["theta[Ash]", "theta[Elm]", "mu"]);
        assert_eq!(each(&answer, "mean"), ["10.0", "110.0", "10.0"]);
        assert_eq!(each(&draws(text, "--vars 'theta[Elm]'"), "mean"), ["110.0"]);
    }
    assert_eq!(each(&draws(&by_draw.replace("theta", "value"), ""), "name")[0], "Ash");
    let doses = by_draw.replace("Ash", "0.5").replace("Elm", "1.5");
    assert_eq!(each(&draws(&doses, ""), "name")[..2], ["theta[0.5]", "theta[1.5]"]);
    assert_eq!(each(&draws("variable,value\na,1\na,2\nb,5\nb,6\n", ""), "mean"), ["1.5", "5.5"]);
    assert_stops(&table(header, 39, |i| row(i % 20, i / 20)), "", "for every `school`");
    assert_stops(&by_draw.replace("Elm", "Ash"), "", "`draw` repeats the value 0");
    assert_eq!(each(&draws("home,draw\n1,0\n0,1\n0,0\n1,0\n", ""), "name"), ["home", "draw"]);
}

#[test]
fn what_holds_no_draws_is_refused() {
    assert_stops("# stan_version_major = 2\n# method = optimize\nlp__,mu\n-1,2\n", "", "optimiser");
    assert_stops(
        "# stan_version_major = 2\n# method = sample\nlp__,mu,p_mu,g_mu\n-1,2,3,4\n",
        "",
        "diagnostic file",
    );
}

#[test]
fn coda_files_come_in_any_order() {
    let folder = Folder::new();
    let (index, chain) =
        (folder.file("index.txt", "rate 1 3\n"), folder.file("chain.txt", "1 2\n2 7\n3 3\n"));
    assert_eq!(each(&json(&format!("draws {chain} {index}")), "mean"), ["4.0"]);
}

/// xarray wrote it with the dimensions draw, day and chain, as int16s. `level` is 100·day + 10·chain + draw / 2.
#[test]
fn netcdf_is_read_by_the_names_of_its_dimensions() {
    let folder = Folder::new();
    let file = folder.file("turned.nc", fixture("turned.nc"));
    let answer = json(&format!("draws {file} --vars level --burnin 10"));
    assert_eq!(each(&answer, "name"), ["level[2026-01-01]", "level[2026-01-08]"]);
    assert_eq!(each(&answer, "mean"), ["12.25", "112.25"]);
    // One of its draws is the fill value.
    assert_eq!(each(&json(&format!("draws {file} --vars k")), "mean"), ["null"]);
    assert_eq!(each(&json(&format!("draws {file} --group prior")), "mean"), ["9.5"]);
    assert_refused(&format!("draws {file} --group priors"), "did you mean `prior`");
}

#[test]
fn infinite_and_rounded_draws_are_printed_sensibly() {
    let noise = uniforms(1000);
    let with_infinite = table("x", 1001, |row| noise.get(row).map_or("Inf".into(), f64::to_string));
    let answer = draws(&with_infinite, "--prob 'x > 2'");
    assert_near(&answer["posteriors"][0]["median"], 0.5, 0.1);
    assert_near(&answer["probabilities"][0]["p"], 1.0 / 1001.0, 1e-12);
    assert!(answer["warnings"].to_string().contains("are infinite"));

    let folder = Folder::new();
    let rounded = table("x,y", 1000, |row| {
        format!("{:.2},{}", 2.7 + noise[row] / 20.0, 0.3 + (noise[row] - 0.5) * 3e-16)
    });
    let out = run(&format!("draws {}", folder.file("t.csv", rounded))).out;
    assert!(out.contains("2.7") && !out.contains("000000") && !out.contains("999999"), "{out}");
}

#[test]
fn a_grid_of_two_variables_is_refused_without_its_weights() {
    let mesh = table("a,b,posterior", 41 * 41, |row| {
        let [a, b] = [row / 41, row % 41].map(|step| step as f64 / 4.0 - 5.0);
        format!("{a},{b},{}", (-(a * a + b * b) / 2.0).exp())
    });
    assert_stops(&mesh, "", "a grid of several variables");
    let answer = draws(&mesh, "--weights posterior");
    assert_near(&answer["posteriors"][1]["sd"], 1.0, 0.01);
    assert!(diagnostics(&answer)["rhat"].is_null());
}
