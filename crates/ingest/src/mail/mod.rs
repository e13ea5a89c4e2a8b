//! Mail: folders, Maildirs and mboxes, read into the words of each message.

mod folders;
mod mbox;
mod mime;
mod part;
mod words;

use std::io::BufReader;

pub use folders::{MailFile, list};
use mime::message_text;
use rayon::prelude::*;
pub use words::for_each_word;

use crate::{Error, Result, text};

/// Messages are decoded, on all cores, in batches of about this size.
const BATCH_BYTES: usize = 4 << 20;

/// A message, reduced to what the caller wanted of its text.
#[derive(Debug)]
pub struct Message<'a, T> {
    pub file: &'a MailFile,
    /// Its position from 1, if the file holds several.
    pub number: Option<usize>,
    pub digest: T,
}

impl<T> Message<'_, T> {
    /// The file's path, followed by `#` and the position in an mbox.
    pub fn name(&self) -> String {
        let path = self.file.path.display();
        self.number.map_or_else(|| path.to_string(), |number| format!("{path}#{number}"))
    }
}

/// Calls `each` in order with the `digest` of every message's text, or with the
/// reason why a message or a file cannot be read.
pub fn read<'a, T: Send>(
    files: &'a [MailFile],
    digest: impl Fn(&str) -> T + Sync,
    mut each: impl FnMut(Result<Message<'a, T>>),
) {
    let decode = |(file, raw): (&'a MailFile, mbox::RawMessage)| {
        let text = raw.bytes.and_then(|bytes| message_text(&bytes)).map_err(|cause| Error {
            file: text::name(&file.path),
            line: raw.number.map(|_| raw.line),
            cause,
        })?;
        Ok(Message { file, number: raw.number, digest: digest(&text) })
    };
    let mut flush = |batch: &mut Vec<Result<_>>| {
        let decoded: Vec<_> = batch.par_drain(..).map(|raw| raw.and_then(decode)).collect();
        decoded.into_iter().for_each(&mut each);
    };
    let (mut batch, mut batch_bytes) = (Vec::new(), 0);
    for file in files {
        let read = text::open(&file.path).and_then(|source| {
            let split = mbox::split(BufReader::new(source), |raw| {
                batch_bytes += size_of_val(&raw) + raw.bytes.as_ref().map_or(0, Vec::len);
                batch.push(Ok((file, raw)));
                if batch_bytes >= BATCH_BYTES {
                    flush(&mut batch);
                    batch_bytes = 0;
                }
            });
            split.map_err(|cause| Error::in_file(text::name(&file.path), cause))
        });
        batch.extend(read.err().map(Err));
    }
    flush(&mut batch);
}
