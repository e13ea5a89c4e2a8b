//! The member that listens: it lets members into a lobby, and turns everyone else away.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, timeout};

use crate::endpoint::{GREETING_TIME, PARTING_TIME};
use crate::session::close_all;
use crate::{
    Attendance, Error, Link, Membership, Options, Result, Settings, connection, hello, lock, tls,
};

/// Connections that have not shown a member's key yet. Past this, the oldest is dropped, so idle
/// ones can neither use up the hub's descriptors nor keep a member out.
const MAX_UNKNOWN: usize = 256;

pub struct Hub {
    address: SocketAddr,
    membership: Membership,
    options: Options,
    lobby: watch::Sender<Lobby>,
    /// The listener until the door opens, then the task that accepts from it.
    door: Mutex<(Option<TcpListener>, JoinSet<()>)>,
}

#[derive(Default)]
struct Lobby {
    /// By their index in the consortium.
    waiting: BTreeMap<usize, Link>,
    /// Why the job is off. Those who still come are told.
    verdict: Option<Error>,
    /// The members who have come at all.
    seen: BTreeSet<usize>,
}

impl Hub {
    pub async fn bind(address: &str, membership: &Membership, options: &Options) -> Result<Hub> {
        let bound = TcpListener::bind(address).await.and_then(|l| Ok((l.local_addr()?, l)));
        let (address, listener) = bound.map_err(|cause| {
            let advice = "--listen gives another address, such as 0.0.0.0:PORT";
            Error::Setup(format!("cannot listen on {address}: {cause}; {advice}"))
        })?;
        tracing::debug!("listening on {address}");
        let (membership, options) = (membership.clone(), options.clone());
        let door = Mutex::new((Some(listener), JoinSet::new()));
        Ok(Hub { address, membership, options, lobby: watch::Sender::default(), door })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn waiting(&self) -> usize {
        self.lobby.borrow().waiting.len()
    }

    /// Waits until enough members are there, and takes them out of the lobby.
    pub async fn guests(&self, settings: &Settings) -> Result<Vec<(usize, Link)>> {
        self.open_door(settings);
        let patience = self.options.patience.unwrap_or(Duration::MAX);
        let verdict = tokio::select! {
            verdict = self.quorum() => verdict,
            () = sleep(patience) => Some(Error::Absent(self.absent())),
            () = self.report_waiting() => None,
        };
        if let Some(verdict) = verdict {
            self.dismiss(settings, verdict.clone()).await;
            return Err(verdict);
        }
        Ok(self.empty_lobby().into_iter().collect())
    }

    /// Calls the job off, for those who are waiting and those who are just about to come.
    pub async fn dismiss(&self, settings: &Settings, verdict: Error) {
        self.lobby.send_modify(|lobby| lobby.verdict = Some(verdict.clone()));
        self.open_door(settings);
        let links: Vec<_> = self.empty_lobby().into_values().collect();
        links.iter().for_each(|link| drop(link.channel().run().fail(verdict.clone())));
        let mut lobby = self.lobby.subscribe();
        let all_told = lobby.wait_for(|lobby| lobby.seen.len() == self.expected());
        drop(timeout(PARTING_TIME, all_told).await);
        close_all(&links).await;
    }

    async fn quorum(&self) -> Option<Error> {
        let mut lobby = self.lobby.subscribe();
        let is_settled =
            |lobby: &Lobby| lobby.verdict.is_some() || lobby.waiting.len() == self.expected();
        match self.options.attendance {
            Attendance::Everyone => drop(lobby.wait_for(is_settled).await),
            Attendance::Whoever { grace } => {
                drop(timeout(grace, lobby.wait_for(is_settled)).await);
                drop(lobby.wait_for(|lobby| lobby.waiting.contains_key(&1)).await);
            }
        }
        lobby.borrow().verdict.clone()
    }

    async fn report_waiting(&self) {
        sleep(Duration::from_secs(2)).await;
        loop {
            tracing::info!("waiting for {}", self.absent());
            sleep(Duration::from_secs(60)).await;
        }
    }

    fn expected(&self) -> usize {
        self.membership.consortium().members().len() - 1
    }

    fn absent(&self) -> String {
        let lobby = self.lobby.borrow();
        let members = self.membership.consortium().members().iter().enumerate().skip(1);
        let absent = members.filter(|(index, _)| !lobby.waiting.contains_key(index));
        absent.map(|(_, member)| member.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn empty_lobby(&self) -> BTreeMap<usize, Link> {
        let mut waiting = BTreeMap::new();
        self.lobby.send_modify(|lobby| waiting = std::mem::take(&mut lobby.waiting));
        waiting
    }

    fn open_door(&self, settings: &Settings) {
        let (listener, task) = &mut *lock(&self.door);
        if let Some(listener) = listener.take() {
            let spokes = &self.membership.consortium().members()[1..];
            let door = Door {
                acceptor: tls::Acceptor::new(self.membership.identity(), spokes),
                membership: self.membership.clone(),
                settings: settings.clone(),
                options: self.options.clone(),
                lobby: self.lobby.clone(),
                next_warning: Mutex::new(Instant::now()),
            };
            task.spawn(Arc::new(door).accept(listener));
        }
    }
}

struct Door {
    acceptor: tls::Acceptor,
    membership: Membership,
    settings: Settings,
    options: Options,
    lobby: watch::Sender<Lobby>,
    next_warning: Mutex<Instant>,
}

impl Door {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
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
                    self.trouble(lobby, error);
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
                self.trouble(lobby, channel.lose("it left before the job began"));
            }
        });
    }

    fn trouble(&self, lobby: &mut Lobby, error: Error) {
        match self.options.attendance {
            Attendance::Everyone => drop(lobby.verdict.get_or_insert(error)),
            Attendance::Whoever { .. } => self.warn(format_args!("{error}")),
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
