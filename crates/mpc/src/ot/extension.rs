//! SoftSpokenOT (Roy, Crypto 2022) with k = 4: 31 bits on the wire for each correlated OT.
//!
//! The offerer's 128-bit Δ is cut into 32 digits. For each digit the chooser has 16 generators,
//! and the offerer all but the one that the digit names. Sums of their outputs give the chooser
//! a bit c and a key t, and the offerer the key t ⊕ c·Δ.

use covigil_crypto::{Prg, WIDE_BLOCKS};
use multiversion::multiversion;

use super::transpose::{Row, Rows, WORDS, append_bits, transpose};

const DIGIT_BITS: usize = 4;
const DIGITS: usize = 128 / DIGIT_BITS;
const SEEDS: usize = 1 << DIGIT_BITS;

/// OTs are made this many at a time, which is one wide AES call for each generator.
pub const TILE: usize = 128 * WIDE_BLOCKS;

/// The bytes that the chooser sends for one tile.
pub const TILE_BYTES: usize = (DIGITS - 1) * TILE / 8;

/// The bytes of the sealed seeds.
pub const SEALED_BYTES: usize = DIGITS * DIGIT_BITS * SEEDS * 16;

/// The side whose choice bits pick keys.
pub struct Chooser {
    generators: Vec<Prg>,
    work: Box<Work>,
}

/// The side that knows both keys of every OT.
pub struct Offerer {
    pub delta: u128,
    /// For each digit d, the generators d ⊕ 1, d ⊕ 2, ... d ⊕ 15.
    generators: Vec<Prg>,
    work: Box<Work>,
}

impl Chooser {
    /// Takes both keys of 128 base OTs. Each seed is sealed under the four keys that its index
    /// picks, so whoever chose by ¬Δ can unseal all but the seed whose index is Δ's digit.
    pub fn new(base_keys: &[Vec<u128>; 2], prg: &mut Prg) -> (Self, Vec<u8>) {
        let seeds = prg.blocks(DIGITS * SEEDS);
        let mut sealed = Vec::with_capacity(SEALED_BYTES);
        for (ot, (&zero, &one)) in base_keys[0].iter().zip(&base_keys[1]).enumerate() {
            let pads = [zero, one].map(|key| generator(key).blocks(SEEDS));
            for (index, seed) in seeds[ot / DIGIT_BITS * SEEDS..][..SEEDS].iter().enumerate() {
                sealed.extend((seed ^ pads[index >> (ot % DIGIT_BITS) & 1][index]).to_le_bytes());
            }
        }
        (Self { generators: seeds.into_iter().map(generator).collect(), work: Work::new() }, sealed)
    }

    /// Appends a tile's keys, their random choice bits, and the message for the offerer.
    pub fn extend(&mut self, keys: &mut Vec<u128>, bits: &mut Vec<u8>, message: &mut Vec<u8>) {
        let mut choices = [0; WORDS];
        for (digit, generators) in self.generators.chunks_mut(SEEDS).enumerate() {
            let mut total = self.work.add_up(digit, generators, &[0; WORDS], 0);
            if digit == 0 {
                choices = total;
            } else {
                total.iter_mut().zip(&choices).for_each(|(sum, bit)| *sum ^= bit);
                message.extend_from_slice(bytemuck::cast_slice(&total));
            }
        }
        transpose(&mut self.work.rows, keys);
        append_bits(&choices, bits);
    }
}

impl Offerer {
    /// Takes the keys that ¬`delta` picked in the base OTs, and the chooser's sealed seeds.
    pub fn new(delta: u128, base_keys: &[u128], sealed: &[u8]) -> Self {
        let (sealed, _) = sealed.as_chunks::<16>();
        let pads: Vec<_> = base_keys.iter().map(|&key| generator(key).blocks(SEEDS)).collect();
        let mut generators = Vec::new();
        for first_ot in (0..128).step_by(DIGIT_BITS) {
            for distance in 1..SEEDS {
                let index = ((delta >> first_ot) as usize % SEEDS) ^ distance;
                let ot = first_ot + distance.trailing_zeros() as usize;
                let seed = u128::from_le_bytes(sealed[ot * SEEDS + index]) ^ pads[ot][index];
                generators.push(generator(seed));
            }
        }
        Self { delta, generators, work: Work::new() }
    }

    /// Appends the keys for choice 0 of the tile whose message this is.
    pub fn extend(&mut self, message: &[u8], keys: &mut Vec<u128>) {
        // The corrections move every digit's rows onto the first digit's choice bits.
        let corrections = message.chunks(TILE / 8).map(bytemuck::pod_read_unaligned);
        let corrections = [[0; WORDS]].into_iter().chain(corrections);
        let digits = self.generators.chunks_mut(SEEDS - 1).zip(corrections).enumerate();
        for (digit, (generators, correction)) in digits {
            let delta = (self.delta >> (digit * DIGIT_BITS)) as u64;
            self.work.add_up(digit, generators, &correction, delta);
        }
        transpose(&mut self.work.rows, keys);
    }
}

fn generator(seed: u128) -> Prg {
    Prg::from_seed(seed.to_le_bytes())
}

/// A tile's buffers.
#[repr(align(64))]
struct Work {
    /// At the offerer, the first stays zero.
    outputs: [[u128; WIDE_BLOCKS]; SEEDS],
    rows: Rows,
}

impl Work {
    fn new() -> Box<Self> {
        Box::new(Self { outputs: [[0; WIDE_BLOCKS]; SEEDS], rows: [[0; WORDS]; 128] })
    }

    /// Fills a digit's four rows of the tile, and returns the sum of all the outputs.
    fn add_up(
        &mut self,
        digit: usize,
        generators: &mut [Prg],
        correction: &Row,
        delta: u64,
    ) -> Row {
        let outputs = &mut self.outputs[SEEDS - generators.len()..];
        generators.iter_mut().zip(outputs).for_each(|(generator, output)| generator.fill(output));
        let rows = &mut self.rows.as_chunks_mut().0[digit];
        fold(bytemuck::cast_ref(&self.outputs), correction, delta, rows)
    }
}

/// Row b is the sum of the outputs whose index has bit b, and of `correction` if `delta` has.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn fold(outputs: &[Row; SEEDS], correction: &Row, delta: u64, rows: &mut [Row; DIGIT_BITS]) -> Row {
    let mut total = [0; WORDS];
    for word in 0..WORDS {
        let mut sums: [u64; SEEDS] = std::array::from_fn(|index| outputs[index][word]);
        for (bit, row) in rows.iter_mut().enumerate() {
            let mut odd = correction[word] & (delta >> bit & 1).wrapping_neg();
            for pair in 0..SEEDS >> (bit + 1) {
                odd ^= sums[2 * pair + 1];
                sums[pair] = sums[2 * pair] ^ sums[2 * pair + 1];
            }
            row[word] = odd;
        }
        total[word] = sums[0];
    }
    total
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn keys_differ_by_delta_exactly_where_the_choice_is_one() {
        let mut prg = Prg::from_seed([2; 16]);
        let (base, delta) = ([prg.blocks(128), prg.blocks(128)], prg.block());
        let picked: Vec<_> = (0..128).map(|ot| base[(!delta >> ot & 1) as usize][ot]).collect();
        let (mut chooser, sealed) = Chooser::new(&base, &mut prg);
        let mut offerer = Offerer::new(delta, &picked, &sealed);
        let (mut chosen, mut bits, mut zeros) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..2 {
            let mut message = Vec::new();
            chooser.extend(&mut chosen, &mut bits, &mut message);
            assert_eq!(message.len(), TILE_BYTES);
            offerer.extend(&message, &mut zeros);
        }
        let expected = zeros.iter().zip(&bits).map(|(zero, &bit)| zero ^ (delta * u128::from(bit)));
        assert!(expected.eq(chosen));
        assert_eq!(zeros.iter().collect::<HashSet<_>>().len(), 2 * TILE);
        assert!(bits.iter().filter(|&&bit| bit == 1).count().abs_diff(TILE) < 300);
    }
}
