//! The public data sets, against the figures that their publishers give.

use std::path::PathBuf;

use covigil::classifier::{DraftOptions, draft_schema, load_rows};

use crate::support::{Scratch, repository};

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
