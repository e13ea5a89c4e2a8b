//! Small structured messages. The only module that knows bincode.
//!
//! bincode names no fields, so a message must not use serde's `skip`, `flatten` or `untagged`.

use bincode::config::{self, Config};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Bulk data travels as plain bytes of an agreed length instead.
pub const MAX_VALUE: usize = 1 << 20;

/// Integers have a fixed width, so that a message's size does not tell their values.
fn config() -> impl Config {
    config::standard().with_fixed_int_encoding().with_limit::<{ 4 * MAX_VALUE }>()
}

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Bytes {
    bincode::serde::encode_to_vec(value, config()).expect("values are plain data").into()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, used) = bincode::serde::decode_from_slice(bytes, config()).ok()?;
    (used == bytes.len()).then_some(value)
}
