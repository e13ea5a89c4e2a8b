//! The member that listens: it waits until enough members are in its lobby.

use std::net::SocketAddr;
use std::sync::Mutex;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::door::{Door, Lobby};
use crate::endpoint::PARTING_TIME;
use crate::session::close_all;
use crate::{Attendance, Error, Link, Membership, Options, Result, Settings, lock};

pub struct Hub {
    address: SocketAddr,
    membership: Membership,
    options: Options,
    lobby: watch::Sender<Lobby>,
    /// The listener until the door opens, then the task that accepts from it.
    door: Mutex<(Option<TcpListener>, JoinSet<()>)>,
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
    pub async fn guests(
        &self,
        settings: &Settings,
        left_out: &[String],
    ) -> Result<Vec<(usize, Link)>> {
        let members = self.membership.consortium().members();
        let invited: Vec<_> =
            (1..members.len()).filter(|&at| !left_out.contains(&members[at].name)).collect();
        self.open_door(settings);
        let patience = self.options.patience.unwrap_or(Duration::MAX);
        let verdict = tokio::select! {
            verdict = self.quorum(&invited) => verdict,
            () = sleep(patience) => Some(Error::Absent(self.absent())),
            () = self.report_waiting() => None,
        };
        if let Some(verdict) = verdict {
            self.dismiss(settings, verdict.clone()).await;
            return Err(verdict);
        }
        Ok(self.take_from_lobby(|member| invited.contains(&member)))
    }

    /// Calls the job off, for those who are waiting and those who are just about to come.
    pub async fn dismiss(&self, settings: &Settings, verdict: Error) {
        self.lobby.send_modify(|lobby| lobby.verdict = Some(verdict.clone()));
        self.open_door(settings);
        let links: Vec<_> =
            self.take_from_lobby(|_| true).into_iter().map(|(_, link)| link).collect();
        links.iter().for_each(|link| drop(link.channel().run().fail(verdict.clone())));
        let mut lobby = self.lobby.subscribe();
        let all_told = lobby.wait_for(|lobby| lobby.seen.len() == self.expected());
        drop(timeout(PARTING_TIME, all_told).await);
        close_all(&links).await;
    }

    async fn quorum(&self, invited: &[usize]) -> Option<Error> {
        let mut lobby = self.lobby.subscribe();
        let is_settled = |lobby: &Lobby| {
            lobby.verdict.is_some() || invited.iter().all(|at| lobby.waiting.contains_key(at))
        };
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

    fn take_from_lobby(&self, is_taken: impl Fn(usize) -> bool) -> Vec<(usize, Link)> {
        let mut taken = Vec::new();
        self.lobby
            .send_modify(|lobby| taken.extend(lobby.waiting.extract_if(.., |&at, _| is_taken(at))));
        taken
    }

    fn open_door(&self, settings: &Settings) {
        let (listener, task) = &mut *lock(&self.door);
        if let Some(listener) = listener.take() {
            let door = Door::new(&self.membership, settings, &self.options, &self.lobby);
            task.spawn(door.accept(listener));
        }
    }
}
