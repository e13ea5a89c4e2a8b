//! The tweakable correlation-robust hash of Guo, Katz, Wang and Yu (IEEE S&P 2020):
//! H(x, tweak) = π(π(x) ⊕ tweak) ⊕ π(x), where π is AES under a public key.

use crate::cipher::{Cipher, WIDE_BLOCKS};

/// Blocks hashed at a time: few enough to stay in the first-level cache.
const STRIDE: usize = 8 * WIDE_BLOCKS;

/// One batch's hash. Take a fresh key for each batch, and use no tweak twice under one key.
pub struct TweakableHash(Cipher);

impl TweakableHash {
    pub fn new(key: u128) -> Self {
        Self(Cipher::new(key.to_le_bytes()))
    }

    /// Replaces each block with its hash under the tweak that `tweak` gives for its position.
    pub fn apply(&self, blocks: &mut [u128], tweak: impl Fn(usize) -> u128) {
        let mut outer = [0; STRIDE];
        for (number, inner) in blocks.chunks_mut(STRIDE).enumerate() {
            self.0.encrypt(inner);
            let outer = &mut outer[..inner.len()];
            for (offset, (outer, inner)) in outer.iter_mut().zip(&*inner).enumerate() {
                *outer = inner ^ tweak(number * STRIDE + offset);
            }
            self.0.encrypt(outer);
            for (inner, outer) in inner.iter_mut().zip(&*outer) {
                *inner ^= outer;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_follows_the_definition_block_by_block() {
        let permute = |x: u128| {
            let mut block = [x];
            Cipher::new(9u128.to_le_bytes()).encrypt(&mut block);
            block[0]
        };
        let mut blocks: Vec<u128> = (0..STRIDE as u128 + 70).map(|x| x / 2).collect();
        TweakableHash::new(9).apply(&mut blocks, |position| 1000 + position as u128);
        for (hash, position) in blocks.into_iter().zip(0..) {
            let inner = permute(position / 2);
            assert_eq!(hash, permute(inner ^ (1000 + position)) ^ inner);
        }
    }
}
