//! Reading a finished log's records, on several cores where parsing is the bulk of the work.

use std::ops::Range;
use std::sync::mpsc;
use std::{iter, mem, thread};

use super::format::without_debris;
use super::json::{Fields, as_text};
use super::reader::{Input, LineFormat};
use super::{LogReader, Record};
use crate::{Cause, Error, Lines, Result};

/// A batch ends at either of these, which is enough work to be worth waking another core for.
const BATCH_BYTES: usize = 8 << 20;
const BATCH_LINES: usize = 1 << 15;

/// Parsed lines are handed over this many at a time.
const HANDFUL: usize = 512;

#[derive(Default)]
struct Batch {
    text: String,
    /// Each line's number and place in the text, or why it could not be read.
    lines: Vec<Result<(u64, Range<usize>)>>,
}

impl Batch {
    fn refill(&mut self, lines: &mut Lines) {
        self.text.clear();
        self.lines.clear();
        while self.text.len() < BATCH_BYTES && self.lines.len() < BATCH_LINES {
            match lines.next_line().map(|line| line.map(without_debris)) {
                Ok(None) => return,
                Ok(Some(line)) if line.trim_ascii().is_empty() => {}
                Ok(Some(line)) => {
                    let start = self.text.len();
                    self.text.push_str(&as_text(line));
                    self.lines.push(Ok((lines.number(), start..self.text.len())));
                }
                Err(error @ Error { cause: Cause::Io(_), .. }) => {
                    return self.lines.push(Err(error));
                }
                Err(error) => self.lines.push(Err(error)),
            }
        }
    }
}

impl LogReader {
    /// Gives `take` what [`next_record`](Self::next_record) would, until the end or until it fails.
    pub(super) fn for_each(
        &mut self,
        mut take: impl FnMut(Result<Record>) -> Result<()>,
    ) -> Result<()> {
        let Self { options, attempts, input: Input::Lines(lines, LineFormat::Json(json)) } = self
        else {
            return iter::from_fn(|| self.next_record().transpose()).try_for_each(take);
        };
        let name = lines.name().to_owned();
        let (mut batch, mut next) = (Batch::default(), Batch::default());
        batch.refill(lines);
        while !batch.lines.is_empty() {
            let (text, mut places) = (&batch.text, batch.lines.drain(..));
            // Times and attempts depend on the lines before, so this thread takes them in order.
            thread::scope(|scope| {
                let (sender, parsed) = mpsc::sync_channel(BATCH_LINES / HANDFUL);
                scope.spawn(|| next.refill(lines));
                scope.spawn(move || {
                    let parse = |(number, place)| (number, Fields::parse(&text[place]));
                    while places.len() > 0 {
                        let handful = places.by_ref().take(HANDFUL).map(|line| line.map(parse));
                        drop(sender.send(handful.collect::<Vec<_>>()));
                    }
                });
                parsed.into_iter().flatten().try_for_each(|line| {
                    take(line.and_then(|(number, fields)| {
                        let record =
                            fields.and_then(|fields| json.record(&fields, options, attempts));
                        record.map_err(|why| Error::at_line(&name, number, why))
                    }))
                })
            })?;
            mem::swap(&mut batch, &mut next);
        }
        Ok(())
    }
}
