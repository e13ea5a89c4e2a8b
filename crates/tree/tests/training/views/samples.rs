//! A two-sample test on every bit that a member sees or can easily work out.

use std::collections::BTreeMap;

use covigil_crypto::Group;
use covigil_wire::memory::{Message, Transcript};

pub const SAMPLES: u64 = 20;
/// A fair bit's counts in two worlds differ by this much with a probability under 10⁻¹⁰.
const TELLING_GAP: u8 = 19;

/// For each step, how often each bit of its messages, and of what follows from them, was set.
#[derive(Default)]
pub struct Tally(BTreeMap<String, Vec<u8>>);

impl Tally {
    pub fn add(&mut self, transcript: &Transcript, viewer: usize) {
        let (received, sent) = (transcript.received_by(viewer), transcript.sent_by(viewer));
        let mut steps: Vec<_> = received.iter().map(|message| &message.step).collect();
        steps.sort();
        steps.dedup();
        for step in steps {
            let of_step =
                |all: &[Message]| Vec::from_iter(all.iter().filter(|m| m.step == *step).cloned());
            let bytes = derive(&of_step(&received), &of_step(&sent));
            let counts = self.0.entry(step.clone()).or_insert_with(|| vec![0; 8 * bytes.len()]);
            for (counts, byte) in counts.chunks_mut(8).zip(bytes) {
                counts.iter_mut().zip(0..).for_each(|(count, bit)| *count += byte >> bit & 1);
            }
        }
    }

    pub fn differences(&self, other: &Self) -> Vec<String> {
        let differ =
            |a: &[u8], b: &[u8]| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) >= TELLING_GAP);
        let steps = self.0.iter().filter(|(step, counts)| differ(counts, &other.0[*step]));
        steps.map(|(step, _)| step.clone()).collect()
    }
}

/// One step's messages, and the combinations in which masks and shares would cancel.
fn derive(received: &[Message], sent: &[Message]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, message) in received.iter().enumerate() {
        let payload = &message.payload[..];
        bytes.extend(payload);
        // OT extension is the bulk of a view, and is made before any input is used.
        if message.step.starts_with("OT") {
            continue;
        }
        // A mask used twice in a message, or in two messages.
        bytes.extend(combine(payload, payload.get(8..).unwrap_or_default(), u64::wrapping_sub));
        let earlier = received[..index].iter().filter(|earlier| earlier.from == message.from);
        if let Some(last) = earlier.clone().next_back() {
            bytes.extend(combine(payload, &last.payload, u64::wrapping_sub));
        }
        // An opening, with the viewer's own share; and masks that cancel between members.
        let own = sent.iter().filter(|own| own.to == message.from);
        let next_members = received.iter().filter(|other| other.from == message.from + 1);
        let position = earlier.count();
        for other in own.skip(position).take(1).chain(next_members.skip(position).take(1)) {
            bytes.extend(combine(payload, &other.payload, u64::wrapping_add));
            bytes.extend(combine(payload, &other.payload, |a, b| a ^ b));
        }
        if message.step == "encrypted counts" {
            quotients(payload, &mut bytes);
        }
    }
    bytes
}

fn combine(a: &[u8], b: &[u8], operation: fn(u64, u64) -> u64) -> Vec<u8> {
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    let words = a.chunks(8).zip(b.chunks(8)).map(|(a, b)| operation(word(a), word(b)));
    words.flat_map(u64::to_le_bytes).collect()
}

/// Each ciphertext over the one before it, which shows a difference if they share a nonce.
fn quotients(ciphertexts: &[u8], out: &mut Vec<u8>) {
    let group = Group::at_least(2048).unwrap();
    let elements = ciphertexts.chunks(group.element_len()).map(|it| group.decode(it).unwrap());
    for window in elements.collect::<Vec<_>>().windows(3) {
        group.encode(&group.multiply(&window[2], &group.inverse(&window[0])), out);
    }
}
