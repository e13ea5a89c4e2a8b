//! Numbers as spreadsheets write them, with decimal commas and grouped thousands.

use std::net::Ipv4Addr;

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

    /// With no evidence of its own, takes that of `others`. Those cells may only look like numbers,
    /// as versions and lists of ports do, so they can confirm the expected mark or cast doubt on it.
    pub(crate) fn advised_by(mut self, others: &Self, expects_comma: bool) -> Self {
        if !self.seen_point && !self.seen_comma {
            self.seen_point = others.has_only_points() && !expects_comma;
            self.seen_comma = others.seen_comma && !others.seen_point && expects_comma;
            self.doubts_points |= others.seen_comma;
        }
        self
    }

    /// The number in `cell`, which may be infinite or NaN, or why it is not one.
    #[inline]
    pub fn parse(&mut self, cell: &[u8]) -> Result<f64, String> {
        match plain(cell) {
            Some((digits, 0)) => Ok(digits),
            Some((digits, decimals)) if self.has_only_points() => {
                Ok(digits / POWERS_OF_TEN[decimals])
            }
            _ => self.parse_spelled(cell),
        }
    }

    /// Whether `cell` is a number under either decimal mark.
    pub fn is_number(cell: &[u8]) -> bool {
        let text = str::from_utf8(cell).unwrap_or_default();
        text.parse::<f64>().is_ok()
            || (!text.starts_with(char::is_alphabetic)
                && ['.', ','].iter().any(|&mark| with_decimal_mark(text, mark).is_some()))
    }

    /// A version such as `1.1` shows a point even in a file of decimal commas.
    #[inline]
    fn has_only_points(&self) -> bool {
        self.seen_point && !self.seen_comma
    }

    fn parse_spelled(&mut self, cell: &[u8]) -> Result<f64, String> {
        let text = str::from_utf8(cell).unwrap_or_default();
        if (self.has_only_points() || !text.contains('.'))
            && let Ok(number) = text.parse()
        {
            return Ok(number);
        }
        let (point, comma) = (with_decimal_mark(text, '.'), with_decimal_mark(text, ','));
        self.seen_point |= point.is_some() && comma.is_none();
        self.seen_comma |= comma.is_some() && point.is_none() && text.parse::<Ipv4Addr>().is_err();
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

const POWERS_OF_TEN: [f64; 15] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];

/// The digits of a short number such as `12` or `0.25`, and how many follow its point. Both sides
/// of the division are then exact, so it rounds as a full parser does.
#[inline]
fn plain(cell: &[u8]) -> Option<(f64, usize)> {
    let (mut digits, mut decimals) = (0, 0);
    if !(1..=POWERS_OF_TEN.len()).contains(&cell.len()) {
        return None;
    }
    for (after, &byte) in (0..cell.len()).rev().zip(cell) {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
            b'.' if decimals == 0 && after > 0 => decimals = after,
            _ => return None,
        }
    }
    Some((digits as f64, decimals))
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

/// A number as a program writes it.
pub(crate) fn bare<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    std::str::from_utf8(digits).ok()?.parse().ok()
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
    fn short_decimals_round_as_the_standard_parser_does() {
        for n in 0..100_000_u64 {
            let text = format!("{}.{:02$}", n * 7919 % 9973, n * n % 999_983, n as usize % 11);
            assert_eq!(last(&["0.5", &text]), Ok(text.parse().unwrap()), "{text}");
        }
        assert!(last(&["0.5", "."]).is_err() && last(&["0.5", "1.2.3"]).is_err());
    }

    #[test]
    fn an_ambiguous_comma_needs_evidence() {
        assert!(last(&["1,234"]).unwrap_err().contains("1234 or 1.234"));
        assert_eq!(last(&["0,5", "1,234"]), Ok(1.234));
        assert_eq!(last(&["0.5", "1,234"]), Ok(1234.0));
        assert_eq!(last(&["192.168.100.101", "1.250"]), Ok(1.25));
        assert!(last(&["0.5", "0,5", "1,234"]).is_err());
        let mut german = Numbers::doubting_points();
        assert_eq!(["1.1", "0,5"].map(|cell| german.parse(cell.as_bytes())), [Ok(1.1), Ok(0.5)]);
        assert!(german.parse(b"12.500").unwrap_err().contains("12.5 or 12500"));
    }
}
