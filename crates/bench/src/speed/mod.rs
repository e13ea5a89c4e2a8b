//! What the jobs cost.

mod relay;
mod workload;

use anyhow::Result;
use covigil_hmm::Model;

use self::workload::{Network, Outcome, Workload};
use crate::bench::Bench;
use crate::hmm::simulate::{Size, dense_model, paper_model, untrained_model};
use crate::table::{Table, figure};
use crate::trees::synthetic;

const SCORE: &str = "score --score-step 0";
const TRAIN: &str = "train --pseudocount 0";
const TREE: &str = "--depth 6 --min-leaf 1";
const T1: synthetic::Size = synthetic::Size { members: 2, columns: 500, rows: 6000 };

#[derive(clap::Args)]
pub struct Speed {
    #[arg(value_enum, default_value_t = Suite::Standard)]
    suite: Suite,
    /// Only the rows whose name starts with this
    #[arg(long, value_name = "NAME", default_value = "")]
    only: String,
    /// Each row is the fastest of this many runs
    #[arg(long, default_value_t = 3)]
    runs: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Suite {
    /// H1 to H4 and T1 on loopback, and H1 on paillier
    Standard,
    /// H1 to H4 and T1 over a link with a 20 ms round trip and 1 Gbit/s
    Wide,
    /// Ten times the slots, streams, observers, rows, columns and members
    Scaling,
    /// Other models and jobs
    Others,
}

impl Speed {
    pub fn run(self, bench: &Bench) -> Result<()> {
        let header = ["Workload", "Set-up s", "Online s", "MB", "Rounds", "Peak MB", "Error"];
        let network = if let Suite::Wide = self.suite { Network::Wide } else { Network::Loopback };
        let rows = Rows { speed: &self, bench, network, table: Table::start(&header) };
        match self.suite {
            Suite::Standard => rows.standard().and_then(|()| rows.paillier()),
            Suite::Wide => rows.standard(),
            Suite::Scaling => rows.scaling(),
            Suite::Others => rows.others(),
        }
    }
}

struct Rows<'a> {
    speed: &'a Speed,
    bench: &'a Bench,
    network: Network,
    table: Table,
}

fn size(observers: usize, streams: usize, slots: usize) -> Size {
    Size { observers, streams, slots }
}

impl<'a> Rows<'a> {
    fn standard(&self) -> Result<()> {
        self.hmm("H1", SCORE, &paper_model(), size(2, 1, 1000))?;
        self.hmm("H2", SCORE, &paper_model(), size(2, 1000, 100))?;
        self.hmm("H3", SCORE, &dense_model(8, 16, 1), size(2, 100, 100))?;
        self.training("H4", size(2, 1, 1000))?;
        self.tree("T1", T1)
    }

    fn paillier(&self) -> Result<()> {
        let h1 =
            || Workload::hmm(self.bench, SCORE, &paper_model(), &paper_model(), size(2, 1, 1000));
        [2048, 3072].into_iter().try_for_each(|bits| {
            let flags = format!("--engine paillier --key-bits {bits}");
            self.row(&format!("paillier H1, {bits} bits"), &flags, h1)
        })
    }

    fn scaling(&self) -> Result<()> {
        let paper = &paper_model();
        for slots in [100_000, 1_000_000, 10_000_000] {
            self.hmm(
                &format!("score: 1 stream of {slots} slots"),
                SCORE,
                paper,
                size(2, 1, slots),
            )?;
        }
        for streams in [1000, 10_000, 100_000] {
            self.hmm(
                &format!("score: {streams} streams of 100"),
                SCORE,
                paper,
                size(2, streams, 100),
            )?;
        }
        for observers in [3, 30] {
            self.hmm(
                &format!("score: H2 with {observers} observers"),
                SCORE,
                paper,
                size(observers, 1000, 100),
            )?;
        }
        for slots in [1000, 10_000] {
            self.training(&format!("train: {slots} slots"), size(2, 1, slots))?;
        }
        self.tree("tree: T1", T1)?;
        self.tree("tree: 60000 rows", synthetic::Size { rows: 60_000, ..T1 })?;
        self.tree("tree: 5000 columns", synthetic::Size { columns: 5000, ..T1 })?;
        self.tree("tree: 20 members", synthetic::Size { members: 20, ..T1 })
    }

    fn others(&self) -> Result<()> {
        let (paper, dense) = (&paper_model(), &dense_model(8, 16, 2));
        let absorbing =
            &Model { transition: vec![vec![1.0, 0.0], vec![0.05, 0.95]], ..paper_model() };
        let ssh = &Model::preset("ssh").expect("it is built in");
        self.hmm("score: H1 with an absorbing state", SCORE, absorbing, size(2, 1, 1000))?;
        self.hmm("score: H2 with an absorbing state", SCORE, absorbing, size(2, 1000, 100))?;
        self.hmm("score: H1 with 20 observers", SCORE, paper, size(20, 1, 1000))?;
        self.hmm("score: H3 with 3 observers", SCORE, dense, size(3, 100, 100))?;
        self.hmm("score: 32 states, 1000 slots", SCORE, &dense_model(32, 32, 3), size(2, 1, 1000))?;
        self.hmm(
            "score: ssh, a day of 1024 streams",
            &format!("{SCORE} --window 32"),
            ssh,
            size(2, 1024, 1440),
        )?;
        self.training("train: H4 with 20 observers", size(20, 1, 1000))?;
        self.hmm("train: 8 states, 1000 slots", TRAIN, dense, size(2, 1, 1000))?;
        // With few symbols some paths are equally likely, and then the dry run may give another.
        let (two, eight) = (&dense_model(2, 64, 4), &dense_model(8, 64, 4));
        self.hmm("decode: 2 states, 1000 slots", "decode", two, size(2, 1, 1000))?;
        self.hmm("decode: 8 states, 100 streams of 100", "decode", eight, size(2, 100, 100))
    }

    fn hmm(&self, name: &str, job: &str, model: &Model, size: Size) -> Result<()> {
        self.row(name, "", || Workload::hmm(self.bench, job, model, model, size))
    }

    fn training(&self, name: &str, size: Size) -> Result<()> {
        self.row(name, "", || {
            Workload::hmm(self.bench, TRAIN, &untrained_model(), &paper_model(), size)
        })
    }

    fn tree(&self, name: &str, size: synthetic::Size) -> Result<()> {
        self.row(name, "", || Workload::tree(self.bench, TREE, size))
    }

    fn row(
        &self,
        name: &str,
        flags: &str,
        workload: impl FnOnce() -> Result<Workload<'a>>,
    ) -> Result<()> {
        if name.starts_with(&self.speed.only) {
            let Outcome { stats, peak_megabytes, error } =
                workload()?.best_of(self.speed.runs, flags, self.network)?;
            let [setup, online, bytes, peak] =
                [stats.setup_s, stats.online_s, stats.bytes as f64 / 1e6, peak_megabytes]
                    .map(figure);
            let error = if error == 0.0 { "0".into() } else { format!("{error:.0e}") };
            self.table.row(&[
                name.into(),
                setup,
                online,
                bytes,
                stats.rounds.to_string(),
                peak,
                error,
            ]);
        }
        Ok(())
    }
}
