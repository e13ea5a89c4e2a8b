//! The daemon's flags.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use covigil_ingest::follow::Plan;
use covigil_ingest::text;
use covigil_wire::Settings;

use super::metrics;
use super::store::Store;
use crate::detection::alerts::Alerts;
use crate::detection::flags::Watching;
use crate::duration::whole_seconds;
use crate::job::Context;

#[derive(clap::Args)]
#[command(next_help_heading = "Daemon", about = None, long_about = None)]
pub struct DaemonFlags {
    /// Keep reading, through rotation and truncation, and report each window as it ends
    #[arg(long)]
    pub follow: bool,
    /// The private folder from which a restart resumes [default: the --identity file with .watch for .key]
    #[arg(long, value_name = "FOLDER")]
    pub state: Option<PathBuf>,
    /// How long party1 waits for an observer before it counts as absent
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = whole_seconds)]
    grace: i64,
    /// How long a window stays open for lines that are written late
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = whole_seconds)]
    settle: i64,
    /// End windows only as later lines arrive, never by the clock: for feeding in an old log
    #[arg(long, requires = "from")]
    replay: bool,
    /// Serve /metrics and /health on this port of loopback, or on ADDRESS:PORT
    #[arg(long, value_name = "PORT", value_parser = metrics::address)]
    pub(super) metrics: Option<SocketAddr>,
}

impl DaemonFlags {
    pub fn grace(&self) -> Duration {
        Duration::from_secs(self.grace as u64)
    }

    /// Refuses what can be seen to be wrong without reading.
    pub fn check(&self, cx: &Context) -> Result<()> {
        let input = cx.input()?;
        ensure!(
            cx.sink.out.is_none(),
            "--follow has no one result for --out; see --alarms and --block-list"
        );
        ensure!(
            input.extension().is_none_or(|end| end != "gz"),
            "a compressed file cannot be followed"
        );
        if !text::is_stdin(input) {
            let found = input.metadata().with_context(|| input.display().to_string())?;
            ensure!(!found.is_dir(), "{} is a folder", input.display());
        }
        Ok(())
    }

    pub(super) fn plan(&self, cx: &Context, watching: &Watching, alerts: &Alerts) -> Result<Plan> {
        let slotting = &watching.slotting;
        Ok(Plan {
            input: cx.input()?.into(),
            is_pipe: text::is_pipe(cx.input()?),
            options: slotting.options.clone(),
            layout: slotting.layout.clone(),
            extent: slotting.extent(watching.window as u32),
            has_start: slotting.from.is_some(),
            settle: self.settle,
            is_replay: self.replay,
            // Only a log has addresses.
            expects_log: alerts.is_blocking,
            symbol_count: watching.model.symbol_count(),
        })
    }

    pub(super) fn open_store(&self, cx: &Context, watching: &Watching) -> Result<Store> {
        let beside_key = || cx.identity.as_ref().map(|key| key.with_extension("watch"));
        let mut folder = self.state.clone().or_else(beside_key).context("give --state FOLDER")?;
        if cx.is_local {
            folder.push(&cx.name);
        }
        let mut settings = Settings::new("watch");
        settings.set("--window", watching.window);
        settings.set("the model's number of symbols", watching.model.symbol_count());
        watching.slotting.settings(&mut settings);
        Store::open(&folder, settings)
    }
}
