//! How often `watch` alarms with no attacker planted.

use std::net::Ipv4Addr;

use anyhow::Result;
use covigil_ingest::slots::Buckets;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::events::{Background, Event, LOGS, Sharing, Trial, pooled_per_day};
use crate::bench::Bench;
use crate::table::{Table, figure};

const STREAMS: usize = 1024;
const WINDOWS: i64 = 1000;

/// The SSH preset's quiet state: a slot has events with probability 0.002, and each symbol above
/// 1 is a quarter as likely as the one before.
fn quiet_log(sources: &[Ipv4Addr], rng: &mut StdRng) -> Vec<Event> {
    let (mut events, mut cell) = (Vec::new(), -1);
    loop {
        cell += 1 + (rng.random::<f64>().ln() / 0.998f64.ln()) as i64;
        let (slot, stream) = (cell / STREAMS as i64, cell as usize % STREAMS);
        if slot >= 32 * WINDOWS {
            return events;
        }
        let ticket = rng.random_range(0..341);
        let doublings = [256, 320, 336, 340].iter().filter(|&&bound| ticket >= bound).count();
        events.extend(std::iter::repeat_n((60 * slot, sources[stream]), 1 << doublings));
    }
}

fn one_source_per_stream() -> Vec<Ipv4Addr> {
    let (buckets, mut sources) = (Buckets::new(STREAMS as u32, "covigil"), [None; STREAMS]);
    for address in (0..1 << 16).map(|number| Ipv4Addr::from_bits(10 << 24 | number)) {
        sources[buckets.of(Some(std::net::IpAddr::from(address).into())) as usize] = Some(address);
    }
    sources.into_iter().flatten().collect()
}

pub fn run(bench: &Bench, engine: &str) -> Result<()> {
    let (sources, mut rng) = (one_source_per_stream(), StdRng::seed_from_u64(1));
    let table = Table::start(&["Members", "Asked 0.01", "Asked 0.001", "Asked 0.0001"]);
    for members in [2, 5, 20] {
        let logs: Vec<_> = (0..members).map(|_| quiet_log(&sources, &mut rng)).collect();
        let (trial, mut row) = (Trial::new(bench, &logs)?, vec![members.to_string()]);
        for rate in [0.01, 0.001, 0.0001] {
            let alarms = trial
                .alarms(&format!("--engine {engine} --false-alarm-rate {rate}"), 0..WINDOWS)?;
            let pooled = alarms.iter().filter(|alarm| alarm["test"] == "pooled").count();
            row.push(figure(pooled as f64 / (STREAMS as f64 * WINDOWS as f64)));
        }
        table.row(&row);
    }

    let table = Table::start(&[
        "Log, background",
        "First half",
        "Second half",
        "Second half, simulated thresholds",
    ]);
    for log in LOGS {
        let background = Background::read(bench, log)?;
        for sharing in Sharing::BOTH {
            let trial = Trial::new(bench, &background.share(sharing, 5, &mut rng))?;
            let [first, second] = background.halves();
            trial.calibrate(engine, first.clone())?;
            // 45 windows a day in each stream.
            let simulated = format!("--false-alarm-rate {}", 10.0 / (45 * STREAMS) as f64);
            let calibrated = "--thresholds thresholds.json";
            let mut row = vec![format!("`{log}`, {}", sharing.name())];
            for (flags, half) in
                [(calibrated, &first), (calibrated, &second), (&simulated, &second)]
            {
                let alarms = trial.alarms(&format!("--engine {engine} {flags}"), half.clone())?;
                row.push(figure(pooled_per_day(&alarms, half.clone())));
            }
            table.row(&row);
        }
    }
    Ok(())
}
