//! Zeek's tab-separated logs.

use super::network::{Flow, failed_logins};
use super::{Amount, Filter, Record};
use crate::number;
use crate::time::Times;

const WANTED: [&str; 7] =
    ["ts", "id.orig_h", "id.resp_h", "id.resp_p", "proto", "auth_success", "auth_attempts"];

pub(super) fn is_header(line: &[u8]) -> bool {
    line.starts_with(b"#separator") || line.starts_with(b"#fields\t")
}

/// Reads one file's lines. Each `#fields` line sets the columns anew.
pub(super) struct Zeek {
    times: Times,
    /// For each column, its place in [`WANTED`].
    columns: Vec<Option<usize>>,
}

impl Zeek {
    pub fn new(times: Times) -> Self {
        Self { times, columns: Vec::new() }
    }

    pub fn record(&mut self, line: &[u8], filter: &Filter) -> Result<Option<Record>, String> {
        if let Some(names) = line.strip_prefix(b"#fields\t") {
            let place = |name: &[u8]| WANTED.iter().position(|wanted| wanted.as_bytes() == name);
            self.columns = names.split(|&byte| byte == b'\t').map(place).collect();
        }
        if line.starts_with(b"#") {
            return Ok(None);
        }
        let mut found = [None; WANTED.len()];
        let (mut start, mut width) = (0, 0);
        for end in memchr::memchr_iter(b'\t', line).chain([line.len()]) {
            if let Some(&Some(place)) = self.columns.get(width) {
                found[place] = Some(&line[start..end]);
            }
            (start, width) = (end + 1, width + 1);
        }
        if width != self.columns.len() {
            return Err(format!(
                "the line has {width} fields, but #fields names {}",
                self.columns.len()
            ));
        }
        let [Some(time), source @ Some(_), destination, port, protocol, success, attempts] = found
        else {
            return Err("#fields lacks ts or id.orig_h, so this is no log of connections".into());
        };
        let (amount, protocol) = match success.or(attempts) {
            Some(_) => (
                failed_logins(success == Some(b"T"), attempts.and_then(number::bare)),
                Some(&b"tcp"[..]),
            ),
            None => (Amount::Count(1.0), protocol),
        };
        let flow = Flow { source, destination, port: port.and_then(number::bare), protocol };
        filter.record(self.times.parse_stamp(time)?, &flow, amount).map(Some)
    }
}
