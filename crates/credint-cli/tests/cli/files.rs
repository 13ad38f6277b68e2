//! One table, saved in the ways that people save it.

use crate::{Folder, assert_near, assert_refused, each, fixture, gzip, json, run};

const CLEAN: &str = "store,sales,visits\nZürich,1175,28651\nnorth,8,12\nZürich,25,1349\n";

fn by_store(file: &str) -> String {
    format!("update binomial --prior flat --data {file} --successes sales --trials visits --by store")
}

#[test]
fn every_form_gives_the_same_posteriors() {
    let grouped = |separator: &str, mark: &str| {
        CLEAN
            .replace(',', separator)
            .replace("1175", &format!("1{mark}175"))
            .replace("28651", &format!("28{mark}651"))
    };
    let texts = [
        CLEAN.into(),
        CLEAN.replace(',', "\t").replace('\n', "\r\n"),
        CLEAN.replace(',', "   ").replace('\n', "\r"),
        CLEAN.replace(',', " | ").trim_end().into(),
        grouped(";", "."),
        grouped("\t", ","),
        CLEAN.replace("1175", "\"1,175\"").replace("28651", "2.8651E+04"),
        CLEAN.replace("1175", "1.175e3"),
        CLEAN.replacen('ü', "u\u{308}", 1),
        format!(
            "\u{feff}Sales by store\n\n# a comment\n{}\n,,\n",
            CLEAN.replace("store,sales", "Store, SALES ")
        ),
        format!("{CLEAN}Total,1208,30012\n"),
        format!("{CLEAN}north,NA,3\n"),
        "\"\",\"store\",\"sales\",\"visits\"\n\"1\",\"Zürich\",1200,30000\n\"2\",\"north\",8,12\n".into(),
    ];
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    let others = [utf16, windows, gzip(CLEAN.as_bytes()), fixture("stores.xlsx"), fixture("stores.parquet")];
    let folder = Folder::new();
    for bytes in texts.map(String::into_bytes).into_iter().chain(others) {
        let (answer, shown) = (
            json(&by_store(&folder.file("table", &bytes))),
            String::from_utf8_lossy(&bytes[..bytes.len().min(200)]),
        );
        assert_eq!(each(&answer, "name"), ["Zürich", "north"], "{shown}");
        assert_eq!(each(&answer, "distribution"), ["beta(1201, 28801)", "beta(9, 5)"], "{shown}");
    }
}

#[test]
fn nothing_is_left_out_in_silence() {
    let folder = Folder::new();
    for (more, warning) in [
        ("north,,3\n", "skipped 1 row"),
        ("Total,1208,30012\n", "row of totals"),
        ("North.,1,2\n", "kept apart"),
    ] {
        let outcome = run(&format!("{} --strict", by_store(&folder.file("a.csv", format!("{CLEAN}{more}")))));
        assert!(outcome.status == 3 && outcome.errors.contains(warning), "{}", outcome.errors);
    }
    let store_named_total = json(&by_store(&folder.file("a.csv", format!("{CLEAN}Total,5,40\n"))));
    assert_eq!(each(&store_named_total, "name")[2], "Total");
}

#[test]
fn measurements_may_have_decimal_commas_or_be_expressions() {
    let folder = Folder::new();
    let mean = |text: &str, options: &str| {
        json(&format!("update normal --data {} {options}", folder.file("a.csv", text)))["posteriors"][0]["median"].clone()
    };
    assert_near(&mean("a;b\n1,5;1\n1.002,5;2\n", "--values a"), 502.0, 1e-15);
    assert_near(&mean("1.5\n2.5\n5\n", ""), 3.0, 1e-15);
    assert_near(&mean("before,after\n1,2\n1,4\n", "--values 'after - before'"), 2.0, 1e-15);
    assert_near(&mean("a\tb\n1,500\t1\n2,500\t2\n", "--values a --decimal comma"), 2.0, 1e-15);
    assert_refused(
        &format!("update normal --values a --data {}", folder.file("a.csv", "a\tb\n1,500\t1\n2,500\t2\n")),
        "--decimal",
    );
}

#[test]
fn a_bad_file_is_refused_with_its_cause_and_place() {
    let folder = Folder::new();
    let cases = [
        (CLEAN.replace(",8,", ",about 8,"), "line 3, column `sales`: `about 8` is not a number"),
        (CLEAN.replace(",8,", ",80,"), "line 3, column `sales` and `visits`: 80 successes"),
        (CLEAN.replace("sales", "sale"), "did you mean `sale`?"),
        (CLEAN.replace("north", "\"north"), "line 3: a quote opens here"),
        (format!("{CLEAN}a,1,2,3\n"), "line 5: the header has 3 columns"),
        ("store,sales,visits\n".into(), "no rows"),
        (String::new(), "is empty"),
    ];
    for (text, cause) in cases {
        assert_refused(&by_store(&folder.file("a.csv", text)), cause);
    }
    for whole in [gzip(CLEAN.as_bytes()), fixture("stores.xlsx"), fixture("stores.parquet")] {
        assert_refused(&by_store(&folder.file("cut", &whole[..whole.len() - 12])), "cannot read");
    }
}
