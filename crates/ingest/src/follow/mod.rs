//! Following a log or a symbols file as it grows, through rotation, truncation and restarts.
//!
//! [`follow`] reads on a thread of its own and says what it finds as [`News`]. A [`Sealer`] turns
//! that into finished windows. It never looks at a clock or a file, and can be stored at any point.

mod files;
mod plan;
mod reader;
mod repeats;
mod rows;
mod run;
mod sealer;
mod tail;

pub use files::Position;
pub use plan::Plan;
pub use reader::follow;
pub use run::Counters;
pub use sealer::Sealer;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::logs::Record;
use crate::slots::Layout;
use crate::symbols::SymbolRow;

/// What the reader of an input found next.
#[derive(Debug)]
pub enum News {
    /// Reading moved to another file.
    Opened(Position),
    /// More of the present file's first bytes.
    Head(Vec<u8>),
    /// The file holds a known format.
    Understood {
        is_symbols: bool,
        has_counts: bool,
    },
    /// The name of the next stream of the present symbols file.
    Stream(String),
    Record {
        record: Record,
        now: i64,
    },
    Row(SymbolRow),
    Unreadable(Error),
    /// Why no line so far could have been an event; `None` once one could.
    Doubt(Option<Error>),
    Warning(Error),
    /// There is nothing to read at the moment.
    Idle {
        now: i64,
        /// Whether that shows all before `now` to have been read. A pipe's writer may just be slow.
        is_drained: bool,
    },
    /// A pipe was closed.
    Ended {
        now: i64,
    },
    Failed(Error),
}

/// The streams and slots of an input. All members must have the same.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// In the order in which they are computed.
    pub streams: Vec<String>,
    /// When slot 0 starts, and a slot's seconds, if the input has times.
    pub clock: Option<(i64, i64)>,
    pub has_counts: bool,
    pub is_symbols: bool,
}

impl Shape {
    pub fn of_log(layout: &Layout, has_counts: bool) -> Self {
        let clock = Some((layout.origin, layout.slot_seconds));
        Self { streams: layout.stream_names(), clock, has_counts, is_symbols: false }
    }

    pub fn slot_seconds(&self) -> Option<i64> {
        self.clock.map(|(_, seconds)| seconds)
    }

    /// When `slot` starts, if the input has times.
    pub fn time(&self, slot: i64) -> Option<i64> {
        self.clock.map(|(origin, seconds)| origin + seconds * slot)
    }
}

#[cfg(test)]
mod tests;
