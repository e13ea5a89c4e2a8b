//! Numbered lines of limited length, read without copying.

use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::path::Path;

use crate::text::{self, Source};
use crate::{Cause, Error, Result};

/// The longest line, and the longest row of a table.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// The most that is held in memory to find a header or a format.
const MAX_LOOK_AHEAD_BYTES: usize = 8 << 20;

const BUFFER_BYTES: usize = 1 << 17;

/// The lines of a text. It waits for no more input than the line asked for, so it suits pipes.
pub struct Lines {
    name: String,
    source: Source,
    buffer: Vec<u8>,
    filled: usize,
    exhausted: bool,
    at: Position,
    /// Where [`Lines::look_ahead`] goes back to.
    mark: Option<Position>,
    lone_cr_ends_line: bool,
    is_growing: bool,
    may_wait: bool,
}

#[derive(Clone, Copy, Default)]
struct Position {
    offset: usize,
    number: u64,
    after_cr: bool,
    in_long_line: bool,
}

impl Lines {
    /// Opens a file as [`text::open`] does.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(text::name(path), text::open(path)?))
    }

    /// Reads text that is decoded already. Errors call it `name`.
    pub fn new(name: impl Into<String>, source: impl Read + Send + 'static) -> Self {
        Self {
            name: name.into(),
            source: Box::new(source),
            buffer: vec![0; BUFFER_BYTES],
            filled: 0,
            exhausted: false,
            at: Position::default(),
            mark: None,
            lone_cr_ends_line: false,
            is_growing: false,
            may_wait: true,
        }
    }

    /// Also ends lines at a lone CR, as old Mac spreadsheets do. Not for logs, where a CR could
    /// be an attacker's.
    pub fn with_mac_endings(self) -> Self {
        Self { lone_cr_ends_line: true, ..self }
    }

    /// For a text whose further lines may be long in coming.
    pub(crate) fn growing(self) -> Self {
        Self { is_growing: true, ..self }
    }

    /// What errors call this text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of the line returned last, from 1.
    pub fn number(&self) -> u64 {
        self.at.number
    }

    /// An error on the line returned last.
    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::at_line(&self.name, self.at.number, cause)
    }

    /// The next line, without its LF or CRLF. After [`Cause::TooLarge`] reading may go on, with
    /// the line after.
    pub fn next_line(&mut self) -> Result<Option<&[u8]>> {
        Ok(self.advance()?.map(|line| &self.buffer[line]))
    }

    /// Runs `peek`, then goes back to the present line. What `peek` reads is held in memory, so
    /// it gets an error if it reads far.
    pub fn look_ahead<T>(&mut self, peek: impl FnOnce(&mut Self) -> T) -> T {
        assert!(self.mark.replace(self.at).is_none(), "look-aheads do not nest");
        let seen = peek(self);
        self.at = self.mark.take().expect("set above");
        seen
    }

    /// As [`Lines::look_ahead`], but in a growing text `peek` gets an error instead of waiting.
    pub(crate) fn glance_ahead<T>(&mut self, peek: impl FnOnce(&mut Self) -> T) -> T {
        self.may_wait = !self.is_growing;
        let seen = self.look_ahead(peek);
        self.may_wait = true;
        seen
    }

    fn advance(&mut self) -> Result<Option<Range<usize>>> {
        let mut searched = 0;
        loop {
            let start = self.at.offset;
            let rest = &self.buffer[start..self.filled];
            if self.at.after_cr && !rest.is_empty() {
                self.at.after_cr = false;
                self.at.offset += usize::from(rest[0] == b'\n');
                continue;
            }
            let ending = if self.lone_cr_ends_line {
                memchr::memchr2(b'\n', b'\r', &rest[searched..])
            } else {
                memchr::memchr(b'\n', &rest[searched..])
            };
            let length = ending.map_or(rest.len(), |at| searched + at);
            let content = rest[..length].strip_suffix(b"\r").map_or(length, <[u8]>::len);
            let complete = ending.is_some() || self.exhausted;
            if !complete && content <= MAX_LINE_BYTES {
                searched = length;
                self.fill()?;
                continue;
            }
            if rest.is_empty() {
                return Ok(None);
            }
            self.at.after_cr = rest.get(length) == Some(&b'\r');
            self.at.offset += length + usize::from(ending.is_some());
            if std::mem::replace(&mut self.at.in_long_line, !complete) {
                searched = 0;
                continue;
            }
            self.at.number += 1;
            if content > MAX_LINE_BYTES {
                return Err(self.error(Cause::TooLarge { what: "the line", limit: MAX_LINE_BYTES }));
            }
            return Ok(Some(start..start + content));
        }
    }

    fn fill(&mut self) -> Result<()> {
        if !self.may_wait {
            return Err(self.error("no further line has come yet"));
        }
        if self.mark.is_some_and(|mark| self.at.offset - mark.offset > MAX_LOOK_AHEAD_BYTES) {
            let what = "the text before the first row";
            return Err(self.error(Cause::TooLarge { what, limit: MAX_LOOK_AHEAD_BYTES }));
        }
        if self.filled == self.buffer.len() {
            let done = self.mark.unwrap_or(self.at).offset;
            self.buffer.copy_within(done.., 0);
            self.filled -= done;
            self.at.offset -= done;
            if let Some(mark) = &mut self.mark {
                mark.offset = 0;
            }
            self.buffer.resize(self.buffer.len().max(2 * self.filled), 0);
        }
        match self.source.read(&mut self.buffer[self.filled..]) {
            Ok(0) => self.exhausted = true,
            Ok(count) => self.filled += count,
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => return Err(Error::at_line(&self.name, self.at.number + 1, cause)),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    fn rest(lines: &mut Lines) -> Vec<String> {
        let mut next = || Some(String::from_utf8(lines.next_line().unwrap()?.to_vec()).unwrap());
        std::iter::from_fn(&mut next).collect()
    }

    #[test]
    fn a_lone_cr_ends_a_line_only_on_request() {
        let lines = || Lines::new("t", &b"a\r\n\nb\rc"[..]);
        assert_eq!(rest(&mut lines()), ["a", "", "b\rc"]);
        assert_eq!(rest(&mut lines().with_mac_endings()), ["a", "", "b", "c"]);
    }

    #[test]
    fn looking_ahead_past_the_buffer_loses_nothing() {
        let expected: Vec<_> = (0..100_000).map(|n| n.to_string()).collect();
        let mut lines = Lines::new("t", Cursor::new(expected.join("\r\n"))).with_mac_endings();
        lines.next_line().unwrap();
        assert_eq!(lines.look_ahead(rest), expected[1..]);
        assert_eq!(rest(&mut lines), expected[1..]);
        assert_eq!(lines.number(), 100_000);
    }

    #[test]
    fn looking_ahead_through_endless_empty_lines_stops() {
        let mut lines = Lines::new("t", std::io::repeat(b'\n'));
        lines.look_ahead(|lines| while lines.next_line().is_ok() {});
        assert!(lines.buffer.len() <= 2 * MAX_LOOK_AHEAD_BYTES);
        assert_eq!(lines.next_line().unwrap().unwrap(), b"");
    }

    #[test]
    fn a_line_past_the_limit_is_refused_and_can_be_skipped() {
        let lengths = [MAX_LINE_BYTES, MAX_LINE_BYTES + 1, 9 * MAX_LINE_BYTES, 1];
        let mut lines = Lines::new("t", Cursor::new(lengths.map(|n| "x".repeat(n)).join("\n")));
        assert_eq!(lines.next_line().unwrap().unwrap().len(), MAX_LINE_BYTES);
        assert_eq!(lines.next_line().unwrap_err().line, Some(2));
        assert_eq!(lines.next_line().unwrap_err().line, Some(3));
        assert_eq!(rest(&mut lines), ["x"]);
    }
}
