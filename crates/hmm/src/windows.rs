//! The observations that this process holds, and a batch of them cut into pieces.

use std::cell::Cell;

use crate::plan::Batch;

/// The symbol of a slot with no observation.
pub const MISSING: u16 = u16::MAX;

/// One observer's windows. A member holds its own, and a dry run everyone's.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    /// The model's emission matrix, or this observer's own. Every symbol is one of its columns.
    pub emission: &'a [Vec<f64>],
    /// None is empty, and their lengths are the same for all observers.
    pub windows: &'a [&'a [u16]],
}

pub(crate) fn lengths(observers: &[Observer<'_>]) -> Vec<usize> {
    observers[0].windows.iter().map(|window| window.len()).collect()
}

/// The logs of the emissions of the observers that this process holds.
pub(crate) struct Emissions<'a> {
    pub observers: &'a [Observer<'a>],
    /// By observer, symbol and state.
    logs: Vec<Vec<Vec<f64>>>,
}

impl<'a> Emissions<'a> {
    pub fn new(observers: &'a [Observer<'a>]) -> Self {
        let columns = |emission: &[Vec<f64>]| {
            let column = |symbol: usize| emission.iter().map(|row| row[symbol].ln()).collect();
            (0..emission[0].len()).map(column).collect()
        };
        Self {
            observers,
            logs: observers.iter().map(|observer| columns(observer.emission)).collect(),
        }
    }

    /// Adds each state's log emission in a slot to `sums`. Slots past the end are missing.
    pub fn add(&self, window: usize, slot: usize, sums: &mut [f64]) {
        for (observer, logs) in self.observers.iter().zip(&self.logs) {
            if let Some(logs) = logs.get(usize::from(observer.symbol(window, slot))) {
                sums.iter_mut().zip(logs).for_each(|(sum, log)| *sum += log);
            }
        }
    }
}

impl Observer<'_> {
    pub(crate) fn symbol(&self, window: usize, slot: usize) -> u16 {
        self.windows[window].get(slot).copied().unwrap_or(MISSING)
    }
}

/// Counts work towards a total, and shows it.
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

/// A run of the recurrence through one piece.
#[derive(Clone, Copy)]
pub(crate) struct Lane {
    /// Counted over all the batch's windows.
    pub piece: usize,
    /// The state in the slot before, or none for a window's first piece.
    pub from: Option<usize>,
}

impl Batch {
    pub(crate) fn piece_count(&self) -> usize {
        self.windows.len() * self.pieces
    }

    /// The window and the slot of a piece's step.
    pub(crate) fn place(&self, piece: usize, step: usize) -> (usize, usize) {
        (self.windows[piece / self.pieces], piece % self.pieces * self.steps + step)
    }

    /// One lane for each window's first piece, and one from every state for each other piece.
    pub(crate) fn lanes(&self, states: usize) -> Vec<Lane> {
        let mut lanes = Vec::new();
        for piece in 0..self.piece_count() {
            match piece % self.pieces {
                0 => lanes.push(Lane { piece, from: None }),
                _ => lanes.extend((0..states).map(|state| Lane { piece, from: Some(state) })),
            }
        }
        lanes
    }
}

/// A batch with this member's own observations.
pub struct Pieces<'a> {
    pub(crate) batch: &'a Batch,
    pub(crate) observer: Observer<'a>,
    pub(crate) progress: &'a Progress<'a>,
}
