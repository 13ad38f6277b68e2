//! Items that are made on demand, a batch at a time, so that any thread can make them and few are held.

use std::sync::Arc;

use crate::error::Result;
use crate::parallel::in_order;

/// Takes each item as it is made.
pub type Emit<'a, T> = &'a mut dyn FnMut(T) -> Result<()>;

type Make<T> = Box<dyn FnOnce(Emit<'_, T>) -> Result<()> + Send>;

pub struct Batch<T> {
    /// Roughly how many items it makes.
    pub size: usize,
    make: Make<T>,
}

pub type Batches<T> = Box<dyn Iterator<Item = Result<Batch<T>>> + Send>;

impl<T> Batch<T> {
    pub fn new(size: usize, make: impl FnOnce(Emit<'_, T>) -> Result<()> + Send + 'static) -> Self {
        Self { size, make: Box::new(make) }
    }

    pub fn for_each(self, mut emit: impl FnMut(T) -> Result<()>) -> Result<()> {
        (self.make)(&mut emit)
    }

    pub fn map<U>(self, mut f: impl FnMut(T) -> Result<U>) -> Result<Vec<U>> {
        let mut items = Vec::with_capacity(self.size);
        self.for_each(|item| f(item).map(|item| items.push(item))).map(|()| items)
    }
}

/// Batches small enough to keep every thread busy.
pub fn of<T: Send + 'static>(items: Vec<T>) -> Batches<T> {
    let (size, mut items) = ((items.len() / 128).clamp(1, 512), items.into_iter());
    Box::new(std::iter::from_fn(move || {
        let chunk: Vec<T> = items.by_ref().take(size).collect();
        (!chunk.is_empty()).then(|| Ok(Batch::new(chunk.len(), |emit| chunk.into_iter().try_for_each(emit))))
    }))
}

/// Replaces each item with those that `f` emits for it.
pub fn expand<T: 'static, U>(
    batches: Batches<T>,
    f: impl Fn(T, Emit<'_, U>) -> Result<()> + Send + Sync + 'static,
) -> Batches<U> {
    let f = Arc::new(f);
    Box::new(batches.map(move |batch| {
        let (batch, f) = (batch?, f.clone());
        Ok(Batch::new(batch.size, move |emit| batch.for_each(|item| f(item, emit))))
    }))
}

/// `f` of every item, in order.
pub fn collect<T, U: Send>(
    batches: impl Iterator<Item = Result<Batch<T>>> + Send,
    f: impl Fn(T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let mut all = Vec::new();
    in_order(
        batches,
        |batch| batch.map(&f),
        |items| {
            all.extend(items);
            Ok(())
        },
    )?;
    Ok(all)
}
