//! The `tree` job, between real processes.

use serde_json::json;

use crate::support::{Group, Scratch};

const TABLES: &str = "--input a.csv --input b.csv --input c.csv --label class";

/// Alone, nobody can learn that SSH with many packets is an attack: `a` has no attacks, `b`
/// only attacks, and `c` no SSH traffic.
fn tables() -> Scratch {
    let scratch = Scratch::new();
    let file = |rows: &[(&str, usize)]| {
        let rows: String =
            rows.iter().map(|(row, times)| format!("{row}\n").repeat(*times)).collect();
        format!("service,packets,class\n{rows}")
    };
    scratch.write("a.csv", file(&[("ssh,3,normal", 12), ("web,3,normal", 5)]));
    scratch.write("b.csv", file(&[("ssh,900,attack", 14)]));
    scratch.write("c.csv", file(&[("web,900,normal", 20)]));
    scratch
}

fn mail() -> Scratch {
    let scratch = Scratch::new();
    for (org, number) in (1..=3).flat_map(|org| (0..12).map(move |number| (org, number))) {
        let (class, word) = if number < 6 { ("spam", "lottery") } else { ("ham", "hello") };
        // A perfect sign of good mail, but each member has its own.
        let private = if class == "ham" { format!("project{org}") } else { String::new() };
        let message = format!("Subject: hello\n\n{word} {private}\n");
        scratch.write(&format!("org{org}/{class}/{number}.eml"), message);
    }
    scratch
}

#[test]
fn every_engine_grows_the_tree_that_no_member_could() {
    let scratch = tables();
    let counts = |normal: u64, attack: u64| json!({"normal": normal, "attack": attack});
    for engine in ["clear", "shares", "elgamal"] {
        let line = format!("covigil local tree {TABLES} --engine {engine} --json --out tree.json");
        let document = scratch.run(&line).json();
        let root = &document["tree"]["root"];
        assert_eq!(root["counts"], counts(37, 14));
        assert_eq!(root["test"], json!({"column": "service", "equals": "ssh"}));
        assert_eq!(root["no"], json!({"counts": counts(25, 0)}));
        assert_eq!(root["yes"]["test"]["column"], "packets");
        assert_eq!(root["yes"]["no"], json!({"counts": counts(0, 14)}));
        let predicted = scratch.run("covigil predict --tree tree.json --input b.csv --json").json();
        assert_eq!(predicted["predictions"][0]["class"], "attack");
    }
}

#[test]
fn members_started_apart_get_the_same_boosted_trees() {
    let scratch = tables();
    scratch.run(&format!("covigil schema {TABLES} --out schema.json")).ok();
    let job = "tree --schema schema.json --boost 3 --json";
    let [a, b, c] = ["a", "b", "c"].map(|org| format!("{job} --input {org}.csv"));
    let group = Group::new(&scratch, "server,org,org,org");
    let outcomes = group.run([("org3", &c), ("org1", &a), ("server", job), ("org2", &b)]);
    let clear =
        scratch.run(&format!("covigil local tree {TABLES} --boost 3 --engine clear --json"));
    for outcome in outcomes {
        assert_eq!(outcome.json()["tree"], clear.json()["tree"]);
        assert!(!outcome.stdout.contains("counts"));
    }
    assert_eq!(clear.json()["tree"]["trees"].as_array().map(Vec::len), Some(3));
}

#[test]
fn only_words_that_members_have_in_common_pass_the_screening() {
    let line = "covigil local tree --input org1 --input org2 --input org3 --min-leaf 2 --json";
    let document = mail().run(line).json();
    // zlib.crc32(b"lottery") % 65536
    assert_eq!(document["screened"], json!([61059]));
    assert_eq!(document["tree"]["root"]["yes"]["counts"], json!({"ham": 0, "spam": 18}));
}

#[test]
fn elgamal_takes_mail_only_with_a_vocabulary() {
    let scratch = mail();
    let line = "covigil local tree --input org1 --input org2 --engine elgamal --json";
    scratch.run(line).fails_with("agree on a --vocabulary");
    scratch.write("words.txt", "hello\nlottery\n");
    let document = scratch.run(&format!("{line} --vocabulary words.txt")).json();
    assert_eq!(document["tree"]["root"]["test"], json!({"bucket": 1}));
}

#[test]
fn bad_or_differing_settings_are_named() {
    let scratch = tables();
    scratch.run(&format!("covigil schema {TABLES} --out schema.json")).ok();
    for (flags, cause) in [
        ("--depth 0", "--depth must be from 1 to 64"),
        ("--min-leaf 0", "--min-leaf must be from 1"),
        ("--boost 0", "--boost must be from 1"),
        ("--boost 2 --learning-rate nan", "--learning-rate must be above 0"),
        ("--boost 2 --engine elgamal", "--boost needs the shares engine"),
        ("--schema schema.json", "they do not go with --schema"),
    ] {
        scratch.run(&format!("covigil local tree {TABLES} {flags}")).fails_with(cause);
    }
    let group = Group::new(&scratch, "server,org,org");
    scratch.run(&format!("server {} tree", group.flags("server"))).fails_with("--schema");
    let outcomes = group.run([
        ("server", "tree --schema schema.json"),
        ("org1", "tree --schema schema.json --input a.csv --min-leaf 1"),
    ]);
    outcomes.iter().for_each(|outcome| outcome.fails_with("--min-leaf"));
}
