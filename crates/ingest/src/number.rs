//! Numbers as spreadsheets write them, with decimal commas and grouped thousands.

use crate::quoted;

/// Reads the numbers of one file. `1,234` could be either of two numbers, so it is accepted only
/// once other numbers have shown which decimal mark the file uses.
#[derive(Debug, Default, Clone)]
pub struct Numbers {
    seen_point: bool,
    seen_comma: bool,
    doubts_points: bool,
}

impl Numbers {
    /// For a file from a country of decimal commas, where `1.234` is as doubtful as `1,234`.
    pub(crate) fn doubting_points() -> Self {
        Self { doubts_points: true, ..Self::default() }
    }

    /// The number in `cell`, which may be infinite or NaN, or why it is not one.
    #[inline]
    pub fn parse(&mut self, cell: &[u8]) -> Result<f64, String> {
        if (1..16).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit) {
            return Ok(cell.iter().fold(0, |n, digit| 10 * n + i64::from(digit - b'0')) as f64);
        }
        self.parse_spelled(cell)
    }

    /// Whether `cell` is a number under either decimal mark.
    pub fn is_number(cell: &[u8]) -> bool {
        let text = str::from_utf8(cell).unwrap_or_default();
        text.parse::<f64>().is_ok()
            || (!text.starts_with(char::is_alphabetic)
                && ['.', ','].iter().any(|&mark| with_decimal_mark(text, mark).is_some()))
    }

    fn parse_spelled(&mut self, cell: &[u8]) -> Result<f64, String> {
        let text = str::from_utf8(cell).unwrap_or_default();
        if (self.seen_point || !text.contains('.'))
            && let Ok(number) = text.parse()
        {
            return Ok(number);
        }
        let (point, comma) = (with_decimal_mark(text, '.'), with_decimal_mark(text, ','));
        self.seen_point |= point.is_some() && comma.is_none();
        self.seen_comma |= comma.is_some() && point.is_none();
        match (point, comma, self.seen_point, self.seen_comma) {
            (None, None, ..) => Err(format!("{} is not a number", quoted(cell))),
            (None, Some(number), ..) | (_, Some(number), false, true) => Ok(number),
            (Some(point), Some(comma), seen_point, seen_comma)
                if seen_point == seen_comma
                    && point != comma
                    && (self.doubts_points || text.contains(',')) =>
            {
                Err(format!(
                    "{} could be {point} or {comma}; write numbers with a decimal point and no \
                     thousands separator",
                    quoted(cell)
                ))
            }
            (Some(number), ..) => Ok(number),
        }
    }
}

fn with_decimal_mark(text: &str, mark: char) -> Option<f64> {
    let groups_digits = |c: char| c != mark && ".,' \u{a0}\u{202f}’".contains(c);
    let (sign, text) = text.strip_prefix(['-', '−']).map_or((1.0, text), |rest| (-1.0, rest));
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let mut groups = whole.split(groups_digits);
    let mut plain = groups.next().filter(|first| !first.starts_with('-'))?.to_owned();
    let may_group = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for group in groups {
        if !may_group || group.len() != 3 || !group.bytes().all(|b| b.is_ascii_digit()) {
            return None;
        }
        plain.push_str(group);
    }
    if whole.len() < text.len() {
        plain.extend([".", fraction]);
    }
    plain.parse().ok().map(|number: f64| sign * number)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last(cells: &[&str]) -> Result<f64, String> {
        let mut numbers = Numbers::default();
        cells.iter().try_fold(0.0, |_, cell| numbers.parse(cell.as_bytes()))
    }

    #[test]
    fn reads_each_spelling() {
        for text in ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "1,2345E+3"] {
            assert_eq!(last(&[text]), Ok(1234.5), "{text}");
        }
        assert_eq!(last(&["−0,125"]), Ok(-0.125));
        assert_eq!(last(&["-Infinity"]), Ok(f64::NEG_INFINITY));
        for text in ["", "-", "--1", "10.0.0.1", "1,2,3", "tcp"] {
            assert!(last(&[text]).is_err(), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_comma_needs_evidence() {
        assert!(last(&["1,234"]).unwrap_err().contains("1234 or 1.234"));
        assert_eq!(last(&["0,5", "1,234"]), Ok(1.234));
        assert_eq!(last(&["0.5", "1,234"]), Ok(1234.0));
        assert!(last(&["0.5", "0,5", "1,234"]).is_err());
    }
}
