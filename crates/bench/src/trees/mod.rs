//! Experiments on decision trees.

mod classify;
mod cost;
mod mail;
pub mod synthetic;
mod tables;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use covigil_wire::Stats;
use serde_json::Value;

use crate::bench::{Bench, stats};
use crate::table::figure;

#[derive(clap::Args)]
pub struct Trees {
    #[command(subcommand)]
    experiment: Option<Experiment>,
}

#[derive(clap::Subcommand)]
enum Experiment {
    /// SpamAssassin among 20 members: one tree and boosted trees, pooled and alone
    Mail,
    /// Phishing, Spambase and NSL-KDD among 5 members
    Tables {
        /// Keep each set's train.csv and test.csv under this folder
        #[arg(long, value_name = "DIR")]
        keep: Option<PathBuf>,
    },
    /// Time and traffic against members, candidates and rows
    Cost,
    /// Time and memory of schema, predict, show and report
    Classify,
}

impl Trees {
    pub fn run(self, bench: &Bench) -> Result<()> {
        match self.experiment {
            Some(Experiment::Mail) => mail::run(bench),
            Some(Experiment::Tables { keep }) => tables::run(bench, keep.as_deref()),
            Some(Experiment::Cost) => cost::run(bench),
            Some(Experiment::Classify) => classify::run(bench),
            None => {
                cost::run(bench)?;
                classify::run(bench)?;
                tables::run(bench, None)?;
                mail::run(bench)
            }
        }
    }
}

/// Members whose inputs lie in one folder.
pub struct Consortium<'a> {
    pub bench: &'a Bench,
    pub folder: &'a Path,
    pub inputs: Vec<String>,
}

/// How a tree does on items that it was not trained on.
#[derive(Clone, Copy)]
struct Quality {
    accuracy: f64,
    false_positives: f64,
}

const COST_COLUMNS: [&str; 4] = ["set-up s", "online s", "MB", "rounds"];

fn cost_cells(stats: Stats) -> Vec<String> {
    let figures = [stats.setup_s, stats.online_s, stats.bytes as f64 / 1e6].map(figure);
    figures.into_iter().chain([stats.rounds.to_string()]).collect()
}

impl Consortium<'_> {
    /// Trains into `tree.json`.
    fn train(&self, engine: &str, flags: &str) -> Result<Value> {
        let job = ["local", "tree", "--engine", engine, "--out", "tree.json"];
        let inputs = self.inputs.iter().flat_map(|input| ["--input", input]);
        let arguments = job.into_iter().chain(inputs).chain(flags.split_whitespace());
        self.bench.covigil(self.folder, arguments)
    }

    /// The cost of a private run, which must give the same tree as the dry run.
    pub fn measure(&self, engine: &str, flags: &str) -> Result<Stats> {
        let (clear, private) = (self.train("clear", flags)?, self.train(engine, flags)?);
        ensure!(private["tree"] == clear["tree"], "{engine} and clear differ with {flags}");
        stats(&private)
    }

    /// Tries the last tree on `test`.
    fn quality(&self, test: &str) -> Result<Quality> {
        let arguments = ["predict", "--tree", "tree.json", "--summary", "--input", test];
        let document = self.bench.covigil(self.folder, arguments)?;
        let rate = |name: &str| document["evaluation"][name].as_f64().context("no evaluation");
        Ok(Quality { accuracy: rate("accuracy")?, false_positives: rate("false_positive_rate")? })
    }

    /// The mean over the members of what each reaches with only its own data. `nothing` is an
    /// input with no rows.
    fn alone(&self, flags: &str, nothing: &str, test: &str) -> Result<Quality> {
        let mut mean = Quality { accuracy: 0.0, false_positives: 0.0 };
        for input in &self.inputs {
            let member = Consortium { inputs: vec![input.clone(), nothing.into()], ..*self };
            member.train("clear", flags)?;
            let quality = member.quality(test)?;
            mean.accuracy += quality.accuracy / self.inputs.len() as f64;
            mean.false_positives += quality.false_positives / self.inputs.len() as f64;
        }
        Ok(mean)
    }
}

/// Every fifth item is held out, and the others are dealt to the members in turn.
fn member_of(item: usize, members: usize) -> Option<usize> {
    (item % 5 != 4).then(|| (item - item / 5) % members)
}
