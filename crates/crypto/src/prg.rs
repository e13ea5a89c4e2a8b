//! The generator behind every secret: AES-128 in counter mode.

use multiversion::multiversion;
use zeroize::{Zeroize, Zeroizing};

use crate::cipher::{Cipher, WIDE_BLOCKS};
use crate::digest;
use crate::redacted::redacted;

/// Blocks encrypted at a time: few enough to stay in the first-level cache.
const STRIDE: usize = 16 * WIDE_BLOCKS;

/// A stream of pseudorandom bits. It cannot be cloned, so no output is ever used twice.
pub struct Prg {
    cipher: Cipher,
    counter: u64,
    spare: Vec<u128>,
}
redacted!(Prg);

/// Bytes straight from the operating system's generator.
///
/// # Panics
/// If it has none: nothing here is safe without one.
pub fn os_random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system's random generator failed");
    bytes
}

impl Prg {
    pub fn from_os() -> Self {
        Self::from_seed(*Zeroizing::new(os_random()))
    }

    /// Expands a secret seed. Members with one seed who make the same calls get the same bits.
    pub fn from_seed(seed: [u8; 16]) -> Self {
        Self { cipher: Cipher::new(seed), counter: 0, spare: Vec::new() }
    }

    /// A generator seeded with the hash of `parts`, of which the first names its purpose.
    pub fn derive(parts: &[&[u8]]) -> Self {
        let digest = Zeroizing::new(digest(parts));
        Self::from_seed(*digest.first_chunk().expect("a digest is longer than a seed"))
    }

    /// An independent generator seeded from this one.
    pub fn fork(&mut self) -> Self {
        Self::from_seed(self.block().to_le_bytes())
    }

    pub fn fill(&mut self, blocks: &mut [u128]) {
        for stride in blocks.chunks_mut(STRIDE) {
            count_from(self.counter, bytemuck::cast_slice_mut(stride));
            self.counter += stride.len() as u64;
            self.cipher.encrypt(stride);
        }
    }

    pub fn blocks(&mut self, count: usize) -> Vec<u128> {
        let mut blocks = vec![0; count];
        self.fill(&mut blocks);
        blocks
    }

    pub fn block(&mut self) -> u128 {
        loop {
            match self.spare.pop() {
                Some(block) => return block,
                None => self.spare = self.blocks(WIDE_BLOCKS),
            }
        }
    }

    pub fn fill_bytes(&mut self, bytes: &mut [u8]) {
        let mut blocks = self.blocks(bytes.len().div_ceil(16).min(STRIDE));
        let mut strides = bytes.chunks_mut(16 * STRIDE).peekable();
        while let Some(stride) = strides.next() {
            stride.copy_from_slice(&bytemuck::cast_slice(&blocks)[..stride.len()]);
            if strides.peek().is_some() {
                self.fill(&mut blocks);
            }
        }
        blocks.zeroize();
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn count_from(first: u64, blocks: &mut [[u64; 2]]) {
    blocks.iter_mut().zip(0..).for_each(|(block, offset)| *block = [first + offset, 0]);
}

impl Drop for Prg {
    fn drop(&mut self) {
        self.spare.zeroize();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_first_block_is_the_published_encryption_of_zero() {
        // The hash key H of test case 1 in the GCM specification.
        let first = Prg::from_seed([0; 16]).blocks(1)[0];
        assert_eq!(first.swap_bytes(), 0x66e94bd4_ef8a2c3b_884cfa59_ca342b2e);
    }

    #[test]
    fn no_way_of_drawing_repeats_a_block() {
        let mut prg = Prg::from_seed([7; 16]);
        let mut drawn = vec![0u128; 3 * STRIDE + 1];
        prg.fill_bytes(bytemuck::cast_slice_mut(&mut drawn));
        drawn.extend((0..100).map(|_| prg.block()));
        drawn.extend(prg.blocks(STRIDE + 5));
        drawn.extend(prg.fork().blocks(100));
        drawn.extend(Prg::from_os().blocks(100));
        drawn.extend(Prg::from_os().blocks(100));
        assert_eq!(drawn.iter().collect::<HashSet<_>>().len(), drawn.len());
    }
}
