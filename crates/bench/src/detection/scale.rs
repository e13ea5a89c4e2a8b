//! The daemon on `shares`, with every member on this machine, working off a backlog.

use std::fs;
use std::net::Ipv4Addr;

use anyhow::{Result, ensure};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::events::{Trial, WINDOW};
use crate::bench::Bench;
use crate::table::{Table, figure};
use crate::usage::measure;

const ATTACKER: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 1);

pub fn run(bench: &Bench) -> Result<()> {
    let header = [
        "Members",
        "Streams",
        "Windows",
        "Seconds a window",
        "Times faster than live",
        "Peak MB a process",
    ];
    let table = Table::start(&header);
    for (members, streams, windows) in
        [(2, 1024, 45), (2, 1024, 450), (20, 1024, 45), (20, 65_536, 2)]
    {
        let mut rng = StdRng::seed_from_u64(1);
        // About the preset's quiet rate from random sources, and an attacker in the last window.
        let mut log = || -> Vec<_> {
            let mut event = || {
                (
                    rng.random_range(0..windows * WINDOW),
                    Ipv4Addr::from_bits(10 << 24 | rng.random::<u32>() >> 8),
                )
            };
            let background = (0..streams * windows / 16).map(|_| event());
            background
                .chain((1..=8).map(|minute| (windows * WINDOW - 180 * minute, ATTACKER)))
                .collect()
        };
        let trial = Trial::new(bench, &(0..members).map(|_| log()).collect::<Vec<_>>())?;
        let job = format!("watch --follow --buckets {streams} --alarms alarms.json");
        let usage = measure(&mut trial.command(&job, 0..windows)?)?;
        let alarms = fs::read_to_string(trial.folder.path().join("alarms.json"))?;
        let is_catch =
            |line: &str| line.contains("pooled") && line.contains(&format!("\"{ATTACKER}\""));
        ensure!(alarms.lines().any(is_catch), "the attacker was missed");
        let seconds = usage.seconds / windows as f64;
        let mut row = [members, streams, windows].map(|count| count.to_string()).to_vec();
        row.extend([seconds, WINDOW as f64 / seconds, usage.peak_megabytes].map(figure));
        table.row(&row);
    }
    Ok(())
}
