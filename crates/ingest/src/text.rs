//! Opening a path, or `-` for standard input, as text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Cause, Error, Result};

/// The largest model, schema, thresholds or vocabulary file.
const MAX_DOCUMENT_BYTES: usize = 64 << 20;

/// Any stream of bytes.
pub type Source = Box<dyn Read + Send>;

/// Whether `path` stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is there, and can be read only once.
pub fn is_pipe(path: &Path) -> bool {
    is_stdin(path) || path.metadata().is_ok_and(|found| !found.is_file())
}

/// What messages call `path`.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".into() } else { path.display().to_string() }
}

/// Opens a plain or gzip file. UTF-16 becomes UTF-8 and a byte-order mark is dropped; all other
/// bytes pass unchanged, so the text need not be valid UTF-8.
pub fn open(path: &Path) -> Result<Source> {
    let raw: io::Result<Source> = if is_stdin(path) {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(path).map(|file| Box::new(file) as Source)
    };
    raw.and_then(decode).map_err(|cause| Error::in_file(name(path), cause))
}

/// As [`open`], for a stream that is open already.
pub fn decode(mut raw: Source) -> io::Result<Source> {
    let mut magic = Vec::new();
    raw.by_ref().take(2).read_to_end(&mut magic)?;
    let is_gzip = magic == [0x1f, 0x8b];
    let raw = Cursor::new(magic).chain(raw);
    let plain: Source = if is_gzip { Box::new(MultiGzDecoder::new(raw)) } else { Box::new(raw) };
    let plain = without_hole(plain)?;
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(plain)))
}

/// A log that is truncated under a writer that does not append starts with NULs up to its old size.
fn without_hole(source: Source) -> io::Result<impl Read> {
    const LONGEST: u64 = 4 << 30;
    let (mut source, mut skipped) = (BufReader::with_capacity(1 << 16, source), 0);
    loop {
        let nuls = source.fill_buf()?.iter().take_while(|&&byte| byte == 0).count();
        source.consume(nuls);
        skipped += nuls as u64;
        if nuls == 0 || skipped > LONGEST {
            return Ok(source);
        }
    }
}

/// The whole text of a file of settings.
pub fn read_document(path: &Path) -> Result<String> {
    read_up_to(MAX_DOCUMENT_BYTES, path)
}

/// The whole text of a file of at most `limit` bytes.
pub fn read_up_to(limit: usize, path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::in_file(name(path), cause))? > limit {
        let cause = Cause::TooLarge { what: "the file", limit };
        return Err(Error::in_file(name(path), cause));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + memchr::memchr_iter(b'\n', valid).count() as u64;
        Error::at_line(name(path), line, NOT_UTF8)
    })
}

pub(crate) const NOT_UTF8: &str = "the text is not UTF-8; save the file as UTF-8";
