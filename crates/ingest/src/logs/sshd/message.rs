//! What one of sshd's messages says of a failed attempt.
//!
//! The client chooses the user name and much else that sshd logs, so a message is known by its
//! first words alone, and its address is taken from the end that the client cannot reach.

use memchr::memmem;

use crate::logs::Source;
use crate::number;

/// The ways in which sshd says that an attempt failed. One attempt may be told in all of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Telling {
    InvalidUser,
    Failed,
    Pam,
    /// The connection ended after at least one failure.
    GaveUp,
}

#[derive(Clone, Copy)]
pub struct Report {
    pub telling: Telling,
    pub source: Option<Source>,
    pub port: Option<u16>,
}

fn split<'a>(text: &'a [u8], at: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    memmem::find(text, at).map(|start| (&text[..start], &text[start + at.len()..]))
}

fn last_word(text: &[u8]) -> (&[u8], &[u8]) {
    let space = text.iter().rposition(|&byte| byte == b' ');
    space.map_or((&[], text), |space| (&text[..space], &text[space + 1..]))
}

/// rsyslog's `message repeated 5 times: [ Failed password ...]`.
pub fn repeated(message: &[u8]) -> Option<(u32, &[u8])> {
    let (times, rest) = split(message.strip_prefix(b"message repeated ")?, b" times: [")?;
    Some((number::bare(times)?, rest.trim_ascii_end().strip_suffix(b"]")?.trim_ascii()))
}

/// Reads `ADDRESS` or `ADDRESS port N`, with or without `ssh2` after it, off the end of `text`.
fn ending(telling: Telling, text: &[u8]) -> Report {
    let text = text.strip_suffix(b" [preauth]").unwrap_or(text);
    let text = text.strip_suffix(b" ssh2").unwrap_or(text);
    let (before, last) = last_word(text);
    let (address, port) = match (before.strip_suffix(b" port"), number::bare(last)) {
        (Some(before), Some(port)) => (last_word(before).1, Some(port)),
        _ => (last, None),
    };
    Report { telling, source: Source::parse(address), port }
}

pub fn report(message: &[u8]) -> Option<Report> {
    let after = |start: &str| message.strip_prefix(start.as_bytes());
    let with_address = |report: Report| report.source.is_some().then_some(report);
    if let Some(rest) = after("Failed ") {
        let (method, rest) = rest.split_at(rest.iter().position(|&byte| byte == b' ')?);
        let rest = rest.strip_prefix(b" for ")?;
        // After a key comes text of the client's. sshd cuts user names at their first colon.
        let has_key =
            matches!(method, b"publickey" | b"hostbased") || method.starts_with(b"gssapi");
        let before_key = has_key.then(|| split(rest, b" ssh2: ")).flatten();
        return Some(ending(Telling::Failed, before_key.map_or(rest, |(before, _)| before)));
    }
    if let Some(rest) = after("Invalid user ").or_else(|| after("Illegal user ")) {
        return Some(ending(Telling::InvalidUser, rest));
    }
    if let Some(rest) = after("error: PAM: Authentication failure for ") {
        return with_address(ending(Telling::Pam, rest));
    }
    if let Some(rest) = after("error: maximum authentication attempts exceeded for ") {
        return Some(ending(Telling::GaveUp, rest));
    }
    // In the next two the account exists, so its name is not the client's invention.
    if let Some(rest) = after("User ") {
        return with_address(ending(
            Telling::InvalidUser,
            split(rest, b" not allowed because ")?.0,
        ));
    }
    if let Some(rest) = after("Disconnecting authenticating user ") {
        return with_address(ending(Telling::GaveUp, split(rest, b": ")?.0));
    }
    let closed = ["Connection closed by ", "Connection reset by ", "Disconnected from "];
    let who = closed.into_iter().find_map(after)?;
    let has_tried = who.starts_with(b"authenticating user ") || who.starts_with(b"invalid user ");
    has_tried.then(|| ending(Telling::GaveUp, who))
}
