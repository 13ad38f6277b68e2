//! How work is run: on which threads, who hears of its progress, and what stops it.

pub(crate) mod batch;
mod pool;

use std::fmt::{self, Debug, Formatter};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use pool::lock;

use crate::error::{Error, ErrorKind, Result};

/// Each thread holds a batch and its output, so memory bounds their number unless the caller sets it.
const MOST_THREADS: usize = 16;

/// The threads, progress and cancellation of a run. The default uses every core up to 16, in silence, to the end.
///
/// No answer depends on the number of threads.
///
/// ```
/// # use std::sync::{Arc, atomic::AtomicBool};
/// # use credint::{Ask, ErrorKind, Exec, Formulas};
/// let stop = Arc::new(AtomicBool::new(true));
/// let exec = Exec::default().with_threads(1).cancelled_by(stop);
/// let stopped = credint::run(Formulas::one("beta(9, 5)".parse()?), &Ask::default(), &exec);
/// assert_eq!(*stopped.unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Exec {
    threads: Option<NonZeroUsize>,
    progress: Option<Arc<dyn Progress>>,
    stop: Option<Arc<AtomicBool>>,
}

/// Hears of the long stages of a run.
pub trait Progress: Send + Sync {
    /// A stage has begun. It ends when the meter is dropped.
    fn begin(&self, stage: Stage<'_>) -> Meter;
}

/// Is told of each further amount of a stage that is done.
pub type Meter = Box<dyn FnMut(u64) + Send>;

/// One stage of a run.
#[derive(Debug, Clone, Copy)]
pub struct Stage<'a> {
    /// What is being done, or the file that is being read.
    pub label: &'a str,
    /// The amount in all, if it is known. One that is not is counted in bytes.
    pub total: Option<u64>,
    /// Whether rows are handed to the caller while it goes on.
    pub streams: bool,
}

impl Exec {
    /// Uses at most this many threads, the caller's among them. Zero means the default.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Reports long stages to `progress`.
    pub fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Stops with [`ErrorKind::Cancelled`] at the next row or chunk once `stop` is set.
    pub fn cancelled_by(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Begins a stage, which ends when the meter is dropped.
    pub fn begin(&self, stage: Stage<'_>) -> Meter {
        match &self.progress {
            Some(progress) => progress.begin(stage),
            None => Box::new(|_| ()),
        }
    }

    /// Fails if the run has been cancelled.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match &self.stop {
            Some(stop) if stop.load(Ordering::Relaxed) => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
            _ => Ok(()),
        }
    }

    fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.threads.map_or_else(|| cores().min(MOST_THREADS), NonZeroUsize::get)
    }

    /// Applies `work` to each item on any thread, and hands the results to `sink` in the items' order.
    ///
    /// Stops at the first error in that order.
    pub(crate) fn in_order<T: Send, R>(
        &self,
        items: impl Iterator<Item = Result<T>> + Send,
        work: impl Fn(T) -> Result<R> + Sync,
        sink: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        pool::in_order(&|| self.threads(), items, |item| self.check().and_then(|()| work(item)), sink)
    }

    /// `work` of each item, in order.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = Vec::new();
        self.in_order(items.into_iter().map(Ok), work, |result| {
            results.push(result);
            Ok(())
        })?;
        Ok(results)
    }
}

impl Debug for Exec {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exec")
            .field("threads", &self.threads)
            .field("stop", &self.stop)
            .finish_non_exhaustive()
    }
}
