//! Members' failed logins, taken from a real log or made up, and jobs run on them.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::net::Ipv4Addr;
use std::ops::Range;

use anyhow::Result;
use covigil_ingest::Lines;
use covigil_ingest::logs::{Amount, Options, Reading, Year};
use rand::Rng;
use serde_json::Value;
use tempfile::TempDir;

use crate::bench::{self, Bench};

/// A window at the defaults, in seconds.
pub const WINDOW: i64 = 32 * 60;

/// When every trial starts: 2023-01-01.
pub const START: i64 = 1_672_531_200;

pub const LOGS: [&str; 2] = ["secure-4-days", "auth-25-days"];

/// Seconds from the start, and a source.
pub type Event = (i64, Ipv4Addr);

/// A real log's failed attempts, cut to whole windows. Sources are numbered, not named.
pub struct Background {
    events: Vec<(i64, u32)>,
    pub windows: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Each event goes to one member at random, so every source visits everyone.
    Dealt,
    /// Each member has the whole log, shifted in time and with sources of its own.
    Unrelated,
}

impl Sharing {
    pub const BOTH: [Self; 2] = [Self::Dealt, Self::Unrelated];

    pub fn name(self) -> &'static str {
        if self == Self::Dealt { "dealt" } else { "unrelated" }
    }
}

impl Background {
    pub fn read(bench: &Bench, log: &str) -> Result<Self> {
        let lines = Lines::open(&bench.data(&format!("logs/sshd/{log}.log.gz"))?)?;
        let options = Options { year: Year::onward(START + 100 * 86_400), ..Options::default() };
        let (mut events, mut numbers) = (Vec::new(), HashMap::new());
        let (first, last) = Reading::of(lines, &options, |record| {
            if let Amount::Count(count) = record.amount {
                let next = numbers.len() as u32;
                let source = *numbers.entry(record.source).or_insert(next);
                events.extend(std::iter::repeat_n((record.time, source), count as usize));
            }
        })?
        .span;
        let windows = (last - first) / WINDOW;
        events.iter_mut().for_each(|event| event.0 -= first);
        events.retain(|event| event.0 < windows * WINDOW);
        Ok(Self { events, windows })
    }

    /// Members never take events of one half of the log into the other.
    pub fn share(&self, sharing: Sharing, members: usize, rng: &mut impl Rng) -> Vec<Vec<Event>> {
        let address =
            |owner: usize, source| Ipv4Addr::from_bits(10 << 24 | (owner as u32) << 16 | source);
        let mut logs = vec![Vec::new(); members];
        if sharing == Sharing::Dealt {
            for &(time, source) in &self.events {
                logs[rng.random_range(0..members)].push((time, address(0, source)));
            }
            return logs;
        }
        for (member, log) in logs.iter_mut().enumerate() {
            for half in self.halves() {
                let (start, length) = (half.start * WINDOW, (half.end - half.start) * WINDOW);
                let shift = rng.random_range(0..length);
                let inside = self.events.iter().filter(|event| half.contains(&(event.0 / WINDOW)));
                log.extend(inside.map(|&(time, source)| {
                    (start + (time - start + shift) % length, address(member, source))
                }));
            }
        }
        logs
    }

    pub fn halves(&self) -> [Range<i64>; 2] {
        [0..self.windows / 2, self.windows / 2..self.windows]
    }
}

/// A folder with one file of events for each member.
pub struct Trial<'a> {
    bench: &'a Bench,
    pub folder: TempDir,
    members: usize,
}

impl<'a> Trial<'a> {
    pub fn new(bench: &'a Bench, logs: &[Vec<Event>]) -> Result<Self> {
        let trial = Self { bench, folder: bench.scratch()?, members: logs.len() };
        trial.write(logs).map(|()| trial)
    }

    pub fn write(&self, logs: &[Vec<Event>]) -> Result<()> {
        for (member, log) in logs.iter().enumerate() {
            let (mut text, mut log) = (String::from("time,source\n"), log.clone());
            log.sort_unstable();
            log.iter()
                .try_for_each(|(time, source)| writeln!(text, "{},{source}", START + time))?;
            fs::write(self.folder.path().join(format!("{member}.csv")), text)?;
        }
        Ok(())
    }

    /// `covigil local` with the SSH preset on `windows`; `job` is its name and further flags.
    pub fn command(&self, job: &str, windows: Range<i64>) -> Result<std::process::Command> {
        let [from, to] = [windows.start, windows.end].map(|window| START + window * WINDOW);
        let mut command = self.bench.program("covigil")?;
        command.current_dir(&self.folder).arg("local").args(job.split(' '));
        command.args(format!("--model ssh --from {from} --to {to}").split(' '));
        command.args((0..self.members).map(|member| format!("--input={member}.csv")));
        Ok(command)
    }

    pub fn calibrate(&self, engine: &str, windows: Range<i64>) -> Result<()> {
        let job = format!("calibrate --engine {engine} --alarms-per-day 10 --out thresholds.json");
        bench::run(&mut self.command(&job, windows)?).map(drop)
    }

    /// The first member's alarms under the further `flags`.
    pub fn alarms(&self, flags: &str, windows: Range<i64>) -> Result<Vec<Value>> {
        bench::run(&mut self.command(&format!("watch --alarms alarms.json {flags}"), windows)?)?;
        let text = fs::read_to_string(self.folder.path().join("alarms.json"))?;
        Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
    }
}

/// The pooled alarms a day among `alarms`, which are those of `windows`.
pub fn pooled_per_day(alarms: &[Value], windows: Range<i64>) -> f64 {
    let days = ((windows.end - windows.start) * WINDOW) as f64 / 86_400.0;
    alarms.iter().filter(|alarm| alarm["test"] == "pooled").count() as f64 / days
}
