//! `ping`: what the network allows, which bounds every other job.

use std::io;
use std::time::Instant;

use anyhow::{Result, bail};
use covigil_ingest::printable;
use covigil_wire::{Bytes, Endpoint, Link, Role, Session, Settings};
use serde::{Deserialize, Serialize};

use crate::job::{Context, Job};
use crate::output::Report;

const MEGABYTE: usize = 1_000_000;

#[derive(clap::Args)]
pub struct Ping {
    /// Round trips to time with each member
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Megabytes to send to each member
    #[arg(long, default_value_t = 32)]
    megabytes: u32,
}

#[derive(Serialize, Deserialize)]
struct Timing {
    member: String,
    round_trip_ms: f64,
    megabytes_per_s: f64,
}

#[derive(Serialize)]
struct Timings {
    links: Vec<Timing>,
}

impl Job for Ping {
    const HUB: Role = Role::Party1;
    type Input = ();

    fn load(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn settings(&self, (): &(), settings: &mut Settings) {
        settings.set("--rounds", self.rounds).set("--megabytes", self.megabytes);
    }

    async fn run(&self, cx: &Context, (): (), endpoint: &Endpoint) -> Result<()> {
        let protocol = async |session: &Session| match session.me() {
            0 => self.time_all(session).await,
            _ => self.answer(session.link(0)).await,
        };
        let (links, stats) = cx.together(endpoint, protocol).await?;
        cx.report(&Timings { links }, stats)
    }

    fn run_clear(&self, _: &Context, _: Vec<()>) -> Result<()> {
        bail!("a dry run has no network to measure")
    }
}

impl Ping {
    async fn time_all(&self, session: &Session) -> Result<Vec<Timing>> {
        let mut timings = Vec::new();
        for link in session.links() {
            timings.push(self.time(link).await?);
        }
        session.links().iter().try_for_each(|link| link.send_value("timings", &timings))?;
        Ok(timings)
    }

    async fn time(&self, link: &Link) -> Result<Timing> {
        let started = Instant::now();
        for _ in 0..self.rounds {
            link.send("ping", Bytes::new())?;
            link.recv("pong", 0).await?;
        }
        let round_trip_ms = 1e3 * started.elapsed().as_secs_f64() / f64::from(self.rounds);
        let (block, started) = (Bytes::from(vec![0; MEGABYTE]), Instant::now());
        for _ in 0..self.megabytes {
            link.send("bulk", block.clone())?;
            link.flush().await?;
        }
        link.recv("pong", 0).await?;
        let megabytes_per_s = f64::from(self.megabytes) / started.elapsed().as_secs_f64();
        Ok(Timing { member: link.peer().into(), round_trip_ms, megabytes_per_s })
    }

    async fn answer(&self, hub: &Link) -> Result<Vec<Timing>> {
        for _ in 0..self.rounds {
            hub.recv("ping", 0).await?;
            hub.send("pong", Bytes::new())?;
        }
        for _ in 0..self.megabytes {
            hub.recv("bulk", MEGABYTE).await?;
        }
        hub.send("pong", Bytes::new())?;
        Ok(hub.recv_value("timings").await?)
    }
}

impl Report for Timings {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        writeln!(out, "{:20} {:>13} {:>8}", "member", "round trip ms", "MB/s")?;
        self.links.iter().try_for_each(|Timing { member, round_trip_ms, megabytes_per_s }| {
            let member = printable(member);
            writeln!(out, "{member:20} {round_trip_ms:13.3} {megabytes_per_s:8.0}")
        })
    }
}
