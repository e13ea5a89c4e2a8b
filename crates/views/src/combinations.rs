//! A view's bits, with the combinations in which masks, pads and shares would cancel.

use std::collections::BTreeMap;

use covigil_wire::memory::{Message, Transcript};

use crate::Masked;

/// Bits packed against each other.
#[derive(Default)]
pub struct Bits {
    pub bytes: Vec<u8>,
    /// Those that do not fill a word yet, and how many they are.
    rest: (u128, u32),
}

impl Bits {
    fn push(&mut self, word: u128, width: u32) {
        if width > 64 {
            self.push(word, 64);
            return self.push(word >> 64, width - 64);
        }
        let (rest, count) = &mut self.rest;
        *rest |= (word & ((1 << width) - 1)) << *count;
        *count += width;
        if *count >= 64 {
            self.bytes.extend((*rest as u64).to_le_bytes());
            self.rest = (*rest >> 64, *count - 64);
        }
    }

    /// All the bytes, and how many of their bits are in use.
    pub fn finish(mut self) -> (Vec<u8>, usize) {
        let len = 8 * self.bytes.len() + self.rest.1 as usize;
        self.bytes.extend(self.rest.0.to_le_bytes());
        (self.bytes, len)
    }

    /// Combines two payloads word by word.
    fn combine(&mut self, a: &[u8], b: &[u8], operation: fn(u64, u64) -> u64) {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let words = a.chunks(8).zip(b.chunks(8)).map(|(a, b)| operation(word(a), word(b)));
        words.for_each(|word| self.bytes.extend(word.to_le_bytes()));
    }
}

/// What a step's bits are held to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    SameInBothWorlds,
    Uniform,
}

pub type Steps = BTreeMap<(String, Claim), Bits>;

pub fn of_frames(transcript: &Transcript, viewer: usize) -> Steps {
    let by_link = |messages: Vec<Message>, peer: fn(&Message) -> usize| {
        let mut links = BTreeMap::<_, Vec<_>>::new();
        for message in messages {
            links.entry((message.step.clone(), peer(&message))).or_default().push(message.payload);
        }
        links
    };
    let received = by_link(transcript.received_by(viewer), |message| message.from);
    let sent = by_link(transcript.sent_by(viewer), |message| message.to);
    let mut steps = Steps::new();
    for (link @ (step, peer), payloads) in &received {
        let bits = steps.entry((step.clone(), Claim::SameInBothWorlds)).or_default();
        let alongside = [sent.get(link), received.get(&(step.clone(), peer + 1))];
        for (position, payload) in payloads.iter().enumerate() {
            bits.bytes.extend_from_slice(payload);
            // OT extension is the bulk of a view, and no input goes into it.
            if step.starts_with("OT") {
                continue;
            }
            // A mask used twice in a message, or in two messages.
            bits.combine(payload, payload.get(8..).unwrap_or_default(), u64::wrapping_sub);
            if let Some(last) = payloads[..position].last() {
                bits.combine(payload, last, u64::wrapping_sub);
            }
            // An opening, with the viewer's own share; and masks that cancel between members.
            for other in alongside.iter().flatten().filter_map(|others| others.get(position)) {
                bits.combine(payload, other, u64::wrapping_add);
                bits.combine(payload, other, |a, b| a ^ b);
            }
        }
    }
    steps
}

pub fn of_masked(sights: &[Masked]) -> Steps {
    let (mut steps, mut last_of_step) = (Steps::new(), BTreeMap::new());
    for sight @ Masked { step, widths, words } in sights {
        let bits = steps.entry((step.to_string(), Claim::Uniform)).or_default();
        let last = last_of_step.insert(step, sight).filter(|last| last.widths == *widths);
        let row = widths.len();
        for (at, (&word, &width)) in words.iter().zip(widths.iter().cycle()).enumerate() {
            bits.push(word, width);
            // A mask shared with the word before, with the row before, or with the last message.
            if at % row > 0 {
                bits.push(word.wrapping_sub(words[at - 1]), width.min(widths[at % row - 1]));
            }
            if at >= row {
                bits.push(word.wrapping_sub(words[at - row]), width);
            }
            if let Some(&other) = last.and_then(|last| last.words.get(at)) {
                bits.push(word.wrapping_sub(other), width);
                bits.push(word.wrapping_add(other), width);
            }
            // The pads of four entries of a table.
            if at >= 3 * row {
                bits.push((0..4).fold(0, |all, back| all ^ words[at - back * row]), width);
            }
        }
    }
    steps
}
