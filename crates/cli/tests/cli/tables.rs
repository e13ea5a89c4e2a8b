//! Tables, from `covigil schema` to `covigil predict`.

use rand::prelude::*;
use serde_json::{Value, json};

use crate::support::Scratch;

pub const FLOWS: &str =
    "bytes,proto,verdict\n3,tcp,normal\n40,udp,attack\n,tcp,attack\n7,icmp,normal\n";

/// Attacks are over 10 bytes or of unknown size, except over ICMP.
pub fn flows_tree() -> Value {
    let leaf = |normal, attack| json!({"counts": {"normal": normal, "attack": attack}});
    json!({
        "root": {
            "counts": {"normal": 14, "attack": 6},
            "test": {"column": "bytes", "at_most": 10},
            "yes": leaf(9, 1),
            "no": {
                "counts": {"normal": 5, "attack": 5},
                "test": {"column": "proto", "equals": "icmp"},
                "yes": leaf(3, 0),
                "no": leaf(2, 6),
            },
        },
        "schema": {"classes": ["normal", "attack"], "label": "verdict", "columns": [
            {"name": "bytes", "cuts": [5, 10]},
            {"name": "proto", "categories": ["icmp", "tcp", "udp"]},
        ]},
    })
}

fn with_tree(tree: &Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tree.json", tree.to_string());
    scratch.write("flows.csv", FLOWS);
    scratch
}

/// The predicted classes, by their first letters.
pub fn initials(document: &Value) -> String {
    let predictions = document["predictions"].as_array().unwrap().iter();
    predictions.map(|each| &each["class"].as_str().unwrap()[..1]).collect()
}

#[test]
fn a_draft_holds_no_number_of_the_input_and_says_what_it_shows() {
    let scratch = with_tree(&flows_tree());
    let drafted = scratch.run("covigil schema --input flows.csv --label Verdict --steps 0");
    let expected = json!({"format": 1, "classes": ["normal", "attack"], "label": "verdict", "columns": [
        {"name": "bytes", "cuts": [2.0, 5.0, 10.0, 20.0], "missing": true},
        {"name": "proto", "categories": ["icmp", "tcp", "udp"], "others": true},
    ]});
    assert_eq!(drafted.json(), expected);
    assert!(drafted.stderr.contains(r#"the values of "proto": "icmp", "tcp", "udp""#));
    assert!(drafted.stderr.contains(r#"values are missing in "bytes""#));
}

#[test]
fn a_draft_leaves_out_addresses() {
    let scratch = Scratch::new();
    let rows: String = (0..30).map(|n| format!("192.0.2.{n},{n},{}\n", n % 2)).collect();
    scratch.write("t.csv", format!("source,n,y\n{rows}"));
    let drafted = scratch.run("covigil schema --input t.csv --label y");
    assert_eq!(drafted.json()["ignore"], json!(["source"]));
    assert!(!drafted.stdout.contains("192.0") && drafted.stderr.contains("\"source\" is left out"));
}

#[test]
fn a_draft_names_what_is_wrong() {
    let scratch = Scratch::new();
    for (table, flags, cause) in [
        ("n,y\n1,a\n2,b\n", "", "with --label; t has 2 columns: \"n\", \"y\""),
        ("n,y\n1,a\n2,b\n", "--label class", "no header with a column \"class\""),
        ("n,y\n1,a\n2,b\n", "--label y --ignore m", "there is no column \"m\""),
        ("n,y\n1,a\n2,a\n", "--label y", "only \"a\"; name the others with --classes"),
        ("n,y\n1,a\n2,\n", "--label y", "t, line 3: in column \"y\", the class is missing"),
        (&format!("{},y\n1,a\n2,b\n", "n".repeat(501)), "--label y", "limit of 500 bytes"),
        ("n,y\n0,a\n1e6,b\n", "--label y --ignore n", "no column that a tree can use"),
        ("n,n,y\n1,2,a\n", "--label y", "two columns are called \"n\""),
        ("n,y\n1,a\n2,b\n3O,a\n4,b\n5,a\n6,b\n", "--label y", "line 4: in column \"n\", \"3O\""),
    ] {
        scratch.write("t", table);
        scratch.run(&format!("covigil schema --input t --out s.json {flags}")).fails_with(cause);
        assert_eq!(scratch.names(), ["t"]);
    }
}

#[test]
fn predicts_and_measures() {
    let scratch = with_tree(&flows_tree());
    let document = scratch.run("covigil predict --tree tree.json --input flows.csv --json").json();
    assert_eq!(initials(&document), "naan");
    assert_eq!(
        document["predictions"][1],
        json!({"item": 2, "class": "attack", "probability": 0.75})
    );
    assert_eq!(document["evaluation"]["confusion"], json!([[2, 0], [0, 2]]));

    let eager = "covigil predict --tree tree.json --input flows.csv --threshold 0.05 --summary";
    let eager = scratch.run(eager);
    assert!(eager.ok().contains("accuracy         50.00% (2 of 4)"), "{}", eager.stdout);
    assert!(eager.ok().contains("false positives  100.00% (2 of 2): normal taken for attack"));
}

#[test]
fn predicts_rows_in_any_spelling_and_with_unseen_categories() {
    let scratch = with_tree(&flows_tree());
    scratch.write(
        "odd.csv",
        "Export\r\n\r\nPROTO;note;Bytes\r\nsctp;x;10,5\r\nICMP;;inf\r\n;;-inf\r\n",
    );
    let document = scratch.shell("gzip <odd.csv | covigil predict --tree tree.json --json").json();
    assert_eq!(initials(&document), "ann");
    assert_eq!(document["evaluation"], Value::Null);
}

#[test]
fn a_table_needs_only_the_columns_that_the_tree_tests() {
    let mut tree = flows_tree();
    let untested = ["a", "b", "c", "d"].map(|name| json!({"name": name, "cuts": [0]}));
    tree["schema"]["columns"].as_array_mut().unwrap().extend(untested);
    let scratch = with_tree(&tree);
    scratch.write("t", "proto,bytes\ntcp,3\nudp,40\n");
    assert_eq!(
        initials(&scratch.run("covigil predict --tree tree.json --input t --json").json()),
        "na"
    );
}

#[test]
fn other_columns_can_confirm_the_decimal_mark_but_not_change_it() {
    let mut tree = flows_tree();
    tree["schema"]["columns"].as_array_mut().unwrap().push(json!({"name": "rate", "cuts": [0]}));
    let scratch = with_tree(&tree);
    let predict = |rows: &str| {
        scratch.write("t", rows);
        scratch.run("covigil predict --tree tree.json --input t --json")
    };
    for (rows, class) in [
        ("source,proto,bytes\n192.168.100.101,tcp,1.250\n", "n"),
        ("ports,proto,bytes,rate\n\"22,80\",tcp,1.250,0.5\n", "n"),
        ("load;proto;bytes\n0,5;tcp;1.250\n", "a"),
        ("proto;bytes;rate\ntcp;1.250;0,5\n", "a"),
        ("proto;bytes;rate\ntcp;1.250;0.5\n", "n"),
    ] {
        assert_eq!(initials(&predict(rows).json()), class, "{rows}");
    }
    predict("load\tproto\tbytes\n0,5\ttcp\t1.250\n").fails_with("could be 1.25 or 1250");
    predict("version;proto;bytes\n1.1;tcp;1,250\n").fails_with("could be 1250 or 1.25");
}

#[test]
fn a_bad_row_stops_all_output() {
    let scratch = with_tree(&flows_tree());
    scratch.write("bad.csv", format!("{FLOWS}many,tcp,normal\n"));
    let outcome = scratch.run("covigil predict --tree tree.json --input bad.csv");
    outcome.fails_with("bad.csv, line 6: in column \"bytes\", \"many\" is not a number");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_file_with_no_header_may_lack_its_label() {
    let names = [("verdict", "column_1"), ("bytes", "column_2"), ("proto", "column_3")];
    let tree =
        names.iter().fold(flows_tree().to_string(), |tree, (old, new)| tree.replace(old, new));
    let scratch = Scratch::new();
    scratch.write("tree.json", tree);
    let predict = |rows: &str| {
        scratch.write("t", rows);
        scratch.run("covigil predict --tree tree.json --input t --json")
    };
    assert_eq!(initials(&predict("normal,3,tcp\nattack,40,udp\n").json()), "na");
    assert_eq!(initials(&predict("3,tcp\n40,udp\n").json()), "na");
    assert_eq!(initials(&predict("column_3,column_2\ntcp,3\nudp,40\n").json()), "na");
    assert_eq!(initials(&predict("column_1,column_2,column_3\n").json()), "");
    predict("3,tcp,1,2\n").fails_with("t has 4 columns, but the schema has 3");
    let mut tree: Value = serde_json::from_str(&scratch.read("tree.json")).unwrap();
    tree["schema"]["ignore"] = json!(["column_4"]);
    scratch.write("tree.json", tree.to_string());
    assert!(predict("3,tcp,9\n").stderr.contains("as lacking the label, and not column_4"));
}

#[test]
fn shows_rules_and_a_graph() {
    let scratch = with_tree(&flows_tree());
    let rules = "if bytes <= 10: normal (90.0% of 10)\n\
                 else if proto is \"icmp\": normal (100.0% of 3)\n\
                 else: attack (75.0% of 8)\n";
    assert_eq!(scratch.run("covigil show --tree tree.json").ok(), rules);
    let graph = scratch.run("covigil show --tree tree.json --dot");
    assert!(graph.ok().contains(r#"n3 [label="proto is \"icmp\""];"#), "{}", graph.stdout);
    assert!(graph.ok().contains(r#"n1 -> n3 [label="no"];"#));
}

/// What a reader of the tree file would do by hand.
fn leaf<'a>(node: &'a Value, row: &Value) -> &'a Value {
    let test = &node["test"];
    let Some(column) = test["column"].as_str() else { return node };
    let passes = match test["at_most"].as_f64() {
        Some(cut) => row[column].as_f64().is_some_and(|number| number <= cut),
        None => row[column] == test["equals"],
    };
    leaf(&node[if passes { "yes" } else { "no" }], row)
}

#[test]
fn predictions_follow_the_tree_file() {
    let mut random = StdRng::seed_from_u64(1);
    let (mut rows, mut file) = (Vec::new(), String::from("n,c,m,y\n"));
    for _ in 0..400 {
        let [n, m] = [(); 2].map(|()| Some(random.random_range(-9..30)).filter(|n| n % 7 != 3));
        let c = *[None, Some("p"), Some("q"), Some("r")].choose(&mut random).unwrap();
        let cell = |number: Option<i32>| number.map_or("?".into(), |number| number.to_string());
        file +=
            &format!("{},{},{},{}\n", cell(n), c.unwrap_or(""), cell(m), random.random_bool(0.5));
        rows.push(json!({"n": n, "c": c, "m": m}));
    }
    let scratch = Scratch::new();
    scratch.write("t", file);
    let train = "covigil local tree --engine clear --input t --input t --label y --boost 20";
    scratch.run(&format!("{train} --out tree.json")).ok();
    let tree: Value = serde_json::from_str(&scratch.read("tree.json")).unwrap();
    let document = scratch.run("covigil predict --tree tree.json --input t --json").json();
    for (at, row) in rows.iter().enumerate() {
        let roots = tree["trees"].as_array().unwrap().iter();
        let sum: f64 = roots.map(|root| leaf(root, row)["value"].as_f64().unwrap()).sum();
        let predicted = &document["predictions"][at];
        let probability = predicted["probability"].as_f64().unwrap();
        let log_odds = if predicted["class"] == "true" { sum } else { -sum };
        assert!((probability - 1.0 / (1.0 + (-log_odds).exp())).abs() < 1e-12, "{row}");
        assert!(probability >= 0.5);
    }
}
