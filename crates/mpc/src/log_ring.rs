//! Positive numbers held as shares of their logarithms, and the sums of such numbers.

use std::f64::consts::LN_2;

use covigil_wire::Result;
use futures::try_join;

use crate::curve::{Curve, Fit, SEGMENTS};
use crate::normalise::Span;
use crate::packing::{bit_length, signed};
use crate::{Pair, add, subtract};

/// The most bits of precision, set by the tables, which are made in floating point.
pub const MAX_PRECISION: u32 = 36;
const MAX_FRACTION: u32 = 45;

/// Fraction bits beyond the precision, for the roundings inside a curve.
const GUARD: u32 = 3;

/// Items worked on at a time, which bounds memory.
const SLICE: usize = 8192;

/// The most terms that [`LogRing::totals`] adds in one go, and the bits that their errors cost.
const FAN: usize = 1024;
const FAN_GUARD: u32 = 6;

/// log(1 + eˣ) is tabulated from this many units below zero to as many above.
const REACH: u128 = SEGMENTS as u128 / 2;

/// The whole bits of the argument of the logarithm's curve.
const LN_WHOLE: u32 = SEGMENTS.ilog2();

/// A fixed-point format for logarithms. Its unit is a little over one nat, so that one table of
/// 32 segments reaches to where log(1 + eˣ) is 0 or x within the precision.
pub struct LogRing {
    width: u32,
    fraction: u32,
    precision: u32,
    unit: f64,
    softplus: Curve,
    exp: Curve,
    ln: Curve,
}

impl LogRing {
    /// A ring for logs up to ±`largest` nats, in which each operation is good to about
    /// 2^−`precision`, and the rounding of `terms` constants adds up to little more than that of
    /// a thousand. `None` if that takes more than 128 bits.
    pub fn new(precision: u32, largest: f64, terms: usize) -> Option<Self> {
        assert!(precision <= MAX_PRECISION);
        let unit = f64::from(precision + 1) * LN_2 / (REACH - 1) as f64;
        let fraction = (precision + GUARD + bit_length(terms as u128 >> 10)).min(MAX_FRACTION);
        // There is room for the difference of two logs, and for its sign.
        let whole = bit_length((2.0 * largest / unit + 2.0 * SEGMENTS as f64) as u128) + 1;
        let per_nat = f64::from(fraction).exp2() / unit;
        let grain = fraction - precision;
        let smooth = |f: &dyn Fn(f64, f64) -> f64| {
            let scaled = |segment, offset| f(segment as f64, offset) * per_nat;
            Curve::new(Fit::smooth(scaled, f64::from(grain).exp2() / 2.0), grain)
        };
        let one = f64::from(precision + FAN_GUARD + GUARD).exp2();
        (fraction + whole <= u128::BITS).then(|| Self {
            width: fraction + whole,
            fraction,
            precision,
            unit,
            softplus: smooth(&|segment, offset| {
                ((segment - REACH as f64 + offset) * unit).exp().ln_1p()
            }),
            exp: Curve::new(
                Fit::exponential(one * (-unit * (SEGMENTS - 1) as f64).exp(), unit),
                GUARD,
            ),
            // A normalised number is in the top three quarters of the table, less a missed carry.
            ln: smooth(&|segment, offset| (segment.max((SEGMENTS / 4 - 1) as f64) + offset).ln()),
        })
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn precision(&self) -> u32 {
        self.precision
    }

    /// The integer that stands for one nat.
    pub fn per_nat(&self) -> f64 {
        f64::from(self.fraction).exp2() / self.unit
    }

    pub fn encode(&self, nats: f64) -> u128 {
        (nats * self.per_nat()).round() as i128 as u128
    }

    pub fn decode(&self, word: u128) -> f64 {
        signed(word, self.width) as f64 / self.per_nat()
    }

    /// log(1 + eˣ), from which log(eᵃ + eᵇ) = b + softplus(a − b).
    pub async fn softplus(&self, pair: &Pair, logs: &[u128]) -> Result<Vec<u128>> {
        let mut results = Vec::with_capacity(logs.len());
        for logs in logs.chunks(SLICE) {
            let from_first = self.moved(pair, logs, REACH);
            let from_end = self.moved(pair, logs, REACH.wrapping_neg());
            let edges = self.wholes(from_first.iter().chain(&from_end));
            let (curve, before) = try_join!(
                self.softplus.at(pair, &from_first, self.fraction, self.width),
                pair.is_negative(&edges, self.width - self.fraction),
            )?;
            let (before_first, before_end) = before.split_at(logs.len());
            let inside = before_first.iter().zip(before_end).map(|(first, end)| first ^ end);
            let cases: Vec<u8> = inside.chain(pair.not(before_end)).collect();
            let parts = pair.select(&cases, &[&curve, logs].concat(), self.width).await?;
            results.extend(add(&parts[..logs.len()], &parts[logs.len()..]));
        }
        Ok(results)
    }

    /// The log of the sum of each group's numbers. No group is empty. For large groups this is
    /// cheaper than adding them in pairs: it scales by the largest and adds plain numbers.
    pub async fn totals(&self, pair: &Pair, mut groups: Vec<Vec<u128>>) -> Result<Vec<u128>> {
        while groups.iter().any(|group| group.len() > 1) {
            let open = || groups.iter().filter(|group| group.len() > 1);
            let parts: Vec<&[u128]> = open().flat_map(|group| group.chunks(FAN)).collect();
            let longest = parts.iter().map(|part| part.len()).max().unwrap_or(1);
            let mut sums = Vec::new();
            for parts in parts.chunks(2 * SLICE / longest) {
                sums.extend(self.small_totals(pair, parts).await?);
            }
            let mut sums = sums.into_iter();
            for group in groups.iter_mut().filter(|group| group.len() > 1) {
                *group = sums.by_ref().take(group.len().div_ceil(FAN)).collect();
            }
        }
        Ok(groups.concat())
    }

    async fn small_totals(&self, pair: &Pair, groups: &[&[u128]]) -> Result<Vec<u128>> {
        let whole_width = self.width - self.fraction;
        let wholes = groups.iter().map(|group| self.wholes(group.iter())).collect();
        let peaks = pair.maxima(wholes, whole_width).await?;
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
            pair.is_negative(&edges, whole_width),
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
        let mut results = Vec::with_capacity(numbers.len());
        for numbers in numbers.chunks(SLICE) {
            let mut rows: Vec<u128> = numbers.iter().flat_map(|&number| [number, scale]).collect();
            pair.normalise(&mut rows, 1, coarse, per_bit, width).await?;
            pair.normalise(&mut rows, 1, fine, per_bit, width).await?;
            let (numbers, scales): (Vec<u128>, Vec<u128>) =
                rows.as_chunks().0.iter().map(|&[number, scale]| (number, scale)).unzip();
            results.extend(add(
                &self.ln.at(pair, &numbers, top - LN_WHOLE, self.width).await?,
                &scales,
            ));
        }
        Ok(results)
    }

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
        let mut results = Vec::with_capacity(logs.len());
        for logs in logs.chunks(SLICE) {
            let positive = add(logs, &vec![pair.constant(bias); logs.len()]);
            let wide = pair.extend(&positive, narrow, u128::BITS).await?;
            let scaled: Vec<u128> =
                wide.iter().map(|x| x.wrapping_mul(factor).wrapping_add(half)).collect();
            let steps = pair.truncate(&scaled, shift, u128::BITS).await?;
            let steps = pair.open("open rounded", &steps, u128::BITS - shift).await?;
            results.extend(steps.into_iter().map(|steps| signed(steps, u128::BITS - shift) as i64));
        }
        Ok(results)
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

    fn moved(&self, pair: &Pair, logs: &[u128], units: u128) -> Vec<u128> {
        let offset = pair.constant(units << self.fraction);
        logs.iter().map(|log| log.wrapping_add(offset)).collect()
    }

    /// Shares of the whole units of each log, or of one less.
    fn wholes<'a>(&self, logs: impl Iterator<Item = &'a u128>) -> Vec<u128> {
        logs.map(|log| log >> self.fraction).collect()
    }
}

impl Pair {
    /// The largest signed number of each group. Differences must fit the width.
    async fn maxima(&self, mut groups: Vec<Vec<u128>>, width: u32) -> Result<Vec<u128>> {
        while groups.iter().any(|group| group.len() > 1) {
            let (first, second): (Vec<u128>, Vec<u128>) =
                groups.iter().flat_map(|group| group.as_chunks().0).map(|&[a, b]| (a, b)).unzip();
            let leads = subtract(&first, &second);
            let behind = self.is_negative(&leads, width).await?;
            let mut winners =
                subtract(&first, &self.select(&behind, &leads, width).await?).into_iter();
            for group in &mut groups {
                let odd = group.as_chunks::<2>().1.iter().copied();
                *group = winners.by_ref().take(group.len() / 2).chain(odd).collect();
            }
        }
        Ok(groups.concat())
    }
}
