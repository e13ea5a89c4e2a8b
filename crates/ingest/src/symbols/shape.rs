//! What members' symbols must have in common, in the form in which they compare it.

use ring::digest::{Context, SHA256};

use super::{Stream, Symbols};
use crate::time;

/// Lists up to this long are spelled out, so that a mismatch shows both sides' values.
const SPELLED_OUT: usize = 32;

/// One digest of all names. The names themselves are never sent: they could be addresses.
pub fn names_digest<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut context = Context::new(&SHA256);
    for name in names {
        context.update(&(name.len() as u64).to_le_bytes());
        context.update(name.as_bytes());
    }
    format!("digest {}", hex::encode(&context.finish().as_ref()[..16]))
}

impl Symbols {
    /// Named settings for the handshake, the most telling first. Files with equal settings have
    /// the same streams over the same slots.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let untimed = || "none (no `time` column)".to_owned();
        let total: usize = self.streams.iter().map(|stream| stream.symbols.len()).sum();
        vec![
            ("number of streams", self.streams.len().to_string()),
            ("stream names", names_digest(self.streams.iter().map(|stream| &*stream.name))),
            ("stream length in slots", self.each(|stream| stream.symbols.len().to_string(), total)),
            (
                "first slot's time",
                self.each(|stream| stream.start.map_or_else(untimed, time::format), total),
            ),
            ("slot length", self.slot_seconds.map_or_else(untimed, |slot| format!("{slot} s"))),
        ]
    }

    fn each(&self, describe: impl Fn(&Stream) -> String, total_slots: usize) -> String {
        let values: Vec<String> = self.streams.iter().map(describe).collect();
        if values.iter().all(|value| *value == values[0]) {
            values[0].clone()
        } else if values.len() <= SPELLED_OUT {
            values.join(", ")
        } else {
            let digest = names_digest(values.iter().map(String::as_str));
            format!("varying, over {total_slots} slots in all ({digest})")
        }
    }
}
