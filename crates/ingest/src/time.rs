//! Time stamps, as whole seconds since the Unix epoch.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::AmbiguousOffset;
pub use jiff::tz::TimeZone;

use crate::quoted;

/// The start of the year 9999. Nothing later is accepted, so sums of times cannot overflow.
const LATEST: i64 = 253_370_764_800;

/// `time` in RFC 3339, in UTC.
pub fn format(time: i64) -> String {
    Timestamp::from_second(time).map_or_else(|_| time.to_string(), |time| time.to_string())
}

/// The present time.
pub fn now() -> i64 {
    Timestamp::now().as_second()
}

/// When a regular file was last written.
pub fn modified(path: &Path) -> Option<i64> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some(Timestamp::try_from(metadata.modified().ok()?).ok()?.as_second())
}

/// When the clocks of `zone` last show what they show at `time`: later only in a repeated hour.
pub(crate) fn second_pass(zone: &TimeZone, time: i64) -> Option<i64> {
    let local = zone.to_datetime(Timestamp::from_second(time).ok()?);
    Some(zone.to_ambiguous_timestamp(local).later().ok()?.as_second())
}

/// Reads the time stamps of one file, in the order of its lines.
#[derive(Debug, Clone)]
pub struct Times {
    zone: TimeZone,
    last_local: Option<i64>,
    last_text: Vec<u8>,
    last: i64,
}

impl Times {
    /// `zone` is for the time stamps that name none.
    pub fn new(zone: TimeZone) -> Self {
        Self { zone, last_local: None, last_text: Vec::new(), last: 0 }
    }

    /// Reads RFC 3339 and its looser relatives, or a count of seconds, milliseconds, microseconds
    /// or nanoseconds since the epoch.
    pub fn parse(&mut self, text: &[u8]) -> Result<i64, String> {
        self.read(text).map_err(|fault| format!("{} {fault}", quoted(text)))
    }

    /// For a line of a log. Its fault may go into a warning, so it quotes nothing.
    pub(crate) fn parse_stamp(&mut self, text: &[u8]) -> Result<i64, String> {
        self.read(text).map_err(|fault| format!("its stamp {fault}"))
    }

    fn read(&mut self, text: &[u8]) -> Result<i64, &'static str> {
        if text.is_empty() || !is_same_second(text, &self.last_text) {
            self.last = self.read_anew(text)?;
            text.clone_into(&mut self.last_text);
        }
        Ok(self.last)
    }

    /// A time on the zone's clocks. The hour that they repeat in autumn is taken for its second
    /// pass once the file has jumped back into it.
    pub(crate) fn local(&mut self, local: DateTime) -> Option<i64> {
        const DISORDER: i64 = 600;
        let ambiguous = self.zone.to_ambiguous_timestamp(local);
        let is_repeated = matches!(ambiguous.offset(), AmbiguousOffset::Fold { .. });
        let mut time = ambiguous.compatible().ok()?.as_second();
        if is_repeated && self.last_local.is_some_and(|last| time < last - DISORDER) {
            time = ambiguous.later().ok()?.as_second();
        }
        self.last_local = Some(time);
        Some(time)
    }

    fn read_anew(&mut self, text: &[u8]) -> Result<i64, &'static str> {
        let time = match epoch(text).or_else(|| self.iso(text)) {
            Some(time) => Some(time),
            None => self.spreadsheet(text)?,
        };
        time.filter(|time| (0..LATEST).contains(time))
            .ok_or("is not a time; write it like 2024-01-31T13:05:00Z")
    }

    fn iso(&mut self, text: &[u8]) -> Option<i64> {
        let pieces = Pieces::parse(text).ok()?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        match pieces.to_numeric_offset() {
            Some(offset) => Some(offset.to_timestamp(local).ok()?.as_second()),
            None => self.local(local),
        }
    }

    /// The spellings that a spreadsheet leaves behind, turned into ISO 8601.
    fn spreadsheet(&mut self, text: &[u8]) -> Result<Option<i64>, &'static str> {
        let spelled = String::from_utf8_lossy(text).to_uppercase();
        let (date, clock) = spelled.split_once([' ', 'T']).unwrap_or((&spelled, "0:00"));
        let numbers: Option<Vec<u16>> =
            date.split(['/', '.', '-']).map(|number| number.parse().ok()).collect();
        let (year, month, day) = match numbers.as_deref() {
            Some(&[year @ 1000..=9999, month, day]) => (year, month, day),
            Some(&[day, month, year @ 1000..=9999]) if date.contains('.') => (year, month, day),
            Some(&[_, _, _]) => {
                return Err(
                    "does not say which number is the day and which the month; write dates \
                            like 2024-01-31",
                );
            }
            _ => return Ok(None),
        };
        let clock = clock.replace(' ', "").replace("UTC", "Z").replace("GMT", "Z");
        let Some((hour, rest)) = clock.split_once(':') else { return Ok(None) };
        let Ok(hour) = hour.parse::<u8>() else { return Ok(None) };
        let (hour, rest) = match (rest.strip_suffix("AM"), rest.strip_suffix("PM")) {
            (Some(rest), _) if hour <= 12 => (hour % 12, rest),
            (_, Some(rest)) if hour <= 12 => (hour % 12 + 12, rest),
            _ => (hour, rest),
        };
        Ok(self.iso(format!("{year}-{month:02}-{day:02}T{hour:02}:{rest}").as_bytes()))
    }
}

/// Whether two time stamps are the same but for the digits after `:SS.`.
fn is_same_second(a: &[u8], b: &[u8]) -> bool {
    const FRACTION: usize = "2024-01-31T13:05:00.".len();
    if a.len() != b.len()
        || a.len() <= FRACTION
        || !matches!(a[FRACTION - 4..], [b':', _, _, b'.', ..])
    {
        return a == b;
    }
    let are_digits = |(a, b): &(&u8, &u8)| a.is_ascii_digit() && b.is_ascii_digit();
    let end = FRACTION + a.iter().zip(b).skip(FRACTION).take_while(are_digits).count();
    a[..FRACTION] == b[..FRACTION] && a[end..] == b[end..]
}

/// Only counts of nine digits or more: a shorter number is a row's index or a spreadsheet's day.
fn epoch(text: &[u8]) -> Option<i64> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, rest) = text.split_at(digits);
    let is_number = match rest {
        [] => true,
        [b'.' | b',', fraction @ ..] => fraction.iter().all(u8::is_ascii_digit),
        _ => false,
    };
    let seconds = match digits {
        9 | 10 => whole,
        13 | 16 | 19 => &whole[..10],
        _ => return None,
    };
    is_number.then(|| seconds.iter().fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0')))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `date -u -d 2024-01-31T13:05:00Z +%s`
    const EXPECTED: i64 = 1_706_706_300;

    #[test]
    fn reads_each_spelling() {
        for text in [
            "2024-01-31T13:05:00Z",
            "2024-01-31t13:05:00.999z",
            "2024-01-31T14:05:00.123456+0100",
            "2024-01-31 08:05:00-05:00",
            "2024-01-31 13:05",
            "2024-01-31 13:05:00 UTC",
            "2024/1/31 1:05:00 PM",
            "31.01.2024 13:05",
            "1706706300.75",
            "1706706300750",
            "1706706300750000",
        ] {
            assert_eq!(Times::new(TimeZone::UTC).parse(text.as_bytes()), Ok(EXPECTED), "{text}");
        }
        assert_eq!(format(EXPECTED), "2024-01-31T13:05:00Z");
    }

    #[test]
    fn only_a_fraction_leaves_the_time_as_it_was() {
        let mut times = Times::new(TimeZone::UTC);
        let found = ["00.1+00", "00.9+00", "00.9+01", "01.9+01"].map(|end| {
            times.parse(format!("2024-01-31T13:05:{end}").as_bytes()).unwrap() - EXPECTED
        });
        assert_eq!(found, [0, 0, -3600, -3599]);
    }

    #[test]
    fn refuses_to_guess() {
        let parse = |text: &str| Times::new(TimeZone::UTC).parse(text.as_bytes()).unwrap_err();
        assert!(parse("01/02/2024 13:05").contains("which number is the day"));
        for text in ["", "45322.5", "2024-02-30 00:00", "1969-01-01", "noon"] {
            assert!(parse(text).contains("is not a time"), "{text}");
        }
    }

    #[test]
    fn the_repeated_hour_is_told_apart_by_order() {
        let mut times = Times::new(TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap());
        let utc = ["02:30", "02:59", "02:00", "02:30", "03:00"]
            .map(|clock| format(times.parse(format!("2024-10-27 {clock}").as_bytes()).unwrap()));
        assert_eq!(
            utc.map(|utc| utc[11..16].to_owned()),
            ["00:30", "00:59", "01:00", "01:30", "02:00"]
        );
    }
}
