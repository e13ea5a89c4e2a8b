//! Reading a log of any format, one line at a time.

use super::format::without_debris;
use super::{Format, Options, Record, json, sshd, syslog, table, zeek};
use crate::time::Times;
use crate::{Error, Lines, Result};

pub struct LogReader {
    pub(super) options: Options,
    pub(super) attempts: sshd::Attempts,
    pub(super) input: Input,
}

#[expect(clippy::large_enum_variant, reason = "there is one for each log")]
pub(super) enum Input {
    Lines(Lines, LineFormat),
    Table(Box<table::Table>),
}

pub(super) enum LineFormat {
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
                let year = options.year;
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
