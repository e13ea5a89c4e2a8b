//! A message or one of its parts, split into the fields that matter and its body.

use std::borrow::Cow;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;

/// Longer fields are cut here.
const MAX_FIELD_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct Part<'a> {
    pub subject: &'a [u8],
    pub content_type: &'a [u8],
    transfer_encoding: &'a [u8],
    pub body: &'a [u8],
}

impl<'a> Part<'a> {
    /// The body follows the last field before the first empty line, so a broken field does not
    /// let the others into the text, and a missing empty line does not lose the body.
    pub fn split(raw: &'a [u8]) -> Self {
        let mut part = Self { body: raw, ..Self::default() };
        let mut rest = raw;
        while !matches!(rest, [] | [b'\n', ..] | [b'\r', b'\n', ..]) {
            let is_last = |&at: &usize| !matches!(rest.get(at + 1), Some(b' ' | b'\t'));
            let end =
                memchr::memchr_iter(b'\n', rest).find(is_last).map_or(rest.len(), |at| at + 1);
            let field;
            (field, rest) = rest.split_at(end);
            let Some(name) = field_name(field) else { continue };
            part.body = rest;
            let value = &field[name.len() + 1..end.min(MAX_FIELD_BYTES)];
            if name.eq_ignore_ascii_case(b"subject") {
                part.subject = value;
            } else if name.eq_ignore_ascii_case(b"content-type") {
                part.content_type = value;
            } else if name.eq_ignore_ascii_case(b"content-transfer-encoding") {
                part.transfer_encoding = value.trim_ascii();
            }
        }
        part.body = after_empty_line(part.body);
        part
    }

    pub fn decoded_body(&self) -> Cow<'a, [u8]> {
        let encoding = self.transfer_encoding.split(|byte| b"; \t(".contains(byte)).next();
        let decode = match &encoding.unwrap_or_default().to_ascii_lowercase()[..] {
            b"base64" => base64_decode,
            b"quoted-printable" => quoted_printable_decode,
            _ => return self.body.into(),
        };
        // Lists append plain footers to encoded bodies, so a bad line spoils only itself.
        let by_line = || {
            let lines = self.body.split_inclusive(|&byte| byte == b'\n');
            lines.flat_map(|line| decode(line).unwrap_or_else(|| line.into())).collect()
        };
        decode(self.body).unwrap_or_else(by_line).into()
    }
}

fn after_empty_line(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\n").or(bytes.strip_prefix(b"\r\n")).unwrap_or(bytes)
}

pub fn field_name(line: &[u8]) -> Option<&[u8]> {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    let length = line.iter().take(100).position(|byte| !in_name(byte))?;
    (length > 0 && line[length] == b':').then(|| &line[..length])
}
