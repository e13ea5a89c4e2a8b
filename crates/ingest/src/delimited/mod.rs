//! Delimited text as people save it: any of four separators, titles above the header, empty rows.

mod row;
mod sniff;

pub use row::Row;
use unicode_normalization::UnicodeNormalization;

use crate::table::positional_name;
use crate::text::NOT_UTF8;
use crate::{Cause, Error, Lines, Numbers, Result, quoted};

/// In order of preference. The comma is last because it is also a decimal mark.
const SEPARATORS: [u8; 4] = *b"\t;|,";

/// The header must be among this many rows that are not empty.
pub const MAX_TITLE_ROWS: usize = 100;

/// A reader of CSV and its relatives. It holds one row at a time.
pub struct Delimited {
    lines: Lines,
    separator: u8,
    /// Without a header, the first row, which sets the width.
    header: Row,
    has_header: bool,
    keys: Vec<String>,
    row: Row,
    numbers: Numbers,
}

/// A column name in the form in which names are compared: lower case, with one `_` for each run
/// of spaces, hyphens and underscores.
pub fn column_key(name: &str) -> String {
    let name: String = name.nfkc().collect();
    let words = name.split(|c: char| c.is_whitespace() || c == '_' || c == '-');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
}

fn keys_of(row: &Row) -> Vec<String> {
    row.cells().map(|cell| column_key(&String::from_utf8_lossy(cell))).collect()
}

impl Delimited {
    /// Finds the header: the first row whose [`column_key`]s satisfy `is_header` under some
    /// separator. It reads no further, so it suits pipes. `wanted` completes the error "found no
    /// header with ...".
    pub fn with_header(
        lines: Lines,
        wanted: &str,
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Self> {
        let mut lines = lines.with_mac_endings();
        let separators = declared_separators(&mut lines)?;
        let (mut header, mut like_data) = (Row::default(), Vec::new());
        for _ in 0..MAX_TITLE_ROWS {
            let width_as_header = |&separator: &u8| {
                lines
                    .look_ahead(|lines| header.read(lines, separator))
                    .ok()
                    .filter(|&read| read)?;
                let shape = (header.width(), separator);
                if is_header(&keys_of(&header)) {
                    return Some(shape);
                }
                like_data.extend(sniff::looks_like_data(&header).then_some((shape, header.line())));
                None
            };
            let best = separators.iter().filter_map(width_as_header).max_by_key(|best| best.0);
            if !header.read(&mut lines, best.map_or(b',', |best| best.1))? {
                break;
            }
            if let Some((_, line)) = like_data.iter().find(|(shape, _)| Some(*shape) == best) {
                let cause = format!("this row stands above the header, on line {}", header.line());
                return Err(Error::at_line(lines.name(), *line, cause));
            }
            if let Some((_, separator)) = best {
                return Ok(Self::start(lines, separator, header, true));
            }
        }
        Err(Error::in_file(lines.name(), format!("found no header with {wanted}")))
    }

    /// Finds a table whose names are unknown, from its first rows. `has_header` is guessed if it is
    /// `None`.
    pub(crate) fn sniff(lines: Lines, has_header: Option<bool>) -> Result<Self> {
        let mut lines = lines.with_mac_endings();
        let separators = declared_separators(&mut lines)?;
        let samples = separators.iter().rev().map(|&each| (each, sniff::sample(&mut lines, each)));
        let (separator, rows) =
            samples.max_by_key(|(_, rows)| sniff::usual_width(rows).0).expect("one or more");
        let mut first = Row::default();
        if rows.is_empty() {
            first.read(&mut lines, separator)?;
            return Err(Error::in_file(lines.name(), "the file is empty"));
        }
        let (start, has_header) = sniff::first_row(&rows, has_header);
        for _ in 0..start + usize::from(has_header) {
            first.read(&mut lines, separator)?;
        }
        Ok(Self::start(lines, separator, rows[start].clone(), has_header))
    }

    fn start(lines: Lines, separator: u8, header: Row, has_header: bool) -> Self {
        let positions = || (0..header.width()).map(positional_name).collect();
        let keys = if has_header { keys_of(&header) } else { positions() };
        let numbers =
            if separator == b';' { Numbers::doubting_points() } else { Numbers::default() };
        Self { lines, separator, header, has_header, keys, row: Row::default(), numbers }
    }

    pub(crate) fn header(&self) -> Option<&Row> {
        self.has_header.then_some(&self.header)
    }

    /// A reader of numbers that has learnt the decimal mark from the present row and those ahead,
    /// and above all from their `columns`.
    pub(crate) fn sample_numbers(&mut self, columns: &[usize]) -> Numbers {
        let (mut numbers, mut others) = (self.numbers.clone(), Numbers::default());
        for row in sniff::sample(&mut self.lines, self.separator).iter().chain([&self.row]) {
            for &column in columns {
                numbers.parse(row.cell(column)).ok();
            }
            for cell in row.cells() {
                others.parse(cell).ok();
            }
        }
        numbers.advised_by(&others, self.separator == b';')
    }

    /// What errors call this file.
    pub fn name(&self) -> &str {
        self.lines.name()
    }

    /// The line of the header.
    pub fn header_line(&self) -> u64 {
        self.header.line()
    }

    /// The [`column_key`] of every column.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The position of the column called `name`. Two of that name are an error.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let key = column_key(name);
        let mut found = (0..self.keys.len()).filter(|&column| self.keys[column] == key);
        let first = found.next();
        if found.next().is_some() {
            let cause = format!("two columns are called {}", quoted(name));
            return Err(Error::at_line(self.name(), self.header.line(), cause));
        }
        Ok(first)
    }

    /// Moves to the next row, or returns false at the end. The row must be as wide as the header,
    /// but for empty cells at the end of either.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.advance_ragged()? {
            return Ok(false);
        }
        let (found, expected) = (self.row.width(), self.header.width());
        let longer = if found > expected { &self.row } else { &self.header };
        let mut extra = found.min(expected)..found.max(expected);
        if extra.all(|column| longer.cell(column).is_empty()) {
            return Ok(true);
        }
        let first = self.header.line();
        Err(self.error(format!("the row has {found} cells, but line {first} has {expected}")))
    }

    /// As [`Delimited::advance`], for rows of any width. Both skip empty rows, and the repeats of
    /// the header that joining files leaves.
    pub fn advance_ragged(&mut self) -> Result<bool> {
        while self.row.read(&mut self.lines, self.separator)? {
            if !self.has_header || !self.row.cells().eq(self.header.cells()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The present row.
    #[inline]
    pub fn row(&self) -> &Row {
        &self.row
    }

    /// A cell of the present row as text.
    pub fn text(&self, column: usize) -> Result<&str> {
        std::str::from_utf8(self.row.cell(column)).map_err(|_| self.error(NOT_UTF8))
    }

    /// A cell of the present row as a number, which may be infinite or NaN; `None` if it is empty.
    pub fn number(&mut self, column: usize) -> Result<Option<f64>> {
        if self.row.cell(column).is_empty() {
            return Ok(None);
        }
        let mut number = self.numbers.parse(self.row.cell(column));
        if number.is_err() && Numbers::is_number(self.row.cell(column)) {
            self.numbers = self.sample_numbers(&[column]);
            number = self.numbers.parse(self.row.cell(column));
        }
        number.map(Some).map_err(|why| {
            self.error(format!("in column {}, {why}", quoted(self.header.cell(column))))
        })
    }

    /// An error on the present row.
    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::at_line(self.name(), self.row.line(), cause)
    }
}

/// The separator that Excel's `sep=` line names, taking that line; otherwise all of them.
fn declared_separators(lines: &mut Lines) -> Result<Vec<u8>> {
    let declared = lines.look_ahead(|lines| {
        let line = lines.next_line().ok()??;
        let (word, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
        rest.first().copied().filter(|_| word.eq_ignore_ascii_case(b"sep="))
    });
    let Some(separator) = declared else { return Ok(SEPARATORS.into()) };
    lines.next_line()?;
    Ok(vec![separator])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row's line and its `value`.
    fn values(text: &'static str) -> Result<Vec<(u64, Option<f64>)>> {
        let has_value = |keys: &[String]| keys.iter().any(|key| key == "value");
        let mut table =
            Delimited::with_header(Lines::new("t", text.as_bytes()), "a value", has_value)?;
        let column = table.column("value")?.unwrap();
        let mut values = Vec::new();
        while table.advance()? {
            values.push((table.row().line(), table.number(column)?));
        }
        Ok(values)
    }

    #[test]
    fn finds_the_header_and_keeps_true_line_numbers() {
        for (text, line) in [
            ("name,value\na,1.5", 2),
            ("sep=;\r\nname;Value\r\n\r\n;\r\na;1,5\r\n", 5),
            ("Report, 2024\n\nname\t VALUE \na\t1.5\n", 4),
            (",name,value\r0,\"a,\"\"b\"\"\rc\",\"1,5\"\r", 2),
            ("\"name\"|\"value\"\nname|value\n5\" disk|1.5|\n", 3),
        ] {
            assert_eq!(values(text).unwrap(), [(line, Some(1.5))], "{text:?}");
        }
        assert_eq!(values("value\n\"\"\n\n2\n").unwrap(), [(2, None), (4, Some(2.0))]);
    }

    #[test]
    fn later_rows_settle_a_doubtful_number() {
        let first = |text| values(text).map(|values| values[0].1.unwrap());
        assert_eq!(first("a;value\nx;1.200\ny;2,5\n").unwrap(), 1200.0);
        assert_eq!(first("a;value\nx;1.200\ny;0.500\n").unwrap(), 1.2);
        assert_eq!(first("a,value\nx,1.200\n").unwrap(), 1.2);
        assert_eq!(first("a;value\n0,7;1.200\n").unwrap(), 1200.0);
        assert_eq!(first("a,value\n0.7,\"1,200\"\n").unwrap(), 1200.0);
        let doubt = first("a;value\n1.1;1.200\ny;3\n").unwrap_err();
        assert!(doubt.to_string().contains("could be 1.2 or 1200"), "{doubt}");
    }

    #[test]
    fn names_the_line_and_the_cause() {
        for (text, message) in [
            ("a,b\n1,2\n", "t: found no header with a value"),
            ("a,value\n\n1\n", "t, line 3: the row has 1 cells, but line 1 has 2"),
            ("a,value\n\"x,1\ny,2\n", "t, line 2: a quote is opened and never closed"),
            ("x,1,2\na,b,value\ny,3,4\n", "t, line 1: this row stands above the header, on line 2"),
            ("value,Value\n", "t, line 1: two columns are called \"value\""),
            ("value\n\x1b\n", "t, line 2: in column \"value\", \"\\u{1b}\" is not a number"),
        ] {
            assert_eq!(values(text).unwrap_err().to_string(), message);
        }
    }
}
