//! `watch --follow`.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use covigil_ingest::time;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::trio::{JOB, MEMBERS, Watch, line, stop};
use super::{ATTACKER, heartbeat, json_lines};
use crate::support::{Fault, Process, Relay, Scratch, eventually};

fn get(member: &mut Process, path: &str) -> String {
    member.wait_for("and /health on ");
    let log = member.stderr();
    let address = log.split("and /health on ").nth(1).unwrap().lines().next().unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    let (mut server, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    write!(server, "GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").unwrap();
    server.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn it_follows_through_rotation_blocks_for_a_while_and_logs_no_secret() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    let mut members =
        MEMBERS.map(|name| watch.start(name, "--block-for 1h --metrics 0 --log-level trace"));
    for (window, strikes) in [(0, false), (1, true), (2, false), (3, false)] {
        MEMBERS.iter().for_each(|name| watch.log(name, window, strikes));
        members.iter_mut().for_each(|member| assert_eq!(line(member, window)["alarm"], strikes));
        assert_eq!(scratch.read("org1.nft").contains(ATTACKER), (1..=2).contains(&window));
        fs::rename(scratch.path("org1.log"), scratch.path("org1.log.1")).unwrap();
        scratch.write("party2.log", "");
    }
    assert!(get(&mut members[2], "/health").starts_with("HTTP/1.1 200"));
    let metrics = get(&mut members[2], "/metrics");
    for expected in ["members_connected 3\n", "pooled_alarms_total 1\n", "windows_sealed_total 4\n"]
    {
        assert!(metrics.contains(expected), "{metrics}");
    }
    for (name, member) in MEMBERS.into_iter().zip(members) {
        assert!(!member.stderr().contains(ATTACKER));
        assert_eq!(stop(member).len(), 4);
        assert_eq!(watch.alarms(name, "pooled"), [format!("1 pooled {ATTACKER}")]);
        let state = scratch.path(&format!("keys/{name}.watch")).metadata().unwrap();
        assert_eq!(state.permissions().mode() & 0o077, 0);
    }
}

#[test]
fn an_observer_that_is_down_late_or_frozen_is_absent_and_rejoins() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    let mut pair = ["party1", "party2"].map(|name| watch.start(name, "--grace 1s --silence 3s"));
    let mut absent_in = |window| {
        ["party1", "party2"].iter().for_each(|name| watch.log(name, window, true));
        line(&mut pair[0], window)["absent"].clone()
    };
    assert_eq!(absent_in(0), json!(["org1"]));
    let mut org = watch.start("org1", "");
    org.wait_for("watching with party1, party2, org1");
    assert_eq!(absent_in(1), json!(["org1"]));
    // It still learns of both windows, and blocks what it saw in them.
    (0..=2).for_each(|window| watch.log("org1", window, true));
    line(&mut org, 1);
    assert_eq!(
        watch.alarms("org1", "pooled"),
        [0, 1].map(|window| format!("{window} pooled {ATTACKER}"))
    );
    assert_eq!(absent_in(2), Value::Null);
    org.signal(libc::SIGSTOP);
    assert_eq!(absent_in(3), json!(["org1"]));
    org.signal(libc::SIGCONT);
    watch.log("org1", 3, false);
    assert_eq!(line(&mut org, 3)["alarm"], true);
}

#[test]
fn an_observer_that_fails_in_every_computation_holds_nobody_up() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    MEMBERS.iter().for_each(|name| watch.log(name, 0, true));
    let org = watch.start("org1", "");
    eventually("its own alarm", || {
        scratch.path("keys/org1.watch/reported.json").exists().then_some(())
    });
    stop(org);
    scratch.write("keys/org1.watch/window-0.json", "damaged");
    let pair = ["party1", "party2"].map(|name| watch.start(name, "--grace 1h"));
    for _ in 0..3 {
        watch.start("org1", "").wait().fails_with("window-0.json is damaged");
    }
    let _org = watch.start("org1", "");
    for mut member in pair {
        assert_eq!(line(&mut member, 0)["absent"], json!(["org1"]));
    }
}

#[test]
fn running_members_outlast_a_hub_that_comes_back_with_a_wrong_flag() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    let [hub, mut others @ ..] = MEMBERS.map(|name| watch.start(name, ""));
    others.iter_mut().for_each(|member| member.wait_for("watching with"));
    stop(hub);
    let hub = watch.start("party1", "--false-alarm-rate 0.01");
    others.iter_mut().for_each(|member| member.wait_for("trying until they agree"));
    // Time for each to try once more.
    std::thread::sleep(Duration::from_secs(4));
    assert_eq!(hub.stderr().matches("disagree").count(), 2, "{}", hub.stderr());
    stop(hub);
    let _hub = watch.start("party1", "");
    MEMBERS.iter().for_each(|name| watch.log(name, 0, true));
    others.iter_mut().for_each(|member| assert_eq!(line(member, 0)["alarm"], true));
}

#[test]
fn own_alarms_go_on_while_the_pair_is_cut_off_and_pooled_ones_catch_up() {
    let scratch = Scratch::new();
    let (watch, to) = (Watch::new(&scratch), "--to 2024-01-01T01:36Z");
    let relay = Relay::new(watch.group.address);
    let via_relay = format!("{to} --metrics 0 --connect {}", relay.address);
    let mut members = [("party1", to), ("party2", &via_relay), ("org1", to)]
        .map(|(name, flags)| watch.start(name, flags));
    members[1].wait_for("watching with");
    relay.strike(Fault::Cut);
    members[1].wait_for("carrying on");
    for window in 0..3 {
        MEMBERS.iter().for_each(|name| watch.log(name, window, true));
    }
    eventually("own alarms", || (watch.alarms("party2", "own").len() == 3).then_some(()));
    assert!(scratch.read("party2.nft").contains(ATTACKER));
    assert!(get(&mut members[1], "/health").starts_with("HTTP/1.1 503"));
    assert_eq!(members[1].stdout(), "");
    relay.mend();
    for (name, member) in MEMBERS.into_iter().zip(members) {
        assert_eq!(json_lines(member.wait().ok()).len(), 3);
        assert_eq!(watch.alarms(name, "pooled").len(), 3);
    }
}

/// `COVIGIL_KILLS` makes it longer.
#[test]
fn whoever_is_killed_whenever_each_window_is_released_once() {
    let windows: i64 = std::env::var("COVIGIL_KILLS").map_or(12, |kills| kills.parse().unwrap());
    let (scratch, mut rng) = (Scratch::new(), StdRng::seed_from_u64(4));
    let watch = Watch::new(&scratch);
    let mut members = MEMBERS.map(|name| watch.start(name, ""));
    let mut printed = [const { String::new() }; 3];
    for window in 0..windows {
        MEMBERS.iter().for_each(|name| watch.log(name, window, window % 2 == 1));
        let victim = window as usize % 3;
        // Each of these files marks a stage in the window's release.
        let stage = ["window", "outcome"][rng.random_range(0..2)];
        let sign =
            |stage| scratch.path(&format!("keys/party1.watch/{stage}-{window}.json")).exists();
        eventually(stage, || (sign(stage) || sign("outcome")).then_some(()));
        std::thread::sleep(Duration::from_micros(rng.random_range(0..30_000)));
        members[victim].signal(libc::SIGKILL);
        eventually("its end", || (!members[victim].is_running()).then_some(()));
        printed[victim] += &members[victim].stdout();
        members[victim] = watch.start(MEMBERS[victim], "");
    }
    MEMBERS.iter().for_each(|name| watch.log(name, windows, false));
    members.iter_mut().for_each(|member| drop(line(member, windows)));
    for ((name, member), printed) in MEMBERS.into_iter().zip(members).zip(printed) {
        let mut lines = json_lines(&printed);
        lines.extend(stop(member));
        // A kill between printing a line and recording that repeats the same line.
        lines.dedup();
        let found: Vec<_> = lines
            .iter()
            .map(|line| json!([line["start"], line["alarm"], line["events"]]))
            .collect();
        let strikes = |window| window % 2 == 1 && window < windows;
        let expected = (0..=windows)
            .map(|window| json!([32 * window, strikes(window), strikes(window).then_some(3)]));
        assert_eq!(found, Vec::from_iter(expected));
        let expected = (1..windows).step_by(2).map(|window| format!("{window} pooled {ATTACKER}"));
        assert_eq!(watch.alarms(name, "pooled"), Vec::from_iter(expected));
    }
}

#[test]
fn a_release_that_party1_did_not_record_is_reopened_or_skipped_but_never_recomputed() {
    for keeps_its_share in [true, false] {
        let scratch = Scratch::new();
        let watch = Watch::new(&scratch);
        let run = |to: &str| {
            MEMBERS
                .map(|name| watch.start(name, &format!("--to 2024-01-01T{to}Z")))
                .map(Process::wait)
        };
        MEMBERS.iter().for_each(|name| watch.log(name, 0, true));
        run("00:32").iter().for_each(|outcome| assert!(outcome.ok().contains("\"alarm\":true")));
        // Computed afresh, the first window would now be quiet.
        scratch.write("party1.log", heartbeat(2));
        let lost = ["outcome-0", "reported", "reading", "share"];
        for file in &lost[..4 - usize::from(keeps_its_share)] {
            fs::remove_file(scratch.path(&format!("keys/party1.watch/{file}.json"))).unwrap();
        }
        MEMBERS[1..].iter().for_each(|name| watch.log(name, 1, false));
        let [first, ..] = run("01:04");
        let found: Vec<_> = json_lines(first.ok())
            .iter()
            .map(|line| json!([line["start"], line["alarm"]]))
            .collect();
        assert_eq!(found, [json!([0, true]), json!([32, false])][usize::from(!keeps_its_share)..]);
    }
}

#[test]
fn symbols_from_a_pipe_and_a_file_give_what_the_back_test_does() {
    let scratch = Scratch::new();
    let rows =
        (0..100).map(|slot| format!("x,0\ny,{}\n", if (40..50).contains(&slot) { 3 } else { 0 }));
    scratch.write("s.csv", format!("stream,symbol\n{}", rows.collect::<String>()));
    let backtest =
        scratch.run("covigil local watch --model ssh --input s.csv --input s.csv --json").json();
    let follow = "covigil local watch --follow --model ssh --input s.csv --json --input";
    let mut local = scratch.spawn(&format!("{follow} -"));
    let mut pipe = local.stdin();
    pipe.write_all(scratch.read("s.csv").as_bytes()).unwrap();
    local.wait_for("\"stream\":\"y\",\"start\":64");
    let mut lines = stop(local);
    lines.sort_by_key(|line| line["stream"].to_string());
    assert_eq!(json!(lines), backtest["windows"]);
    assert_eq!(lines.iter().filter(|line| line["alarm"] == true).count(), 1);
}

#[test]
fn a_member_whose_log_starts_empty_does_not_join_at_its_first_line() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    scratch.write("party1.log", "");
    let mut hub = watch.group.spawn("party1", &format!("{JOB} --input party1.log --grace 1s"));
    let _second = watch.start("party2", "");
    hub.wait_for("joins when its first window ends");
    watch.log("party1", -1, false);
    let state = || fs::read_to_string(scratch.path("keys/party1.watch/reading.json")).unwrap();
    eventually("the line to be read", || state().contains("\"taken\":1").then_some(()));
    std::thread::sleep(Duration::from_secs(1));
    assert!(!hub.stderr().contains("party2 has connected"));
    ["party1", "party2"].iter().for_each(|name| watch.log(name, 0, true));
    assert_eq!(line(&mut hub, 0)["alarm"], true);
}

#[test]
fn a_pipes_first_line_does_not_make_overdue_windows_ready() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    let from = time::format((time::now() / 60 - 100) * 60);
    let job = format!(
        "watch --follow --json --model ssh --from {from} --buckets 1 --key-bits 2048 --grace 1s"
    );
    let mut hub = watch.group.spawn("party1", &format!("{job} --input party1.log"));
    let silence_ends = Instant::now() + Duration::from_secs(10);
    let mut second = watch.group.spawn("party2", &format!("{job} --input - --block-list b.nft"));
    hub.wait_for("watching with");
    let mut pipe = second.stdin();
    writeln!(pipe, "{} gate sshd[1]: Server listening", time::format(time::now())).unwrap();
    std::thread::sleep(Duration::from_secs(3));
    assert!(hub.stdout().is_empty() || Instant::now() > silence_ends);
    drop(pipe);
    assert_eq!(line(&mut hub, 0)["alarm"], false);
}
