//! What the privacy tests need from inside the Paillier engine. No release build has this.

use covigil_crypto::Integer;
use covigil_crypto::paillier::{Ciphertext, SecretKey};

pub const PLAINTEXTS: &str = "Paillier plaintexts";
pub const RANDOMNESS: &str = "Paillier randomness";

const KEY_HOLDER: usize = 1;

/// All that the key holder can get from ciphertexts whose lanes each hold a mask and a carry.
pub fn note_ciphertexts(key: &SecretKey, ciphertexts: &[Ciphertext], lanes: usize, mask_bits: u32) {
    let plaintexts = ciphertexts.iter().map(|ciphertext| key.decrypt(ciphertext));
    let words = plaintexts.flat_map(|plain| {
        (0..lanes as u32)
            .map(move |lane| Integer::from(&plain >> (lane * (mask_bits + 1))).to_u128_wrapping())
    });
    covigil_views::masked(KEY_HOLDER, PLAINTEXTS, &[mask_bits.min(u128::BITS)], words);
    let randomness =
        ciphertexts.iter().map(|ciphertext| key.randomness(ciphertext).to_u128_wrapping());
    covigil_views::masked(KEY_HOLDER, RANDOMNESS, &[u128::BITS], randomness);
}
