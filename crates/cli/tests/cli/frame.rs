//! What all jobs share: keys, the handshake, settings, `--out` and `check`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Group, Relay, Scratch};

const PING: &str = "ping --rounds 2 --megabytes 1";

#[test]
fn entries_from_keygen_make_a_consortium_file() {
    let scratch = Scratch::new();
    let mut file = format!("address = \"{}\"\n", Group::new(&scratch, "party1,party2").address);
    for (name, role) in [("isp-b", "party2"), ("isp-a", "Party1")] {
        let entry =
            scratch.run(&format!("covigil keygen --name {name} --role {role} --out {name}"));
        assert_eq!(entry.ok(), scratch.run(&format!("covigil keygen --show {name}")).ok());
        file += entry.ok();
    }
    scratch.write("c.toml", file);
    let second = scratch.spawn(&format!("party2 --consortium c.toml --identity isp-b {PING}"));
    let first = scratch.run(&format!("party1 {PING} --consortium c.toml --identity isp-a --json"));
    assert_eq!(first.json()["links"][0]["member"], "isp-b");
    assert!(second.wait().ok().contains("isp-b"));
}

#[test]
fn keys_are_private_and_never_overwritten() {
    let scratch = Scratch::new();
    scratch.shell("umask 0; covigil init d; covigil keygen --name a --role org --out a.key").ok();
    for key in ["d/party1.key", "d/party2.key", "a.key"] {
        assert_eq!(fs::metadata(scratch.path(key)).unwrap().permissions().mode() & 0o777, 0o600);
        let before = scratch.read(key);
        scratch.run("covigil init d").fails_with("already exists");
        scratch
            .run(&format!("covigil keygen --name b --role org --out {key}"))
            .fails_with("exists");
        scratch.run(&format!("covigil local ping --out {key}")).fails_with("never overwritten");
        assert_eq!(scratch.read(key), before);
    }
    scratch.run("covigil init e --roles party1,org").fails_with("0 party2");
    assert!(!scratch.path("e").exists());
}

#[test]
fn the_handshake_names_each_setting_that_differs_to_everyone() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2,org");
    let mut hub = group.spawn("party1", PING);
    let second = group.spawn("party2", PING);
    hub.wait_for("party2 has connected");
    let odd = group.spawn("org1", "ping --rounds 3 --megabytes 1 --key-bits 2048");
    for member in [hub, second, odd] {
        member.wait().fails_with(
            "--key-bits is 3072 at party1 but 2048 at org1; --rounds is 2 at party1 but 3 at org1",
        );
    }
}

#[test]
fn shared_flags_are_checked_before_any_connection() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2");
    for (flags, cause) in [
        ("--key-bits 1024", "too weak"),
        ("--engine clear", "only under `covigil local`"),
        ("--engine elgamal", "use shares, paillier or clear"),
        ("--out nowhere/result", "cannot write nowhere/result: its folder does not exist"),
        ("--out keys", "cannot write keys: it is a folder"),
        ("--listen 127.0.0.1:1", "use --connect"),
    ] {
        scratch
            .run(&format!("covigil check {} ping {flags}", group.flags("party2")))
            .fails_with(cause);
    }
}

#[test]
fn a_member_that_cannot_start_tells_those_who_wait() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2");
    let mut hub = group.spawn("party1", &format!("{PING} --log-level debug"));
    hub.wait_for("listening");
    group.spawn("party2", "ping --out secret-folder/x").wait().fails_with("secret-folder");
    let hub = hub.wait();
    hub.fails_with("party2 stopped the job");
    assert!(!hub.stderr.contains("secret-folder"));
}

#[test]
fn waiting_can_be_limited() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2,org");
    let [hub] = group.run([("party1", "ping --wait 1s")]);
    hub.fails_with("gave up waiting for party2, org1");
}

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2");
    scratch.write(
        "b.toml",
        "consortium = 'keys/consortium.toml'\nidentity = 'keys/party2.key'\n\
         key_bits = 2048\nrounds = 9\nmegabytes = 9\njson = true\n",
    );
    let hub = group.spawn("party1", &format!("{PING} --key-bits 2048"));
    let second = "COVIGIL_ROUNDS=2 COVIGIL_MEGABYTES=8 party2 --config b.toml ping --megabytes 1";
    assert!(scratch.shell(second).json()["stats"]["bytes"].as_u64().unwrap() > 1_000_000);
    hub.wait().ok();

    scratch.write("typo.toml", "round = 3");
    scratch.shell("COVIGIL_CONFIG=typo.toml party2 ping").fails_with("ping has no flag --round");
}

#[test]
fn check_leaves_a_waiting_job_alone() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2");
    let check = |member, job| scratch.run(&format!("covigil check {} {job}", group.flags(member)));
    assert!(check("party1", "").ok().contains("can listen"));
    check("party2", "").fails_with("cannot reach party1");
    check("party2", "--offline ping").ok();

    let mut hub = group.spawn("party1", &format!("{PING} --log-level debug"));
    hub.wait_for("listening");
    check("party2", "ping").fails_with("--rounds is 2 at party1 but 20 at party2");
    assert!(check("party2", PING).ok().contains("the same as at party1"));
    group.spawn("party2", PING).wait().ok();
    hub.wait().ok();
}

#[test]
fn out_replaces_a_file_through_its_link_and_keeps_its_mode() {
    let scratch = Scratch::new();
    scratch.shell("echo old > result; chmod 640 result; ln -s result link").ok();
    assert_eq!(scratch.run(&format!("covigil local {PING} --json --out link")).ok(), "");
    assert!(scratch.read("result").starts_with("{\"links\":"));
    assert_eq!(fs::metadata(scratch.path("result")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(scratch.names(), ["link", "result"]);
    assert!(
        scratch.run(&format!("covigil local {PING} --out /dev/stdout")).ok().contains("party2")
    );
}

#[test]
fn no_command_writes_over_a_file_that_it_reads() {
    let scratch = Scratch::new();
    scratch.shell("echo precious > f; ln -s f link").ok();
    for command in [
        "covigil symbols --input f --out ./f",
        "covigil schema --input other f --out f",
        "covigil predict --tree t --input f --out link",
        "covigil predict --tree f --out f",
        "covigil show --tree link --out f",
        "covigil report --result f --out f",
        "covigil local score --model f --out f",
        "covigil local tree --schema f --out f",
        "covigil local watch --model ssh --thresholds f --alarms f",
        "covigil local watch --model ssh --allow-list f --block-list f",
        "covigil local watch --model ssh --alarms new --block-list ./new",
        "party1 --consortium f ping --out f",
    ] {
        scratch.run(command).fails_with("would overwrite");
    }
    assert_eq!((scratch.read("f"), scratch.names().len()), ("precious\n".into(), 2));
}

#[test]
fn stats_count_what_crosses_the_network() {
    let scratch = Scratch::new();
    let group = Group::new(&scratch, "party1,party2");
    let relay = Relay::new(group.address);
    let second = format!("{PING} --json --connect {}", relay.address);
    let [_, second] = group.run([("party1", PING), ("party2", &second)]);
    let counted = second.json()["stats"]["bytes"].as_u64().unwrap();
    // TLS and heartbeats come on top.
    assert!((counted..counted + 50_000).contains(&relay.carried()));
}
