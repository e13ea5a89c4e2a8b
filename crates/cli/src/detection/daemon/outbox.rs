//! Reporting each stored window once: on standard output, as alarms, and in the block list.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use covigil_ingest::follow::Shape;
use covigil_ingest::time;
use serde::{Deserialize, Serialize};

use super::Shared;
use super::journal::Journal;
use super::records::{KEPT_OUTCOMES, Outcome, Sealed};
use super::store::Stored;
use crate::detection::alerts::Alerts;
use crate::detection::block_list::BlockList;
use crate::detection::findings::{self, Alarm, Span, Suspect, Test, Verdict};
use crate::output;
use crate::output::write_json_line;

/// How far reporting has come.
#[derive(Default, Serialize, Deserialize)]
struct Reported {
    /// The first windows whose own and pooled alarms are still to be told.
    own: i64,
    pooled: i64,
    blocked: BlockList,
}

impl Stored for Reported {
    const NAME: &str = "reported";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Printing {
    Nothing,
    Table,
    Json,
}

pub struct Outbox {
    alerts: Alerts,
    printing: Printing,
    journal: Option<Journal>,
    reported: Reported,
    /// The first window of a run of them that the pool has no outcome for.
    gap: Option<i64>,
}

impl Outbox {
    pub fn new(shared: &Shared, alerts: Alerts, printing: Printing) -> Result<Self> {
        let mut reported: Reported = shared.store.load(None)?.unwrap_or_default();
        reported.blocked.retain(|source, _| !alerts.is_allowed(source));
        alerts.write_block_list(&reported.blocked)?;
        let path: Option<PathBuf> = alerts.alarms.as_ref().map(|file| file.path().into());
        if printing == Printing::Table {
            output::print(findings::write_heading)?;
        }
        Ok(Self {
            journal: path.map(Journal::open).transpose()?,
            alerts,
            printing,
            reported,
            gap: None,
        })
    }

    /// Reports the next window that is ready, and says whether there was one. Own alarms are
    /// ready in all windows before `unsealed`.
    pub fn deliver(&mut self, shared: &Shared, unsealed: i64) -> Result<bool> {
        let status = shared.status.borrow().clone();
        let Some(shape) = &status.shape else { return Ok(false) };
        let [own, pooled] =
            [self.reported.own, self.reported.pooled].map(|next| next.max(status.sealed.start));
        shared.status.send_modify(|status| status.unreported = pooled);
        if pooled < own.min(status.undecided) {
            self.report_pooled(shared, shape, pooled)?;
        } else if own < unsealed {
            self.report_own(shared, shape, own)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn report_own(&mut self, shared: &Shared, shape: &Shape, number: i64) -> Result<()> {
        let sealed = shared.store.sealed(number)?;
        let at = Place { shape, number, slots: shared.watching.window };
        if let Some(now) = at.time(1) {
            self.reported.blocked.retain(|_, until| until > now);
        }
        let suspects = self.judge(&at, &sealed, &sealed.own_alarms);
        self.reported.own = number + 1;
        let table = self.raise(&at, Test::Own, &suspects)?;
        self.commit(shared, &table)
    }

    fn report_pooled(&mut self, shared: &Shared, shape: &Shape, number: i64) -> Result<()> {
        let at = Place { shape, number, slots: shared.watching.window };
        self.reported.pooled = number + 1;
        let mut text = Vec::new();
        if let Some(Outcome { alarms, absent }) = shared.store.load(Some(number))? {
            let sealed = shared.store.sealed(number)?;
            let pooled = self.judge(&at, &sealed, &alarms);
            text = self.raise(&at, Test::Pooled, &pooled)?;
            let own = self.judge(&at, &sealed, &sealed.own_alarms);
            let time = at.time(0).map(time::format);
            for stream in (0..shape.streams.len()).filter(|_| self.printing == Printing::Json) {
                let (pooled, own) = (pooled.get(&stream), own.get(&stream));
                let verdict = Verdict {
                    span: at.span(stream, time.clone()),
                    alarm: pooled.is_some(),
                    own_alarm: own.is_some(),
                    events: findings::events(sealed.window.total(stream)),
                    addresses: pooled.or(own).map_or(&[], Vec::as_slice),
                    absent: &absent,
                };
                write_json_line(&mut text, &verdict)?;
            }
            self.gap = None;
            shared.status.send_modify(|status| status.pooled_alarms += alarms.len() as u64);
        } else if *self.gap.get_or_insert(number) == number {
            let start = at.time(0).map_or_else(|| format!("slot {}", at.slot(0)), time::format);
            tracing::warn!("from {start} until its next result, the pool has none for this member");
        }
        self.commit(shared, &text)?;
        shared.store.remove::<Sealed>(number);
        shared.store.remove::<Outcome>(number - KEPT_OUTCOMES);
        Ok(())
    }

    fn judge(
        &mut self,
        at: &Place,
        sealed: &Sealed,
        streams: &[u32],
    ) -> BTreeMap<usize, Vec<Suspect>> {
        let until = at.time(1).unwrap_or(0) + self.alerts.block_for;
        let judge = |stream| {
            (
                stream,
                self.alerts.judge(sealed.window.sources(stream), &mut self.reported.blocked, until),
            )
        };
        streams.iter().map(|&stream| stream as usize).map(judge).collect()
    }

    /// Writes the files, which may be done twice without harm, and returns the rows to print.
    fn raise(
        &mut self,
        at: &Place,
        test: Test,
        suspects: &BTreeMap<usize, Vec<Suspect>>,
    ) -> Result<Vec<u8>> {
        let (mut lines, mut table) = (Vec::new(), Vec::new());
        for (&stream, addresses) in suspects {
            let alarm =
                Alarm { span: at.span(stream, at.time(0).map(time::format)), test, addresses };
            write_json_line(&mut lines, &alarm)?;
            if self.printing == Printing::Table {
                alarm.write_row(&mut table)?;
            }
        }
        self.alerts.write_block_list(&self.reported.blocked)?;
        self.journal.iter_mut().try_for_each(|journal| journal.append(&lines))?;
        Ok(table)
    }

    /// Printing cannot be taken back, so only a rename lies between it and its record.
    fn commit(&self, shared: &Shared, text: &[u8]) -> Result<()> {
        let draft = shared.store.draft(None, &self.reported)?;
        output::print(|out| out.write_all(text))?;
        draft.commit()
    }
}

/// A window of all streams.
struct Place<'a> {
    shape: &'a Shape,
    number: i64,
    slots: usize,
}

impl<'a> Place<'a> {
    /// The first slot of this window, or of one `later`.
    fn slot(&self, later: i64) -> i64 {
        (self.number + later) * self.slots as i64
    }

    fn time(&self, later: i64) -> Option<i64> {
        self.shape.time(self.slot(later))
    }

    fn span(&self, stream: usize, time: Option<String>) -> Span<'a> {
        Span { stream: &self.shape.streams[stream], start: self.slot(0), slots: self.slots, time }
    }
}
