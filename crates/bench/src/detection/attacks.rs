//! Synthetic attackers on real background, with every detector held to 10 alarms a day.

use std::collections::HashSet;
use std::net::Ipv4Addr;

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::events::{Background, Event, LOGS, Sharing, Trial, WINDOW, pooled_per_day};
use crate::bench::Bench;
use crate::plot::{Axis, Plot};
use crate::table::{Table, figure, percent};

/// Attackers in a trial. Each has an address of its own and strikes in one window.
const ATTACKERS: i64 = 1000;

/// From 198.18.0.0/15, which is set aside for benchmarks.
fn attacker(number: i64) -> Ipv4Addr {
    Ipv4Addr::from_bits(0xc612_0000 + number as u32)
}

/// Each attacker makes `attempts` within `seconds` at each of the first `targets` members.
struct Attack {
    targets: usize,
    attempts: usize,
    seconds: i64,
}

impl Attack {
    fn added_to(&self, logs: &[Vec<Event>], windows: i64, rng: &mut StdRng) -> Vec<Vec<Event>> {
        let mut logs = logs.to_vec();
        for number in 0..ATTACKERS {
            let start =
                number * windows / ATTACKERS * WINDOW + rng.random_range(0..=WINDOW - self.seconds);
            for log in &mut logs[..self.targets] {
                log.extend(
                    (0..self.attempts)
                        .map(|_| (start + rng.random_range(0..self.seconds), attacker(number))),
                );
            }
        }
        logs
    }
}

pub fn run(bench: &Bench, engine: &str) -> Result<()> {
    let header = [
        "Log, background",
        "Members",
        "Alarms a day",
        "Slow: alone",
        "Slow: pooled",
        "Burst: alone",
        "Burst: pooled",
    ];
    let (table, flags) =
        (Table::start(&header), format!("--engine {engine} --thresholds thresholds.json"));
    let title = format!("A synthetic slow attacker on {}", LOGS[0]);
    let mut plot = Plot::new(title, Axis::Log("members"), Axis::Linear("attackers caught, %"));
    for log in LOGS {
        let background = Background::read(bench, log)?;
        let windows = background.windows;
        for (sharing, members) in
            Sharing::BOTH.into_iter().flat_map(|way| [2, 5, 20].map(|count| (way, count)))
        {
            let mut rng = StdRng::seed_from_u64(members as u64);
            let logs = background.share(sharing, members, &mut rng);
            let trial = Trial::new(bench, &logs)?;
            trial.calibrate(engine, 0..windows)?;
            let per_day = pooled_per_day(&trial.alarms(&flags, 0..windows)?, 0..windows);
            let mut caught = |attack: Attack| -> Result<[f64; 2]> {
                trial.write(&attack.added_to(&logs, windows, &mut rng))?;
                let alarms = trial.alarms(&flags, 0..windows)?;
                Ok(["own", "pooled"].map(|test| {
                    let alarms = alarms.iter().filter(|alarm| alarm["test"] == test);
                    let suspects =
                        alarms.filter_map(|alarm| alarm["addresses"].as_array()).flatten();
                    let blocked = suspects.filter(|suspect| suspect["blocked"] == true);
                    let blocked: HashSet<_> =
                        blocked.filter_map(|suspect| suspect["address"].as_str()).collect();
                    let is_caught =
                        |number: &i64| blocked.contains(&*attacker(*number).to_string());
                    (0..ATTACKERS).filter(is_caught).count() as f64 / ATTACKERS as f64
                }))
            };
            let slow = caught(Attack { targets: members, attempts: 2, seconds: WINDOW })?;
            let burst = caught(Attack { targets: 1, attempts: 60, seconds: 600 })?;
            let mut row =
                vec![format!("`{log}`, {}", sharing.name()), members.to_string(), figure(per_day)];
            row.extend(slow.into_iter().chain(burst).map(percent));
            table.row(&row);
            for (test, share) in
                ["alone", "pooled"].into_iter().zip(slow).filter(|_| log == LOGS[0])
            {
                plot.add(&format!("{}, {test}", sharing.name()), members as f64, 100.0 * share);
            }
        }
    }
    bench.save("detection", &plot)
}
