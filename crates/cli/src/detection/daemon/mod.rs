//! `watch --follow`.
//!
//! The [`intake`] thread reads, stores and reports. The job's own thread meets the other members,
//! as [`chair`] or as [`guest`]. They share only the [`store`] and a [`status`].

mod chair;
mod guest;
mod intake;
mod journal;
mod meeting;
mod metrics;
mod outbox;
mod status;
mod store;

use std::cell::RefCell;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use covigil_ingest::follow::{Plan, Shape};
use covigil_ingest::{text, time};
use covigil_wire::{Endpoint, Session, Settings};
use tokio::sync::{oneshot, watch};

use self::chair::Chair;
use self::intake::Intake;
use self::meeting::{Meeting, Standing};
use self::outbox::{Outbox, Printing};
use self::status::Status;
use self::store::{Held, Outcome, Store};
use super::alerts::Alerts;
use super::flags::Watching;
use super::log_flags::seconds;
use super::thresholds::{Sensitivity, Thresholds};
use crate::job::Context;
use crate::stop;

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
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = seconds)]
    grace: i64,
    /// How long a window stays open for lines that are written late
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = seconds)]
    settle: i64,
    /// End windows only as later lines arrive, never by the clock: for feeding in an old log
    #[arg(long, requires = "from")]
    replay: bool,
    /// Serve /metrics and /health on this port of loopback, or on ADDRESS:PORT
    #[arg(long, value_name = "PORT", value_parser = metrics::address)]
    metrics: Option<SocketAddr>,
}

/// What both threads use.
struct Shared {
    watching: Watching,
    sensitivity: Sensitivity,
    grace: Duration,
    store: Store,
    status: watch::Sender<Status>,
}

impl Shared {
    fn thresholds(&self, shape: &Shape) -> Result<Thresholds> {
        if !shape.is_symbols {
            self.watching.check_edges()?;
        }
        Ok(Thresholds::new(self.watching.detector(shape.has_counts)?, self.sensitivity.clone()))
    }
}

impl DaemonFlags {
    pub fn grace(&self) -> Duration {
        Duration::from_secs(self.grace as u64)
    }

    /// Refuses what can be seen to be wrong without reading.
    pub fn check(&self, cx: &Context) -> Result<()> {
        let input = cx.input()?;
        ensure!(
            cx.out.is_none(),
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

    fn plan(&self, cx: &Context, watching: &Watching) -> Result<Plan> {
        let slotting = &watching.slotting;
        Ok(Plan {
            input: cx.input()?.into(),
            options: slotting.options.clone(),
            layout: slotting.layout.clone(),
            extent: slotting.extent(watching.window as u32),
            has_start: slotting.from.is_some(),
            settle: self.settle,
            is_replay: self.replay,
            symbol_count: watching.model.symbol_count(),
        })
    }

    fn open_store(&self, cx: &Context, watching: &Watching) -> Result<Store> {
        let beside_key = || cx.identity.as_ref().map(|key| key.with_extension("watch"));
        let mut folder = self.state.clone().or_else(beside_key).context("give --state FOLDER")?;
        if cx.is_local {
            folder.push(&cx.name);
        }
        let (layout, mut settings) = (&watching.slotting.layout, Settings::new("watch"));
        settings.set("--from", time::format(layout.origin)).set("--slot", layout.slot_seconds);
        settings.set("--window", watching.window).set("--buckets", layout.stream_names().len());
        settings.set("the model's number of symbols", watching.model.symbol_count());
        layout.settings().iter().for_each(|(name, value)| _ = settings.set(name, value));
        Store::open(&folder, settings)
    }

    /// Runs until the input ends, or a signal says to stop.
    pub async fn run(
        &self,
        cx: &Context,
        watching: Watching,
        sensitivity: Sensitivity,
        alerts: Alerts,
        endpoint: &Endpoint,
    ) -> Result<()> {
        let stop_requested = stop::requested();
        let (plan, store) = (self.plan(cx, &watching)?, self.open_store(cx, &watching)?);
        let undecided = store.windows::<Outcome>()?.last().map_or(0, |last| last + 1);
        let status = watch::Sender::new(Status { undecided, ..Status::default() });
        let shared = Arc::new(Shared { watching, sensitivity, grace: self.grace(), store, status });
        if let Some(address) = self.metrics.filter(|_| cx.reports) {
            metrics::serve(address, shared.clone()).await?;
        }
        let printing = match (cx.reports, cx.json) {
            (false, _) => Printing::Nothing,
            (true, false) => Printing::Table,
            (true, true) => Printing::Json,
        };
        let intake = Intake::new(shared.clone(), plan, Outbox::new(&shared, alerts, printing)?)?;
        let (tell_end, mut intake_end) = oneshot::channel();
        std::thread::spawn(move || tell_end.send(intake.run()));

        let session = RefCell::new(None);
        let finish = async {
            meet(cx, &shared, endpoint, &session).await?;
            shared
                .status
                .subscribe()
                .wait_for(|status| status.unreported >= status.sealed.end)
                .await?;
            Ok(())
        };
        let outcome = tokio::select! {
            biased;
            () = stop_requested => Ok(()),
            failure = &mut intake_end => return failure?,
            outcome = finish => outcome,
        };
        shared.status.send_modify(|status| status.must_stop = true);
        if let Some(session) = session.take() {
            session.abort("it was asked to stop");
            session.close().await;
        }
        outcome.and(intake_end.await?)
    }
}

/// Joins one session after another until this member is done. `current` holds the one under way.
async fn meet(
    cx: &Context,
    shared: &Shared,
    endpoint: &Endpoint,
    current: &RefCell<Option<Arc<Session>>>,
) -> Result<()> {
    let mut status = shared.status.subscribe();
    let shape =
        status.wait_for(|status| status.shape.is_some() || status.has_ended).await?.shape.clone();
    let shape = shape.context("the input ended before its first window did")?;
    shared.sensitivity.warn_if_stale(cx.members, shape.streams.len());
    let (mut thresholds, mut settings) = (shared.thresholds(&shape)?, endpoint.settings().clone());
    shared.watching.shape_settings(&shape, &mut settings);
    loop {
        let held = shared.store.load::<Held>(None)?.map(|held| held.mark);
        let standing = Standing { wanted: shared.status.borrow().wanted(), held };
        let note = || serde_json::to_vec(&standing).expect("a standing is plain data");
        let session = tokio::select! {
            biased;
            _ = status.wait_for(Status::is_done) => return Ok(()),
            session = endpoint.gather_with(&settings, &note) => Arc::new(session?),
        };
        current.replace(Some(session.clone()));
        let outcome =
            take_part(shared, endpoint, &session, &mut thresholds, shape.streams.len()).await;
        shared.status.send_modify(|status| status.connected = 0);
        if let Err(error) = &outcome {
            session.abandon(&format!("{error:#}"));
        }
        session.close().await;
        current.take();
        match outcome {
            Err(error) if !error.is::<covigil_wire::Error>() => return Err(error),
            Err(error) if !shared.status.borrow().is_done() => {
                tracing::warn!("{error}; carrying on")
            }
            _ => {}
        }
    }
}

async fn take_part(
    shared: &Shared,
    endpoint: &Endpoint,
    session: &Session,
    thresholds: &mut Thresholds,
    streams: usize,
) -> Result<()> {
    let detector = thresholds.detector.clone();
    let meeting = Meeting::open(shared, session, &detector, streams).await?;
    let names: Vec<_> = session.members().iter().map(|member| member.name.as_str()).collect();
    tracing::info!("watching with {}", names.join(", "));
    shared.status.send_modify(|status| {
        (status.connected, status.sessions) = (names.len(), status.sessions + 1)
    });
    if session.me() != 0 {
        return guest::attend(&meeting).await;
    }
    tokio::select! {
        biased;
        outcome = Chair::new(&meeting, endpoint, thresholds).preside() => outcome,
        error = session.failed() => Err(error.into()),
    }
}
