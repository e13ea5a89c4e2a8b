//! `score`, `train` and `decode`.

use serde_json::{Value, json};

use crate::support::{Group, Scratch, assert_close};

const BOTH: &str = "--input a.csv --input b.csv --key-bits 2048";

/// Each symbol gives the state away, so the likelihood is a plain product of transitions.
fn telling() -> Value {
    json!({
        "states": ["low", "high"],
        "start": [0.5, 0.5],
        "transition": [[0.9, 0.1], [0.2, 0.8]],
        "emission": [[1, 0], [0, 1]],
    })
}

/// `runs` of one symbol each, where "" is a missing one.
fn stream(name: &str, runs: &[(&str, usize)]) -> String {
    runs.iter().map(|(symbol, slots)| format!("{name},{symbol}\n").repeat(*slots)).collect()
}

/// Stream x is low for 40 slots and then high for 30. In stream y the members contradict each other.
fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("m.json", telling().to_string());
    let a = stream("x", &[("0", 40), ("", 30)]) + &stream("y", &[("0", 32)]);
    let b = stream("y", &[("1", 32)]) + &stream("x", &[("", 10), ("0", 30), ("1", 30)]);
    scratch.write("a.csv", format!("stream,symbol\n{a}"));
    scratch.write("b.csv", format!("stream,symbol\n{b}"));
    scratch
}

#[test]
fn windows_are_scored_and_a_short_last_one_joins_the_one_before() {
    let scratch = scratch();
    let first = 0.5f64.ln() + 31.0 * 0.9f64.ln();
    let second = 0.5f64.ln() + 7.0 * 0.9f64.ln() + 0.1f64.ln() + 29.0 * 0.8f64.ln();
    let expected = json!([
        {"stream": "x", "start": 0, "slots": 32, "log_likelihood": first},
        {"stream": "x", "start": 32, "slots": 38, "log_likelihood": second},
        {"stream": "y", "start": 0, "slots": 32, "log_likelihood": null},
    ]);
    let score = format!("covigil local score --model m.json {BOTH} --window 32");
    for engine in ["shares", "paillier", "clear"] {
        let document =
            scratch.run(&format!("{score} --engine {engine} --score-step 0 --json")).json();
        assert_close(&document["scores"], &expected, 1e-5);
    }
    let table = scratch.run(&score);
    let scores: Vec<_> =
        table.ok().lines().filter_map(|line| line.split(' ').next_back()).collect();
    assert_eq!(scores, ["log-likelihood", "-4", "-10.2", "impossible"]);
}

#[test]
fn a_trained_model_is_written_and_can_be_used() {
    let scratch = scratch();
    scratch.write("t.json", scratch.read("m.json"));
    let train = format!("covigil local train --model t.json {BOTH} --pseudocount 0 --json");
    let document =
        scratch.run(&format!("{train} --tolerance 1e-3 --freeze start --out t.json")).json();
    let mut expected = telling();
    expected["transition"] = json!([[39.0 / 40.0, 1.0 / 40.0], [0, 1]]);
    assert_close(&document, &json!({"model": expected, "iterations": 3}), 1e-6);
    assert_eq!(serde_json::from_str::<Value>(&scratch.read("t.json")).unwrap(), document["model"]);

    let document =
        scratch.run(&format!("covigil local decode --model t.json {BOTH} --json")).json();
    let path = [vec![0; 40], vec![1; 30]].concat();
    assert_eq!(
        document["paths"],
        json!([{"stream": "x", "path": path}, {"stream": "y", "path": null}])
    );
    assert_eq!(document["states"], json!(["low", "high"]));
}

#[test]
fn training_on_impossible_streams_alone_is_warned_of() {
    let scratch = scratch();
    let warns = || {
        let outcome = scratch.run(&format!("covigil local train --model m.json {BOTH}"));
        assert!(outcome.ok().contains("iterations: 10"));
        outcome.stderr.contains("no stream is possible")
    };
    assert!(!warns());
    scratch.write("a.csv", format!("stream,symbol\n{}", stream("y", &[("0", 32)])));
    scratch.write("b.csv", format!("stream,symbol\n{}", stream("y", &[("1", 32)])));
    assert!(warns());
}

#[test]
fn three_members_each_observe_through_their_own_emissions() {
    let scratch = scratch();
    scratch.write("swapped.json", r#"{"emission": [[0, 1], [1, 0]]}"#);
    scratch.write("blind.json", r#"{"emission": [[0.5, 0.25, 0.25], [0.5, 0.25, 0.25]]}"#);
    let own = "--emission m.json --emission swapped.json --emission blind.json --input b.csv";
    let score = format!("covigil local score --model m.json {BOTH} {own} --score-step 0 --json");
    let y = 0.5f64.ln() + 31.0 * 0.9f64.ln() + 32.0 * 0.25f64.ln();
    let expected = json!([{"log_likelihood": null}, {"log_likelihood": y}]);
    assert_close(&scratch.run(&score).json()["scores"], &expected, 1e-5);
}

#[test]
fn a_bad_job_is_refused_with_its_cause() {
    let scratch = scratch();
    scratch.write("range.csv", format!("stream,symbol\n{}", stream("x", &[("0", 40), ("2", 1)])));
    scratch.write("short.csv", format!("stream,symbol\n{}", stream("x", &[("0", 31)])));
    scratch.write("bad.json", telling().to_string().replace("0.9", "0.8"));
    for (job, cause) in [
        ("score --model bad.json", "row 1 of \"transition\" must sum to 1"),
        ("score --model m.json --input range.csv", "range.csv, line 42"),
        (
            "score --model m.json --input short.csv",
            "31 slots, a window shorter than --min-window 32",
        ),
        ("score --model m.json --window 8", "--window 8 is shorter than --min-window 32"),
        ("score --model m.json --scale 1e15", "could overflow"),
        ("score --model m.json --score-step=-1", "0 or more"),
        ("score --model m.json --emission m.json", "once for each --input"),
        ("train --model m.json --freeze hihg", "\"hihg\" is none of the states"),
        ("train --model m.json --freeze start,low,high", "leaves no row"),
        ("decode --model m.json --engine paillier", "no paillier engine"),
    ] {
        scratch.run(&format!("covigil local {job} {BOTH}")).fails_with(cause);
    }
    let small = "--input a.csv --input b.csv --engine paillier --key-bits";
    scratch.run(&format!("covigil local score --model m.json {small} 1024")).fails_with("too weak");
    let train = format!("covigil local train --model m.json {small} 64 --insecure-keys");
    scratch.run(&train).fails_with("a key of 64 bits is too small");
}

#[test]
fn members_with_different_settings_are_told_which() {
    let scratch = scratch();
    let group = Group::new(&scratch, "party1,party2");
    scratch.write("other.json", telling().to_string().replace("[0.2,0.8]", "[0.3,0.7]"));
    scratch.write("longer.csv", scratch.read("b.csv") + "y,1\n");
    scratch.write("renamed.csv", scratch.read("b.csv").replace("y,", "z,"));
    for (flags, cause) in [
        ("other.json --input b.csv", "the model's transition is"),
        (
            "m.json --input longer.csv",
            "stream length in slots is 70, 32 at party1 but 70, 33 at party2",
        ),
        ("m.json --input renamed.csv", "stream names is"),
        ("m.json --input b.csv --score-step 0", "--score-step is 0.1 at party1 but 0 at party2"),
        ("m.json --input b.csv --emission m.json", "--emission is not given at party1"),
    ] {
        let second = format!("score --model {flags}");
        let jobs = [("party2", &*second), ("party1", "score --model m.json --input a.csv")];
        group.run(jobs).iter().for_each(|outcome| outcome.fails_with(cause));
    }
}
