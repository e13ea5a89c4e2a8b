//! Tables of labelled rows: delimited text, with or without a header, and ARFF.

mod arff;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::delimited::{Row, column_key};
use crate::text::NOT_UTF8;
use crate::{Cause, Delimited, Error, Lines, Numbers, Result, is_missing, quoted};

/// The most columns in a table.
pub const MAX_COLUMNS: usize = 1 << 16;

/// How to find the header of delimited text. ARFF always declares its own.
#[derive(Debug, Clone, Copy)]
pub enum Header<'a> {
    /// The first row that has at least half of the names in `all`, or all of those `needed`.
    Naming {
        all: &'a [&'a str],
        needed: &'a [&'a str],
    },
    /// The first row that has this name among others.
    Including(&'a str),
    /// The first row of the table, if it looks like names and not like values.
    Guess,
    Present,
    Absent,
}

/// A column of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// As written; [`positional_name`] where there is no header; empty for a pandas index.
    pub name: String,
    pub declared: Option<Declared>,
}

/// The type that an ARFF file gives a column.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Declared {
    Number,
    Categories(Vec<String>),
}

/// A reader of one table. It holds one row at a time.
pub struct Table {
    source: Source,
    columns: Vec<Column>,
    positions: HashMap<String, Vec<usize>>,
    numbers: Numbers,
}

enum Source {
    Delimited(Box<Delimited>),
    Arff(Box<(Lines, Row)>),
}

/// The name of the column at `index` in a file with no header: `column_1` and so on.
pub fn positional_name(index: usize) -> String {
    format!("column_{}", index + 1)
}

/// The index that a [`positional_name`] stands for.
pub fn position_of(name: &str) -> Option<usize> {
    let number: usize = name.strip_prefix("column_")?.parse().ok()?;
    (1..=MAX_COLUMNS).contains(&number).then(|| number - 1)
}

fn too_many_columns() -> String {
    format!("the table has more columns than the limit of {MAX_COLUMNS}")
}

impl Table {
    /// Opens a table, telling ARFF from delimited text by its content.
    pub fn open(path: &Path, header: Header<'_>) -> Result<Self> {
        Self::new(Lines::open(path)?, header)
    }

    /// As [`Table::open`], for text that is open already.
    pub fn new(lines: Lines, header: Header<'_>) -> Result<Self> {
        let mut lines = lines.with_mac_endings();
        let (columns, source) = if arff::is_arff(&mut lines) {
            let columns = arff::read_header(&mut lines)?;
            (columns, Source::Arff(Box::new((lines, Row::default()))))
        } else {
            let text = match header {
                Header::Naming { all, needed } => with_names(lines, all, needed)?,
                Header::Including(name) => {
                    let (wanted, key) = (format!("a column {}", quoted(name)), column_key(name));
                    Delimited::with_header(lines, &wanted, |keys| {
                        keys.contains(&key) && keys.iter().any(|k| *k != key && !k.is_empty())
                    })?
                }
                Header::Guess => Delimited::sniff(lines, None)?,
                Header::Present => Delimited::sniff(lines, Some(true))?,
                Header::Absent => Delimited::sniff(lines, Some(false))?,
            };
            (delimited_columns(&text)?, Source::Delimited(Box::new(text)))
        };
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (index, column) in columns.iter().enumerate() {
            positions.entry(column_key(&column.name)).or_default().push(index);
        }
        Ok(Self { source, columns, positions, numbers: Numbers::default() })
    }

    /// Learns the decimal mark from the first rows of the `columns` that hold numbers. Call it
    /// before the first [`Table::number`].
    pub fn expect_numbers(&mut self, columns: &[usize]) {
        if let Source::Delimited(text) = &mut self.source {
            self.numbers = text.sample_numbers(columns);
        }
    }

    /// What errors call this file.
    pub fn name(&self) -> &str {
        match &self.source {
            Source::Delimited(text) => text.name(),
            Source::Arff(arff) => arff.0.name(),
        }
    }

    /// Whether this is delimited text with a header.
    pub fn has_header(&self) -> bool {
        matches!(&self.source, Source::Delimited(text) if text.header().is_some())
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The positions of all columns called `name`, in any case or spacing.
    pub fn alike(&self, name: &str) -> &[usize] {
        self.positions.get(&column_key(name)).map_or(&[], Vec::as_slice)
    }

    /// The position of the column called `name`, in any case or spacing unless that is ambiguous.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        let alike = self.alike(name);
        let mut exact = alike.iter().filter(|&&index| self.columns[index].name == name);
        match (alike, exact.next(), exact.next()) {
            ([], ..) => Ok(None),
            ([index], ..) | (_, Some(index), None) => Ok(Some(*index)),
            _ => {
                Err(Error::in_file(self.name(), format!("two columns are called {}", quoted(name))))
            }
        }
    }

    /// Moves to the next row, or returns false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        match &mut self.source {
            Source::Delimited(text) => text.advance(),
            Source::Arff(arff) => arff::read_row(&mut arff.0, &self.columns, &mut arff.1),
        }
    }

    /// A cell of the present row.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.source.row().cell(column)
    }

    /// A cell of the present row as text.
    #[inline]
    pub fn text(&self, column: usize) -> Result<&str> {
        str::from_utf8(self.cell(column)).map_err(|_| self.error(column, NOT_UTF8))
    }

    /// A cell of the present row as a number; NaN if it [is missing](is_missing).
    #[inline]
    pub fn number(&mut self, column: usize) -> Result<f64> {
        match self.numbers.parse(self.source.row().cell(column)) {
            Ok(number) => Ok(number),
            Err(_) if is_missing(self.cell(column)) => Ok(f64::NAN),
            Err(why) => Err(self.error(column, why)),
        }
    }

    /// An error in a cell of the present row.
    pub fn error(&self, column: usize, why: impl std::fmt::Display) -> Error {
        let cause = Cause::from(format!("in column {}, {why}", quoted(&self.columns[column].name)));
        Error::at_line(self.name(), self.source.row().line(), cause)
    }
}

impl Source {
    #[inline]
    fn row(&self) -> &Row {
        match self {
            Self::Delimited(text) => text.row(),
            Self::Arff(arff) => &arff.1,
        }
    }
}

fn with_names(lines: Lines, all: &[&str], needed: &[&str]) -> Result<Delimited> {
    let named = if needed.is_empty() { all } else { needed };
    let shown: Vec<_> = named.iter().take(3).map(quoted).collect();
    let shown = format!("{}{}", shown.join(", "), if named.len() > 3 { ", ..." } else { "" });
    let [all, needed] = [all, needed]
        .map(|names| HashSet::<_>::from_iter(names.iter().map(|name| column_key(name))));
    Delimited::with_header(lines, &shown, |keys| {
        let found =
            |names: &HashSet<String>| keys.iter().filter(|key| names.contains(*key)).count();
        let has_half = keys.len() > usize::from(all.len() > 1) && 2 * found(&all) >= all.len();
        has_half || found(&needed) >= needed.len().max(1)
    })
}

fn delimited_columns(text: &Delimited) -> Result<Vec<Column>> {
    if text.keys().len() > MAX_COLUMNS {
        return Err(Error::in_file(text.name(), too_many_columns()));
    }
    let column = |(index, key): (usize, &String)| {
        let name = match text.header() {
            None => key,
            Some(_) if key.starts_with("unnamed:") => "",
            Some(header) => str::from_utf8(header.cell(index))
                .map_err(|_| Error::at_line(text.name(), header.line(), NOT_UTF8))?,
        };
        Ok(Column { name: name.trim().into(), declared: None })
    };
    text.keys().iter().enumerate().map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names, then each row, with `|` between cells and ` / ` between rows.
    fn read(text: &str, header: Header<'_>) -> Result<String> {
        let lines = Lines::new("t", std::io::Cursor::new(text.to_owned()));
        let mut table = Table::new(lines, header)?;
        let names: Vec<_> = table.columns().iter().map(|column| column.name.clone()).collect();
        let mut rows = vec![names.join("|")];
        while table.advance()? {
            let cells: Result<Vec<_>> = (0..names.len()).map(|at| table.text(at)).collect();
            rows.push(cells?.join("|"));
        }
        Ok(rows.join(" / "))
    }

    #[test]
    fn guesses_the_separator_and_the_header() {
        for (text, expected) in [
            ("a,b\n1,x\n2,y", "a|b / 1|x / 2|y"),
            ("Flows, May, 2024\n\na;b\n1,5;x\n2,5;y", "a|b / 1,5|x / 2,5|y"),
            ("Title,,\n,a,b\n0,1,x\n1,2,y", "|a|b / 0|1|x / 1|2|y"),
            ("0,1,2\n5,6,7\n", "0|1|2 / 5|6|7"),
            ("1,x\n1,x\n2,y", "column_1|column_2 / 1|x / 1|x / 2|y"),
            ("Title\n?\tx\n2\ty", "column_1|column_2 / ?|x / 2|y"),
            ("p,x\np,y\ne,x", "column_1|column_2 / p|x / p|y / e|x"),
        ] {
            assert_eq!(read(text, Header::Guess).unwrap(), expected);
        }
    }

    #[test]
    fn a_short_first_row_is_not_taken_for_a_title() {
        let error = read("1,2\n1,2,x\n3,4,y\n5,6,z\n", Header::Guess).unwrap_err();
        assert_eq!(error.to_string(), "t, line 2: the row has 3 cells, but line 1 has 2");
    }

    #[test]
    fn reads_dense_and_sparse_arff() {
        let header =
            "% note\n@RELATION r\n@attribute 'a b' REAL\n@attribute c{x, 'y, \\'z'}\n@data\n";
        let rows = "1, 'y, \\'z' % note\n\n?\tx\n{0 7}\n{1 \"x\"}\n";
        let read = |rows| read(&format!("{header}{rows}"), Header::Absent);
        assert_eq!(read(rows).unwrap(), "a b|c / 1|y, 'z / ?|x / 7|x / 0|x");
        for (rows, cause) in [
            ("1", "the row has 1 values, but 2 attributes are declared"),
            ("1,'x", "a quote is opened and never closed"),
            ("{1 x, 0 1}", "\"0\" is not a later attribute"),
            ("{0 1", "\"\" is not a later attribute"),
        ] {
            assert_eq!(read(rows).unwrap_err().to_string(), format!("t, line 6: {cause}"));
        }
    }

    #[test]
    fn refuses_columns_past_the_limit() {
        let wide = |columns| read(&vec!["1"; columns].join(","), Header::Absent);
        assert!(wide(MAX_COLUMNS).is_ok());
        assert!(wide(MAX_COLUMNS + 1).unwrap_err().to_string().contains("limit of 65536"));
    }
}
