use std::io::Cursor;
use std::path::PathBuf;

use super::*;
use crate::time::Times;
use crate::{Lines, Result, time};

fn at(text: &str) -> i64 {
    Times::new(TimeZone::UTC).parse(text.as_bytes()).unwrap()
}

fn options() -> Options {
    let year = Year::around(at("2024-01-15"));
    Options { year, needs_source: true, ..Options::default() }
}

fn on_port(port: u16) -> Options {
    Options { filter: Filter { ports: vec![port], ..Filter::default() }, ..options() }
}

fn series() -> Options {
    Options { needs_source: false, ..options() }
}

/// Each eventful record as `time source amount`, and the number of unreadable lines.
fn read(text: impl Into<Vec<u8>>, options: &Options) -> Result<(Vec<String>, u64)> {
    let mut events = Vec::new();
    let reading = Reading::of(Lines::new("t", Cursor::new(text.into())), options, |record| {
        let source = record.source.map_or("-".into(), String::from);
        if record.amount != Amount::Nothing {
            events.push(format!("{} {source} {:?}", time::format(record.time), record.amount));
        }
    })?;
    Ok((events, reading.unreadable.map_or(0, |(count, _)| count)))
}

fn events(text: &str, options: &Options) -> Vec<String> {
    let (events, unreadable) = read(text, options).unwrap();
    assert_eq!(unreadable, 0, "{text}");
    events
}

const FAILED: &str = "Failed password for root from 192.0.2.1 port 5 ssh2";
const ONE: &str = "2024-01-31T13:05:00Z 192.0.2.1 Count(1.0)";

const ZEEK: &str = "#separator \\x09\n#fields\tts\tid.orig_h\tid.resp_h\tid.resp_p\tproto\n\
    1706706300.5\t192.0.2.1\t198.51.100.1\t22\ttcp\n#close\t2024\n\
    #fields\tid.resp_p\tts\tid.orig_h\n80\t1706706301.5\t192.0.2.2\n";
const NFDUMP: &str = "ts,te,td,sa,da,sp,dp,pr,ipkt\n\
    2024-01-31 13:05:00,2024-01-31 13:09:00,240.000,   192.0.2.1,198.51.100.1,4000,22,TCP,9\n\
    2024-01-31 13:05:40,2024-01-31 13:05:40,0.000,192.0.2.2,198.51.100.1,4001,80,TCP,1\n\
    Summary\nflows,bytes,packets,avg_bps,avg_pps,avg_bpp\n2,80,10,0,0,0\n";
const EVE: &str = r#"{"timestamp":"2024-01-31T14:20:00.1+0100","event_type":"stats","stats":{}}
{"timestamp":"2024-01-31T14:20:00.1+0100","event_type":"ssh","src_ip":"192.0.2.1","dest_port":22}
{"timestamp":"2024-01-31T14:20:00.1+0100","event_type":"flow","src_ip":"192.0.2.1","dest_port":22,"flow":{"start":"2024-01-31T14:05:00.3+0100"}}
{"timestamp":"2024-01-31T14:20:00.1+0100","event_type":"flow","src_ip":"192.0.2.2","proto":"ICMP","flow":{"start":"2024-01-31T14:05:00.3+0100"}}"#;

#[test]
fn every_spelling_of_one_attempt_gives_the_same_record() {
    let journald = |message: String| {
        format!(
            r#"{{"__REALTIME_TIMESTAMP":"1706706300123456","SYSLOG_IDENTIFIER":"sshd","MESSAGE":{message}}}"#
        )
    };
    for text in [
        format!("Jan 31 13:05:00 host sshd[7]: {FAILED}\r\n"),
        format!("Jan 31 13:05:00 host auth.info sshd[7]: {FAILED}"),
        format!("\0\0\0Jan 31 13:05:00 host sshd-session[7]: {FAILED}"),
        format!("-- Boot 1 --\n2024-01-31T14:05:00+0100 host sshd[7]: {FAILED}"),
        format!("<38>1 2024-01-31T13:05:00.5Z host sshd 7 - - {FAILED}"),
        format!(
            "Jan 31 13:05:00 host sshd[7]: {FAILED}\nJan 31 13:05:00 host sudo: sshd[8]: {FAILED}"
        ),
        journald(format!("{FAILED:?}")),
        journald(format!("{:?}", FAILED.as_bytes())),
    ] {
        assert_eq!(events(&text, &options()), [ONE], "{text}");
    }
}

#[test]
fn network_logs_count_connections_that_pass_the_filter() {
    let zeek_json = r#"{"ts":1706706300.5,"id.orig_h":"192.0.2.1","id.resp_p":22}
        {"ts":"2024-01-31T13:05:00Z","id.orig_h":"192.0.2.2","id.resp_p":80}"#;
    for text in [ZEEK, zeek_json, NFDUMP, EVE] {
        assert_eq!(events(text, &on_port(22)), [ONE], "{text}");
        assert_eq!(events(text, &options()).len(), 2, "{text}");
    }
}

#[test]
fn zeek_logins_count_their_failures() {
    let rows = [("-", "0"), ("F", "3"), ("T", "1"), ("T", "3")]
        .map(|(success, attempts)| format!("1706706300\t192.0.2.1\t{success}\t{attempts}\n"));
    let text = format!("#fields\tts\tid.orig_h\tauth_success\tauth_attempts\n{}", rows.concat());
    let expected = ["1.0", "3.0", "2.0"].map(|count| ONE.replace("1.0", count));
    assert_eq!(events(&text, &options()), expected);
}

#[test]
fn classic_stamps_cross_the_new_year_in_their_zone() {
    let text = format!("Dec 31 23:59:00 h sshd[1]: {FAILED}\nJan  1 01:01:00 h sshd[2]: {FAILED}");
    let zone = TimeZone::posix("CET-1").unwrap();
    for year in [Year::default().written_by(Some(at("2024-01-02"))), Year::onward(at("2023-12-01"))]
    {
        let found = events(&text, &Options { zone: zone.clone(), year, ..options() });
        let times: Vec<_> = found.iter().map(|event| &event[..16]).collect();
        assert_eq!(times, ["2023-12-31T22:59", "2024-01-01T00:01"]);
    }
}

#[test]
fn no_line_is_dated_after_its_log_was_written() {
    let line = |day| format!("{day} 12:00:00 h sshd[1]: {FAILED}\n");
    let year = Year::within(Some(at("2024-09-01")), None).written_by(Some(at("2024-09-02")));
    let found =
        events(&["Jan 5", "May 5", "Sep 1"].map(line).concat(), &Options { year, ..options() });
    let days = found.iter().map(|event| &event[..10]);
    assert_eq!(Vec::from_iter(days), ["2024-01-05", "2024-05-05", "2024-09-01"]);
}

#[test]
fn a_stray_date_takes_no_other_line_into_the_year_before() {
    let line = |day| format!("{day} 12:00:00 h sshd[1]: {FAILED}\n");
    let year = Year::onward(at("2024-01-04")).written_by(Some(at("2024-01-06")));
    let found =
        events(&["Jan 4", "Mar 1", "Jan 5"].map(line).concat(), &Options { year, ..options() });
    assert!(found[2].starts_with("2024-01-05"), "{found:?}");
}

#[test]
fn the_year_carries_on_from_one_file_to_the_next() {
    let options = Options { year: Year::onward(at("2024-01-01")), ..options() };
    let (mut reader, mut time) = (None, 0);
    for month in ["Jan", "Jun", "Nov", "Feb"] {
        let lines = Lines::new("t", Cursor::new(format!("{month}  1 00:00:00 h sshd[1]: x")));
        let next = LogReader::new(lines, &options).unwrap().continuing(reader.take());
        time = reader.insert(next).next_record().unwrap().unwrap().time;
    }
    assert_eq!(time, at("2025-02-01"));
}

#[test]
fn tables_hold_counts_values_or_bare_events() {
    for (text, amount) in [
        ("Report\n\nTimestamp;Value\n31.01.2024 13:05;1,5\n", "Value(1.5)"),
        ("date,time,count\n2024-01-31,13:05:00,4\n", "Count(4.0)"),
        ("time,value\n1706706300,NaN\n", "Unknown"),
        ("time,user\n1706706300,bob\n", "Count(1.0)"),
    ] {
        assert_eq!(events(text, &series()), [format!("2024-01-31T13:05:00Z - {amount}")]);
    }
}

#[test]
fn a_damaged_line_is_counted_and_the_rest_is_read() {
    let text = format!("n 31 13:04:59 cut\nJan 31 13:05:00 host sshd[7]: {FAILED}\n");
    assert_eq!(read(text, &options()).unwrap(), (vec![ONE.into()], 1));
    assert_eq!(read(format!("{EVE}\n{{\"times"), &on_port(22)).unwrap(), (vec![ONE.into()], 1));
}

#[test]
fn a_long_json_log_keeps_its_order_and_its_line_numbers() {
    let line = |n: u32| format!(r#"{{"ts":{},"id.orig_h":"192.0.2.1"}}"#, 1_700_000_000 + n);
    let mut lines: Vec<String> = (0..70_000).map(line).collect();
    (lines[5000], lines[69_000]) = (String::new(), "{".into());
    let (mut times, log) = (Vec::new(), Lines::new("t", Cursor::new(lines.join("\n"))));
    let reading = Reading::of(log, &options(), |record| times.push(record.time - 1_700_000_000));
    assert!(times.into_iter().eq((0..70_000).filter(|n| ![5000, 69_000].contains(n))));
    let (count, first) = reading.unwrap().unreadable.unwrap();
    assert_eq!((count, first.line), (1, Some(69_001)));
}

#[test]
fn what_is_not_understood_is_no_quiet_day() {
    for (text, options, cause) in [
        ("", options(), "the log is empty"),
        ("Jan 31 13:05:00 h sshd[1]: x\rJan 31 13:05:01 h sshd[1]: y\r", options(), "CR alone"),
        ("hello\nworld\n", options(), "no line was recognised"),
        ("Jan 31 13:05:00 host cron[1]: ran\n", options(), "none is sshd's"),
        ("{\"a\":1}\n", options(), "line 1: the JSON is not"),
        ("#fields\tts\tfuid\n1706706300\tx\n", options(), "no log of connections"),
        ("Jan 31 13:05:00 host sshd[1]: x\n", on_port(22), "--port cannot apply"),
        ("time,bytes\n1706706300,5\n", series(), "line 2: column \"bytes\" holds numbers"),
        ("time,failures\n1706706300,\n1706706360,50\n", series(), "line 3: column \"failures\""),
        ("Date,Time (UTC),count\n2024-01-31,13:05,4\n", series(), "seems to hold the time of day"),
        ("time,count\n1706706300,-1\n", series(), "line 2: a count cannot be negative"),
        ("time,count\n1706706300,1\n", options(), "no column holds source addresses"),
    ] {
        let error = read(text, &options).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// The counts come from `grep` and `awk` on the same files.
#[test]
fn public_logs_hold_their_known_counts() {
    let default = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let logs = std::env::var_os("COVIGIL_DATA").map_or_else(default, PathBuf::from).join("logs");
    if !logs.is_dir() {
        return eprintln!("skipped: set COVIGIL_DATA to the public data");
    }
    for (file, expected) in [
        ("sshd/OpenSSH_2k.log", 532.0..=534.0),
        ("sshd/secure-4-days.log.gz", 3698.0..=9000.0),
        ("zeek/bruteforce-conn.log", 253.0..=253.0),
        ("zeek/bruteforce-ssh.log", 240.0..=240.0),
        ("zeek/zat-conn.log", 360.0..=360.0),
        ("zeek/zat-conn.json", 50.0..=50.0),
    ] {
        let mut total = 0.0;
        let reading = Reading::of(Lines::open(&logs.join(file)).unwrap(), &options(), |record| {
            if let Amount::Count(count) = record.amount {
                total += count;
            }
        });
        assert!(reading.unwrap().unreadable.is_none(), "{file}");
        assert!(expected.contains(&total), "{file}: {total}");
    }
    let text = |file| std::fs::read_to_string(logs.join(file)).unwrap();
    let [tsv, json] = ["zeek/wrccdc-ssh.log", "zeek/wrccdc-ssh.json"].map(text);
    assert_eq!(events(&tsv, &options()), events(&json, &options()));
}
