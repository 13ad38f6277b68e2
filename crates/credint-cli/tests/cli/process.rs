//! The binary itself: its standard streams and its exit status.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

fn spawn(line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_credint"));
    command.args(shlex::split(line).unwrap());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_table_is_read_from_standard_input() {
    let mut child = spawn("update binomial --data - --successes bought --prior flat");
    child.stdin.take().unwrap().write_all(b"bought\nyes\nno\nyes\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    assert!(String::from_utf8(output.stdout).unwrap().contains("beta(3, 2)"));
}

#[test]
fn bad_input_goes_to_standard_error_with_status_2() {
    let output = spawn("summary 'beta(-1, 2)'").wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stdout.is_empty() && output.stderr.starts_with(b"error: "));
}

#[test]
fn a_reader_that_has_seen_enough_is_no_failure() {
    // These rows' answers are more than a pipe holds.
    let mut child = spawn("update poisson --data - --counts sold --each-row --format csv");
    child.stdin.take().unwrap().write_all(["sold\n", &"3\n".repeat(10_000)].concat().as_bytes()).unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
