//! Benchmarks and experiments. Each runs the real programs and prints Markdown tables.

mod bench;
mod plot;
mod table;
mod trees;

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
    /// Decision trees: accuracy on public data, and cost
    Trees(trees::Trees),
}

fn main() -> Result<()> {
    let Cli { bench, experiment } = Cli::parse();
    match experiment {
        Experiment::Trees(trees) => trees.run(&bench),
    }
}
