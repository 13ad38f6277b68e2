//! What a text proves is used, and said if it drops data. Anything else stops, and names the option that settles it.

use std::fmt::Write;

use crate::{Folder, assert_near, assert_refused, each, json, run};

const SHOPS: &str = "Ash,163,766\nElm,133,615\nOak,141,775\n";
const SOLD: &str = "update binomial --successes sold --trials seen";

/// The posteriors under a flat prior, and the warnings.
#[track_caller]
fn read(request: &str, content: impl AsRef<[u8]>) -> (Vec<String>, String) {
    let folder = Folder::new();
    let answer = json(&format!("{request} --prior flat --data {}", folder.file("t.csv", content)));
    let warnings = answer["warnings"].as_array().into_iter().flatten().map(ToString::to_string).collect();
    (each(&answer, "distribution"), warnings)
}

/// An empty `warning` stands for none at all.
#[track_caller]
fn assert_read(request: &str, content: &str, posterior: &str, warning: &str) {
    let (posteriors, said) = read(request, content);
    assert_eq!(posteriors, [posterior], "{content}");
    assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{content}: {said}");
}

#[track_caller]
fn assert_stops(request: &str, content: impl AsRef<[u8]>, cause: &str) {
    let folder = Folder::new();
    assert_refused(&format!("{request} --data {}", folder.file("t.csv", content)), cause);
}

#[test]
fn an_options_value_is_no_hint_for_the_header() {
    assert_read("update binomial --trials 10", "germinated\n10\n8\n9\n7\n9\n", "beta(44, 8)", "");
    assert_stops("update binomial --successes yes", "answer\nyes\nno\n", "cannot find the column `yes`");
    assert_read("update binomial", "\"\",\"y\"\n\"1\",TRUE\n\"2\",FALSE\n", "beta(2, 2)", "");
}

#[test]
fn the_header_and_the_separator_can_be_given() {
    assert_read(
        "update binomial --header none --successes v1 --trials v2",
        "8,12\n7,15\n",
        "beta(16, 13)",
        "",
    );
    assert_read(
        "update binomial --header 3 --successes 1 --trials 2",
        "a,b\n\n1,2\n8,12\n",
        "beta(9, 5)",
        "",
    );
    assert_read("update binomial --separator : --successes k --trials n", "k:n\n8:12\n", "beta(9, 5)", "");
    assert_read("update binomial --successes k --trials n", "sep=:\r\nk:n\r\n8:12\r\n", "beta(9, 5)", "");
    assert_stops("update normal", "8,12\n7,15\n", "give --separator none");
    assert_stops("update normal --header 9", "x\n1\n", "no names on that line");
    assert_stops("update normal --header 0", "x\n1\n", "from 1");
}

#[test]
fn a_line_with_a_hash_is_a_row_if_it_could_be_one() {
    let cases = [
        ("# the till, the shelf, the door\n", "beta(438, 1720)", ""),
        ("## Yew,10,20\n", "beta(438, 1720)", ""),
        ("#1 Store,10,20\n", "beta(448, 1730)", ""),
        ("# 1 Store,10,20\n", "beta(448, 1730)", "line 2: took `# 1 Store,10,20` for a row"),
        ("########,10,20\n", "beta(448, 1730)", ""),
        ("# Yew,10,closed\n", "beta(438, 1720)", "for a comment"),
        ("#3, Main St,10,20\n", "beta(438, 1720)", "for a comment"),
    ];
    for (line, posterior, warning) in cases {
        assert_read(SOLD, &format!("shop,sold,seen\n{line}{SHOPS}"), posterior, warning);
    }
    assert_read("update binomial --successes '# won' --trials n", "# won,n\n8,12\n", "beta(9, 5)", "");
    assert_stops(SOLD, format!("shop,sold,seen\n{SHOPS}#2,n.a.,n.a.\n"), "`n.a.` is not a number");
    assert_stops("update normal", "x\n1.5\n#NAME?\n2.5\n", "line 3, column `x`: `#NAME?`");
}

#[test]
fn a_total_is_left_out_wherever_it_stands() {
    let cases = [
        (format!("{SHOPS}All,437,2156\n"), "line 5"),
        (format!(",437,2156\n{SHOPS}"), "line 2"),
        (format!("{SHOPS}Kaikki,437,2156\n\nSource: the tills\nPrinted in May"), "line 5"),
        (
            "Ash,163,766\nElm,133,615\nNorth total,296,1381\nOak,141,775\nSouth total,141,775\nT,437,2156\n"
                .into(),
            "3 rows of totals",
        ),
    ];
    for (rows, warning) in cases {
        assert_read(SOLD, &format!("shop,sold,seen\n{rows}"), "beta(438, 1720)", warning);
    }
    let with_total = format!("shop,sold,seen\n{SHOPS}Total,437,2156\n");
    assert_read(&format!("{SOLD} --totals keep"), &with_total, "beta(875, 3439)", "");
    assert_read(SOLD, &with_total.replace("2156", "2200"), "beta(875, 3483)", "does not add up");

    let in_doubt = "calls\n12\n15\n9\n14\n50\n";
    assert_stops("update poisson", in_doubt, "line 6: this row adds up");
    assert_read("update poisson --totals drop", in_doubt, "gamma(51, rate=4)", "left out");

    // A mean of means is no sum.
    let summary = "update normal --n n --mean m --sample-sd s";
    let arms = "arm,n,m,s\nA,40,1.5,1\nB,50,2.5,1\n";
    assert_eq!(read(summary, format!("{arms}Total,90,2.06,1.1\n")).0, read(summary, arms).0);
}

#[test]
fn what_is_no_row_is_passed_over_and_what_may_be_none_is_said() {
    let cases = [
        ("| k | n |\n|---|---|\n| 3 | 10 |\n| 4 | 10 |\n", "beta(8, 14)", ""),
        (" k | n\n---+----\n 3 | 10\n 4 | 10\n(2 rows)\n", "beta(8, 14)", "`(2 rows)` for a note"),
        ("g,k,n\na,3,10\nb,4,10\nSource: lab,,\n", "beta(8, 14)", "for a note"),
        ("g,k,n\na,3,10\nb,5,10\nMean,4,10\n", "beta(13, 19)", "labelled as a mean"),
        ("k,n,note\n3,10,\"\n4,10,\"\n", "beta(4, 8)", "lines that look like rows"),
    ];
    for (text, posterior, warning) in cases {
        assert_read("update binomial --successes k --trials n", text, posterior, warning);
    }
    assert_stops(
        SOLD,
        format!("shop,sold,seen\n{SHOPS}").repeat(2),
        "line 5, column `sold`: `sold` repeats the header",
    );
    let rollup =
        "r,g,sold,seen\n,,135,425\nE,,73,210\nW,,62,215\nE,A,31,100\nE,B,42,110\nW,A,25,90\nW,B,37,125\n";
    assert_stops(SOLD, rollup, "ROLLUP");
}

#[test]
fn a_total_in_a_long_table_stops_the_run() {
    let (mut rows, mut sold, mut seen) = (String::new(), 0, 0);
    for row in 0..100_000u64 {
        let (k, n) = (row * row % 7, 20 + row % 11);
        writeln!(rows, "s,{k},{n}").unwrap();
        (sold, seen) = (sold + k, seen + n);
    }
    let total = format!("x,{sold},{seen}\n");
    assert_stops(SOLD, format!("shop,sold,seen\n{rows}{total}The end\n"), "line 100002: this row adds up");
    assert_stops(SOLD, format!("shop,sold,seen\n{total}{rows}"), "line 2: this row adds up");
    let (posteriors, _) = read(SOLD, format!("shop,sold,seen\n{rows}Total,3,20\n"));
    assert_eq!(posteriors, [format!("beta({}, {})", sold + 4, seen - sold + 18)]);
}

#[test]
fn only_its_own_column_shows_how_a_number_is_written() {
    let folder = Folder::new();
    let cases = [
        ("choices,x\n\"1,3\",1.234\n2,2.105\n", 1.6695),
        ("x\n$950\n\"$1,200\"\n", 1075.0),
        ("id,x\n1,\"52,300\"\n2,\"61,250\"\n", 56_775.0),
        ("```csv\nx\n1\n2\n```\n", 1.5),
        ("id,x\n1, $ (1.50)\n2, $ 4.50 \n3, $ - \n", 1.0),
    ];
    for (text, mean) in cases {
        let answer = json(&format!("update normal --values x --data {}", folder.file("t.csv", text)));
        assert_near(&answer["posteriors"][0]["median"], mean, 1e-14);
    }
    assert_stops("update normal --values x", "month;x\n01.2024;1.250\n02.2024;1.670\n", "--decimal");
    assert!(
        read("update normal --values x --known-sd 1", "id,x\n1,\"52,300\"\n2,\"61,250\"\n")
            .1
            .contains("for thousands")
    );
    let european = "k\ty\n6.846\t2.049,69\n3.546\t1.711,04\n13.689\t2.110,59\n";
    assert_stops("regress 'y ~ k'", european, "--decimal");
    assert!(read("update normal --values k", european).1.contains("--decimal"));
    assert_read("update binomial --successes k --trials n", "k,n\n8.000,12.000\n0,3.000\n", "beta(9, 8)", "");
    assert_stops("update normal", "rain\n1.5\nT\n2.5\n", "`T` is not a number");
}

#[test]
fn na_is_the_same_in_a_comparison_and_a_regression() {
    let folder = Folder::new();
    // The two other labels, an option, and whether the third is a label.
    let cases = [
        (["free", "paid", "NA"], "", false),
        (["free", "paid", "null"], "", false),
        (["free", "paid", "none"], "", true),
        (["free", "paid", "NA"], "--na label", true),
        (["APAC", "EU", "NA"], "", true),
        (["APAC", "EU", "NA"], "--na missing", false),
    ];
    for ([first, second, third], option, is_label) in cases {
        let text = format!("y,g\n1,{first}\n2,{first}\n7,{second}\n5,{second}\n4,{third}\n");
        let (posteriors, _) =
            read(&format!("update binomial --successes 'g == \"{first}\"' {option}"), &text);
        assert_eq!(posteriors, [if is_label { "beta(3, 4)" } else { "beta(3, 3)" }], "{text}");
        let fit = json(&format!("regress 'y ~ g' {option} --data {}", folder.file("t.csv", &text)));
        assert_eq!(each(&fit, "name").len(), if is_label { 4 } else { 3 }, "{text}");
    }
    assert!(
        run(&format!("draws {}", folder.file("t.csv", "a,b\n1,2\n3,null\n6,4\n")))
            .errors
            .contains("the draws of b:")
    );
    // Rows that say NA can be shown apart, so they are not left out.
    assert_eq!(read("update poisson --counts y --by g", "y,g\n1,a\n2,NA\n").0.len(), 2);
    assert_read(
        "update binomial --successes 'g == \" Zu\u{308}rich\"'",
        "g\nZürich\nBern\n",
        "beta(2, 2)",
        "",
    );
}

#[test]
fn labels_that_look_alike_are_said_wherever_they_are_used() {
    let text = "y,g\n1,Oslo\n2,Oslo\n7,Bern\n5,Bern\n4,oslo\n";
    assert_read("update binomial --successes 'g == \"Oslo\"'", text, "beta(3, 4)", "`oslo` and `Oslo`");
    assert!(read("regress 'y ~ g'", text).1.contains("kept apart"));
    assert_stops("regress 'y ~ g'", text.replace('7', "inf"), "line 4, column `y`");
}

#[test]
fn a_guessed_encoding_is_named_and_lost_bytes_are_an_error() {
    let (_, said) = read("update poisson --counts n --by city", b"city,n\nK\xf6ln,3\nZ\xfcrich,4\n");
    assert!(said.contains("windows-1252") && said.contains("--encoding"), "{said}");
    let late = [b"city,n\n".to_vec(), b"Bern,1\n".repeat(20_000), b"K\xf6ln,1\n".to_vec()].concat();
    assert_stops("update poisson --counts n --by city", late, "line 20002, column `city`");
}

#[test]
fn a_file_of_another_kind_is_refused_by_its_name() {
    let zip_of = |member: &str| [b"PK\x03\x04", &[0; 26][..], member.as_bytes()].concat();
    let folder = Folder::new();
    let cases = [
        (b"\x93NUMPY\x01\0".to_vec(), "numpy.savetxt"),
        (b"{\"mu\": [1, 2]}".to_vec(), "it is JSON"),
        (zip_of("draws.csv"), "a zip archive; unpack it"),
        (zip_of("mu.npy"), "npz"),
    ];
    for (bytes, cause) in cases {
        assert_stops("update normal", &bytes, cause);
        assert_refused(&format!("draws {}", folder.file("draws", bytes)), cause);
    }
}

#[test]
fn bare_columns_of_draws_need_no_header() {
    let folder = Folder::new();
    let outcome = run(&format!("draws {} --format csv", folder.file("t.txt", "0.5 2.5\n1.5 3\n4 6.5\n")));
    assert!(outcome.out.contains("\nv1,0.95,2,") && outcome.out.contains("\nv2,0.95,4,"), "{}", outcome.out);
}
