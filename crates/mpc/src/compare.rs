//! Signs, maxima and exact shifts, from the carry between the two shares.

use covigil_wire::Result;

use crate::bits::MAX_INDEX_BITS;
use crate::packing::low;
use crate::{Pair, subtract};

/// What a stretch of digits does with carries: it makes one, or passes one on.
const MAKES: u8 = 1;
const PASSES: u8 = 2;

impl Pair {
    /// Whether each number, read as two's complement at `width`, is below zero.
    pub async fn is_negative(&self, shares: &[u128], width: u32) -> Result<Vec<u8>> {
        let carries = self.carry(shares, width - 1).await?;
        Ok(shares
            .iter()
            .zip(carries)
            .map(|(x, carry)| (x >> (width - 1)) as u8 & 1 ^ carry)
            .collect())
    }

    /// Each number over 2^`shift`, rounded down exactly, at the width `width - shift`.
    pub async fn truncate(&self, shares: &[u128], shift: u32, width: u32) -> Result<Vec<u128>> {
        let carries = self.to_numbers(&self.carry(shares, shift).await?, width - shift).await?;
        Ok(shares.iter().zip(carries).map(|(x, carry)| (x >> shift).wrapping_add(carry)).collect())
    }

    /// The largest signed number of each group. Their differences fit `gap_width`.
    pub(crate) async fn maxima(
        &self,
        mut groups: Vec<Vec<u128>>,
        gap_width: u32,
        width: u32,
    ) -> Result<Vec<u128>> {
        while groups.iter().any(|group| group.len() > 1) {
            let (first, second): (Vec<u128>, Vec<u128>) =
                groups.iter().flat_map(|group| group.as_chunks().0).map(|&[a, b]| (a, b)).unzip();
            let behind = self.is_negative(&subtract(&first, &second), gap_width).await?;
            let mut winners = self.either(&behind, &second, &first, width).await?.into_iter();
            for group in &mut groups {
                let odd = group.as_chunks::<2>().1.iter().copied();
                *group = winners.by_ref().take(group.len() / 2).chain(odd).collect();
            }
        }
        Ok(groups.concat())
    }

    /// Whether the sum of the two sides' low `bits` bits reaches 2^`bits`.
    async fn carry(&self, shares: &[u128], bits: u32) -> Result<Vec<u8>> {
        if bits == 0 {
            return Ok(vec![0; shares.len()]);
        }
        let mut count = bits.div_ceil(MAX_INDEX_BITS) as usize;
        let digit_bits = bits.div_ceil(count as u32);
        let full = (1u8 << digit_bits) - 1;
        // The top digit is filled up with ones on one side, which hand its carry on.
        let filled = |x: u128| low(x, bits) | self.constant(!low(u128::MAX, bits));
        let mut digits = Vec::with_capacity(shares.len() * count);
        for x in shares.iter().map(|&x| filled(x)) {
            let overhang = self.constant(u128::MAX);
            digits.extend((0..count as u32).map(|digit| {
                let from = digit * digit_bits;
                (x >> from | overhang.unbounded_shl(128 - from)) as u8 & full
            }));
        }
        let effect = |sum: u8| MAKES * u8::from(sum > full) + PASSES * u8::from(sum == full);
        let mut effects = self.two_bit_lookup(&digits, digit_bits, effect).await?;
        while count > 1 {
            let pairs = effects.chunks(count).flat_map(|number| number.as_chunks().0);
            let (lower, passes): (Vec<u8>, Vec<u8>) =
                pairs.map(|&[lower, upper]| (lower, upper / PASSES)).unzip();
            let passed = self.and_each(&passes, &lower, 2).await?;
            let mut joined = Vec::with_capacity(shares.len() * count.div_ceil(2));
            for (number, passed) in effects.chunks(count).zip(passed.chunks(count / 2)) {
                let (pairs, odd) = number.as_chunks();
                joined.extend(
                    pairs.iter().zip(passed).map(|([_, upper], passed)| upper & MAKES ^ passed),
                );
                joined.extend(odd);
            }
            (effects, count) = (joined, count.div_ceil(2));
        }
        Ok(effects.into_iter().map(|effect| effect & MAKES).collect())
    }
}
