//! What `party1` and the other members say to each other around each window.

use anyhow::Result;
use covigil_crypto::Prg;
use covigil_hmm::alarm::{Detector, Panel, Threshold};
use covigil_ingest::symbols::MISSING;
use covigil_wire::Session;
use serde::{Deserialize, Serialize};

use super::Shared;
use super::records::{Held, Mark, Outcome};
use crate::detection::history::slices;

/// Where a member stands as a session opens.
#[derive(Serialize, Deserialize)]
pub struct Standing {
    /// The first window whose outcome it wants.
    pub wanted: i64,
    pub held: Option<Mark>,
}

/// From `party1` to one member.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Answer with a [`Readiness`] within this many milliseconds.
    Muster { window: i64, patience: u64 },
    /// Add your symbols, or none if you were not ready. `party2` then keeps its share.
    Compute { window: i64 },
    /// To `party2`: store that share, unless you have, and send it.
    Open { window: i64 },
    /// The verdicts follow. Store them and say so.
    Learn { window: i64, absent: Vec<String> },
    /// Everyone knows all that has been decided, so a member that is done may leave.
    Rest,
    /// The session is over. Come back for the next.
    Adjourn,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Readiness {
    Ready,
    NotYet,
    /// The member began later, already knows the outcome, or has run out of input.
    Never,
}

/// One member's part in one session.
pub struct Meeting<'a> {
    pub shared: &'a Shared,
    pub session: &'a Session,
    pub streams: usize,
    panel: Panel<'a>,
}

impl<'a> Meeting<'a> {
    pub async fn open(
        shared: &'a Shared,
        session: &'a Session,
        detector: &'a Detector,
        streams: usize,
    ) -> Result<Self> {
        let panel = Panel::new(session, detector, Prg::from_os()).await?;
        Ok(Self { shared, session, streams, panel })
    }

    /// The pair's shares of the verdicts on `window`. Only `party1` needs the threshold.
    pub async fn compute(
        &self,
        window: i64,
        is_ready: bool,
        threshold: Option<Threshold>,
    ) -> Result<Held> {
        let sealed = is_ready.then(|| self.shared.store.sealed(window)).transpose()?;
        let (slots, mut shares) = (self.shared.watching.window, Vec::new());
        for streams in slices(self.streams, slots) {
            let mut symbols = Vec::new();
            match &sealed {
                Some(sealed) => sealed.window.write_symbols(streams, slots, &mut symbols),
                None => symbols.resize(streams.len() * slots, MISSING),
            }
            shares.extend(self.panel.judge(&symbols, threshold).await?);
        }
        Ok(Held { mark: Mark { window, run: self.session.run_id() }, shares, absent: Vec::new() })
    }

    pub fn record(&self, window: i64, verdicts: &[bool], absent: Vec<String>) -> Result<()> {
        let alarms =
            (0..).zip(verdicts).filter(|(_, alarm)| **alarm).map(|(stream, _)| stream).collect();
        self.shared.store.save(Some(window), &Outcome { alarms, absent })?;
        self.shared.status.send_modify(|status| status.undecided = window + 1);
        Ok(())
    }
}
