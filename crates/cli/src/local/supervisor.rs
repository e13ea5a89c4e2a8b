//! Starts one process per member, and sees every one of them out.

use std::env;
use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use covigil_wire::{Consortium, Identity};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::sleep;

use super::Note;
use super::seat::{self, Seat};
use crate::job::Place;
use crate::progress::Progress;
use crate::{console, stop};

/// How long a member has to stop cleanly once it is asked to.
const NOTICE: Duration = Duration::from_secs(3);
/// How long the others have to find the cause of a failure that a member only heard of.
const INQUIRY: Duration = Duration::from_secs(2);

struct Failure {
    /// False if the member only learnt of another's failure.
    is_own: bool,
    message: String,
}

struct Supervisor<'a> {
    arguments: &'a [OsString],
    consortium: Consortium,
    progress: Progress,
    /// Any free port, until the hub says which it has got.
    hub: watch::Sender<SocketAddr>,
    is_stopping: watch::Sender<bool>,
}

pub async fn run(job: &'static str, places: &[Place], arguments: &[OsString]) -> Result<()> {
    let mut stop_requested = pin!(stop::requested().fuse());
    let keys = places.iter().map(|place| Identity::generate(&place.name, place.role));
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let any_port = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
    let members = keys.iter().map(|key| key.member().clone()).collect();
    let supervisor = Supervisor {
        arguments,
        consortium: Consortium::new(&any_port.to_string(), members)?,
        progress: Progress::new(job),
        hub: watch::Sender::new(any_port),
        is_stopping: watch::Sender::new(false),
    };
    let mut members: FuturesUnordered<_> = keys.iter().map(|key| supervisor.see(key)).collect();
    let (mut failures, mut was_interrupted) = (Vec::new(), false);
    loop {
        let is_inquiring = !failures.is_empty() && !*supervisor.is_stopping.borrow();
        tokio::select! {
            biased;
            () = &mut stop_requested => was_interrupted = true,
            () = sleep(INQUIRY), if is_inquiring => {}
            outcome = members.next() => {
                let Some(outcome) = outcome else { break };
                failures.extend(outcome.err());
                if !failures.iter().any(|failure| failure.is_own) {
                    continue;
                }
            }
        }
        supervisor.is_stopping.send_replace(true);
    }
    match failures.into_iter().min_by_key(|failure| !failure.is_own) {
        None => Ok(()),
        Some(_) if was_interrupted => Err(anyhow!("interrupted")),
        Some(failure) => Err(anyhow!(failure.message)),
    }
}

impl Supervisor<'_> {
    async fn see(&self, key: &Identity) -> Result<(), Failure> {
        let name = &key.member().name;
        let (mut hub, mut is_stopping) = (self.hub.subscribe(), self.is_stopping.subscribe());
        let mut stopping = pin!(is_stopping.wait_for(|&is_stopping| is_stopping).map(drop));
        if !key.member().role.is_hub() {
            tokio::select! {
                _ = hub.wait_for(|hub| hub.port() != 0) => {}
                () = &mut stopping => return Ok(()),
            }
        }
        let own = |message| Failure { is_own: true, message };
        let mut child = self.start(key).map_err(|error| own(format!("{error:#}")))?;
        let (id, logs) = (child.id(), child.stderr.take().expect("it is piped"));
        let dismissal = async {
            stopping.await;
            terminate(id);
            sleep(NOTICE).await;
        };
        let failure = tokio::select! {
            failure = self.listen(logs) => failure,
            () = dismissal => child.start_kill().ok().and(None),
        };
        match child.wait().await {
            Ok(status) if status.success() => Ok(()),
            status => Err(failure.unwrap_or_else(|| Failure {
                is_own: !*self.is_stopping.borrow(),
                message: status.map_or_else(
                    |error| format!("lost {name}: {error}"),
                    |status| format!("lost {name}: it ended with {status}"),
                ),
            })),
        }
    }

    fn start(&self, key: &Identity) -> Result<Child> {
        let name = &key.member().name;
        let seat = Seat {
            name: name.clone(),
            consortium: self.consortium.to_string(),
            key: key.to_secret_text().to_string(),
            hub: *self.hub.borrow(),
            supervisor: std::process::id(),
        };
        let mut command = Command::new(env::current_exe()?);
        command.arg0(name).args(self.arguments).env(seat::VARIABLE, serde_json::to_string(&seat)?);
        let child = command.stderr(Stdio::piped()).kill_on_drop(true).spawn();
        child.with_context(|| format!("cannot start {name}"))
    }

    /// Passes a member's logs on until it exits, and returns the failure that it reported.
    async fn listen(&self, logs: tokio::process::ChildStderr) -> Option<Failure> {
        let (mut lines, mut failure) = (BufReader::new(logs).split(b'\n'), None);
        while let Ok(Some(line)) = lines.next_segment().await {
            let line = String::from_utf8_lossy(&line);
            match Note::parse(&line) {
                Some(Note::Listening(address)) => drop(self.hub.send_replace(address)),
                Some(Note::Progress { done, total }) => self.progress.show(done, total),
                Some(Note::Failed { is_own, message }) => {
                    failure = Some(Failure { is_own, message });
                }
                None => console::say(&line),
            }
        }
        failure
    }
}

fn terminate(child: Option<u32>) {
    if let Some(id) = child {
        // SAFETY: `kill` touches no memory. The child has not been waited for, so the id is its own.
        unsafe { libc::kill(id as libc::pid_t, libc::SIGTERM) };
    }
}
