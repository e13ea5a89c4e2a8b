//! The messages of one file, which is a single message or an mbox.

use std::io::{self, BufRead, Read};

use super::part::field_name;
use crate::Cause;

/// The largest message, attachments included.
const MAX_MESSAGE_BYTES: usize = 64 << 20;

/// Lines are read in pieces of this size, so that one without an end takes no memory.
const PIECE_BYTES: u64 = 1 << 16;

/// A message as stored, without its envelope line.
pub(super) struct RawMessage {
    /// Its position from 1, if the file holds several.
    pub number: Option<usize>,
    pub line: u64,
    pub bytes: Result<Vec<u8>, Cause>,
}

/// Calls `each` with every message. The file is an mbox if it begins with `From `.
pub(super) fn split(mut file: impl BufRead, mut each: impl FnMut(RawMessage)) -> io::Result<()> {
    let (mut bytes, mut too_large) = (Vec::new(), false);
    let (mut number, mut first_line, mut line) = (1, 1, 1);
    let (mut is_mbox, mut at_line_start) = (None, true);
    loop {
        let start = bytes.len();
        let at_end = file.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut bytes)? == 0;
        let piece = &bytes[start..];
        let may_part = is_mbox == Some(true) && at_line_start;
        let ends_message = at_end
            || (may_part && (is_envelope(piece) || is_bare_envelope(piece, file.fill_buf()?)));
        let is_content = is_mbox.is_some() || {
            is_mbox = (!piece.trim_ascii().is_empty()).then(|| piece.starts_with(b"From "));
            is_mbox == Some(false)
        };
        at_line_start = piece.ends_with(b"\n");
        if ends_message || !is_content {
            bytes.truncate(start);
        }
        too_large |= bytes.len() > MAX_MESSAGE_BYTES;
        if too_large {
            bytes.clear();
        }
        if ends_message || (too_large && is_mbox == Some(false)) {
            let limit = Cause::TooLarge { what: "the message", limit: MAX_MESSAGE_BYTES };
            let bytes = if too_large { Err(limit) } else { Ok(std::mem::take(&mut bytes)) };
            let is_last = at_end || is_mbox == Some(false);
            each(RawMessage {
                number: (number > 1 || !is_last).then_some(number),
                line: first_line,
                bytes,
            });
            if is_last {
                return Ok(());
            }
            (number, first_line, too_large) = (number + 1, line, false);
        }
        line += u64::from(at_line_start);
    }
}

/// An envelope has a weekday, a date and a time, unlike an unescaped sentence that begins "From".
fn is_envelope(line: &[u8]) -> bool {
    const DAYS: [&[u8]; 7] = [b"Mon", b"Tue", b"Wed", b"Thu", b"Fri", b"Sat", b"Sun"];
    let Some(rest) = line.strip_prefix(b"From ") else { return false };
    let words = rest.split(|byte| b" ,\t".contains(byte)).filter(|word| !word.is_empty());
    let date: Vec<_> = words.skip_while(|word| !DAYS.contains(word)).skip(1).take(4).collect();
    date.iter().take(2).any(|word| word.iter().all(u8::is_ascii_digit))
        && date.iter().skip(2).any(|word| matches!(word, [b'0'..=b'2', b'0'..=b'9', b':', ..]))
}

/// Thunderbird's envelope has nothing at all, so a header must follow, as far as `next` shows.
fn is_bare_envelope(line: &[u8], next: &[u8]) -> bool {
    matches!(line, b"From \n" | b"From \r\n")
        && (field_name(next).is_some() || (!next.is_empty() && !next.contains(&b'\n')))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENVELOPE: &str = "From a@example.org  Mon Jan  4 10:00:00 2021\n";

    fn messages(file: &str) -> Vec<(Option<usize>, u64, Option<String>)> {
        let mut found = Vec::new();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        split(file.as_bytes(), |m| found.push((m.number, m.line, m.bytes.ok().map(text)))).unwrap();
        found
    }

    #[test]
    fn splits_at_envelopes_only() {
        let first = "Subject: a\n\nFrom Mon to Fri, from 10:00\n\n";
        let mbox = format!("\n{ENVELOPE}{first}{ENVELOPE}Subject: b");
        let expected = [(Some(1), 1, Some(first.into())), (Some(2), 7, Some("Subject: b".into()))];
        assert_eq!(messages(&mbox), expected);
        assert_eq!(messages(&mbox.replace(ENVELOPE, "From \r\n")), expected);
        assert_eq!(messages(&format!("{ENVELOPE}To: a\n\nFrom \nme\n")).len(), 1);
        let single = format!("Subject: a\n\n{ENVELOPE}");
        assert_eq!(messages(&single), [(None, 1, Some(single))]);
    }

    #[test]
    fn a_message_past_the_limit_spoils_no_other() {
        let huge = "x".repeat(MAX_MESSAGE_BYTES);
        let mbox = [ENVELOPE, &huge, "\n", ENVELOPE, "To: b"].concat();
        assert_eq!(messages(&mbox), [(Some(1), 1, None), (Some(2), 3, Some("To: b".into()))]);
    }
}
