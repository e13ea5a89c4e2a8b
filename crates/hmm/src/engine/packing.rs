//! Many logs side by side in one Paillier plaintext.

use covigil_crypto::{Integer, Prg};
use covigil_mpc::{bit_length, low};

use crate::format::STATISTICAL_BITS;
use crate::{Refusal, Settings};

/// The most shares that are added up in a lane. Nothing is reduced under encryption, so a lane
/// holds their plain sum, which is right modulo the ring.
pub const MAX_TERMS: u32 = 64;

/// A lane holds a non-negative value, a mask that is wider, and their carry.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    /// The width of shares.
    width: u32,
    lane_bits: u32,
    /// Lanes in a plaintext.
    pub lanes: usize,
}

impl Packing {
    /// Fits shares of `width` bits into the key, for a job that uses up to `masks` masks.
    pub fn new(settings: &Settings, width: u32, masks: u128) -> Result<Self, Refusal> {
        // The widest value is the difference of two sums, moved up to be non-negative.
        let unmasked = width + MAX_TERMS.ilog2() + 2;
        let masked = unmasked + STATISTICAL_BITS + bit_length(masks);
        let room = settings.key_bits.saturating_sub(1);
        let needed = if settings.insecure_keys { unmasked } else { masked };
        if room < needed {
            return Err(Refusal::KeyTooSmall { bits: settings.key_bits, needed: needed + 1 });
        }
        let lane_bits = masked.min(room);
        Ok(Self { width, lane_bits, lanes: (room / lane_bits) as usize })
    }

    pub fn pack(&self, shares: &[u128]) -> Integer {
        self.join(shares.iter().map(|&share| low(share, self.width).into()))
    }

    /// Every lane modulo the ring.
    pub fn unpack(&self, plain: &Integer) -> Vec<u128> {
        let lane = |lane: u32| Integer::from(plain >> (lane * self.lane_bits)).to_u128_wrapping();
        (0..self.lanes as u32).map(lane).map(|word| low(word, self.width)).collect()
    }

    /// A multiple of the ring's size in every lane that is above any sum of shares.
    pub fn headroom(&self) -> Integer {
        self.join((0..self.lanes).map(|_| Integer::from(MAX_TERMS) << self.width))
    }

    /// All of a lane but its carry.
    pub fn mask_bits(&self) -> u32 {
        self.lane_bits - 1
    }

    /// A fresh mask for every lane.
    pub fn masks(&self, prg: &mut Prg) -> Integer {
        self.join((0..self.lanes).map(|_| {
            let blocks = (0..self.lane_bits.div_ceil(128)).map(|_| prg.block());
            blocks
                .fold(Integer::ZERO, |mask, block| (mask << 128) + block)
                .keep_bits(self.mask_bits())
        }))
    }

    fn join(&self, lanes: impl DoubleEndedIterator<Item = Integer>) -> Integer {
        lanes.rev().fold(Integer::ZERO, |plain, lane| (plain << self.lane_bits) + lane)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    /// A carry that shows once in a billion runs is beyond any two-sample test.
    #[test]
    fn masks_are_forty_bits_wider_than_all_that_they_hide_in_a_job() {
        let settings = Settings {
            kind: Kind::Paillier,
            key_bits: 2048,
            insecure_keys: false,
            scale: 1,
            observers: 2,
        };
        let packing = Packing::new(&settings, 50, 1 << 20).unwrap();
        let widest_lane = u128::from(2 * MAX_TERMS) * ((1 << 50) - 1);
        assert!(packing.mask_bits() >= bit_length(widest_lane) + 40 + 20);
        assert!(packing.lanes as u32 * packing.lane_bits < settings.key_bits);
    }
}
