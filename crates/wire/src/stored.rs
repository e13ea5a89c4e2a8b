//! What the files that members store have in common: a format version, and the error for a bad one.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Why a file is not valid.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl From<&str> for Invalid {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}

/// Returns [`Invalid`], with a formatted message, unless a condition holds.
#[macro_export]
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::stored::Invalid(format!($($message)+)));
        }
    }};
}

/// A file's `format` field. It is written as `CURRENT`, and a later one is refused.
#[derive(Clone, Copy, Default)]
pub struct Version<const CURRENT: u64>;

impl<const CURRENT: u64> Version<CURRENT> {
    pub fn check(found: u64) -> Result<Self, Invalid> {
        require!(
            (1..=CURRENT).contains(&found),
            "this covigil reads formats up to {CURRENT}, but the file has format {found}"
        );
        Ok(Self)
    }
}

impl<const CURRENT: u64> Serialize for Version<CURRENT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(CURRENT)
    }
}

impl<'de, const CURRENT: u64> Deserialize<'de> for Version<CURRENT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::check(u64::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    serde_json::from_str(text).map_err(|error| Invalid(error.to_string()))
}
