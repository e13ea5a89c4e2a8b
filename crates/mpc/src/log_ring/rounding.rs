//! Opening logs no finer than a step.

use covigil_wire::Result;

use super::{AT_ONCE, LogRing};
use crate::{Pair, add, bit_length, in_slices, signed};

impl LogRing {
    /// Opens each log as its nearest multiple of `step` nats, and nothing finer. Returns those
    /// multiples' numbers. The logs lie within ±`largest`, which [`Self::can_round`] allows.
    pub async fn open_rounded(
        &self,
        pair: &Pair,
        logs: &[u128],
        largest: f64,
        step: f64,
    ) -> Result<Vec<i64>> {
        let (narrow, bias) = self.rounding(largest);
        // Multiplying by `factor` and shifting right divides by the step.
        let divisor = step * self.per_nat();
        let shift = ((u128::BITS - 2 - narrow).min(52) + divisor.log2() as u32).min(120);
        let factor = (f64::from(shift).exp2() / divisor).round() as u128;
        let half = pair.constant((1u128 << (shift - 1)).wrapping_sub(bias * factor));
        in_slices(logs.len(), AT_ONCE, async |slice| {
            let positive = add(&vec![pair.constant(bias); slice.len()], &logs[slice]);
            let wide = pair.extend(&positive, narrow, u128::BITS).await?;
            let scaled: Vec<u128> =
                wide.iter().map(|x| x.wrapping_mul(factor).wrapping_add(half)).collect();
            let steps = pair.truncate(&scaled, shift, u128::BITS).await?;
            let steps = pair.open("open rounded", &steps, u128::BITS - shift).await?;
            Ok(steps.into_iter().map(|steps| signed(steps, u128::BITS - shift) as i64).collect())
        })
        .await
    }

    /// Whether logs up to ±`largest` leave room to be divided by `step` to 46 bits or better.
    pub fn can_round(&self, largest: f64, step: f64) -> bool {
        self.rounding(largest).0 <= 80 && largest / step < 2e18 && step * self.per_nat() < 2e20
    }

    /// The width at which, and the bias above which, such logs have their top bit clear.
    fn rounding(&self, largest: f64) -> (u32, u128) {
        let bias = self.encode(largest);
        (bit_length(bias) + 2, bias)
    }
}
