//! `covigil report`.

use serde_json::json;

use crate::support::Scratch;
use crate::tables::{FLOWS, flows_tree};

const HOSTILE: &str = "<script>alert('x')</script>";
const ESCAPED: &str = "&#60;script&#62;alert(&#39;x&#39;)&#60;/script&#62;";

/// The page, which must load nothing, run nothing and place everything.
fn page(scratch: &Scratch, flags: &str) -> String {
    scratch.run(&format!("covigil report --out page.html {flags}")).ok();
    let page = scratch.read("page.html");
    for unwanted in ["<script", "http:", "https:", "src=", "href=", "NaN", "inf"] {
        assert!(!page.contains(unwanted), "{unwanted} is in {page}");
    }
    page
}

#[track_caller]
fn assert_holds(page: &str, parts: &[&str]) {
    for part in parts {
        assert!(page.contains(part), "{part} is not in {page}");
    }
}

#[test]
fn draws_a_tree_and_how_well_it_does() {
    let scratch = Scratch::new();
    scratch.write("tree.json", flows_tree().to_string().replace("attack", HOSTILE));
    scratch.write("flows.csv", format!("{FLOWS}50,tcp,normal\n").replace("attack", HOSTILE));
    let page = page(&scratch, "--tree tree.json --input flows.csv");
    let leaf = format!("{ESCAPED} (75.0% of 8)");
    let figures = [
        "accuracy<b>80.00%</b>",
        "false positives<b>33.33%</b>",
        "area under the curve<b>0.8333</b>",
    ];
    assert_holds(&page, &[&leaf, "bytes &#60;= 10?", "<polyline"]);
    assert_holds(&page, &figures);
}

#[test]
fn draws_a_model() {
    let scratch = Scratch::new();
    let model = json!({
        "states": ["quiet", HOSTILE], "alarm": [HOSTILE], "start": [1, 0],
        "transition": [[0.99, 0.01], [0, 1]], "emission": [[1, 0], [0.5, 0.5]],
    });
    scratch.write("m.json", model.to_string());
    let alarm = format!("{ESCAPED} (alarm)");
    assert_holds(&page(&scratch, "--model m.json"), &[&alarm, "<td>100.0</td>", "for ever"]);
}

#[test]
fn draws_alarms_alike_from_a_document_and_from_lines() {
    let window = |start: u32, alarm: bool| {
        let time = format!("2024-01-31T{:02}:00:00Z", start / 60);
        let addresses = alarm.then(|| json!({"address": HOSTILE, "count": 7, "blocked": true}));
        json!({"stream": HOSTILE, "start": start, "slots": 60, "time": time, "alarm": alarm,
            "events": 7 * u8::from(alarm), "addresses": Vec::from_iter(addresses)})
    };
    let windows: Vec<_> = (0..5).map(|hour| window(60 * hour, hour == 1)).collect();
    let scratch = Scratch::new();
    scratch.write("document", json!({"windows": windows, "stats": {}}).to_string());
    scratch.write("lines", windows.iter().map(|each| format!("{each}\n")).collect::<String>());
    let drawn = page(&scratch, "--result document");
    assert_eq!(drawn, page(&scratch, "--result lines"));
    let second_fifth = "class=\"band\" d=\"M178.0 0.0H356.0";
    assert_holds(
        &drawn,
        &["windows<b>5</b>", "pooled alarms<b>1</b>", "Jan 31 05:00", second_fifth],
    );
    assert_holds(&drawn, &[&format!("<td>2024-01-31T01:00:00Z</td><td>{ESCAPED}</td>")]);
}

#[test]
fn draws_scores_over_own_counts() {
    let score = |start, score: Option<f64>| json!({"stream": "all", "start": start, "slots": 2, "log_likelihood": score});
    let scratch = Scratch::new();
    scratch.write("r.json", json!({"scores": [score(0, Some(-3.5)), score(2, None)]}).to_string());
    scratch.write("own.csv", "count,symbol\n0,0\n0,0\n500,5\nNA,NA\n");
    let page = page(&scratch, "--result r.json --input own.csv");
    let third_slot = "class=\"calm\" d=\"M445.0 0.0H667.5";
    assert_holds(&page, &["impossible<b>1</b>", "<td>-3.50</td>", ">500</text>", third_slot]);

    scratch.write("other.csv", "stream,symbol\nb,0\n");
    scratch.run("covigil report --result r.json --input other.csv").fails_with("no stream \"all\"");
    scratch.run("covigil report --result own.csv").fails_with("own.csv is not what score or watch");
}
