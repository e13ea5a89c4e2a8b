//! Adding numbers that are held as their logs.

use std::f64::consts::LN_2;

use covigil_wire::Result;
use futures::try_join;

use super::{AT_ONCE, FAN, FAN_GUARD, GUARD, LN_WHOLE, LogRing, REACH};
use crate::curve::SEGMENTS;
use crate::{Pair, Span, add, bit_length, in_slices};

impl LogRing {
    /// log(1 + eˣ), from which log(eᵃ + eᵇ) = b + softplus(a − b).
    pub async fn softplus(&self, pair: &Pair, logs: &[u128]) -> Result<Vec<u128>> {
        in_slices(logs.len(), AT_ONCE, async |slice| {
            let logs = &logs[slice];
            let from_first = self.moved(pair, logs, REACH);
            let from_end = self.moved(pair, logs, REACH.wrapping_neg());
            let edges = self.wholes(from_first.iter().chain(&from_end));
            let (curve, before) = try_join!(
                self.tabulated_softplus(pair, &from_first),
                pair.is_negative(&edges, self.gap_width),
            )?;
            let (before_first, before_end) = before.split_at(logs.len());
            let inside = before_first.iter().zip(before_end).map(|(first, end)| first ^ end);
            let cases: Vec<u8> = inside.chain(pair.not(before_end)).collect();
            let parts = pair.select(&cases, &[&curve, logs].concat(), self.width).await?;
            Ok(add(&parts[..logs.len()], &parts[logs.len()..]))
        })
        .await
    }

    /// The curve's values are small, so it runs at their width and they are extended afterwards.
    async fn tabulated_softplus(&self, pair: &Pair, from_first: &[u128]) -> Result<Vec<u128>> {
        let narrow = self.fraction + LN_WHOLE + 1;
        let values = self.softplus.at(pair, from_first, self.fraction, narrow).await?;
        // Rounding can leave a value just under zero.
        let values = pair.extend(&self.moved(pair, &values, 1), narrow, self.width).await?;
        Ok(self.moved(pair, &values, u128::MAX))
    }

    /// The log of the sum of each group's numbers. No group is empty. For large groups this is
    /// cheaper than adding them in pairs: it scales by the largest and adds plain numbers.
    pub async fn totals(&self, pair: &Pair, mut groups: Vec<Vec<u128>>) -> Result<Vec<u128>> {
        while groups.iter().any(|group| group.len() > 1) {
            let open = || groups.iter().filter(|group| group.len() > 1);
            let parts: Vec<&[u128]> = open().flat_map(|group| group.chunks(FAN)).collect();
            let longest = parts.iter().map(|part| part.len()).max().unwrap_or(1);
            let add_up = async |slice| self.small_totals(pair, &parts[slice]).await;
            let sums = in_slices(parts.len(), 2 * AT_ONCE / longest, add_up).await?;
            let mut sums = sums.into_iter();
            for group in groups.iter_mut().filter(|group| group.len() > 1) {
                *group = sums.by_ref().take(group.len().div_ceil(FAN)).collect();
            }
        }
        Ok(groups.concat())
    }

    async fn small_totals(&self, pair: &Pair, groups: &[&[u128]]) -> Result<Vec<u128>> {
        let wholes = groups.iter().map(|group| self.wholes(group.iter())).collect();
        let peaks = pair.maxima(wholes, self.gap_width, self.width - self.fraction).await?;
        let peaks: Vec<u128> = peaks.into_iter().map(|peak| peak << self.fraction).collect();
        let below_peak = groups
            .iter()
            .zip(&peaks)
            .flat_map(|(group, &peak)| group.iter().map(move |log| log.wrapping_sub(peak)));
        let from_first = self.moved(pair, &below_peak.collect::<Vec<_>>(), SEGMENTS as u128 - 1);

        // The largest term is between 1 and e^(2·unit).
        let one = self.precision + FAN_GUARD + GUARD;
        let top = one + bit_length((FAN as f64 * (2.0 * self.unit).exp()) as u128);
        let width = self.width.max(top + 3);
        let edges = self.wholes(from_first.iter());
        let (terms, negligible) = try_join!(
            self.exp.at(pair, &from_first, self.fraction, width),
            pair.is_negative(&edges, self.gap_width),
        )?;
        let mut terms = pair.select(&pair.not(&negligible), &terms, width).await?.into_iter();
        let sums: Vec<u128> = (groups.iter())
            .map(|group| terms.by_ref().take(group.len()).fold(0, u128::wrapping_add))
            .collect();
        let logs = self.ln(pair, &sums, one - 1, top).await?;
        let scale = pair.constant(self.encode(f64::from(one) * LN_2));
        Ok(add(&logs, &peaks).into_iter().map(|log| log.wrapping_sub(scale)).collect())
    }

    /// The logs of integers from 2^`lowest` to under 2^`top`. They are shared at the ring's
    /// width or at `top` + 3, whichever is more.
    pub async fn ln(
        &self,
        pair: &Pair,
        numbers: &[u128],
        lowest: u32,
        top: u32,
    ) -> Result<Vec<u128>> {
        let (width, per_bit) = (self.width.max(top + 3), -LN_2 * self.per_nat());
        let coarse = Span { lowest, top, stride: Span::COARSE };
        let fine = Span { lowest: coarse.floor().max(lowest), top, stride: 1 };
        let scale = pair.constant(self.encode(f64::from(top - LN_WHOLE) * LN_2));
        in_slices(numbers.len(), AT_ONCE, async |slice| {
            let mut rows: Vec<u128> =
                numbers[slice].iter().flat_map(|&number| [number, scale]).collect();
            pair.normalise(&mut rows, 1, coarse, per_bit, width).await?;
            pair.normalise(&mut rows, 1, fine, per_bit, width).await?;
            let (numbers, scales): (Vec<u128>, Vec<u128>) =
                rows.as_chunks().0.iter().map(|&[number, scale]| (number, scale)).unzip();
            Ok(add(&self.ln.at(pair, &numbers, top - LN_WHOLE, self.width).await?, &scales))
        })
        .await
    }

    fn moved(&self, pair: &Pair, logs: &[u128], units: u128) -> Vec<u128> {
        let offset = pair.constant(units << self.fraction);
        logs.iter().map(|log| log.wrapping_add(offset)).collect()
    }

    /// Shares of the whole units of each log, or of one less.
    fn wholes<'a>(&self, logs: impl Iterator<Item = &'a u128>) -> Vec<u128> {
        logs.map(|log| log >> self.fraction).collect()
    }
}
