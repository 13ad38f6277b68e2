//! The layers' dependencies point one way, and the libraries know nothing of text, files or pictures.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// A package's dependencies, and whether each is optional.
fn dependencies(package: &str) -> Vec<(String, bool)> {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let package =
        metadata["packages"].as_array().unwrap().iter().find(|each| each["name"] == package).unwrap();
    let normal =
        package["dependencies"].as_array().unwrap().iter().filter(|dependency| dependency["kind"].is_null());
    normal
        .map(|dependency| (dependency["name"].as_str().unwrap().into(), dependency["optional"] == true))
        .collect()
}

fn required(package: &str) -> Vec<String> {
    dependencies(package).into_iter().filter(|(_, is_optional)| !is_optional).map(|(name, _)| name).collect()
}

/// All of a package's source, file after file.
fn source(package: &str) -> String {
    fn text(path: &Path) -> String {
        match path.read_dir() {
            Ok(entries) => entries.map(|entry| text(&entry.unwrap().path())).collect(),
            Err(_) => std::fs::read_to_string(path).unwrap(),
        }
    }
    text(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates").join(package).join("src"))
}

#[test]
fn the_core_is_light_and_knows_no_other_layer() {
    assert_eq!(required("credint-core"), ["smallvec", "thiserror", "xsf", "zmij"]);
    assert!(dependencies("credint-core").iter().all(|(name, _)| !name.starts_with("credint")));
}

#[test]
fn the_middle_layers_know_only_the_core() {
    assert_eq!(required("credint-conjugate"), ["argmin", "credint-core"]);
    assert_eq!(required("credint-decide"), ["argmin", "credint-core"]);
}

#[test]
fn the_engine_knows_no_flag_file_or_format() {
    let layers = ["credint-conjugate", "credint-core", "credint-decide"];
    let others = "fast-float2 foldhash indexmap itoa statrs strsim unicode-normalization unicode-width zmij";
    assert_eq!(required("credint"), Vec::from_iter(layers.into_iter().chain(others.split(' '))));
    for word in ["std::fs", "stdout", "stderr", "set_hook"] {
        assert!(!source("credint").contains(word), "{word}");
    }
}

#[test]
fn files_reach_the_statistics_only_through_the_engine() {
    let required = required("credint-io");
    assert_eq!(Vec::from_iter(required.iter().filter(|name| name.starts_with("credint"))), ["credint"]);
    assert!(!source("credint-io").contains("set_hook"));
    for heavy in ["calamine", "hdf5-reader", "kuva", "parquet"] {
        assert!(dependencies("credint-io").contains(&(heavy.into(), true)), "{heavy}");
    }
}

#[test]
fn the_command_is_flags_and_glue() {
    assert_eq!(required("credint-cli"), ["clap", "clap_complete", "credint", "credint-io", "indicatif"]);
    assert!(source("credint-cli").lines().count() < 1500);
}
