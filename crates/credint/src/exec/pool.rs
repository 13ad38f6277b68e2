//! Work on several threads, with results in order and little held in memory.
//!
//! Each thread takes the next item, works on it, and then waits for that item's turn at the sink. So no more results
//! are held than there are threads.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::error::Result;

/// Expressions are trees up to a few thousand nodes deep, and they are evaluated by recursion.
const STACK_BYTES: usize = 8 << 20;

/// A panic is passed on when the threads are joined, so a lock that it poisoned need not start another.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets results through to the sink one at a time, in order.
struct Turnstile<S> {
    state: Mutex<State<S>>,
    turn_passed: Condvar,
}

struct State<S> {
    /// The number of the item that goes next, or None once the run has stopped.
    turn: Option<usize>,
    outcome: Result<()>,
    sink: S,
}

impl<S> Turnstile<S> {
    /// Waits for the item's turn, and hands over its result. Returns whether the run goes on.
    fn pass<R>(&self, number: usize, result: Result<R>) -> bool
    where
        S: FnMut(R) -> Result<()>,
    {
        let is_early = |state: &mut State<S>| state.turn.is_some_and(|turn| turn != number);
        let waited = self.turn_passed.wait_while(lock(&self.state), is_early);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        if state.turn.is_some() {
            state.outcome = result.and_then(&mut state.sink);
            state.turn = state.outcome.is_ok().then_some(number + 1);
        }
        self.turn_passed.notify_all();
        state.turn.is_some()
    }
}

/// Releases the other threads if this one panics, so that a fault cannot become a hang.
struct StopOnPanic<'a, S>(&'a Turnstile<S>);

impl<S> Drop for StopOnPanic<'_, S> {
    fn drop(&mut self) {
        if thread::panicking() {
            lock(&self.0.state).turn = None;
            self.0.turn_passed.notify_all();
        }
    }
}

/// A single item starts no thread, and does not ask how many there may be.
pub(super) fn in_order<T: Send, R>(
    threads: &dyn Fn() -> usize,
    mut items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> Result<R> + Sync,
    mut sink: impl FnMut(R) -> Result<()> + Send,
) -> Result<()> {
    let Some(first) = items.next() else { return Ok(()) };
    let Some(second) = items.next() else { return sink(work(first?)?) };
    keep_buffers_mapped();
    let queue = Mutex::new([first, second].into_iter().chain(items).enumerate());
    let turnstile = Turnstile {
        state: Mutex::new(State { turn: Some(0), outcome: Ok(()), sink }),
        turn_passed: Condvar::new(),
    };
    on_threads(threads(), &|| {
        let _guard = StopOnPanic(&turnstile);
        loop {
            let Some((number, item)) = lock(&queue).next() else { return };
            if !turnstile.pass(number, item.and_then(&work)) {
                return;
            }
        }
    });
    turnstile.state.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

/// glibc hands freed memory back to the system until it has seen a larger block freed. Each item's buffers would then
/// be mapped and cleared afresh, which takes a third of the time to read Parquet.
fn keep_buffers_mapped() {
    /// More than one item's buffers. It is never touched, so it takes no memory.
    const LARGER_BLOCK: usize = 2 << 20;
    drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGER_BLOCK)));
}

/// Runs `worker` on the caller's thread, and on as many more as make up `threads`.
fn on_threads(threads: usize, worker: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 1..threads {
            // A thread that cannot start only makes the run slower.
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
        }
        worker();
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Error, ErrorKind};

    /// The earlier an item is among each five, the longer it takes.
    fn slowly(item: u64) -> u64 {
        thread::sleep(std::time::Duration::from_micros(200 * (4 - item % 5)));
        item
    }

    #[test]
    fn results_arrive_in_order_up_to_the_first_error() {
        let work = |item| match slowly(item) {
            40.. => Err(Error::new(ErrorKind::Data, item)),
            item => Ok(item),
        };
        let mut seen = Vec::new();
        let outcome = in_order(&|| 4, (0..).map(Ok), work, |item| {
            seen.push(item);
            Ok(())
        });
        assert_eq!(outcome.unwrap_err().to_string(), "40");
        assert_eq!(seen, Vec::from_iter(0..40));
    }

    #[test]
    #[should_panic]
    fn a_panic_is_passed_on_and_is_no_hang() {
        let work = |item| if slowly(item) == 7 { panic!("seven") } else { Ok(()) };
        let _ = in_order(&|| 4, (0..).map(Ok), work, Ok);
    }
}
