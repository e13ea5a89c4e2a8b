//! From records to symbols: slots of time, streams of sources, and edges between symbols.

mod buckets;
mod history;
mod window;

pub use buckets::Buckets;
pub use history::{Extent, Tallies};
pub use window::{Tally, Window};

use crate::logs::Source;
use crate::symbols::ONLY_STREAM;

/// How all members turn their records into symbols.
#[derive(Debug, Clone)]
pub struct Layout {
    /// When slot 0 starts.
    pub origin: i64,
    pub slot_seconds: i64,
    /// Rising. A slot's symbol is the number of edges that its total reaches.
    pub edges: Vec<f64>,
    /// `None` puts all sources in one stream.
    pub buckets: Option<Buckets>,
}

impl Layout {
    /// The slot that holds `time`; negative before the origin.
    pub fn slot_of(&self, time: i64) -> i64 {
        (time - self.origin).div_euclid(self.slot_seconds)
    }

    /// When `slot` starts.
    pub fn time_of(&self, slot: i64) -> i64 {
        self.origin + slot * self.slot_seconds
    }

    /// The symbol of a slot's total.
    pub fn symbol(&self, total: f64) -> u16 {
        self.edges.partition_point(|&edge| edge <= total) as u16
    }

    /// The stream of `source`.
    pub fn stream_of(&self, source: Option<Source>) -> u32 {
        self.buckets.as_ref().map_or(0, |buckets| buckets.of(source))
    }

    pub fn stream_count(&self) -> usize {
        self.buckets.as_ref().map_or(1, |buckets| buckets.count as usize)
    }

    /// The name of every stream, in order.
    pub fn stream_names(&self) -> Vec<String> {
        match &self.buckets {
            Some(buckets) => (0..buckets.count).map(|bucket| bucket.to_string()).collect(),
            None => vec![ONLY_STREAM.into()],
        }
    }
}

#[cfg(test)]
mod tests;
