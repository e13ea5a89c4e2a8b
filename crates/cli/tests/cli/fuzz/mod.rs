//! Every parser, on damaged input: it gives an error or a usable value, and never panics.

mod classifier;
mod logs;
mod mutate;
mod settings;

use std::io::Cursor;

use covigil_ingest::Lines;
use covigil_ingest::symbols::{MISSING, Symbols};

use self::mutate::fuzz;

fn lines(bytes: &[u8]) -> Lines {
    Lines::new("case", Cursor::new(bytes.to_vec()))
}

#[test]
fn symbols() {
    let samples = [
        "symbol\n1\n\"\"\n0\n5\n",
        "Title\n\nstream;Symbol\r\na;1,0\r\n\"b;\";NA\r\na;2\r\n",
        "time,stream,count,symbol\n2024-01-01T00:00:00Z,7,3,2\n2024-01-01T01:01:00+01:00,7,0,0\n",
        "time\tsymbol\n2024/01/31 11:58 PM\t1\n31.1.2024 23:59:00\t\n1706745660\t2\n",
    ];
    fuzz(3000, &samples, |case| {
        let Ok(Symbols { streams, .. }) = Symbols::read(lines(case), 6) else { return false };
        assert!(streams.iter().all(|stream| !stream.symbols.is_empty()));
        let mut symbols = streams.iter().flat_map(|stream| &stream.symbols);
        assert!(symbols.all(|&symbol| symbol < 6 || symbol == MISSING));
        true
    });
}

#[test]
fn results() {
    let samples = [
        r#"{"scores": [{"stream": "a", "start": 0, "slots": 32, "log_likelihood": -9.5},
{"stream": "a", "start": 32, "slots": 40, "log_likelihood": null}], "stats": {}}"#,
        r#"{"stream": "1", "start": 0, "slots": 60, "time": "2024-01-31T13:00:00Z", "alarm": false}
{"stream": "2", "start": 60, "slots": 60, "time": "2024-01-31T14:00:00Z", "alarm": true,
"events": 3, "addresses": [{"address": "192.0.2.1", "count": 3}], "absent": ["b"]}"#,
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    fuzz(1000, &samples, |case| {
        std::fs::write(&file, case).unwrap();
        covigil::report::timeline::section(file.path(), None).is_ok()
    });
}
