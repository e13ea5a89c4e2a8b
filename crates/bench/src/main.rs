//! Benchmarks and experiments. Each runs the real programs and prints Markdown tables.

mod bench;
mod detection;
mod plot;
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
    /// Alarms: what they catch, how often they are false, and cost
    Detection(detection::Detection),
    /// Decision trees: accuracy on public data, and cost
    Trees(trees::Trees),
}

fn main() -> Result<()> {
    let Cli { bench, experiment } = Cli::parse();
    match experiment {
        Experiment::Detection(detection) => detection.run(&bench),
        Experiment::Trees(trees) => trees.run(&bench),
    }
}
