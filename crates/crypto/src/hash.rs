//! The tweakable correlation-robust hash of Guo, Katz, Wang and Yu (IEEE S&P 2020):
//! H(x, tweak) = π(π(x) ⊕ tweak) ⊕ π(x), where π is AES under a public key.

use crate::cipher::{Cipher, WIDE_BLOCKS};

/// Blocks hashed at a time: few enough to stay in the first-level cache.
const STRIDE: usize = 4 * WIDE_BLOCKS;

/// One batch's hash. Take a fresh key for each batch, and use no tweak twice under one key.
pub struct TweakableHash(Cipher);

impl TweakableHash {
    pub fn new(key: u128) -> Self {
        Self(Cipher::new(key.to_le_bytes()))
    }

    /// Appends `blocks` hashes of each input XOR `offset` to `out`. A hash's tweak is its block's
    /// number beside what `tweak` gives for the input's position.
    pub fn expand(
        &self,
        inputs: &[u128],
        offset: u128,
        blocks: usize,
        tweak: impl Fn(usize) -> u64,
        out: &mut Vec<u128>,
    ) {
        let mut inner = [0; STRIDE];
        out.reserve(inputs.len() * blocks + WIDE_BLOCKS);
        for (inputs, first) in inputs.chunks(STRIDE).zip((0..).step_by(STRIDE)) {
            inner.iter_mut().zip(inputs).for_each(|(inner, input)| *inner = input ^ offset);
            self.0.encrypt(&mut inner[..inputs.len().next_multiple_of(WIDE_BLOCKS)]);
            let inner = &inner[..inputs.len()];
            let tweaked = inner.iter().zip(first..).map(|(x, at)| x ^ u128::from(tweak(at)));
            let start = out.len();
            if blocks == 1 {
                out.extend(tweaked);
            } else {
                tweaked.for_each(|x| out.extend((0..blocks).map(|n| x ^ ((n as u128) << 64))));
            }
            let end = out.len();
            out.resize(start + (end - start).next_multiple_of(WIDE_BLOCKS), 0);
            self.0.encrypt(&mut out[start..]);
            out.truncate(end);
            if blocks == 1 {
                out[start..].iter_mut().zip(inner).for_each(|(hash, x)| *hash ^= x);
            } else {
                for (hashes, x) in out[start..].chunks_exact_mut(blocks).zip(inner) {
                    hashes.iter_mut().for_each(|hash| *hash ^= x);
                }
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
        let inputs: Vec<u128> = (0..STRIDE as u128 + 70).map(|x| x / 2).collect();
        for blocks in [1, 3] {
            let (mut hashes, mut expected) = (vec![4], vec![4]);
            TweakableHash::new(9).expand(&inputs, 5, blocks, |at| 1000 + at as u64, &mut hashes);
            for (input, tweak) in inputs.iter().zip(1000..) {
                let inner = permute(input ^ 5);
                let hash = |block: u128| permute(inner ^ tweak ^ (block << 64)) ^ inner;
                expected.extend((0..blocks as u128).map(hash));
            }
            assert_eq!(hashes, expected);
        }
    }
}
