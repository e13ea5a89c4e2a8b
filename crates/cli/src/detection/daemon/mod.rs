//! `watch --follow`.
//!
//! The [`intake`] thread reads, stores and reports. The job's own thread meets the other members,
//! as [`chair`] or as [`guest`]. They share only the [`store`] and a [`status`].

mod chair;
mod flags;
mod guest;
mod intake;
mod journal;
mod meeting;
mod metrics;
mod outbox;
mod records;
mod sessions;
mod status;
mod store;
mod strikes;

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use covigil_ingest::follow::Shape;
use covigil_wire::Endpoint;
use tokio::sync::{oneshot, watch};

pub use self::flags::DaemonFlags;
use self::intake::Intake;
use self::outbox::{Outbox, Printing};
use self::records::Outcome;
use self::status::Status;
use self::store::Store;
use super::alerts::Alerts;
use super::flags::Watching;
use super::thresholds::{Sensitivity, Thresholds};
use crate::job::Context;
use crate::stop;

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
        Thresholds::new(&self.watching, &self.sensitivity, shape)
    }
}

/// Runs until the input ends, or a signal says to stop.
pub async fn run(
    flags: &DaemonFlags,
    cx: &Context,
    watching: Watching,
    sensitivity: Sensitivity,
    alerts: Alerts,
    endpoint: &Endpoint,
) -> Result<()> {
    let stop_requested = stop::requested();
    let (plan, store) = (flags.plan(cx, &watching, &alerts)?, flags.open_store(cx, &watching)?);
    let undecided = store.windows::<Outcome>()?.last().map_or(0, |last| last + 1);
    let status = watch::Sender::new(Status { undecided, ..Status::default() });
    let shared = Arc::new(Shared { watching, sensitivity, grace: flags.grace(), store, status });
    if let Some(address) = flags.metrics.filter(|_| cx.reports) {
        metrics::serve(address, shared.clone()).await?;
    }
    let printing = match (cx.reports, cx.sink.json) {
        (false, _) => Printing::Nothing,
        (true, false) => Printing::Table,
        (true, true) => Printing::Json,
    };
    let intake = Intake::new(shared.clone(), plan, Outbox::new(&shared, alerts, printing)?)?;
    let (tell_end, mut intake_end) = oneshot::channel();
    std::thread::spawn(move || tell_end.send(intake.run()));

    let session = RefCell::new(None);
    let finish = async {
        sessions::meet(cx, &shared, endpoint, &session).await?;
        shared.status.subscribe().wait_for(|status| status.unreported >= status.sealed.end).await?;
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
