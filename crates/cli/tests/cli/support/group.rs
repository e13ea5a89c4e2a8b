//! A consortium whose members are started one by one.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use super::{Outcome, Process, Scratch};

/// The keys and the consortium file are in `keys/`. Members are named as `covigil init` does.
pub struct Group {
    scratch: Scratch,
    pub address: SocketAddr,
}

impl Group {
    /// `roles` as in "party1,party2,org".
    pub fn new(scratch: &Scratch, roles: &str) -> Group {
        let address = free_address();
        scratch.run(&format!("covigil init keys --address {address} --roles {roles}")).ok();
        Group { scratch: scratch.clone(), address }
    }

    /// The flags that say who `member` is.
    pub fn flags(&self, member: &str) -> String {
        format!("--consortium keys/consortium.toml --identity keys/{member}.key")
    }

    /// Starts `member`, such as "party1" or "org2", on a job and its flags.
    pub fn spawn(&self, member: &str, job: &str) -> Process {
        let program = if member.starts_with("org") { "org" } else { member };
        self.scratch.spawn(&format!("{program} {} {job}", self.flags(member)))
    }

    /// Runs each member's job to its end.
    pub fn run<const N: usize>(&self, jobs: [(&str, &str); N]) -> [Outcome; N] {
        jobs.map(|(member, job)| self.spawn(member, job)).map(Process::wait)
    }
}

/// The ports lie below those that the system hands out, and on Linux each test process has a
/// loopback address of its own, so nothing takes the address before the hub does.
fn free_address() -> SocketAddr {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let own = Ipv4Addr::from(0x7f40_0000 | std::process::id());
    let host = if cfg!(target_os = "linux") { own } else { Ipv4Addr::LOCALHOST };
    let candidates =
        (0..1000).map(|_| SocketAddr::from((host, 20_000 + NEXT.fetch_add(1, Relaxed))));
    candidates.into_iter().find(|address| TcpListener::bind(address).is_ok()).unwrap()
}
