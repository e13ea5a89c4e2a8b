//! One row of delimited text, split into cells.

use std::ops::Range;

use crate::{Cause, Error, Lines, MAX_LINE_BYTES, Result};

/// The cells of a row, without their quotes and surrounding spaces.
#[derive(Debug, Default, Clone)]
pub struct Row {
    bytes: Vec<u8>,
    cells: Vec<Range<usize>>,
    line: u64,
}

impl Row {
    /// The cell in `column`; empty past the end of the row.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| self.bytes[cell.clone()].trim_ascii())
    }

    /// All cells, in order.
    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// The number of cells.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The line on which the row starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub(crate) fn start(&mut self, line: u64) {
        self.bytes.clear();
        self.cells.clear();
        self.line = line;
    }

    pub(crate) fn push(&mut self, cell: &[u8]) {
        self.cells.push(self.bytes.len()..self.bytes.len() + cell.len());
        self.bytes.extend_from_slice(cell);
    }

    /// Reads the next row that is not empty. A lone `""` is a row: one missing value.
    pub(crate) fn read(&mut self, lines: &mut Lines, separator: u8) -> Result<bool> {
        loop {
            self.start(lines.number() + 1);
            let Some(line) = lines.next_line()? else { return Ok(false) };
            let has_quotes = memchr::memchr(b'"', line).is_some();
            self.bytes.extend_from_slice(line);
            if has_quotes {
                self.split_quoted(lines, separator)?;
            } else {
                self.split_plain(separator);
            }
            if self.cells().any(|cell| !cell.is_empty()) || (has_quotes && self.width() == 1) {
                return Ok(true);
            }
        }
    }

    fn split_plain(&mut self, separator: u8) {
        let mut start = 0;
        for (end, _) in self.bytes.iter().enumerate().filter(|&(_, &byte)| byte == separator) {
            self.cells.push(start..end);
            start = end + 1;
        }
        self.cells.push(start..self.bytes.len());
    }

    /// Unquotes in place, taking more lines while a quote is open.
    fn split_quoted(&mut self, lines: &mut Lines, separator: u8) -> Result<()> {
        let (mut start, mut written, mut next) = (0, 0, 0);
        let (mut in_quotes, mut may_open) = (false, true);
        while next < self.bytes.len() || in_quotes {
            if next == self.bytes.len() {
                self.take_another_line(lines)?;
            }
            let byte = self.bytes[next];
            next += 1;
            if byte == b'"' && in_quotes && self.bytes.get(next) == Some(&b'"') {
                next += 1;
            } else if byte == b'"' && (in_quotes || may_open) {
                (in_quotes, may_open) = (!in_quotes, false);
                continue;
            } else if byte == separator && !in_quotes {
                self.cells.push(start..written);
                (start, may_open) = (written, true);
                continue;
            }
            may_open &= byte == b' ';
            self.bytes[written] = byte;
            written += 1;
        }
        self.cells.push(start..written);
        Ok(())
    }

    fn take_another_line(&mut self, lines: &mut Lines) -> Result<()> {
        let cause = match lines.next_line()? {
            None => Cause::from("a quote is opened and never closed"),
            Some(line) if self.bytes.len() + line.len() >= MAX_LINE_BYTES => {
                Cause::TooLarge { what: "the quoted cell", limit: MAX_LINE_BYTES }
            }
            Some(line) => {
                self.bytes.push(b'\n');
                self.bytes.extend_from_slice(line);
                return Ok(());
            }
        };
        Err(Error::at_line(lines.name(), self.line, cause))
    }
}
