//! Unambiguous hashing.

use ring::digest::{Context, SHA256};

/// SHA-256 of a list of byte strings, each after its length so that their borders count.
pub fn digest(parts: &[&[u8]]) -> [u8; 32] {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_le_bytes());
        context.update(part);
    }
    context.finish().as_ref().try_into().expect("SHA-256 gives 32 bytes")
}
