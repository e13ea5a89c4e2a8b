//! What `watch` reports on finished files.

use std::collections::BTreeMap;
use std::io;

use anyhow::Result;
use covigil_ingest::time;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::alerts::Alerts;
use super::block_list::BlockList;
use super::findings::{self, Alarm, Span, Suspect, Test, Verdict};
use super::history::{self, History};
use super::thresholds::Thresholds;
use crate::output::{Report, write_json_line};

pub struct Backtest<'a> {
    history: &'a History,
    slots: usize,
    pooled: Vec<bool>,
    own: Vec<bool>,
    /// For each window with an alarm of either kind.
    suspects: BTreeMap<usize, Vec<Suspect>>,
}

impl<'a> Backtest<'a> {
    /// Adds this member's own test to the `pooled` bits, and writes the files asked for.
    pub fn conclude(
        history: &'a History,
        pooled: Vec<bool>,
        thresholds: &mut Thresholds,
        alerts: &Alerts,
    ) -> Result<Self> {
        let (threshold, detector, mut blocked) =
            (thresholds.own(), &thresholds.detector, BlockList::default());
        let own: Vec<_> = history::measure(detector, &[history])
            .map(|found| threshold.is_exceeded(&found))
            .collect();
        let judge = |number| {
            let (stream, place) = history.locate(number);
            (number, alerts.judge(history.sources(stream, place), &mut blocked, i64::MAX))
        };
        let suspects = (0..history.count())
            .filter(|&number| pooled[number] || own[number])
            .map(judge)
            .collect();
        let backtest = Self { history, slots: detector.window(), pooled, own, suspects };
        if let Some(file) = &alerts.alarms {
            file.write(|out| {
                backtest.alarms().iter().try_for_each(|alarm| write_json_line(out, alarm))
            })?;
        }
        alerts.write_block_list(&blocked)?;
        Ok(backtest)
    }

    fn span(&self, number: usize) -> Span<'a> {
        let (stream, place) = self.history.locate(number);
        let (start, slots) = (place * self.slots, self.slots);
        let time = self.history.time(stream, start).map(time::format);
        Span { stream: &self.history.shape.streams[stream], start: start as i64, slots, time }
    }

    /// In order of time.
    fn alarms(&self) -> Vec<Alarm<'_>> {
        let mut alarms = Vec::new();
        for (&number, addresses) in &self.suspects {
            let tests = [(Test::Own, self.own[number]), (Test::Pooled, self.pooled[number])];
            let raised = tests.into_iter().filter(|(_, is_raised)| *is_raised);
            alarms.extend(raised.map(|(test, _)| Alarm {
                span: self.span(number),
                test,
                addresses,
            }));
        }
        alarms.sort_by_key(|alarm| (alarm.span.start, alarm.test));
        alarms
    }

    fn verdict(&self, number: usize) -> Verdict<'_> {
        let (stream, place) = self.history.locate(number);
        Verdict {
            span: self.span(number),
            alarm: self.pooled[number],
            own_alarm: self.own[number],
            events: findings::events(self.history.events(stream, place)),
            addresses: self.suspects.get(&number).map_or(&[], Vec::as_slice),
            absent: &[],
        }
    }
}

impl Serialize for Backtest<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        /// Made one at a time, since there may be many millions.
        struct Windows<'a>(&'a Backtest<'a>);
        impl Serialize for Windows<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer
                    .collect_seq((0..self.0.pooled.len()).map(|number| self.0.verdict(number)))
            }
        }
        let mut document = serializer.serialize_map(Some(1))?;
        document.serialize_entry("windows", &Windows(self))?;
        document.end()
    }
}

impl Report for Backtest<'_> {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        if !self.suspects.is_empty() {
            findings::write_heading(out)?;
        }
        self.alarms().iter().try_for_each(|alarm| alarm.write_row(out))?;
        let [pooled, own] =
            [&self.pooled, &self.own].map(|bits| bits.iter().filter(|&&bit| bit).count());
        let (windows, streams) = (self.pooled.len(), self.history.shape.streams.len());
        writeln!(
            out,
            "{pooled} pooled and {own} own alarm(s) in {windows} window(s) of {streams} stream(s)"
        )
    }
}
