//! Logs, in whichever format, as records of events.

mod batches;
mod format;
mod json;
mod network;
mod reader;
mod record;
mod scalar;
mod source;
mod sshd;
mod syslog;
mod table;
mod whole;
mod year;
mod zeek;

pub use format::Format;
pub(crate) use format::UNRECOGNISED;
pub use network::Filter;
pub(crate) use reader::LogReader;
pub use record::{Amount, Record};
pub use source::{Networks, Source};
pub(crate) use syslog::is_remark;
pub use table::Columns;
pub use whole::Reading;
pub use year::Year;

use crate::time::TimeZone;

/// How to read a log.
#[derive(Debug, Clone)]
pub struct Options {
    /// The zone of time stamps that name none.
    pub zone: TimeZone,
    pub year: Year,
    pub filter: Filter,
    pub columns: Columns,
    /// The kind of Suricata event that counts.
    pub event_type: String,
    /// Whether a table without source addresses is refused.
    pub needs_source: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            zone: TimeZone::UTC,
            year: Year::default(),
            filter: Filter::default(),
            columns: Columns::default(),
            event_type: "flow".into(),
            needs_source: false,
        }
    }
}

#[cfg(test)]
mod tests;
