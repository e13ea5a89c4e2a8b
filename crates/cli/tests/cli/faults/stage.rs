//! A small job of each kind, with its inputs and its right answer.

use std::fmt::Write;
use std::time::Instant;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::support::{Group, Process, Relay, Scratch, is_close};

pub struct Workload {
    pub job: &'static str,
    engine: &'static str,
}

const SCORE: &str = "score --model ssh --window 32 --score-step 0";
const TRAIN: &str = "train --model ssh --iterations 2";
const TREE: &str = "tree --schema schema.json --depth 2 --min-leaf 2";

pub const WORKLOADS: &[Workload] = &[
    Workload { job: SCORE, engine: "shares" },
    Workload { job: SCORE, engine: "paillier" },
    Workload { job: TRAIN, engine: "shares" },
    Workload { job: TRAIN, engine: "paillier" },
    Workload { job: "decode --model ssh", engine: "shares" },
    Workload { job: "watch --model ssh --false-alarm-rate 0.01", engine: "shares" },
    Workload { job: "calibrate --model ssh --alarms-per-day 50", engine: "shares" },
    Workload { job: TREE, engine: "shares" },
    Workload { job: TREE, engine: "elgamal" },
    Workload { job: "tree --schema schema.json --depth 1 --boost 2", engine: "shares" },
];

impl Workload {
    fn is_tree(&self) -> bool {
        self.job.starts_with("tree")
    }

    pub fn fewest_members(&self) -> usize {
        2 + usize::from(self.is_tree())
    }
}

/// Both ways, with TLS.
const HEARTBEAT_BYTES_PER_S: f64 = 108.0;

/// What `--out` holds before each run.
const EARLIER: &str = "an earlier result";

pub struct Stage {
    pub workload: &'static Workload,
    pub names: Vec<String>,
    pub group: Group,
    pub scratch: Scratch,
    /// From the clear engine.
    answer: Value,
    /// What crosses each dialling member's link in a run without faults.
    link_bytes: Vec<u64>,
}

impl Stage {
    pub fn new(workload: &'static Workload, members: usize, seed: u64) -> Stage {
        let (scratch, mut rng) = (Scratch::new(), StdRng::seed_from_u64(seed));
        let mut roles = if workload.is_tree() { vec!["server"] } else { vec!["party1", "party2"] };
        let mut names: Vec<_> = roles.iter().map(|role| role.to_string()).collect();
        names.extend((1..=members - roles.len()).map(|org| format!("org{org}")));
        roles.resize(members, "org");
        let group = Group::new(&scratch, &roles.join(","));

        let mut inputs = String::new();
        for name in names.iter().filter(|&name| name != "server") {
            let data = if workload.is_tree() { rows(&mut rng) } else { symbols(&mut rng) };
            scratch.write(&format!("{name}.csv"), data);
            write!(inputs, " --input {name}.csv").unwrap();
        }
        scratch.write("schema.json", SCHEMA);
        let dry_run = format!("covigil local {} --engine clear --json --out right", workload.job);
        scratch.run(&(dry_run + &inputs)).ok();
        let answer = serde_json::from_str(&scratch.read("right")).unwrap();
        let mut stage = Stage { workload, names, group, scratch, answer, link_bytes: Vec::new() };
        stage.link_bytes = stage.rehearse();
        stage
    }

    fn rehearse(&self) -> Vec<u64> {
        let relays: Vec<_> =
            self.names[1..].iter().map(|_| Relay::new(self.group.address)).collect();
        let (started, mut members) = (Instant::now(), vec![self.start(0, "")]);
        for relay in &relays {
            members.push(self.start(members.len(), &format!("--connect {}", relay.address)));
        }
        for (member, process) in members.into_iter().enumerate() {
            process.wait().ok();
            self.check_out(member, true);
        }
        let heartbeats = (started.elapsed().as_secs_f64() * HEARTBEAT_BYTES_PER_S) as u64;
        relays.iter().map(|relay| relay.carried().saturating_sub(heartbeats)).collect()
    }

    /// The traffic of `member`'s link, or for the hub that of the pair's.
    pub fn bytes(&self, member: usize) -> u64 {
        self.link_bytes[member.saturating_sub(1)]
    }

    pub fn start(&self, member: usize, flags: &str) -> Process {
        let (name, Workload { job, engine }) = (&self.names[member], self.workload);
        let input = if name == "server" { String::new() } else { format!("--input {name}.csv") };
        self.scratch.write(&format!("{name}.out"), EARLIER);
        let shared = format!("--engine {engine} --key-bits 512 --insecure-keys --json");
        self.group.spawn(name, &format!("{job} {shared} {input} --out {name}.out {flags}"))
    }

    /// A member's `--out` must be the right answer if it succeeded, and otherwise untouched.
    #[track_caller]
    pub fn check_out(&self, member: usize, has_succeeded: bool) {
        let out = self.scratch.read(&format!("{}.out", self.names[member]));
        if has_succeeded {
            let is_right =
                is_close(&serde_json::from_str(&out).unwrap(), &self.answer, 1e-3, &OWN_FIELDS);
            assert!(is_right, "{}: {out} is not {}", self.workload.job, self.answer);
        } else {
            assert_eq!(out, EARLIER);
        }
    }

    pub fn secret_key(&self, member: usize) -> String {
        let file = self.scratch.read(&format!("keys/{}.key", self.names[member]));
        file.rsplit('"').nth(1).unwrap().to_owned()
    }
}

/// What differs by right between members, or between runs.
const OWN_FIELDS: [&str; 5] = ["stats", "own", "own_alarm", "events", "addresses"];

const SCHEMA: &str = r#"{"classes": ["bad", "good"], "label": "class", "columns": [
    {"name": "size", "cuts": [2, 5]}, {"name": "port", "categories": ["ssh", "web"]}]}"#;

fn rows(rng: &mut StdRng) -> String {
    let mut table = String::from("size,port,class\n");
    for _ in 0..30 {
        let (size, port) = (rng.random_range(0..9), ["ssh", "web"][rng.random_range(0..2)]);
        let is_bad = rng.random_bool(if size > 5 || port == "ssh" { 0.8 } else { 0.1 });
        writeln!(table, "{size},{port},{}", if is_bad { "bad" } else { "good" }).unwrap();
    }
    table
}

fn symbols(rng: &mut StdRng) -> String {
    let mut table = String::from("stream,count,symbol\n");
    for slot in 0..128 {
        let symbol = if rng.random_bool(0.1) { rng.random_range(1..3) } else { 0 };
        writeln!(table, "s{},{symbol},{symbol}", slot / 64).unwrap();
    }
    table
}
