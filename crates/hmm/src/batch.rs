//! Windows that run side by side, cut into pieces.

use crate::Observer;
use crate::progress::Progress;

/// Windows of nearly one length, all padded with missing slots to `pieces` times `steps`.
#[derive(Debug, PartialEq, Eq)]
pub struct Batch {
    pub windows: Vec<usize>,
    pub pieces: usize,
    pub steps: usize,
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
