//! Disks that are full. A limit on the size of files stands in for one.

use super::stage::{Stage, WORKLOADS};
use crate::support::Scratch;

/// Standard error is a file too, so it goes through a pipe to a process without the limit.
fn with_room(kibibytes: u32, command: &str) -> String {
    format!("(trap '' XFSZ; ulimit -f {kibibytes}; {command}) 2>&1 | cat >&2")
}

#[test]
fn a_full_disk_is_noticed_before_any_job_starts() {
    let stage = Stage::new(&WORKLOADS[0], 3, 0);
    stage.scratch.write("result", "earlier");
    let before = stage.scratch.names();
    for workload in WORKLOADS {
        let job = workload.job;
        let command = format!("covigil local {job} --input absent --input absent --out result");
        stage.scratch.shell(&with_room(0, &command)).fails_with("cannot write result");
    }
    assert_eq!((stage.scratch.read("result"), stage.scratch.names()), ("earlier".into(), before));
}

#[test]
fn a_disk_that_fills_during_the_write_keeps_the_earlier_result() {
    let scratch = Scratch::new();
    scratch.write("result", "earlier");
    let job = format!("covigil local ping --rounds 1 --megabytes 0 {}", "--input x ".repeat(20));
    scratch.shell(&with_room(1, &format!("{job} --json --out result"))).fails_with("write result");
    assert_eq!(
        (scratch.read("result"), scratch.names()),
        ("earlier".into(), vec!["result".into()])
    );
}

#[test]
fn a_full_disk_leaves_no_half_made_key() {
    let scratch = Scratch::new();
    let keygen = "covigil keygen --name a --role org --out a.key";
    scratch.shell(&with_room(0, keygen)).fails_with("cannot write a.key");
    let init = format!("covigil init . --roles server{}", ",org".repeat(12));
    scratch.shell(&with_room(1, &init)).fails_with("cannot write ./consortium.toml");
    assert!(scratch.names().is_empty());
}
