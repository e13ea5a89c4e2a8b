//! Working out the layout of a table whose column names are not known.

use std::collections::HashMap;

use super::{MAX_TITLE_ROWS, Row};
use crate::table::position_of;
use crate::{Lines, Numbers, is_missing};

/// The rows ahead, as far as they can be read and stay small.
pub(super) fn sample(lines: &mut Lines, separator: u8) -> Vec<Row> {
    const MAX_CELLS: usize = 1 << 20;
    lines.glance_ahead(|lines| {
        let (mut rows, mut row, mut cells) = (Vec::new(), Row::default(), 0);
        while rows.len() < 2 * MAX_TITLE_ROWS
            && cells < MAX_CELLS
            && row.read(lines, separator).unwrap_or(false)
        {
            cells += row.width();
            rows.push(row.clone());
        }
        rows
    })
}

/// How many rows have the commonest width above 1, and that width.
pub(super) fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = HashMap::new();
    for row in rows.iter().filter(|row| row.width() > 1) {
        *counts.entry(row.width()).or_insert(0) += 1;
    }
    counts.into_iter().map(|(width, count)| (count, width)).max().unwrap_or((0, 1))
}

/// The index of the table's first row, and whether that row is a header. One of
/// `column_1` and so on always is.
pub(super) fn first_row(rows: &[Row], has_header: Option<bool>) -> (usize, bool) {
    let width = usual_width(rows).1;
    let filled = |row: &Row| row.cells().filter(|cell| !cell.is_empty()).count();
    let is_full = |row: &Row| row.width() == width && 2 * filled(row) > width;
    let full = rows.iter().position(is_full).unwrap_or(0);
    let names_a_position = |cell| position_of(&String::from_utf8_lossy(cell)).is_some();
    if rows[full].cells().filter(|cell| !cell.is_empty()).all(names_a_position) {
        return (full, true);
    }
    if has_header.unwrap_or_else(|| looks_like_header(&rows[full], &rows[full + 1..])) {
        return (full, true);
    }
    // With no header to mark the start, only a lone piece of text can safely be called a title.
    let is_title =
        |row: &Row| filled(row) == 1 && !Numbers::is_number(row.cell(0)) && !row.cell(0).is_empty();
    (rows[..full].iter().take_while(|row| is_title(row)).count(), false)
}

/// Too full for a title, and so not to be skipped as one.
pub(super) fn looks_like_data(row: &Row) -> bool {
    row.width() >= 3
        && row.cells().all(|cell| !cell.is_empty())
        && row.cells().any(Numbers::is_number)
}

fn looks_like_header(first: &Row, rest: &[Row]) -> bool {
    let names = || first.cells().enumerate().skip(usize::from(first.cell(0).is_empty()));
    let counts_up = names().zip(0..).all(|((_, name), n)| name == n.to_string().as_bytes());
    let below = |column| {
        let data = rest
            .iter()
            .filter(|row| row.cell(0) != first.cell(0) || !row.cells().eq(first.cells()));
        data.map(move |row| row.cell(column)).filter(|cell| !is_missing(cell))
    };
    let is_text = |cell: &[u8]| !is_missing(cell) && !Numbers::is_number(cell);
    let recurs = names().any(|(column, name)| below(column).any(|cell| cell == name));
    let heads_numbers = names().any(|(column, name)| {
        is_text(name) && below(column).next().is_some() && below(column).all(Numbers::is_number)
    });
    let all_text = names().all(|(_, name)| is_text(name));
    let pandas_default = counts_up && names().count() >= 3;
    heads_numbers || pandas_default || (all_text && !recurs)
}
