//! Work on all cores, with results in order and little held in memory.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::error::Result;

/// Expressions are trees up to a few thousand nodes deep, and they are evaluated by recursion.
const STACK: usize = 8 << 20;
/// Each thread holds a batch and its output, so memory bounds their number.
const MOST_THREADS: usize = 16;

pub fn threads() -> usize {
    thread::available_parallelism().map_or(1, |count| count.get().min(MOST_THREADS))
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Applies `work` to each item on any thread, and hands the results to `sink` in the items' order.
///
/// Stops at the first error in that order. A single item starts no thread.
pub fn in_order<T: Send, R>(
    mut items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> Result<R> + Sync,
    mut sink: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    let Some(first) = items.next() else { return Ok(()) };
    let Some(second) = items.next() else { return sink(work(first?)?) };
    let queue = Mutex::new([first, second].into_iter().chain(items).enumerate());
    // Whose turn it is, or None once the run has stopped.
    let (state, turn_passed) = (Mutex::new((Some(0), Ok(()), sink)), Condvar::new());
    let worker = || {
        let _guard = OnPanic(|| {
            lock(&state).0 = None;
            turn_passed.notify_all();
        });
        loop {
            let Some((turn, item)) = lock(&queue).next() else { return };
            let result = item.and_then(&work);
            let waiting =
                turn_passed.wait_while(lock(&state), |state| state.0.is_some_and(|next| next != turn));
            let (next, outcome, sink) = &mut *waiting.unwrap_or_else(PoisonError::into_inner);
            if next.is_some() {
                *outcome = result.and_then(sink);
                *next = outcome.is_ok().then_some(turn + 1);
            }
            turn_passed.notify_all();
            if next.is_none() {
                return;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads() {
            // A thread that cannot start only makes the run slower.
            let _ = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker);
        }
        worker();
    });
    state.into_inner().unwrap_or_else(PoisonError::into_inner).1
}

/// Releases the other workers if this one dies, so that a fault cannot become a hang.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}
