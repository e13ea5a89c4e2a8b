//! Logs, in whichever format, as records of events.

mod batches;
mod json;
mod network;
mod source;
mod sshd;
mod syslog;
mod table;
mod whole;
mod zeek;

pub use network::Filter;
pub use source::{Networks, Source};
pub use syslog::Year;
pub use table::Columns;
pub use whole::Reading;

use crate::delimited::{MAX_TITLE_ROWS, column_key};
use crate::time::{TimeZone, Times};
use crate::{Error, Lines, Result};

/// What one line of a log says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Record {
    /// In seconds since the epoch.
    pub time: i64,
    pub source: Option<Source>,
    pub amount: Amount,
}

/// How much a record adds to its slot.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Amount {
    /// The line shows only that the log was being written.
    Nothing,
    /// Events. A slot without such a record had none.
    Count(f64),
    /// A measurement. A slot without such a record was not observed.
    Value(f64),
    /// An empty cell: the slot was not observed, unless another record says otherwise.
    Unknown,
}

impl Record {
    fn uneventful(time: i64) -> Self {
        Self { time, source: None, amount: Amount::Nothing }
    }

    fn of_attempts(time: i64, attempts: Option<(Option<Source>, u32)>) -> Self {
        let eventful =
            |(source, count): (_, u32)| Self { time, source, amount: Amount::Count(count.into()) };
        attempts.map_or(Self::uneventful(time), eventful)
    }
}

/// How to read a log.
#[derive(Debug, Clone)]
pub struct Options {
    /// The zone of time stamps that name none.
    pub zone: TimeZone,
    /// `None` takes the last one that is not in the future.
    pub year: Option<Year>,
    pub filter: Filter,
    pub columns: Columns,
    /// The kind of Suricata event that counts.
    pub event_type: String,
    /// Whether a table without source addresses is refused.
    pub needs_source: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            zone: TimeZone::UTC,
            year: None,
            filter: Filter::default(),
            columns: Columns::default(),
            event_type: "flow".into(),
            needs_source: false,
        }
    }
}

/// The kinds of input, as told by their first lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Syslog,
    Json,
    Zeek,
    Table,
    Symbols,
}

pub(crate) const KNOWN: &str = "known formats are sshd's syslog lines, journald JSON, Zeek conn and ssh logs, \
                     nfdump CSV, Suricata EVE, and CSV with a column of times";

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
            let unknown =
                || Error::in_file(lines.name(), format!("no line was recognised; {KNOWN}"));
            if has_text { Err(unknown()) } else { Ok(None) }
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
        if keys.iter().any(|key| key == "symbol") {
            return Some(Self::Symbols);
        }
        columns.is_header(&keys).then_some(Self::Table)
    }
}

/// A crash, or a truncation under a writer that does not append, leaves a run of NULs; joining
/// files leaves byte-order marks.
fn without_debris(line: &[u8]) -> &[u8] {
    let line = &line[line.iter().take_while(|&&byte| byte == 0).count()..];
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line)
}

/// A reader of one log that holds one line at a time.
pub struct LogReader {
    options: Options,
    attempts: sshd::Attempts,
    input: Input,
}

#[expect(clippy::large_enum_variant, reason = "there is one for each log")]
enum Input {
    Lines(Lines, LineFormat),
    Table(Box<table::Table>),
}

enum LineFormat {
    Syslog(syslog::Syslog),
    Json(json::Json),
    Zeek(zeek::Zeek),
}

impl LogReader {
    /// Tells the format from the first lines.
    pub fn new(mut lines: Lines, options: &Options) -> Result<Self> {
        let times = Times::new(options.zone.clone());
        let input = match Format::detect(&mut lines, &options.columns)? {
            None => return Err(Error::in_file(lines.name(), "the log is empty")),
            Some(Format::Syslog) => {
                if let Some(why) = options.filter.unanswerable(false, false, false) {
                    return Err(Error::in_file(lines.name(), why));
                }
                let year = options.year.unwrap_or(Year::Recent);
                Input::Lines(lines, LineFormat::Syslog(syslog::Syslog::new(times, year)))
            }
            Some(Format::Json) => Input::Lines(lines, LineFormat::Json(json::Json::new(times))),
            Some(Format::Zeek) => Input::Lines(lines, LineFormat::Zeek(zeek::Zeek::new(times))),
            Some(Format::Table | Format::Symbols) => {
                Input::Table(Box::new(table::Table::new(lines, times, options)?))
            }
        };
        Ok(Self { options: options.clone(), attempts: Default::default(), input })
    }

    /// Takes over the open connections and the year of the reader of the file before this one.
    pub fn continuing(mut self, earlier: Option<Self>) -> Self {
        let Some(Self { attempts, input, .. }) = earlier else { return self };
        if let (
            Input::Lines(_, LineFormat::Syslog(new)),
            Input::Lines(_, LineFormat::Syslog(old)),
        ) = (&mut self.input, input)
        {
            new.year = old.year;
        }
        Self { attempts, ..self }
    }

    /// The next record, or `None` at the end. After an error on a line, reading may go on.
    pub fn next_record(&mut self) -> Result<Option<Record>> {
        let Self { options, attempts, input } = self;
        let (lines, format) = match input {
            Input::Table(table) => return table.next_record(options),
            Input::Lines(lines, format) => (lines, format),
        };
        while let Some(line) = lines.next_line()? {
            let line = without_debris(line);
            let record = match format {
                _ if line.trim_ascii().is_empty() => continue,
                LineFormat::Syslog(syslog) => syslog.record(line, attempts),
                LineFormat::Json(json) => json::Fields::parse(&json::as_text(line))
                    .and_then(|fields| json.record(&fields, options, attempts).map(Some)),
                LineFormat::Zeek(zeek) => zeek.record(line, &options.filter),
            };
            if let Some(record) = record.map_err(|why| lines.error(why))? {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    /// Whether the records count events, as opposed to measuring something.
    pub fn has_counts(&self) -> bool {
        !matches!(&self.input, Input::Table(table) if table.has_values())
    }

    /// Why no record so far could have been an event, if that is so.
    pub fn irrelevance(&self) -> Option<String> {
        match &self.input {
            Input::Lines(_, LineFormat::Syslog(syslog)) if !syslog.has_sshd => {
                Some("no line was recognised: none is sshd's".into())
            }
            Input::Lines(_, LineFormat::Json(json)) if !json.has_relevant => Some(format!(
                "no line was recognised: none is sshd's, or a Suricata event of the --event-type {}",
                self.options.event_type
            )),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
