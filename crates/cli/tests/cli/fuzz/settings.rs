//! Models and consortium files.

use covigil_hmm::Model;
use covigil_wire::{Consortium, Identity};

use super::fuzz;

fn key_file(role: &str, secret: &str) -> String {
    format!("format = 1\nname = \"{role}\"\nrole = \"{role}\"\nsecret = \"{secret}\"\n")
}

#[test]
fn models() {
    let trained = r#"{"model": {"start": [1], "transition": [[1]], "emission": [[0.5, 0.5]]}}"#;
    fuzz(3000, &[include_str!("../../../../../configs/ssh.json"), trained], |case| {
        let Ok(model) = Model::from_json(&String::from_utf8_lossy(case)) else { return false };
        for row in model.transition.iter().chain(&model.emission).chain([&model.start]) {
            assert!(row.iter().all(|&p| p >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9);
        }
        true
    });
}

#[test]
fn consortium_files() {
    let entry = |(role, digit): (&str, &str)| {
        Identity::parse(&key_file(role, &digit.repeat(64))).unwrap().member().entry()
    };
    let members = [("party1", "1"), ("party2", "2"), ("org", "3")].map(entry).join("\n");
    let file = format!("format = 1\naddress = \"[::1]:7400\"\n\n{members}");
    fuzz(3000, &[file], |case| {
        let parsed = Consortium::parse(&String::from_utf8_lossy(case));
        parsed.inspect(|consortium| assert!(!consortium.hub().name.is_empty())).is_ok()
    });
}
