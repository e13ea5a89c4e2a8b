//! `covigil local` leaves no child behind, however it ends.

use std::process::Command;

use crate::support::{Process, Scratch, eventually};

/// The id and name of each living process in the group that `leader` founded.
fn group_of(leader: u32) -> Vec<(i32, String)> {
    let table = Command::new("ps").args(["-A", "-o", "pgid=,stat=,pid=,args="]).output().unwrap();
    let table = String::from_utf8_lossy(&table.stdout);
    let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let living = rows.filter(|row| row[0] == leader.to_string() && !row[1].starts_with('Z'));
    living.map(|row| (row[2].parse().unwrap(), row[3].to_owned())).collect()
}

/// A job that would run for days, once its members are at work.
fn endless(scratch: &Scratch) -> Process {
    let job = "ping --rounds 4000000000 --input a --input b --input c --out result";
    let mut local =
        scratch.spawn_shell(&format!("TMPDIR=. exec covigil local {job} --log-level debug"));
    ["party2", "org1"].iter().for_each(|name| local.wait_for(&format!("{name} has connected")));
    assert_eq!(group_of(local.id()).len(), 4);
    local
}

fn signal(id: i32, signal: i32) {
    // SAFETY: `kill` touches no memory, and the id is of a process that this test started.
    unsafe { libc::kill(id, signal) };
}

fn member(local: &Process, name: &str) -> i32 {
    group_of(local.id()).into_iter().find(|member| member.1 == name).unwrap().0
}

#[test]
fn nothing_is_left_after_ctrl_c_a_stop_or_a_members_death() {
    type Ending = fn(&Process);
    let endings: [(Ending, &str); 4] = [
        (|local| signal(-(local.id() as i32), libc::SIGINT), "interrupted"),
        (|local| signal(local.id() as i32, libc::SIGTERM), "interrupted"),
        (|local| signal(member(local, "org1"), libc::SIGKILL), "lost org1"),
        (
            |local| {
                signal(member(local, "party2"), libc::SIGSTOP);
                signal(local.id() as i32, libc::SIGINT);
            },
            "interrupted",
        ),
    ];
    for (end, cause) in endings {
        let scratch = Scratch::new();
        let local = endless(&scratch);
        let leader = local.id();
        end(&local);
        local.wait().fails_with(cause);
        assert_eq!((group_of(leader), scratch.names()), (vec![], vec![]));
    }
}

#[test]
fn members_end_when_their_supervisor_is_killed() {
    let scratch = Scratch::new();
    let mut local = endless(&scratch);
    local.signal(libc::SIGKILL);
    eventually("the members to end", || group_of(local.id()).is_empty().then_some(()));
}
