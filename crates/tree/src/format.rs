//! What schema and tree files share: a format version, and the error for a bad one.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const CURRENT: u64 = 1;

/// Why a schema or a tree is not valid.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FormatError(pub(crate) String);

impl From<&str> for FormatError {
    fn from(message: &str) -> Self {
        Self(message.into())
    }
}

macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($crate::format::FormatError(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// The `format` field: writes the current version and refuses any other.
#[derive(Default)]
pub(crate) struct Version;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(CURRENT)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            CURRENT => Ok(Self),
            other => Err(D::Error::custom(format!(
                "this covigil reads format {CURRENT}, but the file has format {other}"
            ))),
        }
    }
}

pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, FormatError> {
    serde_json::from_str(text).map_err(|error| FormatError(error.to_string()))
}
