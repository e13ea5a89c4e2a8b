//! A member that `covigil local` has started, with the same command line as its own.

use std::net::SocketAddr;
use std::os::unix::process::parent_id;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, thread};

use anyhow::Result;
use covigil_wire::{Consortium, Identity, Membership, Options};
use serde::{Deserialize, Serialize};

use super::Note;
use crate::job::{Call, Job};
use crate::jobs::Action;
use crate::member::{Participant, take_part};

/// Holds a [`Seat`], so that throw-away keys never touch a disk.
pub const VARIABLE: &str = "COVIGIL_LOCAL_SEAT";

#[derive(Serialize, Deserialize)]
pub struct Seat {
    pub name: String,
    pub consortium: String,
    pub key: String,
    pub hub: SocketAddr,
    pub supervisor: u32,
}

/// This process's seat, if `covigil local` started it.
pub fn seat() -> Option<&'static Seat> {
    static SEAT: LazyLock<Option<Seat>> =
        LazyLock::new(|| serde_json::from_str(&env::var(VARIABLE).ok()?).ok());
    SEAT.as_ref()
}

impl Action for &Seat {
    fn apply<J: Job>(self, name: &'static str, call: &Call<J>) -> Result<()> {
        exit_with(self.supervisor);
        let consortium = Consortium::parse(&self.consortium)?;
        let membership = Membership::new(consortium, Identity::parse(&self.key)?)?;
        let place = super::places::<J>(&call.inputs)?.swap_remove(membership.index());
        let options = Options { address: Some(self.hub.to_string()), ..Options::default() };
        covigil_wire::block_on(async {
            let endpoint =
                Participant { membership, options, identity: None }.open(&call.job).await?;
            if let Some(address) = endpoint.listening_on() {
                Note::Listening(address).send();
            }
            take_part(name, call, place, endpoint).await
        })
    }
}

/// A supervisor that is killed outright cannot stop its members.
fn exit_with(supervisor: u32) {
    thread::spawn(move || {
        while parent_id() == supervisor {
            thread::sleep(Duration::from_millis(100));
        }
        std::process::exit(1);
    });
}
