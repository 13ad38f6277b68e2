//! Items that are made on demand, a batch at a time, so that any thread can make them and few are held.

use std::sync::Arc;

use super::Exec;
use crate::error::Result;

/// A list is cut into at least this many batches, so that slow items spread evenly over the threads.
const LEAST_BATCHES: usize = 128;
/// From this size on, handing a batch to a thread costs nothing beside making it.
const LARGEST_BATCH: usize = 512;

/// Takes each item as it is made.
pub(crate) type Emit<'a, T> = &'a mut dyn FnMut(T) -> Result<()>;

type Make<T> = Box<dyn FnOnce(Emit<'_, T>) -> Result<()> + Send>;

pub(crate) struct Batch<T> {
    /// Roughly how many items it makes.
    pub size: usize,
    make: Make<T>,
}

pub(crate) type Batches<T> = Box<dyn Iterator<Item = Result<Batch<T>>> + Send>;

impl<T> Batch<T> {
    pub fn new(size: usize, make: impl FnOnce(Emit<'_, T>) -> Result<()> + Send + 'static) -> Self {
        Self { size, make: Box::new(make) }
    }

    pub fn for_each(self, emit: Emit<'_, T>) -> Result<()> {
        (self.make)(emit)
    }
}

/// A list in batches.
pub(crate) fn of<T: Send + 'static>(items: Vec<T>) -> Batches<T> {
    let size = (items.len() / LEAST_BATCHES).clamp(1, LARGEST_BATCH);
    let mut items = items.into_iter();
    Box::new(std::iter::from_fn(move || {
        let chunk: Vec<T> = items.by_ref().take(size).collect();
        (!chunk.is_empty()).then(|| Ok(Batch::new(chunk.len(), |emit| chunk.into_iter().try_for_each(emit))))
    }))
}

/// Replaces each item with those that `f` emits for it.
pub(crate) fn expand<T: 'static, U>(
    batches: Batches<T>,
    f: impl Fn(T, Emit<'_, U>) -> Result<()> + Send + Sync + 'static,
) -> Batches<U> {
    let f = Arc::new(f);
    Box::new(batches.map(move |batch| {
        let batch = batch?;
        let f = f.clone();
        Ok(Batch::new(batch.size, move |emit| batch.for_each(&mut |item| f(item, emit))))
    }))
}

/// `f` of every item, in order.
pub(crate) fn collect<T, U: Send>(
    exec: &Exec,
    batches: impl Iterator<Item = Result<Batch<T>>> + Send,
    f: impl Fn(T) -> U + Sync,
) -> Result<Vec<U>> {
    let make = |batch: Batch<T>| {
        let mut items = Vec::with_capacity(batch.size);
        batch.for_each(&mut |item| {
            items.push(f(item));
            exec.check()
        })?;
        Ok(items)
    };
    let mut all = Vec::new();
    exec.in_order(batches, make, |items| {
        all.extend(items);
        Ok(())
    })?;
    Ok(all)
}
