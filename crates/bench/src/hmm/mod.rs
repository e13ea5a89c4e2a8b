//! The experiments of the HMM paper, on the real protocols.

pub mod simulate;

use std::{fs, thread};

use anyhow::{Context, Result};
use covigil_hmm::{MAX_SCALE, Model};
use serde_json::Value;
use tempfile::TempDir;

use self::simulate::{Size, deal, paper_model, save, untrained_model};
use crate::bench::{Bench, stats};
use crate::plot::{Axis, Plot};
use crate::table::{Table, figure};

const TRAIN: &str = "train --model start.json --pseudocount 0";
const SCORE: &str = "score --model paper --score-step 0";

/// Key bits, L, and the published worst errors of P, π, A and B, in percent.
const TABLE_I: [(u32, u64, Option<[f64; 4]>); 9] = [
    (64, 1000, Some([6.15, 7.91, 8.39, 15.70])),
    (128, 1000, Some([4.98, 5.42, 7.32, 12.57])),
    (256, 1000, Some([3.57, 3.92, 6.27, 9.09])),
    (512, 1000, Some([1.83, 3.03, 5.17, 6.92])),
    (64, 1_000_000, Some([0.16, 1.53, 3.08, 7.17])),
    (128, 1_000_000, Some([0.16, 1.28, 2.97, 5.85])),
    (256, 1_000_000, Some([0.10, 0.65, 2.17, 4.43])),
    (512, 1_000_000, Some([0.10, 0.6, 1.09, 2.03])),
    (2048, 1_000_000, None),
];

#[derive(clap::Args)]
pub struct Paper {
    /// Only this one [default: all three]
    #[arg(value_enum)]
    only: Option<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Table I: the worst error of 10 runs, by key size and L. It takes half an hour
    Errors,
    /// Figure 2: the time to score, by key size and length
    Times,
    /// Figure 3: the error in B, by the number of observers
    Observers,
}

impl Paper {
    pub fn run(self, bench: &Bench) -> Result<()> {
        let lab = Lab::new(bench)?;
        let parts = [Part::Times, Part::Observers, Part::Errors];
        parts.into_iter().filter(|&part| self.only.is_none_or(|only| only == part)).try_for_each(
            |part| match part {
                Part::Errors => lab.errors(),
                Part::Times => lab.times(),
                Part::Observers => lab.observers(),
            },
        )
    }
}

struct Lab<'a> {
    bench: &'a Bench,
    folder: TempDir,
}

impl<'a> Lab<'a> {
    fn new(bench: &'a Bench) -> Result<Self> {
        let folder = bench.scratch()?;
        save(folder.path(), "start.json", &untrained_model())?;
        Ok(Self { bench, folder })
    }

    fn deal(&self, observers: usize, slots: usize, seed: u64) -> Result<Vec<String>> {
        deal(self.folder.path(), &paper_model(), Size { observers, streams: 1, slots }, seed)
    }

    fn local(&self, job: &str, flags: &str, inputs: &[String]) -> Result<Value> {
        let line = format!("local {job} {flags} --input {}", inputs.join(" --input "));
        self.bench.covigil(self.folder.path(), line.split_whitespace())
    }

    /// P, and the trained π, A and B.
    fn estimates(&self, flags: &str, inputs: &[String]) -> Result<(f64, [Vec<f64>; 3])> {
        let score = self.local(SCORE, flags, inputs)?["scores"][0]["log_likelihood"].as_f64();
        let model = trained(&self.local(TRAIN, flags, inputs)?)?;
        let parameters = [model.start, model.transition.concat(), model.emission.concat()];
        Ok((score.context("no score")?, parameters))
    }

    /// The largest relative errors of P, π, A and B in 10 runs.
    fn worst_errors(&self, bits: u32, scale: u64) -> Result<[f64; 4]> {
        let mut worst = [0.0f64; 4];
        for seed in 0..10 {
            let inputs = self.deal(2, 1000, seed)?;
            let exact = self.estimates(&format!("--engine clear --scale {MAX_SCALE}"), &inputs)?;
            let found = self.estimates(&format!("{} --scale {scale}", paillier(bits)), &inputs)?;
            worst[0] = worst[0].max((found.0 - exact.0).exp_m1().abs());
            for (worst, (found, exact)) in worst[1..].iter_mut().zip(found.1.iter().zip(&exact.1)) {
                let errors = found.iter().zip(exact).map(|(x, y)| (x - y).abs() / y);
                *worst = errors.fold(*worst, f64::max);
            }
        }
        Ok(worst)
    }

    /// No time is taken here, so the rows run side by side.
    fn errors(&self) -> Result<()> {
        let table =
            Table::start(&["Key bits", "L", "P", "π", "A", "B", "Published P", "π", "A", "B"]);
        thread::scope(|scope| {
            let rows = TABLE_I.map(|(bits, scale, _)| {
                scope.spawn(move || Lab::new(self.bench)?.worst_errors(bits, scale))
            });
            for ((bits, scale, published), worst) in TABLE_I.into_iter().zip(rows) {
                let worst = worst.join().expect("an experiment does not panic")?;
                let mut row = vec![bits.to_string(), format!("1e{}", scale.ilog10())];
                row.extend(worst.map(|error| format!("{:.5}%", 100.0 * error)));
                let percents = published.map(|all| all.map(|error| format!("{error:.2}%")));
                row.extend(percents.unwrap_or_default());
                table.row(&row);
            }
            Ok(())
        })
    }

    fn times(&self) -> Result<()> {
        const LENGTHS: [usize; 4] = [250, 500, 1000, 2000];
        let mut plot =
            Plot::new("Scoring on paillier", Axis::Linear("slots"), Axis::Log("seconds"));
        let table = Table::start(&["Key bits", "250 slots", "500", "1,000", "2,000"]);
        for bits in [64, 128, 256, 512, 1024, 2048, 3072] {
            let mut row = vec![bits.to_string()];
            for slots in LENGTHS {
                let seconds =
                    stats(&self.local(SCORE, &paillier(bits), &self.deal(2, slots, 1)?)?)?.online_s;
                plot.add(&format!("{bits} bits"), slots as f64, seconds);
                row.push(figure(seconds));
            }
            table.row(&row);
        }
        self.bench.save("hmm-time", &plot)
    }

    fn observers(&self) -> Result<()> {
        const SLOTS: usize = 100;
        const RUNS: u64 = 50;
        fs::write(
            self.folder.path().join("none.csv"),
            format!("stream,symbol\n{}", "0,\n".repeat(SLOTS)),
        )?;
        let truth = paper_model().emission.concat();
        let (x, y) = (Axis::Linear("observers"), Axis::Linear("mean squared error"));
        let mut plot = Plot::new("Error in the trained B", x, y);
        let table = Table::start(&["Observers", "Mean squared error in B"]);
        for observers in [1, 2, 3, 4, 6, 8, 10] {
            let mut error = 0.0;
            for seed in 0..RUNS {
                let mut inputs = self.deal(observers, SLOTS, seed)?;
                inputs.resize(observers.max(2), "none.csv".into());
                let found =
                    trained(&self.local(TRAIN, "--key-bits 2048", &inputs)?)?.emission.concat();
                let squares = found.iter().zip(&truth).map(|(x, y)| (x - y).powi(2));
                error += squares.sum::<f64>() / truth.len() as f64 / RUNS as f64;
            }
            plot.add("shares", observers as f64, error);
            table.row(&[observers.to_string(), figure(error)]);
        }
        self.bench.save("hmm-observers", &plot)
    }
}

fn paillier(bits: u32) -> String {
    format!("--engine paillier --key-bits {bits} --insecure-keys")
}

fn trained(document: &Value) -> Result<Model> {
    Ok(serde_json::from_value(document["model"].clone())?)
}
