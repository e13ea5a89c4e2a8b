//! `party1`'s side of a session: it says which window comes next, and who counts as absent.

use std::time::{Duration, Instant};

use anyhow::Result;
use covigil_hmm::alarm::verdicts;
use covigil_wire::{Endpoint, Link};

use super::meeting::{Meeting, Order, Readiness, Standing};
use super::records::{Held, KEPT_OUTCOMES, Outcome};
use crate::detection::thresholds::Thresholds;

/// How often `party1` looks for newcomers while it waits for `party2`'s input.
const GLANCE: Duration = Duration::from_millis(200);

pub struct Chair<'a> {
    meeting: &'a Meeting<'a>,
    endpoint: &'a Endpoint,
    thresholds: &'a mut Thresholds,
    /// For each member, the first window whose outcome it lacks.
    wanted: Vec<i64>,
    /// The windows before this number share one grace period, which ends then.
    grace: (i64, Instant),
}

impl<'a> Chair<'a> {
    pub fn new(
        meeting: &'a Meeting<'a>,
        endpoint: &'a Endpoint,
        thresholds: &'a mut Thresholds,
    ) -> Self {
        Self {
            meeting,
            endpoint,
            thresholds,
            wanted: Vec::new(),
            grace: (i64::MIN, Instant::now()),
        }
    }

    /// Decides windows until a newcomer needs a new session, or there will be no more.
    pub async fn preside(mut self) -> Result<()> {
        let shared = self.meeting.shared;
        self.resume().await?;
        let (mut status, mut has_tried) = (shared.status.subscribe(), false);
        loop {
            let (window, sealed, is_done) = {
                let status = status.borrow_and_update();
                (status.wanted(), status.sealed.end, status.is_done())
            };
            // However often members come and go, each session gets one window done.
            if is_done || (has_tried && self.endpoint.newcomers() > 0) {
                return self.tell_all(&Order::Adjourn);
            }
            has_tried = true;
            if window >= sealed {
                tokio::time::timeout(GLANCE, status.changed()).await.ok();
            } else if let Some(readiness) = self.muster(window, sealed).await? {
                self.decide(window, &readiness).await?;
            }
        }
    }

    fn links(&self) -> impl Iterator<Item = &'a Link> + use<'a> {
        self.meeting.session.links().iter()
    }

    fn tell_all(&self, order: &Order) -> Result<()> {
        Ok(self.links().try_for_each(|link| link.send_value("order", order))?)
    }

    /// Finishes a release that a crash cut short, and tells members what they have missed.
    async fn resume(&mut self) -> Result<()> {
        let Meeting { shared, session, .. } = *self.meeting;
        let standing = |(link, member): (&Link, usize)| {
            serde_json::from_slice(session.note(member))
                .map_err(|_| link.misbehaved("its note is malformed"))
        };
        let standings: Vec<Standing> =
            self.links().zip(1..).map(standing).collect::<Result<_, _>>()?;
        self.wanted = standings.iter().map(|standing| standing.wanted).collect();
        let next = shared.status.borrow().wanted();
        if let Some(mark) = standings[0].held.filter(|mark| mark.window >= next) {
            match shared.store.load::<Held>(None)?.filter(|held| held.mark == mark) {
                Some(held) => self.open(held).await?,
                None => {
                    tracing::warn!(
                        "party2 has released windows that this state lacks; they are skipped"
                    );
                    shared
                        .status
                        .send_modify(|status| status.undecided = mark.window.saturating_add(1));
                }
            }
        }
        self.spread().await
    }

    /// Who has `window`; `None` while `party2`, which cannot be done without, is still reading.
    async fn muster(&mut self, window: i64, sealed: i64) -> Result<Option<Vec<Readiness>>> {
        let ask = async |link: &Link, patience: Duration| {
            link.send_value(
                "order",
                &Order::Muster { window, patience: patience.as_millis() as u64 },
            )?;
            link.recv_value::<Readiness>("readiness").await
        };
        let second = ask(self.meeting.session.link(1), GLANCE).await?;
        if second == Readiness::NotYet {
            return Ok(None);
        }
        if window >= self.grace.0 {
            self.grace = (sealed, Instant::now() + self.meeting.shared.grace);
        }
        let patience = self.grace.1.saturating_duration_since(Instant::now());
        let others = futures::future::try_join_all(
            self.meeting.session.outer_links().iter().map(|link| ask(link, patience)),
        );
        Ok(Some([second].into_iter().chain(others.await?).collect()))
    }

    async fn decide(&mut self, window: i64, readiness: &[Readiness]) -> Result<()> {
        let ready = self.links().zip(readiness).filter(|(_, answer)| **answer == Readiness::Ready);
        let present: Vec<_> = ready.map(|(link, _)| link.peer()).collect();
        let others = &self.endpoint.membership().consortium().members()[1..];
        let names = others.iter().map(|member| member.name.clone());
        let absent = names.filter(|name| !present.contains(&name.as_str())).collect();
        self.tell_all(&Order::Compute { window })?;
        let threshold = self.thresholds.pooled(1 + present.len());
        let held = Held { absent, ..self.meeting.compute(window, true, Some(threshold)).await? };
        self.meeting.shared.store.save(None, &held)?;
        self.open(held).await?;
        self.spread().await
    }

    async fn open(&self, held: Held) -> Result<()> {
        let (second, window) = (self.meeting.session.link(1), held.mark.window);
        second.send_value("order", &Order::Open { window })?;
        self.meeting.record(window, &verdicts::open(second, &held.shares).await?, held.absent)
    }

    /// Gives every member the stored outcomes that it lacks.
    async fn spread(&mut self) -> Result<()> {
        let undecided = self.meeting.shared.status.borrow().undecided;
        let oldest = self.wanted.iter().copied().min().unwrap_or(undecided);
        for window in oldest.max(undecided - KEPT_OUTCOMES)..undecided {
            let Some(Outcome { alarms, absent }) = self.meeting.shared.store.load(Some(window))?
            else {
                continue;
            };
            let mut bits = vec![false; self.meeting.streams];
            alarms.iter().for_each(|&stream| bits[stream as usize] = true);
            let order = Order::Learn { window, absent };
            let learners =
                || self.links().zip(&self.wanted).filter(|(_, wanted)| **wanted <= window);
            for (link, _) in learners() {
                link.send_value("order", &order)?;
                verdicts::send(link, &bits)?;
            }
            for (link, _) in learners() {
                link.recv("stored", 0).await?;
            }
        }
        self.wanted.iter_mut().for_each(|wanted| *wanted = undecided.max(*wanted));
        self.tell_all(&Order::Rest)
    }
}
