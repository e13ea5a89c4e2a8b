//! The one error of every reader: where it happened, and why.

use std::borrow::Cow;
use std::fmt;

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

/// Input as an error message may show it: quoted, short, and with control characters escaped.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 60;
    let text = String::from_utf8_lossy(text.as_ref());
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Input as a terminal may show it: whole, with the characters escaped that would move the cursor
/// or turn the text around.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_debug().to_string() } else { c.into() }).collect()
}
