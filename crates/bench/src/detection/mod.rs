//! `watch` and `calibrate`: what they catch, how often they are wrong, and what they cost.

mod attacks;
mod events;
mod false_alarms;
mod parsing;
mod scale;

use anyhow::Result;

use crate::bench::Bench;

#[derive(clap::Args)]
pub struct Detection {
    #[command(subcommand)]
    part: Part,
    /// The engine for `attacks` and `false-alarms`. Both give the same alarms, and shares takes hours
    #[arg(long, global = true, default_value = "clear")]
    engine: String,
}

#[derive(clap::Subcommand)]
enum Part {
    /// Synthetic attackers on real sshd logs, alone and pooled
    Attacks,
    /// The rate of alarms on simulated quiet data, and on real logs after calibration
    FalseAlarms,
    /// The daemon's time and memory
    Scale,
    /// Lines a second for each format of log
    Parsing,
}

impl Detection {
    pub fn run(self, bench: &Bench) -> Result<()> {
        match self.part {
            Part::Attacks => attacks::run(bench, &self.engine),
            Part::FalseAlarms => false_alarms::run(bench, &self.engine),
            Part::Scale => scale::run(bench),
            Part::Parsing => parsing::run(bench),
        }
    }
}
