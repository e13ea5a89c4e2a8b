//! The rows of a symbols file, one at a time.

use std::collections::HashMap;

use super::{MAX_STREAMS, MISSING, ONLY_STREAM};
use crate::missing::is_missing_number;
use crate::time::{TimeZone, Times};
use crate::{Delimited, Error, Lines, Result, quoted};

/// One slot of one stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolRow {
    /// A position in [`SymbolRows::names`].
    pub stream: usize,
    pub time: Option<i64>,
    pub symbol: u16,
}

/// A reader of a symbols file that holds one row at a time.
pub struct SymbolRows {
    table: Delimited,
    symbol_count: usize,
    symbol_column: usize,
    stream_column: Option<usize>,
    time_column: Option<usize>,
    count_column: Option<usize>,
    times: Times,
    names: Vec<String>,
    positions: HashMap<String, usize>,
    last_stream: usize,
    /// The last line read, where only its place tells which slot a row is.
    last_line: Option<u64>,
}

/// pandas writes stream 7 as `7.0` once its column has been a float.
fn without_zero_fraction(cell: &[u8]) -> &[u8] {
    match cell {
        [whole @ .., b'.' | b',', b'0'] if whole.iter().all(u8::is_ascii_digit) => whole,
        _ => cell,
    }
}

pub(crate) fn is_header(keys: &[String]) -> bool {
    keys.iter().any(|key| key == "symbol")
}

impl SymbolRows {
    /// Reads the header. Symbols must be below `symbol_count`.
    pub fn new(lines: Lines, symbol_count: usize) -> Result<Self> {
        let wanted = "a `symbol` column; `covigil symbols` makes such a file from a log";
        let table = Delimited::with_header(lines, wanted, is_header)?;
        let (stream_column, time_column) = (table.column("stream")?, table.column("time")?);
        let is_bare = table.keys().iter().all(|key| key == "symbol" || key == "count");
        Ok(Self {
            symbol_count: symbol_count.min(MISSING.into()),
            symbol_column: table.column("symbol")?.expect("the header has it"),
            stream_column,
            time_column,
            count_column: table.column("count")?,
            times: Times::new(TimeZone::UTC),
            names: stream_column.map_or_else(|| vec![ONLY_STREAM.into()], |_| Vec::new()),
            positions: HashMap::new(),
            last_stream: 0,
            last_line: is_bare.then(|| table.header_line()),
            table,
        })
    }

    /// The streams met so far, in the order of their first rows.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether there is a `count` column, which says that symbols grow with counts of events.
    pub fn has_counts(&self) -> bool {
        self.count_column.is_some()
    }

    /// The `count` of the row returned last, if it has a finite one.
    pub fn count(&mut self) -> Result<Option<f64>> {
        let column =
            self.count_column.filter(|&column| !is_missing_number(self.table.row().cell(column)));
        let count = column.map(|column| self.table.number(column)).transpose()?;
        Ok(count.flatten().filter(|count| count.is_finite()))
    }

    /// The line of the row returned last.
    pub fn line(&self) -> u64 {
        self.table.row().line()
    }

    /// What errors call this file.
    pub fn name(&self) -> &str {
        self.table.name()
    }

    /// The next row, or `None` at the end.
    pub fn next_row(&mut self) -> Result<Option<SymbolRow>> {
        if !self.table.advance()? {
            return Ok(None);
        }
        let line = self.line();
        if let Some(last) = self.last_line.as_mut().map(|last| std::mem::replace(last, line))
            && line > last + 1
        {
            let cause = "this line could be a missing symbol or no slot at all; write \"\" for a \
                         missing symbol, or delete the line";
            return Err(Error::at_line(self.name(), last + 1, cause));
        }
        let time = self.time_column.map(|column| self.times.parse(self.table.row().cell(column)));
        let time = time.transpose().map_err(|why| self.table.error(why))?;
        Ok(Some(SymbolRow { stream: self.stream()?, time, symbol: self.symbol()? }))
    }

    fn symbol(&mut self) -> Result<u16> {
        let number = match self.table.row().cell(self.symbol_column) {
            [digit @ b'0'..=b'9'] => f64::from(digit - b'0'),
            cell if is_missing_number(cell) => return Ok(MISSING),
            _ => self.table.number(self.symbol_column)?.unwrap_or(f64::NAN),
        };
        let symbol = number as u16;
        if f64::from(symbol) != number || usize::from(symbol) >= self.symbol_count {
            return Err(self.table.error(format!(
                "symbol {} is out of range: the model's symbols are the whole numbers from 0 to {}",
                quoted(self.table.row().cell(self.symbol_column)),
                self.symbol_count.saturating_sub(1)
            )));
        }
        Ok(symbol)
    }

    fn stream(&mut self) -> Result<usize> {
        let Some(column) = self.stream_column else { return Ok(0) };
        let cell = without_zero_fraction(self.table.row().cell(column));
        // Files go stream by stream or slot by slot, so one of these two is nearly always right.
        let is_named =
            |&stream: &usize| self.names.get(stream).is_some_and(|name| name.as_bytes() == cell);
        if let Some(stream) = [self.last_stream, self.last_stream + 1].into_iter().find(is_named) {
            self.last_stream = stream;
            return Ok(stream);
        }
        let name = &self.table.text(column)?[..cell.len()];
        self.last_stream = match self.positions.get(name) {
            Some(&stream) => stream,
            None if name.is_empty() => return Err(self.table.error("the row names no stream")),
            None if self.names.len() == MAX_STREAMS => {
                return Err(self.table.error(format!("there are over {MAX_STREAMS} streams")));
            }
            None => {
                self.positions.insert(name.into(), self.names.len());
                self.names.push(name.into());
                self.names.len() - 1
            }
        };
        Ok(self.last_stream)
    }
}
