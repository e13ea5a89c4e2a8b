//! A member's place on the network, from which it gathers sessions.

use std::net::SocketAddr;
use std::time::Duration;

use crate::agreement::{self, Terms};
use crate::consortium::check_address;
use crate::hub::Hub;
use crate::spoke::Spoke;
use crate::{Error, Membership, Result, Session, Settings};

/// Who must be there for a session to start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    /// Every member. One that disagrees, withdraws or is lost ends the job for all.
    Everyone,
    /// Everyone or, once `grace` has passed, whoever is there, provided that the pair is.
    /// The hub turns away a member that disagrees, and the others redial a hub that is lost.
    Whoever { grace: Duration },
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Where to listen or dial, instead of the consortium file's address.
    pub address: Option<String>,
    pub attendance: Attendance,
    /// How long a peer may be silent before it counts as lost. Peers send two heartbeats a second.
    pub silence: Duration,
    /// How long to wait for a session to gather; `None` waits for ever.
    pub patience: Option<Duration>,
}

impl Default for Options {
    fn default() -> Options {
        let silence = Duration::from_secs(20);
        Options { address: None, attendance: Attendance::Everyone, silence, patience: None }
    }
}

/// How long a TLS handshake and a greeting may take.
pub const GREETING_TIME: Duration = Duration::from_secs(10);
/// How long a member that gives up before a session keeps trying to tell the others.
pub const PARTING_TIME: Duration = Duration::from_millis(1200);

/// The hub's listener, or another member's way to the hub. It outlives the sessions it gathers.
pub struct Endpoint {
    membership: Membership,
    settings: Settings,
    options: Options,
    side: Side,
}

enum Side {
    Hub(Hub),
    Spoke(Spoke),
}

impl Endpoint {
    /// At the hub, binds the address. Nobody is let in or dialled until [`gather`](Self::gather).
    pub async fn open(membership: Membership, options: Options) -> Result<Endpoint> {
        let address = options.address.as_deref().unwrap_or(membership.consortium().address());
        check_address(address)?;
        let side = match membership.member().role.is_hub() {
            true => Side::Hub(Hub::bind(address, &membership, &options).await?),
            false => Side::Spoke(Spoke::new(address, &membership, &options)),
        };
        Ok(Endpoint { membership, settings: Settings::default(), options, side })
    }

    /// Gives the settings that every member must share, before the first gathering.
    pub fn with_settings(self, settings: Settings) -> Endpoint {
        Endpoint { settings, ..self }
    }

    pub fn membership(&self) -> &Membership {
        &self.membership
    }

    /// The address that the hub listens on.
    pub fn listening_on(&self) -> Option<SocketAddr> {
        match &self.side {
            Side::Hub(hub) => Some(hub.address()),
            Side::Spoke(_) => None,
        }
    }

    /// How many members are waiting at the hub for its next session. Zero elsewhere.
    pub fn newcomers(&self) -> usize {
        match &self.side {
            Side::Hub(hub) => hub.waiting(),
            Side::Spoke(_) => 0,
        }
    }

    /// Waits for the next session. `note` is called as it opens, for at most 8 KiB that every
    /// member can read with [`Session::note`].
    ///
    /// With [`Attendance::Whoever`] this fails only if the hub refuses this member's key or
    /// settings. Dropping the future is safe, but a dialling member loses its place.
    pub async fn gather(&self, note: &dyn Fn() -> Vec<u8>) -> Result<Session> {
        self.gather_with(&self.settings, note, &[]).await
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// As [`gather`](Self::gather), for a job that learns some settings late. They must be the
    /// same in every call. The hub keeps the members named in `left_out` waiting for the next.
    pub async fn gather_with(
        &self,
        settings: &Settings,
        note: &dyn Fn() -> Vec<u8>,
        left_out: &[String],
    ) -> Result<Session> {
        let Options { attendance, patience, .. } = self.options;
        let membership = &self.membership;
        let terms = Terms { membership, settings, attendance, note };
        loop {
            let session = match &self.side {
                Side::Hub(hub) => {
                    agreement::convene(hub.guests(settings, left_out).await?, &terms).await
                }
                Side::Spoke(spoke) => spoke.attend(&terms, patience).await,
            };
            match session {
                Err(error @ (Error::Lost { .. } | Error::Aborted { .. }))
                    if attendance != Attendance::Everyone =>
                {
                    tracing::warn!("{error}; trying again");
                    tokio::time::sleep(Duration::from_millis(250)).await;
                }
                outcome => return outcome,
            }
        }
    }

    /// Tells any members who are already waiting that this one will not come. `cause` must hold
    /// none of its data. Takes about a second at most.
    pub async fn withdraw(&self, cause: &str) {
        match &self.side {
            Side::Hub(hub) => {
                let member = self.membership.member().name.clone();
                hub.dismiss(&self.settings, Error::Aborted { member, cause: cause.into() }).await;
            }
            Side::Spoke(spoke) => spoke.withdraw(cause).await,
        }
    }

    /// Dials the hub once to try the keys and, if given, `settings`. The hub's job goes on
    /// whatever the outcome. At the hub there is nothing to try.
    pub async fn probe(&self, settings: Option<Settings>) -> Result<()> {
        match &self.side {
            Side::Hub(_) => Ok(()),
            Side::Spoke(spoke) => spoke.probe(settings).await,
        }
    }
}
