//! Mail, from `covigil schema` to `covigil predict`.

use covigil::classifier::{load_rows, read_schema};
use serde_json::json;

use crate::support::Scratch;
use crate::tables::initials;

/// Python's `zlib.crc32(b"pills") % 65536`.
const PILLS: u16 = 39218;

const ENVELOPE: &str = "From a@example.org Mon Jan  4 10:00:00 2021\n";

/// Two good messages in a Maildir, two bad ones in an mbox, and one file that is no message.
fn with_mail() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mail/ham/cur/1:2,S", "X-Note: pills\nSubject: lunch\n\nAt noon?\n");
    scratch.write("mail/ham/new/2", "Subject: minutes\n\nAttached.\n");
    scratch.write("mail/ham/new/3", b"\x89PNG\r\n");
    scratch.write("mail/ham/tmp/4", "Subject: half deliv");
    scratch.write("mail/ham/dovecot-uidlist", "3 V1 N4");
    let encoded = "Content-Transfer-Encoding: base64\n\nY2hlYXAgcGlsbHM=\n";
    scratch.write("mail/spam.mbox", format!("{ENVELOPE}Subject: PILLS\n\n\n{ENVELOPE}{encoded}"));
    let tree = json!({
        "trees": [{"value": -1}, {"test": {"bucket": PILLS}, "yes": {"value": 3}, "no": {"value": 0}}],
        "schema": {"classes": ["ham", "spam"], "mail": {"buckets": 65536}},
    });
    scratch.write("tree.json", tree.to_string());
    scratch
}

#[test]
fn predicts_each_message_and_reports_the_unreadable() {
    let outcome = with_mail().run("covigil predict --tree tree.json --input mail --json");
    let document = outcome.json();
    assert_eq!(initials(&document), "hhss");
    assert_eq!(document["predictions"][3]["item"], "mail/spam.mbox#2");
    let probability = document["predictions"][3]["probability"].as_f64().unwrap();
    assert!((probability - 0.880_797).abs() < 1e-6, "the logistic function of 2");
    assert_eq!(document["evaluation"]["accuracy"], 1.0);
    assert_eq!(document["unreadable"][0]["file"], "mail/ham/new/3");
    assert!(outcome.stderr.contains("1 of 5 messages could not be read"));
}

#[test]
fn predicts_one_message_from_standard_input() {
    let scratch = with_mail();
    let piped = |text: &str| {
        scratch.shell(&format!("printf '{text}' | covigil predict --tree tree.json --json"))
    };
    assert_eq!(initials(&piped("Subject: pills").json()), "s");
    piped("").fails_with("standard input: not a mail message");
}

#[test]
fn names_buckets_only_from_own_mail() {
    let scratch = with_mail();
    let unnamed = scratch.run("covigil show --tree tree.json");
    assert!(unnamed.ok().contains(&format!("if has a word of bucket {PILLS}: +3.0000")));
    let named = scratch.run("covigil show --tree tree.json --input mail");
    assert!(named.ok().contains(&format!("if has \"pills\" (bucket {PILLS}): +3.0000")));
}

#[test]
fn loads_mail_under_a_vocabulary() {
    let scratch = with_mail();
    scratch.write("words", "\u{feff}# agreed\r\nLunch\r\n\r\npills, cheap\r\nPILLS\r\n");
    scratch.run("covigil schema --input mail --vocabulary words --out s.json").ok();
    let rows = load_rows(&read_schema(&scratch.path("s.json")).unwrap(), &scratch.path("mail"));
    let rows = rows.unwrap();
    let rows: Vec<_> = (0..rows.len()).map(|row| (rows.class(row), rows.hits(row))).collect();
    assert_eq!(rows, [(0, &[0][..]), (0, &[]), (1, &[1]), (1, &[1, 2])]);

    scratch.write("s.json", scratch.read("s.json").replace("lunch", "Lunch"));
    let error = read_schema(&scratch.path("s.json")).unwrap_err();
    assert!(format!("{error:#}").contains("\"Lunch\" is not one word"));
}

#[test]
fn mail_outside_the_classes_is_refused_for_training() {
    let scratch = with_mail();
    scratch.run("covigil schema --input mail --out s.json").ok();
    let schema = read_schema(&scratch.path("s.json")).unwrap();
    let refusal = || load_rows(&schema, &scratch.path("mail")).unwrap_err().to_string();
    scratch.write("mail/sent/1", "Subject: hi\n");
    assert!(refusal().contains("\"sent\" is not among the schema's classes"));
    scratch.write("mail/loose", "Subject: hi\n");
    assert!(refusal().contains("loose has no class"));
}
