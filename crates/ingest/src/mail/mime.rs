//! From a raw message to its text: the subject and the decoded text parts, and no other header.
//!
//! `mail-parser` decodes fields and bodies, but the walk over the parts is here: it bounds the
//! nesting, which the sender chooses, and never decodes an attachment.

use std::borrow::Cow;

use mail_parser::decoders::charsets::map::charset_decoder;
use mail_parser::decoders::html::html_to_text;
use mail_parser::parsers::MessageStream;
use memchr::memmem;

use super::part::{Part, field_name};
use crate::Cause;

/// How deeply parts and attached messages may nest.
const MAX_MIME_DEPTH: usize = 32;

/// The most parts in a message.
const MAX_PARTS: usize = 10_000;

/// Words are taken from this much of a message's text, as in other mail filters.
const MAX_TEXT_BYTES: usize = 4 << 20;

/// An attached message that is encoded needs a copy, and so counts as this many levels.
const ENCODED_DEPTH: usize = 8;

/// The subject and body of a message. HTML comes twice: as shown, which joins words that tags or
/// entities split, and as markup, whose tags and links tell as much as the words.
pub fn message_text(raw: &[u8]) -> Result<String, Cause> {
    if field_name(raw).is_none() {
        return Err("not a mail message: it does not begin with a header such as Subject:".into());
    }
    let mut found = Found::default();
    append_part(raw, "text", 0, &mut found)?;
    found.text.truncate(found.text.floor_char_boundary(MAX_TEXT_BYTES));
    Ok(found.text)
}

#[derive(Default)]
struct Found {
    text: String,
    parts: usize,
}

fn append_part(
    raw: &[u8],
    default_kind: &str,
    depth: usize,
    found: &mut Found,
) -> Result<(), Cause> {
    if depth > MAX_MIME_DEPTH {
        return Err(format!("its parts nest deeper than the limit of {MAX_MIME_DEPTH}").into());
    }
    if found.parts > MAX_PARTS {
        return Err(format!("it has more parts than the limit of {MAX_PARTS}").into());
    }
    found.parts += 1;
    let (part, text) = (Part::split(raw), &mut found.text);
    let type_field = [part.content_type, b"\n"].concat();
    let content_type = MessageStream::new(&type_field).parse_content_type();
    let content_type = content_type.as_content_type();
    let attribute = |name| content_type.and_then(|found| found.attribute(name));
    let subtype = content_type.and_then(|found| found.subtype());
    let kind =
        content_type.filter(|_| subtype.is_some()).map_or(default_kind, |found| found.ctype());

    let raw_charset = attribute("charset").filter(|_| str::from_utf8(part.subject).is_err());
    let subject = to_unicode(part.subject, raw_charset) + "\n";
    text.extend(MessageStream::new(subject.as_bytes()).parse_unstructured().as_text());
    text.push('\n');

    match (kind, subtype) {
        ("message", None | Some("rfc822" | "global")) => {
            let body = part.decoded_body();
            let levels = if matches!(body, Cow::Owned(_)) { ENCODED_DEPTH } else { 1 };
            append_part(&body, "text", depth + levels, found)?;
        }
        ("multipart", _) if let Some(parts) = split_parts(part.body, attribute("boundary")) => {
            let default_kind = if subtype == Some("digest") { "message" } else { "text" };
            for raw in parts {
                append_part(raw, default_kind, depth + 1, found)?;
            }
        }
        ("text" | "multipart", _) if text.len() < MAX_TEXT_BYTES => {
            let body = part.decoded_body();
            let body = to_unicode(&body[..body.len().min(MAX_TEXT_BYTES)], attribute("charset"));
            text.push_str(&body);
            if subtype == Some("html") {
                text.extend(["\n", &html_to_text(&body)]);
            }
        }
        _ => {}
    }
    Ok(())
}

/// The parts between the boundaries; `None` if the boundary never occurs.
fn split_parts<'a>(body: &'a [u8], boundary: Option<&str>) -> Option<Vec<&'a [u8]>> {
    let marker = format!("--{}", boundary?);
    let (mut parts, mut start) = (Vec::new(), None);
    for at in memmem::find_iter(body, &marker).filter(|&at| at == 0 || body[at - 1] == b'\n') {
        let after = at + marker.len();
        let end = memchr::memchr(b'\n', &body[after..]).map_or(body.len(), |n| after + n + 1);
        let ending = body[after..end].trim_ascii();
        if ending.is_empty() || ending == b"--" {
            parts.extend(start.and_then(|start| body.get(start..at)));
            start = Some(end);
            if !ending.is_empty() || parts.len() > MAX_PARTS {
                return Some(parts);
            }
        }
    }
    parts.push(&body[start?..]);
    Some(parts)
}

/// Text in no known character set is UTF-8 if it can be, and otherwise Windows-1252.
fn to_unicode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    let declared = charset.and_then(|name| match &*name.to_ascii_lowercase() {
        "us-ascii" => None,
        "cp932" => Some("shift_jis"),
        "cp949" => Some("euc-kr"),
        _ => Some(name),
    });
    match (declared.and_then(|name| charset_decoder(name.as_bytes())), str::from_utf8(bytes)) {
        (None, Ok(text)) => text.into(),
        (Some(decode), _) => decode(bytes).into(),
        (None, Err(fault))
            if fault.error_len().is_none() && bytes.len() == MAX_TEXT_BYTES
                || declared.is_some_and(|name| name.eq_ignore_ascii_case("utf-8")) =>
        {
            String::from_utf8_lossy(bytes)
        }
        (None, Err(_)) => charset_decoder(b"windows-1252").expect("built in")(bytes).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mail::for_each_word;

    fn words(raw: &[u8]) -> String {
        let mut words = Vec::new();
        for_each_word(&message_text(raw).unwrap(), |word| words.push(word.to_owned()));
        words.join(" ")
    }

    #[test]
    fn takes_the_subject_and_text_parts_only() {
        let raw = "X-Spam: yes\nbroken line\nSubject: =?koi8-r?B?8NLJ18XU?=\n folded\n\
            Content-Type: multipart/mixed;\n boundary=\"b\"\n\npreamble\n--b\n\
            Content-Type: multipart/alternative; boundary=b2\n\n--b2\n\
            Content-Type: text/plain; charset=iso-8859-1\n\
            Content-Transfer-Encoding: Quoted-Printable\n\ncaf=E9 jo=\nined\n--b2\n\
            Content-Type: text/html\n\n<em>pi<!-- -->ll&#115;</em>\n--b2--\n--b\n\
            Content-Type: image/gif\n\nhidden\n--b\nContent-Type: message/rfc822\n\n\
            To: hidden\nSubject: inner\nContent-Transfer-Encoding: base64\n\n\
            aGVsbG8gd29ybGQK\n-- footer\n--b--\n";
        let expected = "привет folded café joined em pi ll 115 em pills inner hello world footer";
        assert_eq!(words(raw.as_bytes()), expected);
        assert_eq!(words(raw.replace('\n', "\r\n").as_bytes()), expected);
    }

    #[test]
    fn reads_mail_that_breaks_the_rules() {
        assert_eq!(words(b"Subject: caf\xe9\nno empty line"), "café no empty line");
        assert_eq!(words(b"Content-Type: multipart/mixed; boundary=x\n\nno parts"), "no parts");
        assert_eq!(words(b"Content-Type: text\n\nplain"), "plain");
        let chinese = b"Subject: \xc3\xe2\xb7\xd1\nContent-Type: text/plain; charset=gb2312\n\n";
        assert_eq!(words(chinese), "免费");
        let japanese = b"Content-Type: text/plain; charset=CP932\nContent-Transfer-Encoding: base64;\n\nlrOXvw==";
        assert_eq!(words(japanese), "無料");
        let utf16 = b"Subject: hi\nContent-Type: text/plain; charset=utf-16le\n\no\0k\0";
        assert_eq!(words(utf16), "hi ok");
    }

    #[test]
    fn refuses_nesting_past_the_limit() {
        let nested = |depth| "Content-Type: message/rfc822\n\n".repeat(depth) + "Subject: deep\n";
        assert_eq!(words(nested(MAX_MIME_DEPTH).as_bytes()), "deep");
        assert!(message_text(nested(MAX_MIME_DEPTH + 1).as_bytes()).is_err());
        let encoded =
            nested(5).replace("\n\n", "\nContent-Transfer-Encoding: quoted-printable\n\n");
        assert!(message_text(encoded.as_bytes()).is_err());
    }

    #[test]
    fn bounds_the_parts_and_the_text() {
        let parts =
            |n| format!("Content-Type: multipart/mixed; boundary=b\n\n{}", "--b\n".repeat(n));
        assert!(message_text(parts(MAX_PARTS).as_bytes()).is_ok());
        assert!(message_text(parts(MAX_PARTS + 1).as_bytes()).is_err());
        let long = format!("Subject: a\n\n{}", "字".repeat(MAX_TEXT_BYTES));
        let text = message_text(long.as_bytes()).unwrap();
        assert!(text.len() <= MAX_TEXT_BYTES && text.ends_with('字'));
    }
}
