//! Telling the kind of an input from its first lines.

use super::{Columns, syslog, zeek};
use crate::delimited::{MAX_TITLE_ROWS, column_key};
use crate::{Error, Lines, Result, symbols};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Syslog,
    Json,
    Zeek,
    Table,
    Symbols,
}

pub(crate) const UNRECOGNISED: &str = "no line was recognised; known formats are sshd's syslog \
    lines, journald JSON, Zeek conn and ssh logs, nfdump CSV, Suricata EVE, and CSV with a column \
    of times";

impl Format {
    /// Looks at the first lines without taking them. `None` means that there is no text.
    pub fn detect(lines: &mut Lines, columns: &Columns) -> Result<Option<Self>> {
        lines.look_ahead(|lines| {
            let mut has_text = false;
            for _ in 0..MAX_TITLE_ROWS {
                let Some(line) = lines.next_line()? else { break };
                has_text |= !line.trim_ascii().is_empty();
                if let Some(format) = Self::of_line(without_debris(line), columns) {
                    let is_cut_at_cr = matches!(format, Self::Table | Self::Symbols);
                    if !is_cut_at_cr && line.trim_ascii().contains(&b'\r') {
                        return Err(lines.error("lines end in CR alone; save the log with LF"));
                    }
                    return Ok(Some(format));
                }
            }
            if has_text { Err(Error::in_file(lines.name(), UNRECOGNISED)) } else { Ok(None) }
        })
    }

    fn of_line(line: &[u8], columns: &Columns) -> Option<Self> {
        if line.trim_ascii_start().starts_with(b"{") {
            return Some(Self::Json);
        }
        if zeek::is_header(line) {
            return Some(Self::Zeek);
        }
        if syslog::Line::split(line).is_some_and(|line| line.has_tag()) {
            return Some(Self::Syslog);
        }
        let line = String::from_utf8_lossy(line).replace('"', "");
        let keys: Vec<String> = line.split(['\t', ';', '|', ',', '\r']).map(column_key).collect();
        if symbols::is_header(&keys) {
            return Some(Self::Symbols);
        }
        columns.is_header(&keys).then_some(Self::Table)
    }
}

/// A crash, or a truncation under a writer that does not append, leaves a run of NULs; joining
/// files leaves byte-order marks.
pub(super) fn without_debris(line: &[u8]) -> &[u8] {
    let line = &line[line.iter().take_while(|&&byte| byte == 0).count()..];
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}
