//! Deciding when a window is finished.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::repeats::Repeats;
use super::rows::{Cursors, Survey};
use super::run::{Counters, Run};
use super::{News, Plan, Position, Shape};
use crate::logs::{Amount, Record, Source, UNRECOGNISED};
use crate::slots::{Layout, Tally, Window};
use crate::symbols::{MISSING, SymbolRow};
use crate::{Error, Result, time};

/// A file is read to its end before the clock counts, so its lines may be this many windows out
/// of order. More would let a long backlog fill the memory.
const DISORDER_IN_FILES: i64 = 8;

/// A line that is more seconds than this ahead of the clock has a wrong time.
const FURTHEST_AHEAD: i64 = 900;

/// The windows that are still open, and the place in the input up to which they hold it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sealer {
    position: Position,
    shape: Option<Shape>,
    is_understood: bool,
    has_counts: bool,
    survey: Survey,
    cursors: Cursors,
    /// The first window watched.
    first: i64,
    /// The first window not yet handed out.
    next: i64,
    /// The first window that is not finished.
    due: i64,
    latest: i64,
    /// On a pipe, those of the events at `latest`.
    #[serde(default)]
    latest_sources: Vec<Option<Source>>,
    open: BTreeMap<i64, Tally>,
    #[serde(skip)]
    run: Run,
}

impl Sealer {
    /// Starts afresh at the time `now`.
    pub fn new(plan: &Plan, now: i64) -> Self {
        let first = if plan.has_start { 0 } else { plan.window_of(now) };
        let position = Position::before(plan.start_of(first));
        Self { position, first, next: first, due: first, ..Self::default() }
    }

    /// Where to go on reading.
    pub fn position(&self) -> Position {
        self.position.clone()
    }

    /// Known before the first window is finished.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref()
    }

    /// The windows handed out so far.
    pub fn sealed(&self) -> std::ops::Range<i64> {
        self.first..self.next
    }

    /// What has been counted since the sealer was made or loaded.
    pub fn counters(&self) -> Counters {
        self.run.counters
    }

    /// What the user should hear of, each once.
    pub fn warnings(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.run.warnings)
    }

    /// Whether reading a log has caught up with the clock.
    pub fn is_live(&self) -> bool {
        self.run.is_live
    }

    /// Whether a finished window waits to be handed out.
    pub fn is_due(&self) -> bool {
        self.shape.is_some() && self.next < self.due
    }

    /// Takes in `news`. After an error the sealer must not be stored.
    pub fn take(&mut self, plan: &Plan, news: News) -> Result<()> {
        match news {
            News::Opened(position) => {
                (self.position, self.run.names) = (position, Vec::new());
                if plan.is_pipe {
                    self.run.repeats = Repeats::until(self.latest, &self.latest_sources);
                }
            }
            News::Head(more) => self.position.head.extend(more),
            News::Stream(name) => self.run.names.push(name),
            News::Understood { is_symbols, has_counts } => {
                self.understand(plan, is_symbols, has_counts)?
            }
            News::Record { record, now } => self.take_record(plan, record, now),
            News::Row(row) => self.take_row(plan, row)?,
            // Without its time, the next row would slip into this one's slot.
            News::Unreadable(error) if !self.run.names.is_empty() => return Err(error),
            News::Unreadable(error) => {
                self.run.first_fault.get_or_insert(error);
                self.position.taken += 1;
                self.run.counters.unreadable += 1;
            }
            News::Doubt(doubt) => self.run.doubt = doubt,
            News::Warning(warning) => self.run.warnings.push(warning),
            News::Idle { now, is_drained } => {
                self.idle(plan, now, is_drained || self.run.is_live)?
            }
            News::Ended { now } => self.end(plan, now)?,
            News::Failed(error) => return Err(error),
        }
        Ok(())
    }

    /// The next finished window and its number.
    pub fn seal(&mut self, plan: &Plan) -> Option<(i64, Window)> {
        let shape = self.shape.as_ref()?;
        if !self.is_due() || self.is_complete(plan) {
            return None;
        }
        let tally = self.open.remove(&self.next).unwrap_or_default();
        let window = if shape.is_symbols {
            let edges = (1..plan.symbol_count).map(|edge| edge as f64).collect();
            tally.finish(&Layout { edges, ..plan.layout.clone() }, None)
        } else {
            tally.finish(&plan.layout, shape.has_counts.then_some(0.0))
        };
        self.next += 1;
        Some((self.next - 1, window))
    }

    /// Whether the last window that the plan asks for has been handed out.
    pub fn is_complete(&self, plan: &Plan) -> bool {
        let next_end = (self.next + 1) * i64::from(plan.extent.window);
        let next_end = self.shape.as_ref().and_then(|shape| shape.time(next_end));
        next_end.zip(plan.extent.end).is_some_and(|(next, last)| next > plan.layout.time_of(last))
    }

    fn understand(&mut self, plan: &Plan, is_symbols: bool, has_counts: bool) -> Result<()> {
        (self.is_understood, self.has_counts) = (true, has_counts);
        match &self.shape {
            Some(shape) if (shape.is_symbols, shape.has_counts) != (is_symbols, has_counts) => {
                return Err(
                    plan.error("it now holds another kind of input than when watching began")
                );
            }
            None if is_symbols => (self.first, self.next, self.due) = (0, 0, 0),
            None => self.shape = Some(Shape::of_log(&plan.layout, has_counts)),
            Some(_) => {}
        }
        Ok(())
    }

    fn take_record(&mut self, plan: &Plan, mut record: Record, now: i64) {
        self.position.taken += 1;
        record.time = self.run.written(plan, record.time, now);
        // For any line, so that the warning does not show whether there were events.
        if self.run.repeats.overlaps(record.time, now) {
            let cause = "its first lines are no newer than those read before, and may be left out \
                         as repeats";
            self.run.warn_once(plan, cause);
        }
        let is_event = record.amount != Amount::Nothing;
        if is_event && self.run.repeats.holds(&record, now) {
            return;
        }
        let is_timely = record.time <= now + FURTHEST_AHEAD;
        if is_timely && record.time > self.latest {
            self.latest = record.time;
            self.latest_sources.clear();
            let disorder = if plan.is_pipe { 0 } else { DISORDER_IN_FILES };
            self.due = self.due.max(plan.window_of(record.time.min(now) - plan.settle) - disorder);
        }
        let slot = plan.layout.slot_of(record.time);
        if is_event {
            if plan.is_pipe && record.time == self.latest {
                self.latest_sources.push(record.source);
            }
            // In a backlog such lines are expected. Written just now, they have the wrong zone.
            let is_before_start = plan.window_of(record.time) < self.first;
            let has_started = plan.window_of(now - plan.settle) >= self.first;
            self.run.counters.untimely +=
                u64::from(is_before_start && has_started && self.run.is_live);
            let tally = self.tally(plan, slot, is_timely);
            tally.into_iter().for_each(|(tally, slot)| tally.add(&plan.layout, slot, &record));
        }
    }

    /// The open window that holds `slot`, and the slot's place in it.
    fn tally(&mut self, plan: &Plan, slot: i64, is_timely: bool) -> Option<(&mut Tally, u32)> {
        let length = i64::from(plan.extent.window);
        let index = slot.div_euclid(length);
        if index < self.next || !is_timely {
            self.run.counters.untimely += u64::from(index >= self.first);
            return None;
        }
        Some((self.open.entry(index).or_default(), (slot % length) as u32))
    }

    fn take_row(&mut self, plan: &Plan, row: SymbolRow) -> Result<()> {
        self.position.taken += 1;
        let Some(shape) = &self.shape else {
            self.survey.add(&self.run.names[row.stream], row);
            return self.end_survey(plan, false);
        };
        let place = self.cursors.place(shape, &self.run.names[row.stream], row.time);
        // Looking at every stream once a round keeps the cost of a row constant.
        self.run.rows_unchecked += 1;
        let is_round_over = self.run.rows_unchecked >= shape.streams.len();
        self.set(plan, place.map_err(|why| plan.error(why))?, row.symbol);
        if is_round_over {
            self.run.rows_unchecked = 0;
            self.due = self.due.max(self.cursors.span().0 / i64::from(plan.extent.window));
        }
        Ok(())
    }

    fn set(&mut self, plan: &Plan, (stream, slot): (u32, i64), symbol: u16) {
        if let Some((tally, slot)) = self.tally(plan, slot, true) {
            tally.set(stream, slot, (symbol != MISSING).then_some(symbol.into()));
        }
    }

    fn end_survey(&mut self, plan: &Plan, is_at_end: bool) -> Result<()> {
        if self.survey.is_done(plan, is_at_end) {
            let survey = std::mem::take(&mut self.survey);
            let shape = survey.shape(plan, self.has_counts);
            for (name, time, symbol) in survey.rows() {
                let place =
                    self.cursors.place(&shape, name, time).map_err(|why| plan.error(why))?;
                self.set(plan, place, symbol);
            }
            self.shape = Some(shape);
        }
        Ok(())
    }

    fn idle(&mut self, plan: &Plan, now: i64, is_drained: bool) -> Result<()> {
        self.end_survey(plan, true)?;
        if plan.expects_log && !self.is_understood {
            self.shape.get_or_insert_with(|| plan.presumed_shape());
        }
        let length = i64::from(plan.extent.window);
        let finished = match &self.shape {
            // A stream that has fallen a whole window behind the others counts as missing.
            Some(Shape { is_symbols: true, clock, .. }) => {
                let (slowest, fastest) = self.cursors.span();
                let is_given_up = clock.is_some() && is_drained;
                slowest.max(if is_given_up { fastest - length } else { 0 }) / length
            }
            None if self.is_understood => return Ok(()),
            _ if !is_drained => return Ok(()),
            _ if !self.is_understood && self.position.has_a_line() => {
                return Err(plan.error(UNRECOGNISED));
            }
            _ => self.drain_log(plan, now)?,
        };
        self.due = self.due.max(finished);
        // An empty input that has kept silent for a whole window is a quiet log.
        if self.shape.is_none() && self.due > self.next {
            (self.shape, self.run.is_live) = (Some(plan.presumed_shape()), !plan.is_replay);
        }
        Ok(())
    }

    /// The first unfinished window of a log that has been read up to `now`.
    fn drain_log(&mut self, plan: &Plan, now: i64) -> Result<i64> {
        self.check_readable()?;
        if let Some(doubt) = &self.run.doubt {
            self.run.warn_once(plan, &format!("{}; it counts as quiet until one is", doubt.cause));
        }
        if !plan.is_replay && plan.window_of(now).max(self.first) < self.next {
            let until = time::format(plan.start_of(self.next));
            let cause = format!(
                "the clock has gone back, and all before {until} is finished already; to count \
                 lines before then, start a new --state"
            );
            self.run.warn_once(plan, &cause);
        }
        self.run.is_live = !plan.is_replay && self.shape.is_some();
        Ok(plan.window_of(if plan.is_replay { self.latest } else { now } - plan.settle))
    }

    /// A log of which no line can be read is not a quiet one.
    fn check_readable(&mut self) -> Result<()> {
        self.run.first_fault.take().filter(|_| self.latest == 0).map_or(Ok(()), Err)
    }

    fn end(&mut self, plan: &Plan, now: i64) -> Result<()> {
        if !self.is_understood {
            return Err(plan.error(UNRECOGNISED));
        }
        self.check_readable()?;
        self.run.doubt.take().map_or(Ok(()), Err)?;
        self.end_survey(plan, true)?;
        let finished = match self.shape.as_ref().map(|shape| shape.is_symbols) {
            Some(false) => {
                let asked = plan.extent.end.map(|end| plan.layout.time_of(end));
                let is_past = |end: &i64| *end <= now;
                plan.window_of(asked.filter(is_past).unwrap_or(self.latest + 1))
            }
            _ => self.cursors.span().1 / i64::from(plan.extent.window),
        };
        self.due = self.due.max(finished);
        Ok(())
    }
}
