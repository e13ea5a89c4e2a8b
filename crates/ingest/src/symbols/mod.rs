//! Symbols files: one member's observations, slot by slot, for any number of streams.

mod rows;
mod timed;

use std::cmp::Ordering;

pub(crate) use rows::is_header;
pub use rows::{SymbolRow, SymbolRows};

use crate::{Error, Lines, Result};

/// The symbol of a slot with no observation.
pub const MISSING: u16 = u16::MAX;

/// The name of the stream in a file that names none.
pub const ONLY_STREAM: &str = "all";

/// The most streams in a file or a job.
pub const MAX_STREAMS: usize = 1 << 20;

/// The most slots in a file, over all its streams, missing ones included.
pub const MAX_SLOTS: usize = 250_000_000;

/// One sequence of observations.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stream {
    pub name: String,
    /// When its first slot starts, in seconds since the epoch, if the file has times.
    pub start: Option<i64>,
    /// One for each slot; [`MISSING`] where there was no observation.
    pub symbols: Vec<u16>,
}

/// A whole symbols file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbols {
    /// At least one, none empty, in the order of [`compare_names`].
    pub streams: Vec<Stream>,
    /// The shortest step between two times of a stream, if there is one.
    pub slot_seconds: Option<i64>,
    /// Whether there is a `count` column, which says that symbols grow with counts of events.
    pub has_counts: bool,
}

/// The order of streams: numbers by value, then all other names byte by byte.
pub fn compare_names(a: &str, b: &str) -> Ordering {
    let digits = |name: &str| {
        if name.bytes().all(|byte| byte.is_ascii_digit()) { name.len() } else { usize::MAX }
    };
    (digits(a), a).cmp(&(digits(b), b))
}

impl Symbols {
    /// Symbols must be below `symbol_count`.
    pub fn read(lines: Lines, symbol_count: usize) -> Result<Self> {
        let mut rows = SymbolRows::new(lines, symbol_count)?;
        let mut read: Vec<(Vec<u16>, timed::Stamps)> = Vec::new();
        let mut total = 0;
        while let Some(row) = rows.next_row()? {
            total += 1;
            if total > MAX_SLOTS {
                return Err(too_many_slots(rows.name()));
            }
            if row.stream == read.len() {
                read.push(Default::default());
            }
            let (symbols, stamps) = &mut read[row.stream];
            symbols.push(row.symbol);
            if let Some(time) = row.time {
                stamps.push(time, rows.line());
            }
        }
        if total == 0 {
            return Err(Error::in_file(rows.name(), "there are no rows below the header"));
        }
        let named = |(name, (symbols, stamps)): (&String, _)| {
            (Stream { name: name.clone(), start: None, symbols }, stamps)
        };
        let (mut streams, stamps): (Vec<_>, Vec<_>) =
            rows.names().iter().zip(read).map(named).unzip();
        let slot_seconds = timed::place(rows.name(), &mut streams, &stamps)?;
        streams.sort_unstable_by(|a, b| compare_names(&a.name, &b.name));
        Ok(Self { streams, slot_seconds, has_counts: rows.has_counts() })
    }

    /// When a stream's slot starts, if the file has times.
    pub fn time(&self, stream: &Stream, slot: usize) -> Option<i64> {
        Some(stream.start? + self.slot_seconds.unwrap_or(0) * slot as i64)
    }
}

fn too_many_slots(file: &str) -> Error {
    Error::in_file(file, format!("there are over {MAX_SLOTS} slots, counting missing ones"))
}

#[cfg(test)]
mod tests;
