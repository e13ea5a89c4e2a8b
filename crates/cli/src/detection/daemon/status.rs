//! What the daemon's parts tell each other. None of it says anything about the member's events.

use std::ops::Range;
use std::sync::Arc;

use covigil_ingest::follow::{Counters, Shape};

/// Windows go by number. Each is sealed, then decided by the pool, then reported; a late member
/// may hear of a decision first.
#[derive(Clone, Default)]
pub struct Status {
    pub shape: Option<Arc<Shape>>,
    pub sealed: Range<i64>,
    /// Whether no further window will be sealed.
    pub has_ended: bool,
    /// The first window whose outcome is still to come.
    pub undecided: i64,
    pub unreported: i64,
    /// The members in the present session, or 0.
    pub connected: usize,
    pub sessions: u64,
    pub pooled_alarms: u64,
    pub skipped: Counters,
    pub must_stop: bool,
}

impl Status {
    /// The first window whose outcome this member has a use for and lacks.
    pub fn wanted(&self) -> i64 {
        self.undecided.max(self.sealed.start)
    }

    pub fn is_done(&self) -> bool {
        self.has_ended && self.wanted() >= self.sealed.end
    }
}
