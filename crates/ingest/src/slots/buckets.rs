//! A keyed hash of sources into streams. Without the key nobody can pick whose stream to share.

use std::net::IpAddr;

use ring::digest::{SHA256, digest};
use siphasher::sip::SipHasher24;

use crate::logs::Source;

#[derive(Debug, Clone)]
pub struct Buckets {
    pub(super) count: u32,
    hasher: SipHasher24,
}

impl Buckets {
    /// `count` must not be 0.
    pub fn new(count: u32, key: &str) -> Self {
        let derived = digest(&SHA256, format!("covigil buckets {key}").as_bytes());
        let hasher = SipHasher24::new_with_key(derived.as_ref().first_chunk().expect("32 bytes"));
        Self { count, hasher }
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
