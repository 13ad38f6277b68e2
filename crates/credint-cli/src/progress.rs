//! Progress bars, which appear only on a terminal and only for long jobs.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use credint::text::excerpt;
use credint::{Meter, Progress, Stage};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// A stage that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);

pub struct Bars;

impl Progress for Bars {
    fn begin(&self, Stage { label, total, streams }: Stage<'_>) -> Meter {
        // A bar would tear through rows that are being printed on the same screen.
        if !io::stderr().is_terminal() || (streams && io::stdout().is_terminal()) {
            return Box::new(|_| ());
        }
        let label = excerpt(label);
        let started = Instant::now();
        let mut done = 0;
        let mut shown = None;
        Box::new(move |amount| {
            done += amount;
            if started.elapsed() > PATIENCE {
                shown.get_or_insert_with(|| bar(&label, total, done)).set_position(done);
            }
        })
    }
}

fn bar(label: &str, total: Option<u64>, done: u64) -> ProgressBar {
    let template =
        if total.is_some() { "{prefix} {wide_bar} {percent}% {eta}" } else { "{prefix} {spinner} {bytes}" };
    ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr())
        .with_position(done)
        .with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_prefix(label.to_string())
        .with_finish(ProgressFinish::AndClear)
}
