//! How pandas, R, Weka, databases and spreadsheets write "no value".

const SPELLINGS: [&str; 10] = ["", "?", "-", "NA", "N/A", "n/a", "#N/A", "<NA>", "\\N", "None"];
const IN_ANY_CASE: [&str; 2] = ["nan", "null"];

/// For a cell that may hold a category, where `na` and `none` are likely to be real ones.
pub fn is_missing(cell: &[u8]) -> bool {
    SPELLINGS.iter().any(|spelling| cell == spelling.as_bytes()) || is_among(&IN_ANY_CASE, cell)
}

/// For a cell that can only hold a number.
pub(crate) fn is_missing_number(cell: &[u8]) -> bool {
    is_among(&SPELLINGS, cell) || is_among(&IN_ANY_CASE, cell)
}

fn is_among(spellings: &[&str], cell: &[u8]) -> bool {
    spellings.iter().any(|spelling| cell.eq_ignore_ascii_case(spelling.as_bytes()))
}
