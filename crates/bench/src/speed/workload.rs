//! A job with its seeded input, run on separately started members and checked.

use std::net::TcpListener;
use std::thread;

use anyhow::{Context, Result, ensure};
use covigil_hmm::Model;
use covigil_wire::Stats;
use serde_json::Value;
use tempfile::TempDir;

use super::relay::relay;
use crate::bench::{Bench, run, stats};
use crate::hmm::simulate::{self, Size};
use crate::trees::synthetic;
use crate::usage::measure;

pub struct Workload<'a> {
    bench: &'a Bench,
    folder: TempDir,
    job: String,
    /// Each member's program and input, the hub first.
    members: Vec<(&'static str, Option<String>)>,
    /// The dry run's result.
    expected: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Network {
    Loopback,
    /// Through the relay.
    Wide,
}

pub struct Outcome {
    pub stats: Stats,
    /// Of the largest member.
    pub peak_megabytes: f64,
    /// The largest difference from the dry run, in a score or a parameter.
    pub error: f64,
}

impl<'a> Workload<'a> {
    /// `job` on `model`, with symbols drawn from `source`.
    pub fn hmm(
        bench: &'a Bench,
        job: &str,
        model: &Model,
        source: &Model,
        size: Size,
    ) -> Result<Self> {
        let folder = bench.scratch()?;
        simulate::save(folder.path(), "model.json", model)?;
        let inputs = simulate::deal(folder.path(), source, size, 1)?.into_iter().map(Some);
        let programs = ["party1", "party2"].into_iter().chain(std::iter::repeat("org"));
        Self::new(
            bench,
            folder,
            format!("{job} --model model.json"),
            programs.zip(inputs).collect(),
        )
    }

    pub fn tree(bench: &'a Bench, flags: &str, size: synthetic::Size) -> Result<Self> {
        let folder = bench.scratch()?;
        let inputs = synthetic::deal(folder.path(), size, 1)?;
        let draft = ["schema", "--label", "class", "--out", "schema.json", "--input", &inputs[0]];
        run(bench.program("covigil")?.current_dir(&folder).args(draft))?;
        let orgs = inputs.into_iter().map(|input| ("org", Some(input)));
        let members = [("server", None)].into_iter().chain(orgs).collect();
        Self::new(bench, folder, format!("tree --schema schema.json {flags}"), members)
    }

    fn new(
        bench: &'a Bench,
        folder: TempDir,
        job: String,
        members: Vec<(&'static str, Option<String>)>,
    ) -> Result<Self> {
        let inputs =
            members.iter().flat_map(|(_, input)| input).flat_map(|input| ["--input", input]);
        let dry_run =
            ["local"].into_iter().chain(job.split_whitespace()).chain(["--engine", "clear"]);
        let expected = bench.covigil(folder.path(), dry_run.chain(inputs))?;
        Ok(Self { bench, folder, job, members, expected })
    }

    /// The fastest of several runs, with the worst error of all.
    pub fn best_of(&self, runs: usize, flags: &str, network: Network) -> Result<Outcome> {
        let outcomes = (0..runs).map(|_| self.run(flags, network)).collect::<Result<Vec<_>>>()?;
        let error = outcomes.iter().fold(0.0, |worst, outcome| outcome.error.max(worst));
        let best =
            outcomes.into_iter().min_by(|a, b| a.stats.online_s.total_cmp(&b.stats.online_s));
        Ok(Outcome { error, ..best.context("no run")? })
    }

    fn run(&self, flags: &str, network: Network) -> Result<Outcome> {
        let scratch = self.bench.scratch()?;
        let keys = scratch.path().join("keys");
        let hub = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let roles: Vec<_> = self.members.iter().map(|(program, _)| *program).collect();
        let init = ["--address", &hub.to_string(), "--roles", &roles.join(",")];
        run(self.bench.program("covigil")?.arg("init").arg(&keys).args(init))?;
        let dialled = if network == Network::Wide { relay(hub)? } else { hub };

        let (mut commands, mut orgs) = (Vec::new(), 0);
        for (program, input) in &self.members {
            orgs += usize::from(*program == "org");
            let key =
                if *program == "org" { format!("org{orgs}.key") } else { format!("{program}.key") };
            let mut command = self.bench.program(program)?;
            command.current_dir(&self.folder).arg("--identity").arg(keys.join(key));
            command.arg("--consortium").arg(keys.join("consortium.toml"));
            if !commands.is_empty() {
                command.args(["--connect", &dialled.to_string()]);
            }
            command.args(self.job.split_whitespace()).args(flags.split_whitespace()).arg("--json");
            command.args(input.iter().flat_map(|input| ["--input", input]));
            commands.push(command);
        }
        let usages = thread::scope(|scope| {
            let members: Vec<_> =
                commands.iter_mut().map(|command| scope.spawn(|| measure(command))).collect();
            members
                .into_iter()
                .map(|member| member.join().expect("measuring does not panic"))
                .collect::<Result<Vec<_>>>()
        })?;
        let document: Value = serde_json::from_slice(&usages[1].printed)?;
        let error = difference(&document, &self.expected);
        ensure!(error <= 1e-4, "{} is off by {error}", self.job);
        let peak_megabytes = usages.iter().fold(0.0, |peak, usage| usage.peak_megabytes.max(peak));
        Ok(Outcome { stats: stats(&document)?, peak_megabytes, error })
    }
}

/// The largest difference between two results' numbers; infinite if anything else differs.
fn difference(a: &Value, b: &Value) -> f64 {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).map(|(a, b)| difference(a, b)).fold(0.0, f64::max)
        }
        (Value::Object(a), Value::Object(b)) if a.keys().eq(b.keys()) => {
            let results = a.iter().filter(|(key, _)| *key != "stats");
            results.map(|(key, a)| difference(a, &b[key])).fold(0.0, f64::max)
        }
        _ if a == b => 0.0,
        _ => a.as_f64().zip(b.as_f64()).map_or(f64::INFINITY, |(a, b)| (a - b).abs()),
    }
}
