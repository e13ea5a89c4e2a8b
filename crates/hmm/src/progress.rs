//! Counts a job's work towards its total, and shows it.

use std::cell::Cell;

use crate::batch::Batch;

pub struct Progress<'a> {
    show: &'a dyn Fn(u64, u64),
    done: Cell<u64>,
    total: u64,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(show: &'a dyn Fn(u64, u64), batches: &[Batch], repeats: usize) -> Self {
        let slots: usize = batches.iter().map(|batch| batch.piece_count() * batch.steps).sum();
        Self { show, done: Cell::new(0), total: (slots * repeats) as u64 }
    }

    pub(crate) fn advance(&self, slots: usize) {
        self.done.set(self.done.get() + slots as u64);
        (self.show)(self.done.get(), self.total);
    }
}
