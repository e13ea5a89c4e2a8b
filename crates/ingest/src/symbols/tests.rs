use std::io::Cursor;

use super::*;

const M: u16 = MISSING;

fn read(text: &str) -> Result<Symbols> {
    Symbols::read(Lines::new("s.csv", Cursor::new(text.to_owned())), 6)
}

fn refusal(text: &str) -> String {
    read(text).unwrap_err().to_string()
}

#[test]
fn reads_what_pandas_and_spreadsheets_write() {
    for text in [
        "symbol\n3\n\"\"\n0\n\n\n",
        ",symbol\n0,3.0\n1,\n\n2,0.0\n",
        "Export\n\nSymbol;Note\r\n3,0;a\r\nNaN;\r\n0;\r\n",
        "\"symbol\"\n3\nNA\n0",
    ] {
        let only = Stream { name: ONLY_STREAM.into(), start: None, symbols: vec![3, M, 0] };
        assert_eq!(read(text).unwrap().streams, [only], "{text}");
    }
}

#[test]
fn a_blank_line_among_bare_symbols_is_ambiguous() {
    assert!(refusal("symbol\n1\n\n2\n").starts_with("s.csv, line 3: this line could be"));
    assert!(refusal("symbol\n\n2\n").starts_with("s.csv, line 2: this line could be"));
    assert!(refusal("count,symbol\n1,1\n,\n2,2\n").starts_with("s.csv, line 3"));
}

#[test]
fn refuses_what_is_no_symbol() {
    for cell in ["6", "-1", "2.5", "inf", "65535", "x"] {
        let message = refusal(&format!("symbol\n0\n{cell}\n"));
        assert!(message.starts_with("s.csv, line 3") && message.contains(cell), "{message}");
    }
    assert!(refusal("symbol\n").contains("no rows"));
    assert!(refusal("value\n1\n").contains("`symbol` column"));
    assert!(refusal("stream,symbol\n,1\n").contains("names no stream"));
}

#[test]
fn the_order_of_streams_does_not_depend_on_the_rows() {
    let one = read("stream,symbol\nb,1\n10,2\n9,3\nb,4\n").unwrap();
    assert_eq!(one, read("stream,symbol\n9.0,3\nb,1\nb,4\n10.0,2\n").unwrap());
    assert_eq!(Vec::from_iter(one.streams.iter().map(|stream| &stream.name)), ["9", "10", "b"]);
}

#[test]
fn times_place_rows_in_any_order() {
    let symbols = read(
        "time,count,symbol\n2024-01-01T00:04:00Z,1,1\n2024-01-01T01:00:00+01:00,9,4\n\
         2024-01-01T00:01:00Z,0,0\n",
    );
    let Symbols { streams, slot_seconds, has_counts } = symbols.unwrap();
    assert_eq!((streams[0].start, slot_seconds, has_counts), (Some(1_704_067_200), Some(60), true));
    assert_eq!(streams[0].symbols, [4, 0, M, M, 1]);
}

#[test]
fn refuses_times_that_fit_no_grid() {
    let file = |clocks: &[&str]| {
        clocks.iter().fold("time,symbol\n".to_owned(), |file, clock| format!("{file}{clock},0\n"))
    };
    let twice = refusal(&file(&["2024-01-01 00:01", "2024-01-01 00:00", "2024-01-01 00:01"]));
    assert_eq!(twice, "s.csv, line 4: the row has the same stream and time as line 2");
    let uneven = refusal(&file(&["2024-01-01 00:00", "2024-01-01 00:01", "2024-01-01 00:02:01"]));
    assert!(uneven.starts_with("s.csv, line 4: 2024-01-01T00:02:01Z is not the start"), "{uneven}");
    let last = (1_000_000_000 + MAX_SLOTS).to_string();
    assert!(refusal(&file(&["1000000000", "1000000001", &last])).contains("over 250000000 slots"));
}

#[test]
fn refuses_one_stream_too_many() {
    let rows: String = (0..=MAX_STREAMS).map(|stream| format!("{stream},0\n")).collect();
    assert!(refusal(&format!("stream,symbol\n{rows}")).contains("line 1048578: there are over"));
}
