//! SoftSpokenOT (Roy, Crypto 2022) with k = 4: 31 bits on the wire for each correlated OT.
//!
//! The offerer's 128-bit Δ is cut into 32 digits. For each digit the chooser has 16 generators,
//! and the offerer all but the one that the digit names. Sums of their outputs give the chooser
//! a bit c and a key t, and the offerer the key t ⊕ c·Δ.

use covigil_crypto::{Prg, WIDE_BLOCKS};
use multiversion::multiversion;

use super::transpose::{Line, STRIP, Strip, transpose};

const DIGIT_BITS: usize = 4;
const DIGITS: usize = 128 / DIGIT_BITS;
const SEEDS: usize = 1 << DIGIT_BITS;

/// OTs are made this many at a time, which is one wide AES call for each generator.
pub const TILE: usize = 128 * WIDE_BLOCKS;
const STRIPS: usize = TILE / STRIP;

/// The bytes that the chooser sends for one tile.
pub const TILE_BYTES: usize = (DIGITS - 1) * TILE / 8;

/// The bytes of the sealed seeds.
pub const SEALED_BYTES: usize = DIGITS * DIGIT_BITS * SEEDS * 16;

/// One generator's output for a tile.
type Row = [Line; STRIPS];

/// The side whose choice bits pick keys.
pub struct Chooser {
    generators: Vec<Prg>,
    work: Work,
}

/// The side that knows both keys of every OT.
pub struct Offerer {
    pub delta: u128,
    /// For each digit d, the generators d ⊕ 1, d ⊕ 2, ... d ⊕ 15.
    generators: Vec<Prg>,
    work: Work,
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
        let mut choices = [[0; 8]; STRIPS];
        for (digit, generators) in self.generators.chunks_mut(SEEDS).enumerate() {
            let mut total = self.work.add_up(digit, generators);
            if digit == 0 {
                choices = total;
            } else {
                let total = total.as_flattened_mut();
                total.iter_mut().zip(choices.as_flattened()).for_each(|(sum, bit)| *sum ^= bit);
                message.extend_from_slice(bytemuck::cast_slice(total));
            }
        }
        self.work.strips.iter_mut().for_each(|strip| transpose(strip, keys));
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
        self.work.outputs[0] = [0; WIDE_BLOCKS];
        for (digit, generators) in self.generators.chunks_mut(SEEDS - 1).enumerate() {
            self.work.add_up(digit, generators);
        }
        correct(&mut self.work.strips, self.delta, message);
        self.work.strips.iter_mut().for_each(|strip| transpose(strip, keys));
    }
}

fn generator(seed: u128) -> Prg {
    Prg::from_seed(seed.to_le_bytes())
}

/// A tile's buffers.
struct Work {
    outputs: Vec<[u128; WIDE_BLOCKS]>,
    strips: Vec<Strip>,
}

impl Work {
    fn new() -> Self {
        Self { outputs: vec![[0; WIDE_BLOCKS]; SEEDS], strips: vec![[[0; 8]; 128]; STRIPS] }
    }

    /// Fills a digit's four rows of the tile, and returns the sum of all the outputs.
    fn add_up(&mut self, digit: usize, generators: &mut [Prg]) -> Row {
        let outputs = &mut self.outputs[SEEDS - generators.len()..];
        generators.iter_mut().zip(outputs).for_each(|(generator, output)| generator.fill(output));
        fold(bytemuck::cast_slice(&self.outputs), &mut self.strips, digit * DIGIT_BITS)
    }
}

/// Row b is the sum of the outputs whose index has bit b.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn fold(outputs: &[Row], strips: &mut [Strip], first_row: usize) -> Row {
    let mut total = [[0; 8]; STRIPS];
    for (number, (strip, total)) in strips.iter_mut().zip(&mut total).enumerate() {
        let rows = &mut strip[first_row..first_row + DIGIT_BITS];
        let lines: [Line; SEEDS] = std::array::from_fn(|index| outputs[index][number]);
        for lane in 0..8 {
            let mut sums = [0; DIGIT_BITS];
            for (index, line) in lines.iter().enumerate() {
                total[lane] ^= line[lane];
                for (bit, sum) in sums.iter_mut().enumerate() {
                    *sum ^= if index >> bit & 1 == 1 { line[lane] } else { 0 };
                }
            }
            rows.iter_mut().zip(sums).for_each(|(row, sum)| row[lane] = sum);
        }
    }
    total
}

/// Moves every digit's rows onto the first digit's choice bits.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn correct(strips: &mut [Strip], delta: u128, message: &[u8]) {
    let (lines, _) = message.as_chunks::<{ STRIP / 8 }>();
    for row in DIGIT_BITS..128 {
        let mask = ((delta >> row) as u64 & 1).wrapping_neg();
        for (strip, line) in strips.iter_mut().zip(&lines[(row / DIGIT_BITS - 1) * STRIPS..]) {
            let line: Line = bytemuck::cast(*line);
            strip[row].iter_mut().zip(line).for_each(|(word, fix)| *word ^= fix & mask);
        }
    }
}

/// One byte for each bit, in the order in which [`transpose`] yields columns.
fn append_bits(row: &Row, bits: &mut Vec<u8>) {
    for line in row {
        for byte in 0..8 {
            let gathered = u64::from_le_bytes(line.map(|word| (word >> (8 * byte)) as u8));
            bits.extend(
                (0..8).flat_map(|bit| (gathered >> bit & 0x0101_0101_0101_0101).to_le_bytes()),
            );
        }
    }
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
