//! The public data sets, against the figures that their publishers give.

use std::path::PathBuf;

use covigil::classifier::{DraftOptions, draft_schema, load_rows};

use crate::support::{Group, Scratch, assert_close, repository};

fn data(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("COVIGIL_DATA").map_or(repository("../shared/data"), Into::into);
    let path = folder.join(name).canonicalize().ok();
    if path.is_none() {
        eprintln!("skipped: set COVIGIL_DATA to the public data");
    }
    path
}

/// The number of classes and of rows, and the rows of `class`.
fn census(input: PathBuf, label: Option<&str>, class: &str) -> [usize; 3] {
    let options = DraftOptions { label: label.map(Into::into), ..DraftOptions::default() };
    let schema = draft_schema(std::slice::from_ref(&input), &options).unwrap();
    let rows = load_rows(&schema, &input).unwrap();
    let of_class = (0..rows.len()).filter(|&row| schema.classes[rows.class(row)] == class);
    [schema.classes.len(), rows.len(), of_class.count()]
}

#[test]
fn every_row_of_the_tables_is_read() {
    for (file, label, class, expected) in [
        ("phishing-websites.arff", "Result", "-1", [2, 11_055, 4_898]),
        ("spambase.data", "58", "1", [2, 4_601, 1_813]),
        ("KDDTrain+_20Percent.txt.gz", "42", "normal", [22, 25_192, 13_449]),
        ("KDDTest+.arff.gz", "class", "normal", [2, 22_544, 9_711]),
    ] {
        let Some(path) = data(&format!("tables/{file}")) else { return };
        assert_eq!(census(path, Some(label), class), expected, "{file}");
    }
}

#[test]
fn every_message_of_spamassassin_is_read() {
    let Some(archive) = data("mail/spamassassin.tar.xz") else { return };
    let scratch = Scratch::new();
    scratch.shell(&format!("tar -xf '{}'", archive.display())).ok();
    assert_eq!(census(scratch.path("spamassassin"), None, "spam_2"), [5, 6_046, 1_396]);
}

#[test]
fn a_real_log_split_between_two_members_is_trained_on_and_scored() {
    let Some(log) = data("logs/sshd/OpenSSH_2k.log") else { return };
    let scratch = Scratch::new();
    // All lines of one connection carry its process number, and go to one member.
    for (member, digits) in [("a", "02468"), ("b", "13579")] {
        let range = "--from 2016-12-10T06:00:00Z --to 2016-12-10T12:00:00Z";
        let lines = format!("grep -E 'sshd\\[[0-9]*[{digits}]\\]' '{}'", log.display());
        scratch
            .shell(&format!("{lines} | covigil symbols --input - {range} --out {member}.csv"))
            .ok();
    }
    let group = Group::new(&scratch, "party1,party2");
    for (job, result, tolerance) in [
        ("train --model ssh --out trained.json", "model", 1e-5),
        ("score --model trained.json --window 60 --score-step 0", "scores", 1e-4),
    ] {
        let dry_run =
            format!("covigil local {job} --engine clear --input a.csv --input b.csv --json");
        let expected = scratch.run(&dry_run).json();
        let [a, b] = ["a", "b"].map(|member| format!("{job} --input {member}.csv --json"));
        for outcome in group.run([("party2", &b), ("party1", &a)]) {
            assert_close(&outcome.json()[result], &expected[result], tolerance);
        }
    }
}
