//! Scaling a positive number up by a secret power of two.

use covigil_wire::Result;

use crate::bits::MAX_INDEX_BITS;
use crate::{Pair, total};

/// Where some numbers lie, and how closely to bring them to the top of that range.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// Every number is at least 2^lowest.
    pub lowest: u32,
    /// Every number is below 2^top, or within a tenth above it.
    pub top: u32,
    /// Shifts are multiples of this: 1 to 4. Results are at least 2^(top − stride − 1).
    pub stride: u32,
}

impl Span {
    /// The stride that takes the least work for each bit.
    pub const COARSE: u32 = MAX_INDEX_BITS - 2;

    /// The exponent that every normalised number reaches.
    pub fn floor(self) -> u32 {
        self.top - self.stride - 1
    }
}

impl Pair {
    /// Shifts each row of `rows` left until the sum of its numbers nears the top of `span`. A row
    /// has `len` numbers and then a tally, to which each bit of shift adds `per_bit`.
    pub async fn normalise(
        &self,
        rows: &mut [u128],
        len: usize,
        span: Span,
        per_bit: f64,
        width: u32,
    ) -> Result<()> {
        let Span { lowest, stride, .. } = span;
        let tests = span.floor().saturating_sub(lowest).div_ceil(stride);
        if tests == 0 {
            return Ok(());
        }
        // Without their carry, the shares' bits from a threshold up add to −1 or 0 only if the
        // number is under twice the threshold, and always if it is under the threshold. Two bits
        // beyond the stride tell that apart, provided that the test before found it small.
        let digit_bits = stride + 2;
        let full = (1u8 << digit_bits) - 1;
        let mut digits = Vec::with_capacity(rows.len() / (len + 1) * tests as usize);
        for row in rows.chunks(len + 1) {
            let sum = total(&row[..len]);
            let thresholds = (0..tests).map(|test| span.floor() - test * stride);
            digits.extend(thresholds.map(|threshold| (sum >> threshold) as u8 & full));
        }
        let is_small = |sum: u8| u8::from((sum + 1) & full <= 1);
        let mut small = self.two_bit_lookup(&digits, digit_bits, is_small).await?;
        small.iter_mut().for_each(|bit| *bit &= 1);
        self.prefix_and(&mut small, tests as usize).await?;

        // Each test that passes adds what one more stride adds.
        let tally = |strides: u32| (per_bit * f64::from(strides * stride)).round() as i128;
        let mut gains = Vec::with_capacity(rows.len() * tests as usize);
        for row in rows.chunks(len + 1) {
            for test in 0..tests {
                let factor = ((1 << stride) - 1) << (test * stride);
                gains.extend(row[..len].iter().map(|x| x.wrapping_mul(factor)));
                gains.push(self.constant((tally(test + 1) - tally(test)) as u128));
            }
        }
        let gains = self.select(&small, &gains, width).await?;
        for (row, gains) in rows.chunks_mut(len + 1).zip(gains.chunks((len + 1) * tests as usize)) {
            for gains in gains.chunks(len + 1) {
                row.iter_mut().zip(gains).for_each(|(x, &gain)| *x = x.wrapping_add(gain));
            }
        }
        Ok(())
    }
}
