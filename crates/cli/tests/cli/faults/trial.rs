//! One run of a job in which one thing goes wrong.

use std::time::{Duration, Instant};

use super::stage::Stage;
use crate::support::{Fault, Outcome, Process, Relay, eventually};

/// Past this many bytes on its link, the hub knows that a member has come.
pub const GREETING_BYTES: u64 = 2000;

#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    Signal(i32),
    Link(Fault),
}

pub const MISHAPS: [Mishap; 5] = [
    Mishap::Signal(libc::SIGKILL),
    Mishap::Signal(libc::SIGSTOP),
    Mishap::Link(Fault::Cut),
    Mishap::Link(Fault::Freeze),
    Mishap::Link(Fault::Corrupt),
];

impl Mishap {
    pub fn is_of_the_link(self) -> bool {
        matches!(self, Mishap::Link(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub victim: usize,
    pub mishap: Mishap,
    /// The bytes that cross the victim's link first, which picks the step. For the hub, the pair's.
    pub after: u64,
}

impl Trial {
    /// Checks how every member ends. Unless all were right, returns how long they took to stop.
    pub fn run(self, stage: &Stage) -> Option<Duration> {
        let relay = Relay::new(stage.group.address);
        let fault = if let Mishap::Link(fault) = self.mishap { fault } else { Fault::Freeze };
        relay.strike_after(self.after, fault);
        let mut members = self.start(stage, &relay);
        eventually("the fault", || {
            (relay.has_struck() || !members.iter_mut().any(Process::is_running)).then_some(())
        });
        let struck = Instant::now();
        let mut victim = members.remove(self.victim);
        if let Mishap::Signal(signal) = self.mishap {
            victim.signal(signal);
            relay.mend();
        }
        let mut outcomes: Vec<_> = members.into_iter().map(Process::wait).collect();
        let reaction = struck.elapsed();
        victim.signal(libc::SIGCONT);
        outcomes.insert(self.victim, victim.wait());
        outcomes
            .iter()
            .enumerate()
            .for_each(|(member, outcome)| self.check(stage, member, outcome));
        outcomes.iter().any(|outcome| !outcome.status.success()).then_some(reaction)
    }

    /// The member behind the relay comes last, so that the rest are there to be told.
    fn start(self, stage: &Stage, relay: &Relay) -> Vec<Process> {
        // A closed connection must be noticed as such, and not by the silence that follows.
        let closes =
            matches!(self.mishap, Mishap::Signal(libc::SIGKILL) | Mishap::Link(Fault::Cut));
        let mut flags = format!("--silence {}", if closes { "1h" } else { "2s" });
        if self.after < GREETING_BYTES {
            flags += " --wait 3s";
        }
        let relayed = self.victim.max(1);
        let direct = (0..stage.names.len()).filter(|&member| member != relayed);
        let mut members: Vec<_> =
            direct.clone().map(|member| stage.start(member, &flags)).collect();
        for member in direct.skip(1).filter(|_| self.after >= GREETING_BYTES) {
            members[0].wait_for(&format!("{} has connected", stage.names[member]));
        }
        let last = stage.start(relayed, &format!("{flags} --connect {}", relay.address));
        members.insert(relayed, last);
        members
    }

    fn check(self, stage: &Stage, member: usize, outcome: &Outcome) {
        let Some(code) = outcome.status.code() else {
            return assert_eq!(member, self.victim, "{self:?}: {outcome:?}");
        };
        stage.check_out(member, code == 0);
        if code == 0 {
            return;
        }
        let error = outcome.stderr.lines().last().unwrap_or_default();
        let blames = |culprit: usize| error.contains(&format!("lost {}", stage.names[culprit]));
        let is_clear = match member == self.victim {
            true => (0..stage.names.len()).any(blames),
            false => blames(self.victim),
        };
        let never_met = self.after < GREETING_BYTES && error.contains("gave up waiting for");
        let (job, name) = (stage.workload.job, &stage.names[member]);
        assert!(is_clear || never_met, "{self:?} in {job}; {name} said {}", outcome.stderr);
        assert!(code == 1 && outcome.stdout.is_empty(), "{outcome:?}");
    }
}
