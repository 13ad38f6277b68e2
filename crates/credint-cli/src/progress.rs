//! Progress bars, which appear only on a terminal and only for long jobs.

use std::io::{self, IsTerminal, Read};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

pub struct Progress {
    label: String,
    total: Option<u64>,
    done: u64,
    /// None where no bar may be drawn.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// `beside_output` is set while results are being printed, when a bar would tear through them on one screen.
    pub fn new(label: &str, total: Option<u64>, beside_output: bool) -> Self {
        let is_visible = io::stderr().is_terminal() && !(beside_output && io::stdout().is_terminal());
        Self {
            label: crate::error::excerpt(label),
            total,
            done: 0,
            started: is_visible.then(Instant::now),
            bar: None,
        }
    }

    pub fn advance(&mut self, amount: u64) {
        self.done += amount;
        if self.bar.is_none() && self.started.is_some_and(|started| started.elapsed() > PATIENCE) {
            let template = if self.total.is_some() {
                "{prefix} {wide_bar} {percent}% {eta}"
            } else {
                "{prefix} {spinner} {bytes}"
            };
            let bar = ProgressBar::with_draw_target(self.total, ProgressDrawTarget::stderr())
                .with_position(self.done);
            let style =
                ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar = Some(
                bar.with_style(style).with_prefix(self.label.clone()).with_finish(ProgressFinish::AndClear),
            );
        }
        self.bar.iter().for_each(|bar| bar.set_position(self.done));
    }

    pub fn finish(&mut self) {
        (self.bar, self.started) = (None, None);
    }
}

/// A reader that shows how much of it has been read.
pub struct Tracked<R>(pub R, pub Progress);

impl<R: Read> Read for Tracked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count == 0 {
            self.1.finish()
        } else {
            self.1.advance(count as u64)
        }
        Ok(count)
    }
}
