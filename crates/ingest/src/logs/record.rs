//! What one line of a log says.

use super::Source;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Record {
    /// In seconds since the epoch.
    pub time: i64,
    pub source: Option<Source>,
    pub amount: Amount,
}

/// How much a record adds to its slot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Amount {
    /// The line shows only that the log was being written.
    Nothing,
    /// Events. A slot without such a record had none.
    Count(f64),
    /// A measurement. A slot without such a record was not observed.
    Value(f64),
    /// An empty cell: the slot was not observed, unless another record says otherwise.
    Unknown,
}

impl Record {
    pub(super) fn uneventful(time: i64) -> Self {
        Self { time, source: None, amount: Amount::Nothing }
    }

    pub(super) fn of_attempts(time: i64, attempts: Option<(Option<Source>, u32)>) -> Self {
        let eventful =
            |(source, count): (_, u32)| Self { time, source, amount: Amount::Count(count.into()) };
        attempts.map_or(Self::uneventful(time), eventful)
    }
}
