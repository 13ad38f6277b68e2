//! The layers' dependencies point one way, and the libraries know nothing of text, files or pictures.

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
