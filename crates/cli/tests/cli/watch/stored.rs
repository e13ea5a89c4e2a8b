//! What `watch` and `calibrate` store must open in every later release.

use serde_json::json;

use super::ATTACKER;
use super::trio::{MEMBERS, Watch, line, stop};
use crate::support::Scratch;

/// Window 0 is reported, 1 waits for the pair, and 2 is still being filled.
const STATE_OF_FORMAT_1: [(&str, &str); 6] = [
    (
        "manifest",
        r#"{"format":1,"settings":[["job","watch"],["--from","2024-01-01T00:00:00Z"],["--slot","60"],
        ["--window","32"],["--buckets","1"],["the model's number of symbols","6"],
        ["--hash-key","digest 52480cdf900b13a4bd4c52db53557668"],
        ["--edges","[1.0, 2.0, 4.0, 8.0, 16.0]"]]}"#,
    ),
    ("outcome-0", r#"{"alarms":[0],"absent":[]}"#),
    (
        "reading",
        r#"{"position":{"head":"323032342d","inode":1,"modified":[1704071600,0],"taken":1},
        "shape":{"streams":["0"],"clock":[1704067200,60],"has_counts":true,"is_symbols":false},
        "is_understood":true,"has_counts":true,
        "survey":{"names":[],"rows":[],"longest":[],"has_returned":false},"cursors":[],
        "first":0,"next":2,"due":2,"latest":1704071580,
        "open":{"2":{"totals":{"3":1.0,"9":1.0},"sources":{"203.0.113.66":2.0}}}}"#,
    ),
    ("reported", r#"{"own":2,"pooled":1,"blocked":{"until":{"198.51.100.7":1704157440}}}"#),
    (
        "share",
        r#"{"mark":{"window":0,"run":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]},
        "shares":[1],"absent":[]}"#,
    ),
    (
        "window-1",
        r#"{"window":{"rest":0,"symbols":[[0,3,1],[0,9,1],[0,20,1]],"totals":[[0,3.0]],
        "sources":[[0,"203.0.113.66",3.0]]},"own_alarms":[0]}"#,
    ),
];

#[test]
fn state_of_format_1_resumes_where_it_stopped() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    let members = MEMBERS.map(|name| {
        for (file, text) in STATE_OF_FORMAT_1 {
            scratch.write(&format!("keys/{name}.watch/{file}.json"), text);
        }
        watch.log(name, 2, false);
        watch.start(name, "")
    });
    for (name, mut member) in MEMBERS.into_iter().zip(members) {
        line(&mut member, 2);
        let lines = stop(member);
        let found = lines.iter().map(|line| json!([line["start"], line["events"], line["alarm"]]));
        assert_eq!(Vec::from_iter(found), [json!([32, 3, true]), json!([64, 2, true])]);
        let blocked = scratch.read(&format!("{name}.nft"));
        assert!(blocked.contains(ATTACKER) && blocked.contains("198.51.100.7"));
    }
}

#[test]
fn thresholds_of_every_format_are_applied() {
    let scratch = Scratch::new();
    let model = r#"{"format":1,"states":["quiet","attack"],"alarm":["attack"],"start":[0.5,0.5],
        "transition":[[0.5,0.5],[0.5,0.5]],"emission":[[0.9,0.1],[0.5,0.5]]}"#;
    let common = r#""pooled":{"evidence":99.5,"breadth":2},"own":{"evidence":99.0},
        "alarms_per_day":2.0,"members":2,"streams":1,"window":32,"#;
    scratch.write("m.json", model);
    let window = |events: usize| "1,1\n".repeat(events) + &"0,0\n".repeat(32 - events);
    scratch.write("s.csv", format!("count,symbol\n{}{}", window(1), window(2)));
    let job = "covigil local watch --model m.json --thresholds t.json --input s.csv --input s.csv";
    for own in [r#""format":1,"#, r#""format":2,"slot_seconds":60,"edges":[1.0],"#] {
        scratch.write("t.json", format!(r#"{{{own}{common}"model":{model}}}"#));
        let windows = &scratch.run(&format!("{job} --engine clear --json")).json()["windows"];
        assert_eq!([&windows[0]["alarm"], &windows[1]["alarm"]], [false, true]);
    }
}

#[test]
fn state_that_does_not_fit_is_refused() {
    let scratch = Scratch::new();
    let watch = Watch::new(&scratch);
    let mut first = watch.start("org1", "--metrics 0");
    first.wait_for("serving");
    watch.start("org1", "").wait().fails_with("another watch is using");
    stop(first);
    watch.start("org1", "--slot 30s").wait().fails_with("--slot is 60 at first but 30 at present");
    scratch.write("keys/org1.watch/reading.json", "{");
    watch.start("org1", "").wait().fails_with("reading.json is damaged");
    scratch.write("keys/org1.watch/manifest.json", r#"{"format":2}"#);
    watch.start("org1", "").wait().fails_with("has format 2");
    scratch.write("party2.log", "hello\n");
    watch.start("party2", "").wait().fails_with("no line was recognised");
}
