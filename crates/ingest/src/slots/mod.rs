//! From records to symbols: slots of time, streams of sources, and edges between symbols.

mod history;
mod window;

use std::net::IpAddr;

pub use history::{Extent, Tallies};
use ring::digest::{SHA256, digest};
use siphasher::sip::SipHasher24;
pub use window::{MAX_SOURCES, Tally, Window};

use crate::logs::Source;
use crate::symbols::{ONLY_STREAM, names_digest};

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

/// A keyed hash of sources into streams. Without the key nobody can pick whose stream to share.
#[derive(Debug, Clone)]
pub struct Buckets {
    count: u32,
    hasher: SipHasher24,
    key_digest: String,
}

impl Buckets {
    /// `count` must not be 0.
    pub fn new(count: u32, key: &str) -> Self {
        let derived = digest(&SHA256, format!("covigil buckets {key}").as_bytes());
        let hasher = SipHasher24::new_with_key(derived.as_ref().first_chunk().expect("32 bytes"));
        Self { count, hasher, key_digest: names_digest([key]) }
    }

    /// The stream of `source`. Events from nowhere share one.
    pub fn of(&self, source: Option<Source>) -> u32 {
        let hash = match source.map(Source::address) {
            Some(IpAddr::V4(address)) => self.hasher.hash(&address.octets()),
            Some(IpAddr::V6(address)) => self.hasher.hash(&address.octets()),
            None => self.hasher.hash(&[]),
        };
        (hash % u64::from(self.count)) as u32
    }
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

    /// The name of every stream, in order.
    pub fn stream_names(&self) -> Vec<String> {
        match &self.buckets {
            Some(buckets) => (0..buckets.count).map(|bucket| bucket.to_string()).collect(),
            None => vec![ONLY_STREAM.into()],
        }
    }

    /// Named settings for the handshake that a symbols file does not have.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let key = self.buckets.as_ref().map_or("none", |buckets| &buckets.key_digest);
        vec![("--hash-key", key.into()), ("--edges", format!("{:?}", self.edges))]
    }
}

#[cfg(test)]
mod tests;
