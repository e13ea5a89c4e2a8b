//! A smooth function of a shared fixed-point number, in three flights.
//!
//! The shares' whole parts add up to a segment, and their fractions are u and v, so no carry is
//! computed. The side that knows u makes, for every whole part that the other might hold, the
//! coefficients of the features of v. The other picks shares of its own coefficients by OT, and
//! the two multiply them by its features. Segment and coefficients stay shared.

mod fit;

use covigil_wire::Result;
use multiversion::multiversion;

use self::fit::{Basis, MAX_FEATURES, Weights, largest};
pub(crate) use self::fit::{Fit, SEGMENTS};
use crate::packing::{bit_length, low, signed};
use crate::{Pair, Terms, add};

/// The fraction bits of a feature as an integer.
const FEATURE_BITS: u32 = 62;

pub(crate) struct Curve {
    basis: Basis,
    feature_count: usize,
    /// The weights of the constant feature, whose coefficient is shared at the full width.
    constant: Vec<Weights>,
    fields: Vec<Field>,
    /// The bits in use of each 64-bit cell that holds fields.
    cells: Vec<u32>,
    /// Coefficients are multiples of 2^grain.
    grain: u32,
}

/// A coefficient's place in a table entry. It is stored above a bias, with its top bit clear.
struct Field {
    feature: usize,
    weights: Vec<Weights>,
    bits: u32,
    cell: usize,
    offset: u32,
}

impl Field {
    fn bias(&self) -> u64 {
        1 << (self.bits - 2)
    }

    fn read(&self, cells: &[u128]) -> u128 {
        low(cells[self.cell] >> self.offset, self.bits)
    }
}

impl Curve {
    /// Results are integers within a few times 2^`grain` of the fitted function, which stays
    /// below 2^51.
    pub(crate) fn new(Fit { basis, weights }: Fit, grain: u32) -> Self {
        let feature_count = weights[0].len();
        let mut rows = weights.into_iter().enumerate();
        let constant = match basis {
            Basis::Chebyshev => rows.next().expect("a fit has a constant term").1,
            Basis::Exponential { .. } => Vec::new(),
        };
        let mut cells = Vec::new();
        let fields = rows.map(|(feature, mut weights)| {
            weights.as_flattened_mut().iter_mut().for_each(|w| *w /= f64::from(grain).exp2());
            let bits = bit_length(weights.iter().map(largest).sum::<f64>() as u128 + 1) + 2;
            let cell = cells.iter().position(|used| used + bits <= 64).unwrap_or_else(|| {
                cells.push(0);
                cells.len() - 1
            });
            cells[cell] += bits;
            Field { feature, weights, bits, cell, offset: cells[cell] - bits }
        });
        Self { basis, feature_count, constant, fields: fields.collect(), cells, grain }
    }

    /// The function at each number, whose low `fraction` bits are its fraction and whose next
    /// five bits, summed over both shares, are its segment.
    pub(crate) async fn at(
        &self,
        pair: &Pair,
        shares: &[u128],
        fraction: u32,
        width: u32,
    ) -> Result<Vec<u128>> {
        let whole = |share: u128| (share >> fraction) as usize % SEGMENTS;
        let features = |share: u128| {
            let offset = (share << (128 - fraction) >> 76) as i64 as f64 / (1u64 << 52) as f64;
            self.basis.features(offset, self.feature_count)
        };
        let (choosing, offering) = pair.halves(shares.len());
        let (choosing, offering) = (&shares[choosing], &shares[offering]);
        let wholes = choosing.iter().map(|&share| whole(share) as u16).collect();
        let mut picks = pair.pick(SEGMENTS, wholes, offering.len()).await?;

        // An entry is the cells, then the constant term if there is one.
        let widths = [&self.cells[..], &[width][..self.constant.len().min(1)]].concat();
        let masks = pair.prg().blocks(offering.len() * widths.len());
        let fill = |at: usize, table: &mut [u128]| {
            let masks = &masks[at * widths.len()..][..widths.len()];
            fill_table(self, whole(offering[at]), &features(offering[at]), masks, table);
        };
        let chosen =
            pair.transfer(&mut picks, (choosing.len(), offering.len()), &widths, fill).await?;
        let constant = |entry: &[u128]| entry.get(self.cells.len()).copied().unwrap_or(0);

        // The table's maker now chooses, by the bits of its shares of the coefficients.
        let shifts = vec![0; self.cells.iter().sum::<u32>() as usize];
        let mut choices = Vec::with_capacity(offering.len() * shifts.len());
        for masks in masks.chunks(widths.len()) {
            for field in &self.fields {
                let share = field.read(masks) as u64;
                choices.extend((0..field.bits).map(|bit| (share >> bit) as u8 & 1));
            }
        }
        let mut offers = Vec::with_capacity(choosing.len() * shifts.len());
        let own = choosing.iter().zip(chosen.chunks(widths.len())).map(|(&share, entry)| {
            constant(entry).wrapping_add(self.offer(entry, &features(share), &mut offers) as u128)
        });
        let own: Vec<u128> = own.collect();
        let terms = Terms { width, shifts: &shifts, lanes: 1 };
        let (made, picked) = pair.correlate("curve", terms, &choices, &offers).await?;
        let constants: Vec<u128> = masks.chunks(widths.len()).map(constant).collect();
        Ok(pair.rejoin(add(&picked, &own), add(&made, &constants)))
    }

    /// Appends what each bit of the other side's coefficient shares is worth, rounded here so
    /// that nothing needs truncating, and returns what this side's shares are worth. The wrap
    /// between the shares is handled as in [`Pair::multiply`].
    fn offer(&self, entry: &[u128], features: &[f64], offers: &mut Vec<u128>) -> i128 {
        let shift = FEATURE_BITS - self.grain;
        let mut own = 0;
        for field in &self.fields {
            let feature = (features[field.feature] * (1u64 << FEATURE_BITS) as f64) as i64;
            let worth = |bit: u32| ((feature >> (shift - bit - 1)) + 1) >> 1;
            let share = signed(field.read(entry), field.bits) as i64;
            offers.extend((0..field.bits - 1).map(|bit| i128::from(worth(bit)) as u128));
            let sign = if share < 0 { 1 } else { -1 };
            offers.push(i128::from(sign * worth(field.bits - 1)) as u128);
            own += i128::from(share - field.bias() as i64) * i128::from(feature);
        }
        ((own >> (shift - 1)) + 1) >> 1
    }
}

/// Writes the masked coefficients for each whole part that the other side might hold.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn fill_table(
    curve: &Curve,
    whole: usize,
    features: &[f64; MAX_FEATURES],
    masks: &[u128],
    table: &mut [u128],
) {
    let mut cells = [[0u64; SEGMENTS]; MAX_FEATURES / 2];
    for field in &curve.fields {
        let offset = field.bias().wrapping_sub(field.read(masks) as u64);
        let used = u64::MAX >> (64 - field.bits);
        let coefficients = coefficients(&field.weights, whole, features);
        for (cell, coefficient) in cells[field.cell].iter_mut().zip(coefficients) {
            *cell |= (offset.wrapping_add_signed(coefficient) & used) << field.offset;
        }
    }
    let constants = coefficients(&curve.constant, whole, features);
    let count = curve.cells.len();
    for (segment, entry) in table.chunks_exact_mut(masks.len()).enumerate() {
        entry[..count].iter_mut().zip(&cells).for_each(|(word, cell)| *word = cell[segment].into());
        if let Some(word) = entry.get_mut(count) {
            *word = (i128::from(constants[segment]) as u128).wrapping_sub(masks[count]);
        }
    }
}

/// One coefficient for every segment from `first` on, rounded.
#[inline(always)]
fn coefficients(weights: &[Weights], first: usize, features: &[f64]) -> [i64; SEGMENTS] {
    // Adding this leaves the nearest integer in the low bits, which vectorises as a cast does not.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let mut sums = [0.0; SEGMENTS];
    for (weights, feature) in weights.iter().zip(features) {
        let weights = &weights[first..first + SEGMENTS];
        sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * feature);
    }
    let mut rounded = [0; SEGMENTS];
    for (rounded, sum) in rounded.iter_mut().zip(sums) {
        *rounded = (sum + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64;
    }
    rounded
}
