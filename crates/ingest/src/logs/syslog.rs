//! The lines that syslog daemons and `journalctl` write.

use jiff::civil::DateTime;

use super::sshd::{Attempts, is_sshd};
use super::{Record, Year};
use crate::number;
use crate::time::Times;

const MONTHS: [&[u8; 3]; 12] = [
    b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec",
];

/// The parts of a line, not yet interpreted.
pub(super) struct Line<'a> {
    stamp: Stamp<'a>,
    host: &'a [u8],
    program: &'a [u8],
    pid: &'a [u8],
    message: &'a [u8],
}

enum Stamp<'a> {
    Classic(Minute, i64),
    Iso(&'a [u8]),
}

/// Month, day, hour and minute.
type Minute = [i8; 4];

fn word<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let end = text.iter().position(|&byte| byte == b' ').unwrap_or(text.len());
    let (word, rest) = text.split_at(end);
    *text = rest.trim_ascii_start();
    word
}

fn small_number(digits: &[u8]) -> Option<i8> {
    let is_small = matches!(digits.len(), 1 | 2) && digits.iter().all(u8::is_ascii_digit);
    is_small.then(|| digits.iter().fold(0, |sum, digit| 10 * sum + (digit - b'0') as i8))
}

fn stamp<'a>(text: &mut &'a [u8]) -> Option<Stamp<'a>> {
    let first = word(text);
    if let Some(month) = MONTHS.iter().position(|month| first.eq_ignore_ascii_case(*month)) {
        let day = small_number(word(text))?;
        let &[h, hh, b':', m, mm, b':', s, ss, ..] = word(text) else { return None };
        let minute = [month as i8 + 1, day, small_number(&[h, hh])?, small_number(&[m, mm])?];
        return Some(Stamp::Classic(minute, small_number(&[s, ss])?.min(59).into()));
    }
    let is_iso = matches!(first, [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T' | b't', ..]);
    is_iso.then_some(Stamp::Iso(first))
}

impl<'a> Line<'a> {
    pub fn split(mut text: &'a [u8]) -> Option<Self> {
        if text.starts_with(b"<") {
            text = &text[text.iter().position(|&byte| byte == b'>')? + 1..];
            if let Some(rest) = text.strip_prefix(b"1 ") {
                return Self::split_rfc_5424(rest);
            }
        }
        let stamp = stamp(&mut text)?;
        let (host, message) = (word(&mut text.trim_ascii()), text);
        // The tag may come first, after the host, or after the host and a facility.
        for _ in 0..3 {
            if let Some(tag) = word(&mut text).strip_suffix(b":") {
                let (program, pid) =
                    tag.split_at(tag.iter().take_while(|&&byte| byte != b'[').count());
                return Some(Self { stamp, host, program, pid, message: text });
            }
        }
        let message = message[host.len()..].trim_ascii();
        Some(Self { stamp, host, program: b"", pid: b"", message })
    }

    fn split_rfc_5424(mut text: &'a [u8]) -> Option<Self> {
        let stamp = stamp(&mut text)?;
        let [host, program, pid, _message_id] = [(); 4].map(|()| word(&mut text));
        let data_end = if text.starts_with(b"[") { memchr::memmem::find(text, b"] ")? } else { 0 };
        Some(Self { stamp, host, program, pid, message: text.get(data_end + 1..)?.trim_ascii() })
    }

    pub fn has_tag(&self) -> bool {
        !self.program.is_empty()
    }
}

/// Reads one file's lines.
pub(super) struct Syslog {
    times: Times,
    pub year: Year,
    last_minute: Option<(Minute, i64)>,
    pub has_sshd: bool,
}

impl Syslog {
    pub fn new(times: Times, year: Year) -> Self {
        Self { times, year, last_minute: None, has_sshd: false }
    }

    pub fn record(
        &mut self,
        text: &[u8],
        attempts: &mut Attempts,
    ) -> Result<Option<Record>, String> {
        let Some(line) = Line::split(text) else {
            return if is_remark(text) {
                Ok(None)
            } else {
                Err("the line has no time stamp".into())
            };
        };
        let time = match line.stamp {
            Stamp::Classic(minute, second) => self.start_of(minute)? + second,
            Stamp::Iso(text) => self.times.parse_stamp(text)?,
        };
        let counted = if is_sshd(line.program) {
            self.has_sshd = true;
            attempts.count(time, line.host, line.pid, line.message)
        } else if let Some(times) = last_message_repeats(&line) {
            attempts.repeat(time, times)
        } else {
            attempts.interrupt();
            None
        };
        Ok(Some(Record::of_attempts(time, counted)))
    }

    fn start_of(&mut self, minute: Minute) -> Result<i64, String> {
        if let Some((_, start)) = self.last_minute.filter(|last| last.0 == minute) {
            return Ok(start);
        }
        let [month, day, hour, minute_of_hour] = minute;
        let year = self.year.of(month, day);
        let local = DateTime::new(year as i16, month, day, hour, minute_of_hour, 0, 0).ok();
        let start = local.and_then(|local| self.times.local(local)).ok_or_else(|| {
            format!(
                "the year {year} has no such time; if that is the wrong year, set --from and --to"
            )
        })?;
        self.year.pass(start);
        self.last_minute = Some((minute, start));
        Ok(start)
    }
}

/// journalctl marks boots this way, and indents the further lines of a message.
pub fn is_remark(line: &[u8]) -> bool {
    line.starts_with(b"-- ") || line.starts_with(b" ")
}

/// BSD syslog's `last message repeated 5 times`.
fn last_message_repeats(line: &Line) -> Option<u32> {
    let rest = line.message.strip_prefix(b"last message repeated ").filter(|_| !line.has_tag())?;
    number::bare(word(&mut &*rest))
}
