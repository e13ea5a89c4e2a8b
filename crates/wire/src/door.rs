//! The hub's open port: it lets members into a lobby, and turns everyone else away.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep, timeout};

use crate::endpoint::GREETING_TIME;
use crate::session::close_all;
use crate::{Attendance, Error, Link, Membership, Options, Settings, connection, hello, lock, tls};

/// Connections that have not shown a member's key yet. Past this, the oldest is dropped, so idle
/// ones can neither use up the hub's descriptors nor keep a member out.
const MAX_UNKNOWN: usize = 256;

#[derive(Default)]
pub struct Lobby {
    /// By their index in the consortium.
    pub waiting: BTreeMap<usize, Link>,
    /// Why the job is off. Those who still come are told.
    pub verdict: Option<Error>,
    /// The members who have come at all.
    pub seen: BTreeSet<usize>,
    /// What was last logged of each member since it was let in. Daemons try again and again.
    troubles: BTreeMap<usize, Error>,
}

pub struct Door {
    acceptor: tls::Acceptor,
    membership: Membership,
    settings: Settings,
    options: Options,
    lobby: watch::Sender<Lobby>,
    next_warning: Mutex<Instant>,
}

impl Door {
    pub fn new(
        membership: &Membership,
        settings: &Settings,
        options: &Options,
        lobby: &watch::Sender<Lobby>,
    ) -> Arc<Door> {
        let spokes = &membership.consortium().members()[1..];
        Arc::new(Door {
            acceptor: tls::Acceptor::new(membership.identity(), spokes),
            membership: membership.clone(),
            settings: settings.clone(),
            options: options.clone(),
            lobby: lobby.clone(),
            next_warning: Mutex::new(Instant::now()),
        })
    }

    pub async fn accept(self: Arc<Self>, listener: TcpListener) {
        let mut unknown = VecDeque::<AbortHandle>::new();
        loop {
            let accepted = listener.accept().await;
            unknown.retain(|task| !task.is_finished());
            if accepted.is_err() || unknown.len() >= MAX_UNKNOWN {
                unknown.pop_front().inspect(|oldest| oldest.abort());
            }
            match accepted {
                Ok((socket, from)) => {
                    let task = tokio::spawn(self.clone().identify(socket, from));
                    unknown.push_back(task.abort_handle());
                    // Lets handshakes under way advance during a flood.
                    tokio::task::yield_now().await;
                }
                Err(error) => {
                    self.warn(format_args!("cannot accept a connection: {error}"));
                    sleep(Duration::from_millis(10)).await;
                }
            }
        }
    }

    async fn identify(self: Arc<Self>, socket: TcpStream, from: SocketAddr) {
        match timeout(GREETING_TIME, self.acceptor.accept(socket)).await {
            Ok(Ok((stream, spoke))) => drop(tokio::spawn(self.admit(stream, spoke + 1))),
            Ok(Err(error)) if tls::is_unknown_key(&error) => {
                self.warn(format_args!("turned away {from}: its key is not a member's"));
            }
            Ok(Err(error)) => tracing::debug!("turned away {from}: {error}"),
            Err(_) => tracing::debug!("turned away {from}: it was idle"),
        }
    }

    async fn admit(self: Arc<Self>, stream: tls::Stream, index: usize) {
        let member = &self.membership.consortium().members()[index];
        let link = connection::open(stream, &member.name, self.options.silence);
        link.channel().belong_to_hub(&self.membership.member().name);
        let run = link.channel().run();
        let attendance = self.options.attendance;
        let greeting = hello::hear(&link, member, &self.membership, &self.settings, attendance);
        let greeting = match greeting.await {
            Ok(greeting) => greeting,
            Err(error) => return self.warn(format_args!("turned away: {}", run.fail(error))),
        };
        let verdict = self.lobby.borrow().verdict.clone();
        if let Some(error) = verdict.or(greeting.objection) {
            run.fail(error.clone());
            close_all(&[link]).await;
            if !greeting.is_probe {
                self.lobby.send_modify(|lobby| {
                    lobby.seen.insert(index);
                    self.trouble(lobby, index, error);
                });
            }
        } else if link.send_value("welcome", &()).is_ok() && !greeting.is_probe {
            self.seat(link, index).await;
        }
    }

    /// Keeps a member in the lobby until a session takes it or its connection ends.
    async fn seat(&self, link: Link, index: usize) {
        tracing::info!("{} has connected", link.peer());
        let channel = link.channel().clone();
        self.lobby.send_modify(|lobby| {
            lobby.seen.insert(index);
            lobby.troubles.remove(&index);
            // The earlier connection is most likely a dead one of the same member.
            if let Some(earlier) = lobby.waiting.insert(index, link) {
                let cause = "another process has connected with this member's key";
                earlier.channel().run().fail(Error::Refused(cause.into()));
            }
        });
        channel.ended().await;
        self.lobby.send_modify(|lobby| {
            if lobby.waiting.get(&index).is_some_and(|link| Arc::ptr_eq(link.channel(), &channel)) {
                lobby.waiting.remove(&index);
                self.trouble(lobby, index, channel.lose("it left before the job began"));
            }
        });
    }

    fn trouble(&self, lobby: &mut Lobby, index: usize, error: Error) {
        match self.options.attendance {
            Attendance::Everyone => drop(lobby.verdict.get_or_insert(error)),
            Attendance::Whoever { .. } => {
                if lobby.troubles.insert(index, error.clone()).as_ref() != Some(&error) {
                    tracing::warn!("{error}");
                }
            }
        }
    }

    /// At most ten a second, since outsiders can cause these.
    fn warn(&self, message: std::fmt::Arguments<'_>) {
        let mut next_warning = lock(&self.next_warning);
        if Instant::now() >= *next_warning {
            *next_warning = Instant::now() + Duration::from_millis(100);
            tracing::warn!("{message}");
        }
    }
}
