//! What members' symbols must have in common, in the form in which the handshake compares it.

use covigil_ingest::follow::Shape;
use covigil_ingest::symbols::{Stream, Symbols};
use covigil_ingest::time;
use covigil_wire::Settings;

/// Lists up to this long are spelled out, so that a mismatch shows both sides' values.
const SPELLED_OUT: usize = 32;

const UNTIMED: &str = "none (no `time` column)";

/// Files with equal settings have the same streams over the same slots.
pub fn of_symbols(symbols: &Symbols, settings: &mut Settings) {
    let each =
        |describe: fn(&Stream) -> String| list(symbols.streams.iter().map(describe).collect());
    streams(symbols.streams.iter().map(|stream| &*stream.name), settings);
    settings.set("stream length in slots", each(|stream| stream.symbols.len().to_string()));
    clock(each(|stream| start(stream.start)), symbols.slot_seconds, settings);
}

/// For a symbols file that has no end yet.
pub fn of_shape(shape: &Shape, settings: &mut Settings) {
    streams(shape.streams.iter().map(String::as_str), settings);
    let (first, slot_seconds) = shape.clock.unzip();
    clock(start(first), slot_seconds, settings);
}

/// Stands for texts that must not be sent. `watch` stores one, so it is part of that format.
pub fn digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let digest = covigil_crypto::digest(&Vec::from_iter(texts.into_iter().map(str::as_bytes)));
    format!("digest {:032x}", u128::from_be_bytes(*digest.first_chunk().expect("32 bytes")))
}

/// The names themselves could be addresses.
fn streams<'a>(names: impl ExactSizeIterator<Item = &'a str>, settings: &mut Settings) {
    settings.set("number of streams", names.len()).set("stream names", digest(names));
}

fn clock(starts: String, slot_seconds: Option<i64>, settings: &mut Settings) {
    let slot = slot_seconds.map_or(UNTIMED.into(), |seconds| format!("{seconds} s"));
    settings.set("first slot's time", starts).set("slot length", slot);
}

fn start(time: Option<i64>) -> String {
    time.map_or(UNTIMED.into(), time::format)
}

fn list(mut values: Vec<String>) -> String {
    if values.iter().all(|value| *value == values[0]) {
        values.swap_remove(0)
    } else if values.len() <= SPELLED_OUT {
        values.join(", ")
    } else {
        format!("varying ({})", digest(values.iter().map(String::as_str)))
    }
}

#[cfg(test)]
mod tests {
    use covigil_ingest::Lines;

    use super::*;

    fn settings(text: &'static str) -> Settings {
        let mut settings = Settings::default();
        of_symbols(&Symbols::read(Lines::new("t", text.as_bytes()), 6).unwrap(), &mut settings);
        settings
    }

    #[test]
    fn they_follow_the_streams_and_hold_no_name_and_no_symbol() {
        let a = settings("stream,symbol\n192.0.2.1,1\n192.0.2.1,1\nx,0\n");
        assert_eq!(a, settings("stream,symbol\nx,5\n192.0.2.1,0\n192.0.2.1,\n"));
        assert_ne!(a, settings("stream,symbol\n192.0.2.2,1\n192.0.2.2,1\nx,0\n"));
        assert!(!format!("{a:?}").contains("192.0"));
    }
}
