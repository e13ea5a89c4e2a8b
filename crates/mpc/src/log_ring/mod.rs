//! Positive numbers held as shares of their logarithms.

mod rounding;
mod sums;

use std::f64::consts::LN_2;

use crate::curve::{Curve, Fit, SEGMENTS};
use crate::packing::{bit_length, signed};

/// The most bits of precision, set by the tables, which are made in floating point.
pub const MAX_PRECISION: u32 = 36;
const MAX_FRACTION: u32 = 45;

/// Fraction bits beyond the precision, for the roundings inside a curve.
const GUARD: u32 = 3;

/// Items worked on at a time, which bounds memory.
const AT_ONCE: usize = 8192;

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
    /// The width at which the whole units between two terms of a sum are compared.
    gap_width: u32,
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
        let whole = whole_width(2.0 * largest, unit);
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
            gap_width: whole,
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

    /// Makes sums cheaper, given that their terms are never more than `gap` nats apart.
    pub fn with_gap(self, gap: f64) -> Self {
        Self { gap_width: self.gap_width.min(whole_width(gap, self.unit)), ..self }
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
}

/// The width for the whole units of a difference of up to ±`gap` nats, moved by a table's length.
fn whole_width(gap: f64, unit: f64) -> u32 {
    bit_length((gap / unit + 2.0 * SEGMENTS as f64) as u128) + 1
}
