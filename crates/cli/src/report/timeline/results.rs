//! Reading back what `score` and `watch` printed: one document, or a line for each window.

use std::fmt;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use covigil_ingest::text;
use jiff::Timestamp;
use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The largest result that is drawn.
pub const MAX_RESULT_BYTES: u64 = 512 << 20;

/// One stream's window, from either job, or a line of `watch --alarms`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Window {
    pub stream: String,
    /// The number of its first slot.
    pub start: u32,
    pub slots: u32,
    pub time: Option<Timestamp>,
    /// `Some(None)` for an impossible window.
    #[serde(deserialize_with = "present")]
    pub log_likelihood: Option<Option<f64>>,
    alarm: Option<bool>,
    own_alarm: bool,
    test: Option<Test>,
    pub events: f64,
    pub addresses: Vec<Suspect>,
    pub absent: Vec<IgnoredAny>,
    /// Only where this is not a window but a whole document.
    #[serde(alias = "scores")]
    windows: Option<Box<Results>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Test {
    Own,
    Pooled,
}

#[derive(Deserialize)]
pub struct Suspect {
    pub address: String,
    pub count: f64,
    #[serde(default)]
    pub blocked: bool,
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<f64>>, D::Error> {
    Option::deserialize(field).map(Some)
}

impl Window {
    pub fn is_pooled_alarm(&self) -> bool {
        self.alarm == Some(true) || self.test == Some(Test::Pooled)
    }

    pub fn is_own_alarm(&self) -> bool {
        self.own_alarm || self.test == Some(Test::Own)
    }

    pub fn is_alarm(&self) -> bool {
        self.is_pooled_alarm() || self.is_own_alarm()
    }
}

/// The windows of a result. Of those in which nothing happened, only enough are kept to show
/// how far it reaches.
#[derive(Default)]
pub struct Results {
    pub windows: Vec<Window>,
    /// How many had an alarm bit or a score.
    pub total: u64,
    reach: Option<(u32, u32)>,
    /// Whether the last window is kept only because it is the latest.
    ends_quietly: bool,
}

impl Results {
    pub fn read(path: &Path) -> Result<Self> {
        let invalid =
            || format!("{} is not what score or watch print with --json", text::name(path));
        let mut source = text::open(path)?.take(MAX_RESULT_BYTES + 1);
        let mut results = Self::default();
        let mut values =
            serde_json::Deserializer::from_reader(BufReader::new(&mut source)).into_iter();
        let read = values.try_for_each(|value: Result<Window, _>| match value? {
            Window { windows: Some(all), .. } if results.windows.is_empty() => {
                results = *all;
                Ok(())
            }
            window => results.add(window).map_err(anyhow::Error::msg),
        });
        ensure!(source.limit() > 0, "{} is over the limit of 512 MiB", text::name(path));
        read.with_context(invalid)?;
        ensure!(!results.windows.is_empty(), "{} has no windows to draw", text::name(path));
        Ok(results)
    }

    fn add(&mut self, window: Window) -> Result<(), &'static str> {
        let is_judged = window.alarm.is_some() || window.log_likelihood.is_some();
        if !(is_judged || window.test.is_some()) || window.slots == 0 {
            return Err("a window needs slots, and an \"alarm\" or a \"log_likelihood\"");
        }
        self.total += u64::from(is_judged);
        let is_quiet = window.log_likelihood.is_none()
            && !window.is_alarm()
            && window.events == 0.0
            && window.absent.is_empty();
        let start = window.start;
        let is_first = self.reach.is_none_or(|(first, _)| start < first);
        let is_last = self.reach.is_none_or(|(_, last)| start > last);
        let (first, last) = self.reach.unwrap_or((start, start));
        self.reach = Some((first.min(start), last.max(start)));
        if !is_quiet || is_first || is_last {
            if is_last && self.ends_quietly {
                self.windows.pop();
            }
            self.ends_quietly = is_quiet && !is_first;
            self.windows.push(window);
        }
        Ok(())
    }

    /// The length of a slot in seconds, if the windows' times tell it.
    pub fn slot_seconds(&self) -> Option<i64> {
        let first = &self.windows[0];
        let later = self.windows.iter().filter(|window| window.start != first.start);
        let other = later.min_by_key(|window| window.stream != first.stream)?;
        let slots = i64::from(other.start) - i64::from(first.start);
        Some((other.time?.as_second() - first.time?.as_second()) / slots).filter(|&each| each > 0)
    }
}

impl<'de> Deserialize<'de> for Results {
    fn deserialize<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        list.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Results {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of windows")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(window) = list.next_element()? {
            self.add(window).map_err(A::Error::custom)?;
        }
        Ok(self)
    }
}
