//! A session as `party2` and the observers see it: they do as `party1` says.

use std::time::Duration;

use anyhow::Result;
use covigil_hmm::alarm::verdicts;
use covigil_wire::Bytes;

use super::meeting::{Meeting, Order, Readiness};
use super::records::Held;
use super::status::Status;

/// Takes orders until the session is adjourned, or this member is done.
pub async fn attend(meeting: &Meeting<'_>) -> Result<()> {
    let Meeting { shared, session, streams, .. } = *meeting;
    let (hub, mut status) = (session.link(0), shared.status.subscribe());
    let mut stored: Option<Held> = shared.store.load(None)?;
    let (mut fresh, mut ready, mut may_leave) = (None, None, false);
    loop {
        let order = tokio::select! {
            biased;
            _ = status.wait_for(Status::is_done), if may_leave => return Ok(()),
            order = hub.recv_value("order") => order?,
        };
        may_leave =
            matches!(order, Order::Rest) || (may_leave && matches!(order, Order::Muster { .. }));
        match order {
            Order::Muster { window, patience } => {
                let is_known = |status: &Status| window < status.sealed.end || status.has_ended;
                let known = tokio::time::timeout(
                    Duration::from_millis(patience),
                    status.wait_for(is_known),
                );
                let answer = match known.await {
                    Ok(Ok(status)) if (status.wanted()..status.sealed.end).contains(&window) => {
                        Readiness::Ready
                    }
                    Ok(_) => Readiness::Never,
                    Err(_) => Readiness::NotYet,
                };
                ready = (answer == Readiness::Ready).then_some(window);
                hub.send_value("readiness", &answer)?;
            }
            Order::Compute { window } => {
                if stored.as_ref().is_some_and(|held| held.mark.window >= window) {
                    return Err(hub
                        .misbehaved("it asked for a window that has been released")
                        .into());
                }
                fresh = Some(meeting.compute(window, ready.take() == Some(window), None).await?);
            }
            Order::Open { window } => {
                if let Some(held) = fresh.take() {
                    shared.store.save(None, &held)?;
                    stored = Some(held);
                }
                let held = stored.as_ref().filter(|held| held.mark.window == window);
                let held = held.ok_or_else(|| {
                    hub.misbehaved("it asked for a share that was never computed")
                })?;
                verdicts::send_shares(hub, &held.shares)?;
            }
            Order::Learn { window, absent } => {
                meeting.record(window, &verdicts::receive(hub, streams).await?, absent)?;
                hub.send("stored", Bytes::new())?;
            }
            Order::Rest => {}
            Order::Adjourn => return Ok(()),
        }
    }
}
