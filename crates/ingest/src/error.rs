//! The one error of every reader: where it happened, and why.

use std::fmt;

use crate::printable;

/// The result of reading input.
pub type Result<T> = std::result::Result<T, Error>;

/// A fault in a member's own input. It may quote that input, so it is never sent to a peer.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    /// The path as the user gave it, or "standard input".
    pub file: String,
    /// Counted from 1, as an editor shows it.
    pub line: Option<u64>,
    pub cause: Cause,
}

/// Why input was refused.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("{what} is larger than the limit of {limit} bytes")]
    TooLarge { what: &'static str, limit: usize },
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// A fault in a file as a whole.
    pub fn in_file(file: impl fmt::Display, cause: impl Into<Cause>) -> Self {
        Self { file: file.to_string(), line: None, cause: cause.into() }
    }

    /// A fault on one line.
    pub fn at_line(file: impl fmt::Display, line: u64, cause: impl Into<Cause>) -> Self {
        Self { line: Some(line), ..Self::in_file(file, cause) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", printable(&self.file), self.cause),
            None => write!(out, "{}: {}", printable(&self.file), self.cause),
        }
    }
}

impl From<String> for Cause {
    fn from(message: String) -> Self {
        Self::Invalid(message)
    }
}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        Self::Invalid(message.into())
    }
}
