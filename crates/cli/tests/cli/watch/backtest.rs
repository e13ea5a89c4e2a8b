//! On finished files.

use std::process::Command;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::{ATTACKER, alarms, attempts, heartbeat};
use crate::support::{Group, Scratch, repository};

const RANGE: &str = "--model ssh --from 2024-01-01 --to 2024-01-01T01:10Z";

/// Symbols files of 4 streams and 40 windows and a bit, with gaps and bursts. Returns their flags.
fn noisy_symbols(scratch: &Scratch, members: u64) -> String {
    let write = |member| {
        let (mut rng, mut text) =
            (StdRng::seed_from_u64(member), String::from("stream,count,symbol\n"));
        for (stream, rate) in [("a", 0.002), ("b", 0.01), ("c", 0.03), ("d", 0.1)] {
            for _ in 0..40 * 32 + 7 {
                let symbol = if rng.random_bool(rate) { rng.random_range(1..4) } else { 0 };
                text += &if rng.random_bool(0.1) {
                    format!("{stream},,\n")
                } else {
                    format!("{stream},{symbol},{symbol}\n")
                };
            }
        }
        scratch.write(&format!("{member}.csv"), text);
        format!(" --input {member}.csv")
    };
    (0..members).map(write).collect()
}

fn pooled_alarms(document: &Value) -> usize {
    document["windows"].as_array().unwrap().iter().filter(|window| window["alarm"] == true).count()
}

#[test]
fn calibration_keeps_its_budget_and_shares_match_the_dry_run() {
    let scratch = Scratch::new();
    let inputs = noisy_symbols(&scratch, 3);
    let run = |job: &str, engine: &str| {
        scratch
            .run(&format!("covigil local {job} --model ssh {inputs} --engine {engine} --json"))
            .json()
    };
    // 40 windows are 8/9 of a day, so this allows 20 alarms.
    let calibrate = "calibrate --alarms-per-day 22.5 --out t.json";
    assert_eq!(run(calibrate, "clear")["thresholds"], run(calibrate, "shares")["thresholds"]);
    for (watch, expected) in [("watch --thresholds t.json", 18..=20), ("watch", 40..=130)] {
        let (private, clear) = (run(watch, "shares"), run(watch, "clear"));
        assert_eq!(private["windows"], clear["windows"]);
        assert_eq!(private["windows"].as_array().unwrap().len(), 160);
        assert!(expected.contains(&pooled_alarms(&private)), "{}", pooled_alarms(&private));
    }
}

#[test]
fn calibration_warns_where_two_typos_would_alarm() {
    let scratch = Scratch::new();
    let busy: String = (0..45)
        .map(|window| attempts(window, &[3, 5, 7, 9].map(|minute| (minute, ATTACKER))))
        .collect();
    for (log, is_too_quiet) in [(heartbeat(0), true), (busy, false)] {
        scratch.write("a.log", log);
        let job = "calibrate --model ssh --from 2024-01-01 --to 2024-01-02 --engine clear";
        let outcome = scratch.run(&format!("covigil local {job} --input a.log --input a.log"));
        assert!(outcome.ok().contains("own alarm"));
        assert_eq!(outcome.stderr.contains("enough for the own alarm"), is_too_quiet);
    }
}

#[test]
fn the_attacker_is_blocked_but_no_bystander_and_no_friend() {
    let scratch = Scratch::new();
    let twice = [ATTACKER, "2001:db8:0:1::5", "192.0.2.9", "127.0.0.1"]
        .map(|source| [(3, source), (9, source)]);
    scratch
        .write("a.log", attempts(1, twice.as_flattened()) + &attempts(1, &[(5, "198.51.100.7")]));
    scratch.write("b.log", attempts(1, &[(4, "198.51.100.200")]));
    scratch.write("allow", "# the office\r\n192.0.2.0/24\r\n");
    let files = "--allow-list allow --alarms alarms --block-list block.nft";
    let watch =
        format!("covigil local watch {RANGE} --buckets 1 --input a.log --input b.log {files}");
    let document = scratch.run(&format!("{watch} --json")).json();
    let quiet = json!({"stream": "0", "start": 0, "slots": 32, "time": "2024-01-01T00:00:00Z", "alarm": false});
    assert_eq!(document["windows"][0], quiet);
    assert_eq!(document["windows"][1]["events"], 9);
    assert!(!document.to_string().contains("198.51.100.200"));
    let blocked = format!("{ATTACKER} 2001:db8:0:1::/64");
    assert_eq!(
        alarms(&scratch.read("alarms")),
        [format!("1 own {blocked}"), format!("1 pooled {blocked}")]
    );
    let listed: Vec<_> = scratch
        .read("block.nft")
        .lines()
        .filter(|line| line.starts_with(' '))
        .map(String::from)
        .collect();
    assert_eq!(listed, [format!("  {ATTACKER},"), "  2001:db8:0:1::/64,".into()]);

    // `-c` only checks, but even that needs nft and its privileges.
    let check = |file| {
        Command::new("nft")
            .arg("-cf")
            .arg(scratch.path(file))
            .output()
            .is_ok_and(|it| it.status.success())
    };
    scratch.write("control.nft", "add table inet covigil\n");
    if check("control.nft") {
        assert!(check("block.nft"))
    } else {
        eprintln!("skipped: nft cannot check here")
    }
}

#[test]
fn a_burst_at_one_member_of_twenty_is_caught_by_that_member() {
    let scratch = Scratch::new();
    scratch.write("hit.log", attempts(0, &[(7, ATTACKER); 20]) + &heartbeat(2));
    scratch.write("quiet.log", heartbeat(0));
    let inputs = format!("--input hit.log {}", "--input quiet.log ".repeat(19));
    scratch.run(&format!("covigil local watch {RANGE} --buckets 4 {inputs} --alarms alarms")).ok();
    assert_eq!(alarms(&scratch.read("alarms")), [format!("0 own {ATTACKER}")]);
}

#[test]
fn the_end_of_the_logs_is_tested_or_said_to_be_left_out() {
    let scratch = Scratch::new();
    scratch.write("a.log", heartbeat(0) + &attempts(1, &[(7, ATTACKER); 20]));
    let watch = "covigil local watch --engine clear --model ssh --input a.log --input a.log";
    let whole = scratch.run(watch);
    assert!(whole.ok().contains(ATTACKER) && whole.stderr.is_empty());
    let cut = scratch.run(&format!("{watch} --to 2024-01-01T00:50Z"));
    assert!(!cut.ok().contains(ATTACKER) && cut.stderr.contains("the last 17 slot(s)"));
}

#[test]
fn the_demo_ends_with_an_attacker_that_only_the_pool_catches() {
    let outcome =
        Scratch::new().shell(&format!("{} .", repository("scripts/demo-watch").display()));
    assert!(outcome.ok().ends_with("on all five block lists.\n"));
}

#[test]
fn members_must_agree_on_streams_and_slots_and_no_key_is_shown() {
    let scratch = Scratch::new();
    scratch.write("a.log", heartbeat(0));
    let (group, job) =
        (Group::new(&scratch, "party1,party2"), "watch --model ssh --input a.log --to 2024-01-02");
    let first = format!("{job} --from 2024-01-01 --hash-key sesame");
    let second = format!("{job} --from 2024-01-01T00:00:30Z --buckets 64");
    for outcome in group.run([("party1", &first), ("party2", &second)]) {
        for cause in ["--buckets is 1024", "--hash-key is digest", "00:00:30Z at party2"] {
            outcome.fails_with(cause);
        }
        assert!(!outcome.stderr.contains("sesame"));
    }
    group.run([("party1", job)])[0].fails_with("give --from and --to");
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let scratch = Scratch::new();
    scratch.write("a.log", heartbeat(0));
    scratch.write("old.json", r#"{"format": 3}"#);
    scratch.write(
        "doomed.json",
        r#"{"states":["a"],"alarm":["a"],"start":[1],"transition":[[1]],"emission":[[1]]}"#,
    );
    let run = |job: &str| {
        let model = if job.contains("--model") { "" } else { "--model ssh" };
        scratch.run(&format!("covigil local {job} {model} --from 2024-01-01 --to 2024-01-02 --buckets 2 --input a.log --input a.log"))
    };
    run("calibrate --engine clear --out t.json").ok();
    for (job, cause) in [
        ("watch --window 8", "shorter than --min-window 32"),
        ("watch --false-alarm-rate 0", "must be from 1e-9 to 0.5"),
        ("watch --edges 1,2", "makes 3 symbols, but the model has 6"),
        ("watch --model doomed.json", "always starts in an alarm state"),
        ("watch --thresholds old.json", "the file has format 3"),
        ("watch --thresholds t.json --window 64", "calibrated for --window 32"),
        ("watch --thresholds t.json --slot 30s", "calibrated for slots of 60 s, not 30 s"),
        ("watch --thresholds t.json --edges 2,3,4,5,6", "calibrated for the --edges [1.0, 2.0,"),
        ("watch --thresholds t.json --model paper", "for another model"),
        ("watch --alarms nowhere/alarms", "its folder does not exist"),
        ("calibrate --alarms-per-day 0.5", "too few"),
        ("calibrate --alarms-per-day 90", "every window alarm"),
    ] {
        run(job).fails_with(cause);
    }
}
