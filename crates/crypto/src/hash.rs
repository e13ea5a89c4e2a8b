//! The tweakable correlation-robust hash of Guo, Katz, Wang and Yu (IEEE S&P 2020):
//! H(x, tweak) = π(π(x) ⊕ tweak) ⊕ π(x), where π is AES under a public key.

use bytemuck::{cast, cast_slice, cast_slice_mut};
use multiversion::multiversion;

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
        expand(&self.0, inputs, cast(offset), blocks, tweak, out);
    }
}

/// Works on halves of blocks, since arithmetic on `u128` is never vectorised.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn expand<T: Fn(usize) -> u64>(
    cipher: &Cipher,
    inputs: &[u128],
    offset: [u64; 2],
    blocks: usize,
    tweak: T,
    out: &mut Vec<u128>,
) {
    let xor = |a: &[u64; 2], b: [u64; 2]| [a[0] ^ b[0], a[1] ^ b[1]];
    let (mut inner, mut outer) = ([0u128; STRIDE], [0u128; STRIDE]);
    out.reserve(inputs.len() * blocks);
    for (inputs, first) in inputs.chunks(STRIDE).zip((0..).step_by(STRIDE)) {
        let (len, wide) = (inputs.len(), inputs.len().next_multiple_of(WIDE_BLOCKS));
        let offset_inputs = cast_slice_mut(&mut inner).iter_mut().zip(cast_slice(inputs));
        offset_inputs.for_each(|(inner, input): (&mut [u64; 2], _)| *inner = xor(input, offset));
        cipher.encrypt(&mut inner[..wide]);
        let (inner, start) = (cast_slice(&inner[..len]), out.len());
        if blocks > 1 {
            out.resize(start + len * blocks, 0);
        }
        for block in 0..blocks {
            let tweaked: &mut [[u64; 2]] = cast_slice_mut(&mut outer[..len]);
            for (at, (tweaked, inner)) in tweaked.iter_mut().zip(inner).enumerate() {
                *tweaked = xor(inner, [tweak(first + at), block as u64]);
            }
            cipher.encrypt(&mut outer[..wide]);
            let hashes: &mut [u64] = cast_slice_mut(&mut outer[..len]);
            hashes.iter_mut().zip(inner.as_flattened()).for_each(|(hash, inner)| *hash ^= inner);
            if blocks == 1 {
                out.extend_from_slice(&outer[..len]);
            } else {
                let places = out[start..].chunks_exact_mut(blocks);
                places.zip(&outer).for_each(|(hashes, &hash)| hashes[block] = hash);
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
