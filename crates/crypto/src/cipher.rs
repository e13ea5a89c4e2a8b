//! AES-128 over slices of 128-bit blocks, the one place that touches the `aes` crate.

use aes::Aes128Enc;
use aes::cipher::{Array, BlockCipherEncrypt, KeyInit};

/// The widest AES instructions are used only on whole multiples of this many blocks.
pub const WIDE_BLOCKS: usize = 64;

pub(crate) struct Cipher(Aes128Enc);

impl Cipher {
    pub(crate) fn new(key: [u8; 16]) -> Self {
        Self(Aes128Enc::new(&key.into()))
    }

    pub(crate) fn encrypt(&self, blocks: &mut [u128]) {
        self.0.encrypt_blocks(Array::cast_slice_from_core_mut(bytemuck::cast_slice_mut(blocks)));
    }
}
