//! `watch` and `calibrate`.

mod backtest;
mod daemon;
mod stored;
mod trio;

use std::fmt::Write;

use covigil_ingest::time;
use serde_json::Value;

/// 2024-01-01, and a window at the defaults.
const START: i64 = 1_704_067_200;
const WINDOW: i64 = 32 * 60;

const ATTACKER: &str = "203.0.113.66";

/// sshd's lines for one failed attempt from each source, at its minute of `window`.
fn attempts(window: i64, attempts: &[(i64, &str)]) -> String {
    let mut text = String::new();
    for (minute, source) in attempts {
        let time = time::format(START + window * WINDOW + 60 * minute);
        writeln!(text, "{time} gate sshd[{minute}]: Invalid user admin from {source} port 5")
            .unwrap();
    }
    text
}

/// A line that is no event, and shows that all before `window` has been logged.
fn heartbeat(window: i64) -> String {
    format!("{} gate sshd[1]: Server listening\n", time::format(START + window * WINDOW + 60))
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each line of an alarms file as its window, test and blocked addresses.
fn alarms(text: &str) -> Vec<String> {
    let describe = |alarm: Value| {
        let blocked =
            alarm["addresses"].as_array().unwrap().iter().filter(|it| it["blocked"] == true);
        let mut words = vec![(alarm["start"].as_i64().unwrap() / 32).to_string()];
        words.extend(
            [&alarm["test"]]
                .into_iter()
                .chain(blocked.map(|it| &it["address"]))
                .map(|word| word.as_str().unwrap().into()),
        );
        words.join(" ")
    };
    json_lines(text).into_iter().map(describe).collect()
}
