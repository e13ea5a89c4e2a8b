//! The thread that turns input into stored windows, and stored outcomes into reports. It needs no
//! other member, so a member's own alarms go on while the pair is down.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::Result;
use covigil_ingest::follow::{self, Counters, News, Plan, Sealer};
use covigil_ingest::logs::Year;
use covigil_ingest::slots::Window;
use covigil_ingest::time;

use super::Shared;
use super::outbox::Outbox;
use super::records::Sealed;
use crate::detection::history::slices;
use crate::detection::thresholds::Thresholds;

/// The longest that reading goes on before its results are passed on.
const TURN: Duration = Duration::from_millis(50);

/// Open windows are stored this often at most, and for at most a tenth of the time.
const STORING_INTERVAL: Duration = Duration::from_millis(500);

const WARNING_INTERVAL: Duration = Duration::from_secs(60);

/// The time that a program at the other end of a pipe gets for its first line.
const START_UP: Duration = Duration::from_secs(2);

pub struct Intake {
    shared: Arc<Shared>,
    plan: Plan,
    sealer: Sealer,
    outbox: Outbox,
    thresholds: Option<Thresholds>,
    started: Instant,
    /// Whether the input was empty at the start. Joining at its first line would tell its time.
    joins_late: bool,
    /// When a pipe last gave a line of a backlog, or else the start.
    last_behind: Instant,
    has_ended: bool,
    has_unstored: bool,
    next_storing: Instant,
    next_warning: Instant,
    warned_of: Counters,
}

impl Intake {
    pub fn new(shared: Arc<Shared>, mut plan: Plan, outbox: Outbox) -> Result<Self> {
        let stored = shared.store.load(None)?;
        let sealer = stored.unwrap_or_else(|| Sealer::new(&plan, time::now()));
        // The log that is read first is the one from around the first unfinished window.
        let resumed = Year::onward(plan.start_of(sealer.sealed().end));
        plan.options.year = if plan.has_start { resumed } else { Year::default() };
        let now = Instant::now();
        Ok(Self {
            shared,
            plan,
            sealer,
            outbox,
            thresholds: None,
            started: now,
            last_behind: now,
            joins_late: false,
            has_ended: false,
            has_unstored: true,
            next_storing: now,
            next_warning: now,
            warned_of: Counters::default(),
        })
    }

    /// Runs until it is told to stop.
    pub fn run(mut self) -> Result<()> {
        let news = follow::follow(&self.plan, self.sealer.position());
        loop {
            if self.shared.status.borrow().must_stop {
                return self.store();
            }
            let has_sealed = self.seal()?;
            if has_sealed || (self.has_unstored && Instant::now() >= self.next_storing) {
                self.store()?;
            }
            self.publish(!has_sealed);
            let has_more = self.outbox.deliver(&self.shared, self.sealer.sealed().end)?;
            if !has_sealed && !has_more {
                self.read(&news)?;
            }
        }
    }

    /// Takes news for one turn, or until a window is finished.
    fn read(&mut self, news: &Receiver<News>) -> Result<()> {
        let started = Instant::now();
        if self.has_ended || self.sealer.is_complete(&self.plan) {
            std::thread::sleep(TURN);
            return Ok(());
        }
        while !self.has_ended && !self.sealer.is_due() {
            let Some(rest) = TURN.checked_sub(started.elapsed()) else { break };
            let Ok(next) = news.recv_timeout(rest) else { break };
            match &next {
                News::Idle { .. } => self.note_idle(),
                News::Ended { .. } => self.has_ended = true,
                _ => self.has_unstored = true,
            }
            let is_line = matches!(next, News::Record { .. });
            self.sealer.take(&self.plan, next)?;
            if is_line && !self.sealer.is_live() {
                self.last_behind = started;
            }
        }
        Ok(())
    }

    fn note_idle(&mut self) {
        if !self.joins_late && self.sealer.shape().is_none() && self.started.elapsed() > START_UP {
            tracing::info!(
                "the input is empty and could be a log or symbols, so this member joins when its first \
                 window ends; with --block-list it would join now"
            );
            self.joins_late = true;
        }
    }

    /// Stores finished windows for one turn, and says whether there were any.
    fn seal(&mut self) -> Result<bool> {
        if let (None, Some(shape)) = (&self.thresholds, self.sealer.shape()) {
            self.thresholds = Some(self.shared.thresholds(shape)?);
        }
        let (started, before) = (Instant::now(), self.sealer.sealed());
        while let Some((number, window)) = self.sealer.seal(&self.plan) {
            let own_alarms = self.own_alarms(&window);
            self.shared.store.save(Some(number), &Sealed { window, own_alarms })?;
            if started.elapsed() > TURN {
                break;
            }
        }
        Ok(self.sealer.sealed() != before)
    }

    fn own_alarms(&mut self, window: &Window) -> Vec<u32> {
        let (Some(thresholds), Some(shape)) = (&mut self.thresholds, self.sealer.shape()) else {
            unreachable!("a window is sealed once the shape is known");
        };
        let (threshold, slots) = (thresholds.own(), thresholds.detector.window());
        let measures = slices(shape.streams.len(), slots).flat_map(|streams| {
            let mut symbols = Vec::new();
            window.write_symbols(streams, slots, &mut symbols);
            thresholds.detector.measure(&[&symbols])
        });
        (0..)
            .zip(measures)
            .filter(|(_, found)| threshold.is_exceeded(found))
            .map(|(stream, _)| stream)
            .collect()
    }

    fn store(&mut self) -> Result<()> {
        let started = Instant::now();
        self.shared.store.save(None, &self.sealer)?;
        self.has_unstored = false;
        self.next_storing = Instant::now() + STORING_INTERVAL.max(10 * started.elapsed());
        Ok(())
    }

    fn publish(&mut self, is_drained: bool) {
        let skipped = self.sealer.counters();
        // A pipe's first fresh line finishes the overdue windows. Lest that show its time, the
        // others hear of them only once silence would have done the same.
        let holds_back = self.plan.is_pipe
            && self.sealer.is_live()
            && !self.has_ended
            && self.last_behind.elapsed() < self.plan.silence() + START_UP;
        let has_window = !holds_back && !self.sealer.sealed().is_empty();
        let may_join = !self.joins_late || self.has_ended || has_window;
        self.sealer.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        self.shared.status.send_modify(|status| {
            if status.shape.is_none() && may_join {
                status.shape = self.sealer.shape().cloned().map(Arc::new);
            }
            status.skipped = skipped;
            if !holds_back {
                status.sealed = self.sealer.sealed();
                status.has_ended =
                    (self.has_ended && is_drained) || self.sealer.is_complete(&self.plan);
            }
        });
        if skipped != self.warned_of && Instant::now() >= self.next_warning {
            if skipped.unreadable > self.warned_of.unreadable {
                tracing::warn!(
                    "{} line(s) of the input were unreadable so far",
                    skipped.unreadable
                );
            }
            if skipped.untimely > self.warned_of.untimely {
                tracing::warn!(
                    "{} line(s) so far came after their window was finished, or lay in the future; \
                     check --timezone, or raise --settle",
                    skipped.untimely
                );
            }
            (self.warned_of, self.next_warning) = (skipped, Instant::now() + WARNING_INTERVAL);
        }
    }
}
