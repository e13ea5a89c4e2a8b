//! What a member is told of a window: as JSON, and as a row for people.

use std::io;

use covigil_ingest::logs::Source;
use covigil_ingest::printable;
use serde::Serialize;

/// A count, without a fraction if it is whole.
fn number(count: f64) -> serde_json::Value {
    if count == count as i64 as f64 { (count as i64).into() } else { count.into() }
}

/// A window's total, unless it is 0.
pub fn events(total: f64) -> Option<serde_json::Value> {
    (total != 0.0).then(|| number(total))
}

#[derive(Clone, Serialize)]
pub struct Suspect {
    address: Source,
    count: serde_json::Value,
    blocked: bool,
}

impl Suspect {
    pub fn new(address: Source, count: f64, blocked: bool) -> Self {
        Self { address, count: number(count), blocked }
    }
}

/// One window of one stream.
#[derive(Clone, Serialize)]
pub struct Span<'a> {
    pub stream: &'a str,
    /// The number of its first slot.
    pub start: i64,
    pub slots: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
}

/// All that a member knows of a window once the pooled bit is out.
#[derive(Serialize)]
pub struct Verdict<'a> {
    #[serde(flatten)]
    pub span: Span<'a>,
    pub alarm: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub own_alarm: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub addresses: &'a [Suspect],
    /// The members who added nothing.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub absent: &'a [String],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Test {
    Own,
    Pooled,
}

/// A line of the `--alarms` file.
#[derive(Serialize)]
pub struct Alarm<'a> {
    #[serde(flatten)]
    pub span: Span<'a>,
    pub test: Test,
    pub addresses: &'a [Suspect],
}

impl Alarm<'_> {
    /// Its row in the table for people.
    pub fn write_row(&self, out: &mut dyn io::Write) -> io::Result<()> {
        const SHOWN: usize = 4;
        let Span { stream, start, time, .. } = &self.span;
        let start = time.clone().unwrap_or_else(|| format!("slot {start}"));
        let test = if self.test == Test::Own { "own" } else { "pooled" };
        let describe = |Suspect { address, count, blocked }: &Suspect| {
            format!("{address} ({count}{})", if *blocked { ", block" } else { "" })
        };
        let mut addresses: Vec<_> = self.addresses.iter().take(SHOWN).map(describe).collect();
        if self.addresses.len() > SHOWN {
            addresses.push(format!("and {} more", self.addresses.len() - SHOWN));
        }
        write_columns(out, [&start, &printable(stream), test, &addresses.join(", ")])
    }
}

pub fn write_heading(out: &mut dyn io::Write) -> io::Result<()> {
    write_columns(out, ["window from", "stream", "alarm", "your addresses (events)"])
}

fn write_columns(
    out: &mut dyn io::Write,
    [start, stream, test, addresses]: [&str; 4],
) -> io::Result<()> {
    writeln!(out, "{}", format!("{start:20}  {stream:>6}  {test:6}  {addresses}").trim_end())
}
