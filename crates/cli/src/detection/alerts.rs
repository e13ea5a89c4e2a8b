//! What a member is told of a window, and whom that makes it block.

use std::io;
use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use covigil_ingest::logs::{Networks, Source};
use covigil_ingest::printable;
use serde::Serialize;

use super::block_list::BlockList;
use super::log_flags::seconds;
use crate::job::Context;
use crate::output::OutFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Alarms", about = None, long_about = None)]
pub struct AlertFlags {
    /// Write each alarm with this member's matching addresses here, as a line of JSON
    #[arg(long, value_name = "FILE")]
    alarms: Option<PathBuf>,
    /// Keep the addresses to block here, for `nft -f`. covigil itself changes no firewall
    #[arg(long, value_name = "FILE")]
    block_list: Option<PathBuf>,
    /// A file of addresses and networks that are never blocked
    #[arg(long, value_name = "FILE")]
    allow_list: Option<PathBuf>,
    /// Block only addresses with this many events in the window, and so spare a bystander's typo
    #[arg(long, value_name = "EVENTS", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    block_after: u32,
    /// With --follow, how long an address stays on the list after its last alarm
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = seconds)]
    block_for: i64,
}

/// The flags, checked. Under `covigil local` only the member that reports has files.
pub struct Alerts {
    pub alarms: Option<OutFile>,
    block_list: Option<OutFile>,
    allowed: Networks,
    block_after: f64,
    pub block_for: i64,
}

impl AlertFlags {
    pub fn check(&self, cx: &Context) -> Result<Alerts> {
        let reserve = |path: &Option<PathBuf>| {
            let Some(path) = path.as_deref().filter(|_| cx.reports) else { return Ok(None) };
            let is_read = |read: &PathBuf| {
                path.is_file() && read.canonicalize().ok() == path.canonicalize().ok()
            };
            ensure!(
                !cx.inputs.iter().chain(&self.allow_list).any(is_read),
                "{} is an input, and would be overwritten",
                path.display()
            );
            OutFile::reserve(path).map(Some)
        };
        Ok(Alerts {
            alarms: reserve(&self.alarms)?,
            block_list: reserve(&self.block_list)?,
            allowed: self
                .allow_list
                .as_deref()
                .map(Networks::read)
                .transpose()?
                .unwrap_or_default(),
            block_after: self.block_after.into(),
            block_for: self.block_for,
        })
    }
}

impl Alerts {
    pub fn is_allowed(&self, source: Source) -> bool {
        // The /64 of IPv6's loopback address starts at the unspecified one.
        let is_own = |address: IpAddr| address.is_loopback() || address.is_unspecified();
        is_own(source.address()) || self.allowed.overlaps(source)
    }

    /// Judges the sources of an alarming window, and puts the guilty on `list`.
    pub fn judge(
        &self,
        sources: impl IntoIterator<Item = (Source, f64)>,
        list: &mut BlockList,
        until: i64,
    ) -> Vec<Suspect> {
        let judge = |(address, count)| {
            let is_guilty = count >= self.block_after && !self.is_allowed(address);
            Suspect {
                address,
                count: number(count),
                blocked: is_guilty && list.add(address, until),
            }
        };
        sources.into_iter().map(judge).collect()
    }

    pub fn write_block_list(&self, list: &BlockList) -> Result<()> {
        self.block_list.iter().try_for_each(|file| file.write(|out| list.write_nftables(out)))
    }
}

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

pub fn write_json_line(out: &mut dyn io::Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
