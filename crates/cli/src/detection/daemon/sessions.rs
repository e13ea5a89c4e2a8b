//! Joining one session after another, whoever comes and goes.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use covigil_wire::{Endpoint, Error, Session};

use super::chair::Chair;
use super::meeting::{Meeting, Standing};
use super::records::Held;
use super::status::Status;
use super::strikes::Strikes;
use super::{Shared, guest};
use crate::detection::thresholds::Thresholds;
use crate::job::Context;

const PAUSE_AFTER_OBJECTION: Duration = Duration::from_secs(3);

/// Joins one session after another until this member is done. `current` holds the one under way.
pub async fn meet(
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
    let (mut strikes, mut last_objection) = (Strikes::default(), None);
    loop {
        let left_out = strikes.left_out(&shared.status.borrow());
        let held = shared.store.load::<Held>(None)?.map(|held| held.mark);
        let standing = Standing { wanted: shared.status.borrow().wanted(), held };
        let note = || serde_json::to_vec(&standing).expect("a standing is plain data");
        let gathered = tokio::select! {
            biased;
            _ = status.wait_for(Status::is_done) => return Ok(()),
            gathered = endpoint.gather_with(&settings, &note, &left_out) => gathered,
        };
        let session = match gathered {
            // These settings have worked, so it is the hub's that changed. Own alarms must go on.
            Err(error @ Error::Incompatible { .. }) if shared.status.borrow().sessions > 0 => {
                if last_objection.replace(error.clone()).as_ref() != Some(&error) {
                    tracing::warn!("{error}; trying until they agree");
                }
                tokio::time::sleep(PAUSE_AFTER_OBJECTION).await;
                continue;
            }
            gathered => Arc::new(gathered?),
        };
        last_objection = None;
        current.replace(Some(session.clone()));
        let outcome =
            take_part(shared, endpoint, &session, &mut thresholds, shape.streams.len()).await;
        shared.status.send_modify(|status| status.connected = 0);
        if let Err(error) = &outcome {
            session.abandon(&format!("{error:#}"));
        }
        session.close().await;
        current.take();
        if let Err(error) = outcome {
            let (error, status) = (error.downcast::<Error>()?, shared.status.borrow());
            strikes.count(&error, &session, &status);
            if !status.is_done() {
                tracing::warn!("{error}; carrying on");
            }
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
