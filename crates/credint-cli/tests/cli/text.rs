//! What people read: reports, errors and plots.

use crate::{Folder, assert_refused, run};

fn transcript(lines: &[&str]) -> String {
    let shown = |line: &&str| {
        let outcome = run(line);
        format!("$ credint {line}\n{}{}[exit {}]\n\n", outcome.out, outcome.errors, outcome.status)
    };
    lines.iter().map(shown).collect()
}

#[test]
fn reports() {
    insta::assert_snapshot!(transcript(&[
        "update binomial --successes 8 --trials 12 --prior flat --prob '>0.5' --loss absolute --rope 0.45,0.55 --bayes-factor 0.5",
        "summary 'beta(0.5, 0.5)' --mass 50%,0.95",
        "summary 'beta(1, 1)' --digits 2",
        "summary 'beta(1e12, 3e12)'",
        "summary 'cauchy(0, 1)' --prob '>1e20'",
        "update poisson --counts 7 --exposure 12 --predict 6 --loss 'linear(under=19, over=1)'",
        "update normal --values 4.1,5.2,3.9,4.8",
        "summary A='beta(3, 9)' B='beta(7, 5)' --compare",
        "summary 'gamma(3)' --simulate 4000",
        "prior gamma --mode 2 --sd 1.5",
        "coverage binomial --prior 'beta(3, 3)' --n 20 --truth 0.9",
        "summary '0.3*beta(2, 8) + 0.7*beta(19, 5)' --plot",
    ]));
}

#[test]
fn errors() {
    insta::assert_snapshot!(transcript(&[
        "summary 'gamma(2, 3)'",
        "summary 'beta(9, -5)'",
        "summary 'beat(9, 5)'",
        "summary 'beta(9, 5'",
        "summary '2*beta(9, 5)'",
        "summary 'beta(9, 5)' --mass 95",
        "summary 'normal(1, 1)' --transform 'log(x)'",
        "summary 'density(1/x, 1, inf)'",
        "summary 'cauchy(0, 1)' --loss squared",
        "summary p='beta(9, 5)' --prob 'q > 0.5'",
        "update binomial --successes 13 --trials 12",
        "update normal --values 5",
        "prior beta --mean 0.1 --sd 0.4",
    ]));
}

#[test]
fn every_kind_of_plot_is_saved_whole() {
    let folder = Folder::new();
    let many: String = (1..=50).map(|i| format!(" a{i}='normal({i}, 1)'")).collect();
    let plots = [
        ("update normal --prior 'normal(0, 1)' --n 5 --mean 2 --known-sd 1", "likelihood"),
        ("summary 'poisson(4)'", "probability"),
        ("summary 'beta(0.5, 0.5)'", "off the top"),
        ("summary 'beta(1e12, 3e12)'", "0.2500005"),
        ("summary 'lognormal(0, 3)'", "per decade"),
        ("summary '0.5*normal(0, 1) + 0.5*normal(1e6, 3)'", "axis is broken"),
        ("summary '`<b>$a$`=beta(3, 9)' B='beta(7, 5)' --compare", "&lt;b&gt;$a$"),
        (&format!("summary {many}"), "only the first 40 of 50"),
        ("coverage binomial --n 20", "Wilson"),
    ];
    for (line, shown) in plots {
        assert_eq!(run(&format!("{line} --plot --plot-file {}", folder.file("plot.svg", ""))).status, 0);
        let svg = std::fs::read_to_string(folder.0.path().join("plot.svg")).unwrap();
        assert!(svg.contains(shown) && svg.trim_end().ends_with("</svg>") && !svg.contains("NaN"), "{line}");
    }
    run(&format!("summary 'beta(9, 5)' --plot-file {}", folder.file("plot.png", "")));
    assert!(std::fs::read(folder.0.path().join("plot.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(std::fs::read_dir(folder.0.path()).unwrap().count(), 2);
    assert_refused("summary 'beta(9, 5)' --plot-file plot.pdf", ".svg or .png");
}

#[test]
fn a_label_stays_text() {
    let file = Folder::new();
    let line = format!(
        "update binomial --data {} --successes k --by name",
        file.file("a.csv", "name,k\n=1+1,1\n\u{1b}[2J,0\n")
    );
    assert!(!run(&line).out.contains('\u{1b}'));
    assert!(run(&format!("{line} --format csv")).out.contains("\n'=1+1,"));
}
