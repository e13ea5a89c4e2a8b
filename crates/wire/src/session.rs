//! One run among a fixed set of members.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::run::Run;
use crate::{Error, Link, Member, Result, lock};

/// The pair exchanges the bulk of a job, so its link may run further ahead than the others.
const PAIR_WINDOW: u64 = 32 << 20;

/// What a job cost. Every member gets the same figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// From all being connected until keys and base OTs are ready.
    pub setup_s: f64,
    /// All the rest.
    pub online_s: f64,
    /// Sent by all members, with framing and before TLS.
    pub bytes: u64,
    /// The longest chain of messages that wait for each other.
    pub rounds: u64,
}

/// What the members settle before the job's first message.
#[derive(Default)]
pub struct Agreement {
    pub run_id: [u8; 32],
    pub secrets: Zeroizing<Vec<[u8; 32]>>,
    pub notes: Vec<Vec<u8>>,
}

/// One member's side of a run. The hub has a link to every member, the others only to the hub.
///
/// A failure on any link fails them all, and is passed on to every member.
pub struct Session {
    members: Vec<Member>,
    me: usize,
    links: Vec<Link>,
    run: Arc<Run>,
    agreement: Agreement,
    started: Instant,
    setup: OnceLock<Duration>,
}

impl Session {
    /// `links` lead to members 1, 2, ... at the hub, and to the hub elsewhere.
    pub(crate) fn new(members: Vec<Member>, me: usize, links: Vec<Link>) -> Session {
        let run = Arc::<Run>::default();
        links.iter().for_each(|link| link.channel().join(&run));
        if me <= 1 {
            links[0].channel().widen(PAIR_WINDOW);
        }
        let (agreement, started, setup) = (Agreement::default(), Instant::now(), OnceLock::new());
        Session { members, me, links, run, agreement, started, setup }
    }

    pub(crate) fn agreed(self, agreement: Agreement) -> Session {
        Session { agreement, ..self }
    }

    /// Those taking part, in the same order everywhere: the hub, the second of the pair, the rest.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// This member's index in [`members`](Self::members).
    pub fn me(&self) -> usize {
        self.me
    }

    /// # Panics
    /// Unless exactly one of this member and `member` is the hub.
    pub fn link(&self, member: usize) -> &Link {
        assert!((self.me == 0) != (member == 0), "no link from member {} to {member}", self.me);
        &self.links[member.saturating_sub(1)]
    }

    /// At the hub, the links to members 1, 2 and so on. Elsewhere, the one to the hub.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// At the hub, the links to the members outside the pair. Elsewhere, none.
    pub fn outer_links(&self) -> &[Link] {
        &self.links[1..]
    }

    /// A public value that is the same for all members and fresh for each session.
    pub fn run_id(&self) -> [u8; 32] {
        self.agreement.run_id
    }

    /// A secret of this session that only this member and `member` know.
    pub fn secret_with(&self, member: usize) -> [u8; 32] {
        self.agreement.secrets[member]
    }

    /// The public note that `member` gave when the session was gathered.
    pub fn note(&self, member: usize) -> &[u8] {
        &self.agreement.notes[member]
    }

    /// Gives everyone the hub's `payload` of `len` bytes. The others pass `None`.
    pub async fn broadcast(
        &self,
        step: &'static str,
        payload: Option<Bytes>,
        len: usize,
    ) -> Result<Bytes> {
        if self.me != 0 {
            return self.link(0).recv(step, len).await;
        }
        let payload = payload.expect("the hub supplies what is broadcast");
        self.links.iter().try_for_each(|link| link.send(step, payload.clone()))?;
        Ok(payload)
    }

    /// Passes what the pair has opened on to the other members. Both of the pair call this.
    pub fn announce(&self, step: &'static str, payload: impl Into<Bytes>) -> Result<()> {
        let payload = payload.into();
        self.outer_links().iter().try_for_each(|link| link.send(step, payload.clone()))
    }

    /// Ends `setup_s` and begins `online_s`. Only the first call counts.
    pub fn end_setup(&self) {
        self.setup.get_or_init(|| self.started.elapsed());
    }

    /// Waits until every member has done its part, and closes the links.
    pub async fn finish(&self) -> Result<Stats> {
        let mut elapsed = self.started.elapsed().as_secs_f64();
        let mut bytes = self.run.bytes_sent.load(Relaxed);
        let mut rounds = u64::from(self.run.depth.load(Relaxed));
        let stats = if self.me == 0 {
            for link in &self.links {
                let theirs: (f64, u64, u64) = link.recv_value("finish").await?;
                elapsed = elapsed.max(theirs.0);
                bytes = bytes.saturating_add(theirs.1);
                rounds = rounds.max(theirs.2);
            }
            let setup_s = self.setup.get().map_or(0.0, Duration::as_secs_f64);
            let stats = Stats { setup_s, online_s: elapsed - setup_s, bytes, rounds };
            self.links.iter().try_for_each(|link| link.send_value("stats", &stats))?;
            stats
        } else {
            self.link(0).send_value("finish", &(elapsed, bytes, rounds))?;
            self.link(0).recv_value("stats").await?
        };
        self.close().await;
        Ok(stats)
    }

    /// Ends the session and tells every member `cause`, which must hold none of this member's
    /// data. Does nothing if the session has already failed.
    pub fn abort(&self, cause: impl Into<String>) {
        let member = self.members[self.me].name.clone();
        self.run.fail(Error::Aborted { member, cause: cause.into() });
    }

    /// Ends the session because of `local_error`, whose text is never sent. If it stems from
    /// [`Link::misbehaved`], the members learn that error; otherwise only that this one failed.
    pub fn abandon(&self, local_error: &str) {
        let accusation = lock(&self.run.accusation).take();
        match accusation.filter(|error| local_error.contains(&error.to_string())) {
            Some(error) => drop(self.run.fail(error)),
            None => self.abort("it met an error of its own, which only its log shows"),
        }
    }

    /// Resolves when the session fails, with the first cause.
    pub fn failed(&self) -> impl Future<Output = Error> + Send + use<> {
        let run = self.run.clone();
        async move { run.failed().await }
    }

    /// Closes the links, and gives their last frames (an abort, say) a moment to arrive.
    /// A process that is about to exit calls this first.
    pub async fn close(&self) {
        close_all(&self.links).await;
    }
}

pub async fn close_all(links: &[Link]) {
    links.iter().for_each(|link| link.channel().close());
    let ended = futures::future::join_all(links.iter().map(|link| link.channel().ended()));
    // In memory the links have ended by now, and there may be no runtime to keep time.
    if !links.iter().all(|link| link.channel().has_ended()) {
        let _ = tokio::time::timeout(Duration::from_secs(2), ended).await;
    }
}
