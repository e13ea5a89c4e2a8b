//! The two-sample test, on how often each bit of a view is set in each world.

use std::collections::BTreeMap;

use crate::combinations::{Claim, Steps};

/// The runs in each world.
pub const SAMPLES: u64 = 24;

/// A bit tells if all runs but this many fit a pattern. A fair bit does so with a probability
/// under 10⁻¹², so that a hundred million bits raise no false alarm.
const EXCEPTIONS: u8 = 1;

/// For each step and world, a count for each bit.
#[derive(Default)]
pub struct Tally(BTreeMap<(String, Claim), [Vec<u8>; 2]>);

impl Tally {
    pub fn add(&mut self, second: bool, steps: Steps) {
        for (step, bits) in steps {
            let (bytes, len) = bits.finish();
            let counts = &mut self.0.entry(step).or_default()[usize::from(second)];
            counts.resize(len.next_multiple_of(8), 0);
            for (counts, byte) in counts.as_chunks_mut().0.iter_mut().zip(bytes) {
                *counts = (u64::from_le_bytes(*counts) + spread(byte)).to_le_bytes();
            }
            counts.truncate(len);
        }
    }

    /// The steps with a bit that follows the world, or that should be uniform and hardly moves.
    pub fn telling_steps(self) -> impl Iterator<Item = String> {
        self.0.into_iter().filter_map(|((step, claim), [first, second])| {
            let tells = |(&a, &b): (&u8, &u8)| {
                let extreme = SAMPLES as u8 - EXCEPTIONS;
                a.abs_diff(b) >= extreme
                    || claim == Claim::Uniform && (a + b).abs_diff(SAMPLES as u8) >= extreme
            };
            first.iter().zip(&second).any(tells).then_some(step)
        })
    }
}

/// Each bit in a byte of its own.
fn spread(byte: u8) -> u64 {
    let copies = u64::from(byte & 0x7f) * 0x0002_0408_1020_4081;
    copies & 0x0101_0101_0101_0101 | u64::from(byte >> 7) << 56
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bit_is_counted_in_its_own_place() {
        for byte in 0..=u8::MAX {
            assert_eq!(spread(byte).to_le_bytes(), std::array::from_fn(|bit| byte >> bit & 1));
        }
    }
}
