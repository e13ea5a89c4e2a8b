//! Tables, mail, schemas and trees.

use std::fs;

use covigil::classifier::{DraftOptions, draft_schema, load_rows, rules};
use covigil_ingest::mail;
use covigil_tree::{Model, Predictor, Rows, Schema};

use super::fuzz;

const TABLE_SCHEMA: &str = r#"{"format": 1, "classes": ["a", "b"], "label": "y", "ignore": ["id"],
"columns": [{"name": "n", "cuts": [0, 1.5, 20], "missing": true},
{"name": "c", "categories": ["x", "y", "z"], "others": true}]}"#;

const MAIL_SCHEMA: &str = r#"{"classes": ["a", "b"], "mail": {"buckets": 16}}"#;

#[test]
fn a_table_that_gives_a_draft_loads_under_it() {
    let samples = [
        "n,c,y\n1,x,a\n2.5,\"y,\"\"\n\",b\n,z,a\ninf,?,b\n",
        "Title;;\r\n\r\n;n;c;y\r\n0;1.234,5;x;a\r\n1;-2,5;y;b\r\n",
        "1\tx\ta\n20\ty\tb\n3\tx\ta\n",
        "% note\n@relation r\n@attribute n real\n@attribute 'c' {x,'y z'}\n@attribute y {a,b}\n\
         @data\n1,x,a\n?,'y z',b\n{0 2, 2 b}\n",
    ];
    let folder = tempfile::tempdir().unwrap();
    let inputs = [folder.path().join("table")];
    fuzz(1000, &samples, |case| {
        fs::write(&inputs[0], case).unwrap();
        let label = if case.contains(&b'\t') { "3" } else { "y" };
        let options = DraftOptions { label: Some(label.into()), ..DraftOptions::default() };
        let Ok(schema) = draft_schema(&inputs, &options) else { return false };
        assert_eq!(Schema::from_json(&schema.to_json()).unwrap(), schema);
        let loaded = load_rows(&schema, &inputs[0]);
        // A guessed header may be guessed wrong.
        assert!(loaded.is_ok() || label == "3", "{loaded:?}");
        loaded.is_ok()
    });
}

#[test]
fn mail() {
    let samples = [
        "Subject: =?koi8-r?B?8NLJ18XU?= =?utf-8?Q?a=C3=A9_b?=\n folded\n\
         Content-Type: multipart/mixed; boundary=\"b\"; x*0*=utf-8''a%20; x*1=c (note)\n\n--b\n\
         Content-Type: text/html; charset=utf-16\nContent-Transfer-Encoding: base64\n\nPGI+aGk=\n\
         --b\nContent-Type: message/rfc822\n\nSubject: 免费\n\nbody\n--b--\n",
        "From a@example.org Mon Jan  4 10:00:00 2021\nContent-Type: text/html; charset=utf-7\n\
         Content-Transfer-Encoding: quoted-printable\n\n<p a=3D'1'>+AGE-&#115;&amp;<!-- c -->=\n\
         <style>s</style>\n\nFrom b@example.org Mon Jan  4 10:00:01 2021\nSubject: two\n\n",
    ];
    let folder = tempfile::tempdir().unwrap();
    let files = [mail::MailFile { path: folder.path().join("message"), class: None }];
    fuzz(1000, &samples, |case| {
        fs::write(&files[0].path, case).unwrap();
        let mut outcomes = Vec::new();
        let split = |text: &str| mail::for_each_word(text, |word| assert!(!word.is_empty()));
        mail::read(&files, split, |message| outcomes.push(message.is_ok()));
        assert!(!outcomes.is_empty(), "the file is neither read nor reported");
        !outcomes.contains(&false)
    });
}

#[test]
fn schemas() {
    let listed = r#"{"classes": ["a", "b"], "mail": {"vocabulary": ["free", "win"]}}"#;
    fuzz(3000, &[TABLE_SCHEMA, MAIL_SCHEMA, listed], |case| {
        let Ok(schema) = Schema::from_json(&String::from_utf8_lossy(case)) else { return false };
        assert_eq!(Rows::new(&schema).candidate_count(), schema.candidates().len());
        true
    });
}

#[test]
fn trees() {
    let single = r#"{"root": {"counts": {"a": 3, "b": 2}, "test": {"column": "n", "at_most": 1.5},
"yes": {"counts": {"a": 3}}, "no": {"counts": {"b": 2}}},"#;
    let boosted = r#"{"trees": [{"value": 0.25},
{"test": {"bucket": 3}, "yes": {"value": 1.5}, "no": {"value": -2}}],"#;
    let samples = [(single, TABLE_SCHEMA), (boosted, MAIL_SCHEMA)];
    fuzz(
        3000,
        &samples.map(|(trees, schema)| format!("{trees}\n\"schema\": {schema}}}")),
        |case| {
            let Ok(model) = Model::from_json(&String::from_utf8_lossy(case)) else { return false };
            let total: f64 = Predictor::new(&model).unwrap().probabilities(&[0]).iter().sum();
            assert!((total - 1.0).abs() < 1e-9 && !rules(&model, &Default::default()).is_empty());
            true
        },
    );
}
