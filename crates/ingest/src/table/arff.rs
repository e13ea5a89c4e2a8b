//! Weka's ARFF: declared attributes, then dense or sparse rows.

use std::borrow::Cow;

use super::{Column, Declared, MAX_COLUMNS};
use crate::delimited::Row;
use crate::text::NOT_UTF8;
use crate::{Lines, Result, quoted};

/// Whether the first line that is not a comment is an ARFF keyword.
pub(super) fn is_arff(lines: &mut Lines) -> bool {
    const MAX_COMMENT_BYTES: usize = 1 << 20;
    lines.look_ahead(|lines| {
        let mut read = 0;
        while let Ok(Some(line)) = lines.next_line() {
            read += line.len() + 1;
            if !is_comment(line) || read > MAX_COMMENT_BYTES {
                let keyword = Scanner(line).value(b" \t").unwrap_or_default().to_ascii_lowercase();
                return keyword == b"@relation" || keyword == b"@attribute";
            }
        }
        false
    })
}

fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [] | [b'%', ..])
}

/// Reads up to and including `@data`.
pub(super) fn read_header(lines: &mut Lines) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    while let Some(line) = lines.next_line()? {
        if is_comment(line) {
            continue;
        }
        let mut scanner = Scanner(line);
        let keyword = scanner.value(b" \t").unwrap_or_default();
        let attribute = match &keyword.to_ascii_lowercase()[..] {
            b"@relation" => continue,
            b"@data" => return Ok(columns),
            _ if columns.len() == MAX_COLUMNS => Err(super::too_many_columns()),
            b"@attribute" => scanner.attribute(),
            _ => Err(format!("expected @attribute or @data, found {}", quoted(keyword))),
        };
        columns.push(attribute.map_err(|cause| lines.error(cause))?);
    }
    Err(lines.error("the file ends before @data"))
}

/// Reads the next row, or returns false at the end.
pub(super) fn read_row(lines: &mut Lines, columns: &[Column], row: &mut Row) -> Result<bool> {
    loop {
        row.start(lines.number() + 1);
        let Some(line) = lines.next_line()? else { return Ok(false) };
        if !is_comment(line) {
            let mut scanner = Scanner(line);
            let read = if scanner.take(b'{') {
                scanner.sparse_row(columns, row)
            } else {
                scanner.dense_row(columns.len(), row)
            };
            return read.map(|()| true).map_err(|cause| lines.error(cause));
        }
    }
}

type Scanned<T> = std::result::Result<T, String>;

/// What is left of a line.
struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    fn take(&mut self, byte: u8) -> bool {
        self.0.trim_ascii_start().strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    /// A quoted value, or a bare one up to any of `ends`.
    fn value(&mut self, ends: &[u8]) -> Scanned<Cow<'a, [u8]>> {
        let text = self.0.trim_ascii_start();
        let [quote @ (b'\'' | b'"'), rest @ ..] = text else {
            let is_end = |byte: &u8| ends.iter().any(|end| end == byte);
            let (value, rest) = text.split_at(text.iter().position(is_end).unwrap_or(text.len()));
            self.0 = rest;
            return Ok(value.trim_ascii_end().into());
        };
        let (mut value, mut bytes) = (Vec::new(), rest.iter());
        while let Some(byte) = bytes.next() {
            if byte == quote {
                self.0 = bytes.as_slice();
                return Ok(value.into());
            }
            value.extend(if *byte == b'\\' { bytes.next() } else { Some(byte) });
        }
        Err("a quote is opened and never closed".into())
    }

    fn text(&mut self, ends: &[u8]) -> Scanned<String> {
        Ok(str::from_utf8(&self.value(ends)?).map_err(|_| NOT_UTF8)?.trim().into())
    }

    fn finish(&self) -> Scanned<()> {
        is_comment(self.0).then_some(()).ok_or_else(|| format!("unexpected {}", quoted(self.0)))
    }

    fn attribute(&mut self) -> Scanned<Column> {
        let name = self.text(b" \t{")?;
        if self.take(b'{') {
            let mut names = vec![self.text(b",}")?];
            while self.take(b',') {
                names.push(self.text(b",}")?);
            }
            let column = Column { name, declared: Some(Declared::Categories(names)) };
            return self.take(b'}').then_some(column).ok_or("the list has no closing }".into());
        }
        match &self.text(b" \t[%")?.to_lowercase()[..] {
            "numeric" | "real" | "integer" => Ok(Column { name, declared: Some(Declared::Number) }),
            "string" | "date" => Ok(Column { name, declared: None }),
            other => Err(format!("the attribute type {} is not supported", quoted(other))),
        }
    }

    fn dense_row(&mut self, width: usize, row: &mut Row) -> Scanned<()> {
        while row.width() == 0 || self.take(b',') || self.0.starts_with(b"\t") {
            row.push(&self.value(b",%\t")?);
            if is_comment(self.0) {
                break;
            }
        }
        self.finish()?;
        let found = row.width();
        if found == width || (found == width + 1 && row.cell(width).is_empty()) {
            return Ok(());
        }
        Err(format!("the row has {found} values, but {width} attributes are declared"))
    }

    /// Values that are left out are 0, or the first category.
    fn sparse_row(&mut self, columns: &[Column], row: &mut Row) -> Scanned<()> {
        let fill = |row: &mut Row, end: usize| {
            for column in &columns[row.width()..end] {
                match &column.declared {
                    Some(Declared::Categories(names)) => row.push(names[0].as_bytes()),
                    _ => row.push(b"0"),
                }
            }
        };
        while !self.take(b'}') {
            let index = self.text(b" \t")?;
            let next = index.parse().ok().filter(|at| (row.width()..columns.len()).contains(at));
            fill(row, next.ok_or_else(|| format!("{} is not a later attribute", quoted(index)))?);
            row.push(&self.value(b",}")?);
            self.take(b',');
        }
        fill(row, columns.len());
        self.finish()
    }
}
