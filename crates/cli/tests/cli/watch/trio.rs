//! Three members who follow their logs. These are replayed, so no test waits for a clock.

use std::fs::File;
use std::io::Write;

use serde_json::Value;

use super::{ATTACKER, alarms, attempts, heartbeat, json_lines};
use crate::support::{Group, Process, Scratch};

pub const MEMBERS: [&str; 3] = ["party1", "party2", "org1"];

pub const JOB: &str =
    "watch --follow --replay --json --model ssh --from 2024-01-01 --buckets 1 --key-bits 2048";

/// Each member follows NAME.log and keeps NAME.alarms and NAME.nft.
pub struct Watch<'a> {
    scratch: &'a Scratch,
    pub group: Group,
}

impl<'a> Watch<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        MEMBERS.iter().for_each(|name| scratch.write(&format!("{name}.log"), heartbeat(0)));
        Self { scratch, group: Group::new(scratch, "party1,party2,org") }
    }

    pub fn start(&self, name: &str, flags: &str) -> Process {
        let files = format!("--input {name}.log --alarms {name}.alarms --block-list {name}.nft");
        let grace = if flags.contains("--grace") { "" } else { "--grace 100s" };
        self.group.spawn(name, &format!("{JOB} {files} {grace} {flags}"))
    }

    /// Finishes `window` in a member's log, with three attempts by the attacker if it `strikes`.
    pub fn log(&self, name: &str, window: i64, strikes: bool) {
        let events = if strikes {
            attempts(window, &[3, 9, 20].map(|minute| (minute, ATTACKER)))
        } else {
            String::new()
        };
        let file = File::options()
            .append(true)
            .create(true)
            .open(self.scratch.path(&format!("{name}.log")));
        file.unwrap().write_all((events + &heartbeat(window + 1)).as_bytes()).unwrap();
    }

    pub fn alarms(&self, name: &str, test: &str) -> Vec<String> {
        let all = alarms(&self.scratch.read(&format!("{name}.alarms")));
        all.into_iter().filter(|alarm| alarm.contains(test)).collect()
    }
}

/// Waits until a member has printed `window`, and returns its line.
pub fn line(member: &mut Process, window: i64) -> Value {
    member.wait_for(&format!("\"start\":{},", 32 * window));
    json_lines(&member.stdout()).into_iter().find(|line| line["start"] == 32 * window).unwrap()
}

pub fn stop(mut member: Process) -> Vec<Value> {
    member.signal(libc::SIGTERM);
    json_lines(member.wait().ok())
}
