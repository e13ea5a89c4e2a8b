//! Benchmarks and experiments. Each runs the real programs and prints Markdown tables.

mod bench;
mod detection;
mod hmm;
mod plot;
mod speed;
mod table;
mod trees;
mod usage;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::bench::Bench;

#[derive(Parser)]
#[command(about)]
struct Cli {
    #[command(flatten)]
    bench: Bench,
    #[command(subcommand)]
    experiment: Experiment,
}

#[derive(Subcommand)]
enum Experiment {
    /// Time, traffic, rounds and memory of the standard workloads, with every result checked
    Speed(speed::Speed),
    /// The HMM paper's Table I and Figures 2 and 3
    Hmm(hmm::Paper),
    /// Alarms: what they catch, how often they are false, and cost
    Detection(detection::Detection),
    /// Decision trees: accuracy on public data, and cost
    Trees(trees::Trees),
}

fn main() -> Result<()> {
    let Cli { bench, experiment } = Cli::parse();
    match experiment {
        Experiment::Speed(speed) => speed.run(&bench),
        Experiment::Hmm(paper) => paper.run(&bench),
        Experiment::Detection(detection) => detection.run(&bench),
        Experiment::Trees(trees) => trees.run(&bench),
    }
}
