//! The small TOML files that members keep: the consortium file and key files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::stored::Version;
use crate::{Error, Result};

pub const FORMAT: u64 = 1;
const MAX_BYTES: u64 = 1 << 20;

/// Reads a TOML file, naming the file and the line in any error.
pub fn load_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    load(path, |text| parse(text, |message| message))
}

/// Reads `path` and hands its text to `parse`, naming the file in any error.
pub fn load<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let read = || {
        let mut text = zeroize::Zeroizing::new(String::new());
        let file = File::open(path)?.take(MAX_BYTES + 1);
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().build(file);
        match decoder.read_to_string(&mut text)? as u64 {
            ..=MAX_BYTES => Ok(text),
            _ => Err(std::io::Error::other("the file is over the limit of 1 MiB")),
        }
    };
    let text = read().map_err(|cause| Error::Setup(cause.to_string()));
    text.and_then(|text| parse(&text))
        .map_err(|cause| Error::Setup(format!("{}: {cause}", path.display())))
}

/// `describe` gets the parser's message, which may quote the text.
pub fn parse<T: DeserializeOwned>(text: &str, describe: fn(&str) -> &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<u64>,
    }
    if let Ok(Versioned { format: Some(format) }) = toml::from_str(text) {
        Version::<FORMAT>::check(format).map_err(|newer| Error::Setup(newer.0))?;
    }
    toml::from_str(text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Error::Setup(format!("line {line}: {}", describe(error.message())))
    })
}
