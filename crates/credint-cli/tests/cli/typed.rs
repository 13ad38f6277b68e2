//! Parquet and workbooks, whose cells have types. The files were written by pyarrow, pandas, XlsxWriter and xlwt, and
//! the xlsb one record by record.

use serde_json::Value;

use crate::{Folder, assert_near, assert_refused, each, fixture, json, run};

fn path(name: &str) -> String {
    format!("'{}/tests/files/{name}'", env!("CARGO_MANIFEST_DIR"))
}

fn warnings(answer: &Value) -> String {
    answer["warnings"].to_string()
}

#[test]
fn parquet_numbers_are_as_stored() {
    let file = path("typed.parquet");
    let posterior =
        |request: &str| each(&json(&format!("update {request} --prior flat --data {file}")), "distribution");
    // The decimals 12.000, 3.000 and 5.000, and a null.
    assert_eq!(posterior("binomial --successes sold --trials 20"), ["beta(21, 41)"]);
    // The float32s 0.1, 0.1, 0.2 and 0.3.
    assert_eq!(posterior("binomial --successes 'dose > 0.1'"), ["beta(3, 3)"]);
    assert_eq!(posterior("binomial --successes won"), ["beta(3, 2)"]);
    // 2, 5 and 4 pages, and a struct that is null.
    assert_eq!(posterior("binomial --successes visit.pages --trials 5"), ["beta(12, 5)"]);
    // NA twice, north and a null.
    assert_eq!(posterior("binomial --successes 'region == \"north\"'"), ["beta(2, 3)"]);
    assert_eq!(posterior("binomial --successes 'region == \"north\"' --na missing"), ["beta(2, 1)"]);

    // Four waits that take two minutes in all.
    let waits = json(&format!("update exponential --times wait --data {file}"));
    assert_near(&waits["posteriors"][0]["mean"], 4.0 / 120.0, 1e-14);
    assert!(warnings(&waits).contains("in seconds"));
    assert_refused(
        &format!("update normal --values day --data {file}"),
        "row 1, column `day`: `2026-01-02` is a date",
    );
    assert_refused(&format!("update normal --values tags --data {file}"), "`tags` holds lists");
    assert_refused(&format!("update normal --values dose --header 1 --data {file}"), "names its own columns");
}

#[test]
fn parquet_labels_read_as_their_writer_shows_them() {
    let labels = |column: &str| {
        each(
            &json(&format!("update poisson --counts 1 --by {column} --data {}", path("typed.parquet"))),
            "name",
        )
    };
    assert_eq!(labels("day"), ["2026-01-02", "9999-12-31"]);
    // In Berlin, the clocks go back on 25 October.
    let moments =
        ["2026-01-02", "2026-10-25 02:30:00+02", "2026-10-25 02:30:00+01", "2026-07-01 12:00:00.25"];
    assert_eq!(labels("at"), moments);
    assert_eq!(labels("dose"), ["0.1", "0.2", "0.3"]);
    assert_eq!(labels("id"), ["9223372036854775809", "9223372036854775810", "7"]);
    assert_eq!(labels("key"), ["00000000-0000-0000-0000-0000000000ff"]);
    assert_eq!(labels("wait")[..2], ["00:00:01.5", "00:01:30"]);
    assert_eq!(labels("visit.from"), ["ad", "mail"]);
}

#[test]
fn stored_strings_are_levels_and_an_index_is_no_predictor() {
    let by_site = json(&format!("regress 'dose ~ site' --data {}", path("typed.parquet")));
    assert_eq!(each(&by_site, "name"), ["intercept", "site[10]", "sd"]);
    assert_near(&by_site["posteriors"][1]["median"], 0.15, 1e-12);
    let by_site = json(&format!("regress 'y ~ site' --data {}", path("typed.xlsx")));
    assert_near(&by_site["posteriors"][1]["median"], 5.0, 1e-12);

    let indexed = path("indexed.parquet");
    assert_eq!(each(&json(&format!("regress 'y ~ .' --data {indexed}")), "name"), ["intercept", "x", "sd"]);
    assert_eq!(each(&json(&format!("draws {indexed}")), "name"), ["y", "x"]);
}

#[test]
fn parquet_has_totals_too() {
    let file = path("total.parquet");
    let answer = json(&format!("update binomial --prior flat --successes k --trials n --data {file}"));
    assert_eq!(each(&answer, "distribution"), ["beta(8, 14)"]);
    assert!(warnings(&answer).contains("row of totals"));
    assert_refused(&format!("update poisson --counts k --by month --data {file}"), "astype(str)");
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = Folder::new();
    for (part, copies) in [("arm=A", 2), ("arm=New%20B", 1), ("arm=__HIVE_DEFAULT_PARTITION__", 1)] {
        std::fs::create_dir(folder.0.path().join(part)).unwrap();
        for copy in 0..copies {
            folder.file(&format!("{part}/part-{copy}.parquet"), fixture("stores.parquet"));
        }
    }
    folder.file("_SUCCESS", "");
    let root = folder.0.path().display();
    let request =
        format!("update binomial --prior flat --successes sales --trials visits --by arm --data '{root}'");
    let answer = json(&request);
    assert_eq!(each(&answer, "name"), ["A", "New B"]);
    assert_eq!(each(&answer, "distribution"), ["beta(2417, 57609)", "beta(1209, 28805)"]);
    assert!(warnings(&answer).contains("with a missing cell"));

    folder.file("arm=A/part-2.parquet", fixture("indexed.parquet"));
    assert_refused(&request, "part-2.parquet lacks the column `sales`");
    folder.file("arm=A/part-2.parquet", "sales,visits\n1,2\n");
    assert_refused(&request, "part-2.parquet is not Parquet");
    std::fs::create_dir(folder.0.path().join("_delta_log")).unwrap();
    assert_refused(&request, "Delta");
}

#[test]
fn a_merged_label_holds_for_its_rows_in_every_kind_of_workbook() {
    for name in ["typed.xlsx", "merged.xls", "merged.xlsb", "merged.ods"] {
        let answer = json(&format!(
            "update binomial --prior flat --successes sold --trials seen --by arm --data {}",
            path(name)
        ));
        assert_eq!(each(&answer, "distribution"), ["beta(20, 135)", "beta(30, 123)"], "{name}");
    }
}

#[test]
fn titles_notes_and_totals_are_no_part_of_a_sheets_table() {
    let file = path("typed.xlsx");
    let answer = json(&format!("update binomial --prior flat --successes sold --trials seen --data {file}"));
    assert_eq!(each(&answer, "distribution"), ["beta(49, 257)"]);
    let said = warnings(&answer);
    assert!(
        said.contains("totals at") && said.contains("row 8") && said.contains("Source: the tills"),
        "{said}"
    );
    let all = json(&format!("regress 'sold ~ . - arm - channel' --data {file} --sheet arms --header 3"));
    assert_eq!(each(&all, "name"), ["intercept", "seen", "sd"]);
}

#[test]
fn a_sheets_times_and_formulas_are_typed() {
    let request = |options: &str| format!("update {options} --data {}", path("typed.xlsx"));
    let waits = json(&request("exponential --times wait --by day"));
    assert_eq!(each(&waits, "name"), ["2026-01-02", "2026-01-03"]);
    assert_near(&waits["posteriors"][0]["mean"], 2.0 / 1.75, 1e-14);
    assert!(warnings(&waits).contains("in days"));
    assert_refused(
        &request("normal --values twice"),
        "row 2, column `twice`: this formula has never been calculated",
    );
    assert_refused(&request("normal --values day"), "is a date");
    assert_refused(&request("poisson --counts shared"), "row 3, column `shared`: a count is merged");
    assert!(run(&request("normal --values shared --known-sd 1")).errors.contains("read in each of its rows"));
}
