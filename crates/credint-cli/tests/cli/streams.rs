//! Long runs, and output that cannot be written.

use std::io::{self, Write};

use crate::{Folder, run};

fn each_row(folder: &Folder, last: &str) -> String {
    let rows: String = (0..80_000).map(|i| format!("{},{}\n", i % 50, 50 + i)).collect();
    format!(
        "update binomial --successes k --trials n --each-row --data {}",
        folder.file("rows.csv", format!("k,n\n{rows}{last}"))
    )
}

#[test]
fn rows_stream_in_order() {
    let folder = Folder::new();
    let out = run(&format!("{} --format csv", each_row(&folder, ""))).out;
    assert!(
        out.lines()
            .skip(1)
            .map(|line| line.split(',').next().unwrap().parse::<u32>().unwrap())
            .eq(1..=80_000)
    );
}

#[test]
fn a_late_bad_row_leaves_output_that_cannot_pass_for_whole() {
    let folder = Folder::new();
    for format in ["json", "csv", "text"] {
        let outcome = run(&format!("{} --format {format}", each_row(&folder, "oops,1\n")));
        assert!(outcome.status == 2 && outcome.errors.contains("line 80002"));
        let is_marked = outcome.out.lines().last().unwrap().contains("incomplete");
        assert!(if format == "json" {
            serde_json::from_str::<serde_json::Value>(&outcome.out).is_err()
        } else {
            is_marked
        });
    }
}

struct Failing(io::ErrorKind);

impl Write for Failing {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(self.0.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    for (kind, status) in [(io::ErrorKind::BrokenPipe, 0), (io::ErrorKind::StorageFull, 1)] {
        let mut errors = Vec::new();
        assert_eq!(
            credint_cli::run(["credint", "summary", "beta(9, 5)"], &mut Failing(kind), &mut errors),
            status
        );
        assert_eq!(errors.is_empty(), status == 0);
    }
}
