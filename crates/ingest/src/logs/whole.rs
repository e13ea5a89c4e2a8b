//! Reading a finished log from start to end.

use super::reader::Input;
use super::{LogReader, Options, Record, UNRECOGNISED};
use crate::{Cause, Error, Lines, Result};

/// What reading a whole log found, besides its records.
#[derive(Debug)]
pub struct Reading {
    /// The earliest and the latest time.
    pub span: (i64, i64),
    /// Whether the records count events, as opposed to measuring something.
    pub has_counts: bool,
    /// How many lines could not be read, and why the first could not.
    pub unreadable: Option<(u64, Error)>,
}

impl Reading {
    /// Gives each record of a log to `take`. A log in which nothing is recognised is an error. So
    /// is one bad row of a table; a machine's log may have bad lines, as a crash leaves them, and
    /// they are counted.
    pub fn of(lines: Lines, options: &Options, mut take: impl FnMut(Record)) -> Result<Self> {
        let name = lines.name().to_owned();
        let mut reader = LogReader::new(lines, options)?;
        let is_strict = matches!(reader.input, Input::Table(_));
        let (mut span, mut unreadable) = ((i64::MAX, i64::MIN), None);
        reader.for_each(|record| {
            match record {
                Ok(record) => {
                    span = (span.0.min(record.time), span.1.max(record.time));
                    take(record);
                }
                Err(error) if is_strict || matches!(error.cause, Cause::Io(_)) => {
                    return Err(error);
                }
                Err(error) => unreadable.get_or_insert((0, error)).0 += 1,
            }
            Ok(())
        })?;
        match (span.0 <= span.1, reader.irrelevance(), unreadable) {
            (true, None, unreadable) => {
                Ok(Self { span, has_counts: reader.has_counts(), unreadable })
            }
            (true, Some(why), _) => Err(Error::in_file(name, why)),
            (false, _, Some((_, first))) => Err(Error {
                cause: format!("{}; no line was recognised", first.cause).into(),
                ..first
            }),
            (false, _, None) => Err(Error::in_file(name, UNRECOGNISED)),
        }
    }
}
