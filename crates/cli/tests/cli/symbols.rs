//! `covigil symbols`.

use crate::support::Scratch;

const LOG: &str = "\
Dec 31 23:58:10 h sshd[1]: Invalid user a from 192.0.2.1 port 5
Dec 31 23:58:12 h sshd[1]: Failed password for invalid user a from 192.0.2.1 port 5 ssh2
Jan  1 00:00:30 h sshd[2]: message repeated 4 times: [ Failed password for root from 192.0.2.2 port 6 ssh2]
Jan  1 00:00:01 h sshd[3]: Failed publickey for root from 2001:db8::1 port 7 ssh2: RSA x
";
const RANGE: &str = "--from 2023-12-31T22:57:00Z --to 2023-12-31T23:01:00Z --timezone +01:00";

#[test]
fn a_log_becomes_aligned_slots_in_utc() {
    let scratch = Scratch::new();
    scratch.write("auth.log", LOG);
    let expected = "time,stream,count,symbol\n2023-12-31T22:57:00Z,all,0,0\n\
        2023-12-31T22:58:00Z,all,1,1\n2023-12-31T22:59:00Z,all,0,0\n2023-12-31T23:00:00Z,all,5,3\n";
    assert_eq!(scratch.run(&format!("covigil symbols --input auth.log {RANGE}")).ok(), expected);
    let piped = format!("gzip <auth.log | covigil symbols --input - --slot 1m {RANGE}");
    assert_eq!(scratch.shell(&piped).ok(), expected);
}

#[test]
fn every_bucket_is_padded() {
    let scratch = Scratch::new();
    scratch.write("auth.log", LOG);
    scratch.run(&format!("covigil symbols --input auth.log {RANGE} --by source --out s.csv")).ok();
    let text = scratch.read("s.csv");
    let counts: Vec<_> = text.lines().skip(1).map(|row| row.split(',').nth(2).unwrap()).collect();
    assert_eq!(counts.len(), 4 * 1024);
    let mut eventful: Vec<_> = counts.into_iter().filter(|&count| count != "0").collect();
    eventful.sort_unstable();
    assert_eq!(eventful, ["1", "1", "4"]);
}

#[test]
fn a_gap_in_measurements_is_missing() {
    let scratch = Scratch::new();
    scratch.write("s.csv", "timestamp,value\n2024-01-01 00:04:00,7.5\n2024-01-01 00:14:00,30\n");
    let outcome = scratch.run("covigil symbols --input s.csv --slot 5m --edges 10,20");
    let endings: Vec<_> = outcome.ok().lines().skip(1).map(|row| &row[11..]).collect();
    assert_eq!(endings, ["00:00:00Z,all,7.5,0", "00:05:00Z,all,,", "00:10:00Z,all,30,2"]);
}

#[test]
fn bad_flags_and_files_are_named() {
    let scratch = Scratch::new();
    scratch.write("auth.log", LOG);
    scratch.write("notes", "nothing to see\n");
    for (flags, cause) in [
        ("notes", "notes: no line was recognised"),
        ("auth.log --slot 0s", "a second or more"),
        ("auth.log --edges 2,1", "numbers that rise"),
        ("auth.log --from 01/02/2024", "--from: \"01/02/2024\" does not say"),
        ("auth.log --from 2024-01-02 --to 2024-01-01", "later than --from"),
        ("auth.log --from 2000-01-01 --to 2024-01-01 --by source", "250000000 rows"),
    ] {
        scratch.run(&format!("covigil symbols --input {flags}")).fails_with(cause);
    }
}

#[test]
fn warnings_name_the_line_and_quote_nothing_of_the_log() {
    let scratch = Scratch::new();
    for (bad, cause) in [
        ("1706706300\t203.0.113.66:22", "line 3: the source is not an address"),
        ("203.0.113.66\t192.0.2.1", "line 3: its stamp is not a time"),
    ] {
        scratch
            .write("conn.log", format!("#fields\tts\tid.orig_h\n1706706300\t192.0.2.1\n{bad}\n"));
        let outcome =
            scratch.run("covigil symbols --input conn.log --from 2025-01-01 --to 2025-01-02");
        outcome.ok();
        let mut warnings = outcome.stderr.lines();
        assert!(warnings.next().unwrap().contains(cause) && !outcome.stderr.contains("203.0"));
        assert!(warnings.eq(["warning: all of conn.log lies before --from"]));
    }
}
