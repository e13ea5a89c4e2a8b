//! Keeping the best buckets, by a search for a threshold that stays secret.

use covigil_mpc::{Pair, add, bit_length, subtract, total};
use covigil_wire::Result;
use futures::try_join;

use super::fractions::{Divided, Fraction, Widths, zero_unless};
use super::gini::{Bounds, Imbalances, gains};
use super::{BLOCK_SUMS, widen};
use crate::engine::Screening;
use crate::engine::score::{LEAST_SUPPORTERS, MANTISSA_BITS, scored_classes};
use crate::grow::sum;
use crate::schema::MAX_CANDIDATES;

/// The width of a signed count of buckets, or of members.
const COUNT_WIDTH: u32 = MAX_CANDIDATES.ilog2() + 2;

/// Whether each bucket is kept.
pub(super) async fn kept(pair: &Pair, screening: &Screening) -> Result<Vec<u8>> {
    let (rows, classes) = (screening.most_rows, screening.root.totals.len());
    let bounds = Bounds { rows, gain: u128::from(rows).pow(2) / if classes == 2 { 4 } else { 1 } };
    let most_exponent = bit_length(bounds.gain).max(1);
    let first_step = 1 << most_exponent.ilog2();
    // A trial overshoots the largest gain by the second step at most.
    let width =
        bit_length(bounds.side_product()) + MANTISSA_BITS + most_exponent + first_step / 2 + 2;

    let (mut scores, mut qualified) = (Vec::new(), Vec::new());
    let size = BLOCK_SUMS / classes;
    for first in (0..screening.root.sides().len()).step_by(size) {
        let (allowed, fractions) =
            score_block(pair, screening, (first, size), bounds, width).await?;
        qualified.extend(allowed);
        scores.extend(fractions);
    }
    let mut search = Search {
        pair,
        scaled: scores.iter().map(|score| score.numerator << (MANTISSA_BITS + 1)).collect(),
        width,
        keep: pair.constant(screening.keep as u128),
        reaching: pair.to_numbers(&qualified, COUNT_WIDTH).await?,
        above: vec![0; scores.len()],
    };
    // Each bucket sees the threshold, and its last place, times its own denominator.
    let shifted = |values: &[u128], by: u32| values.iter().map(|x| x << by).collect::<Vec<_>>();
    let mut unit: Vec<_> = scores.iter().map(|score| score.denominator).collect();
    for step in (0..=first_step.ilog2()).rev().map(|bit| 1 << bit) {
        let accepted = search.try_threshold(&shifted(&unit, MANTISSA_BITS + step)).await?;
        unit = pair.either(&accepted, &shifted(&unit, step), &unit, width).await?;
    }
    let mut threshold = shifted(&unit, MANTISSA_BITS);
    for place in (0..MANTISSA_BITS).rev() {
        let trial = add(&threshold, &shifted(&unit, place));
        let accepted = search.try_threshold(&trial).await?;
        threshold = pair.either(&accepted, &trial, &threshold, width).await?;
    }
    search.fill_up().await
}

/// Whether each bucket of a block qualifies, and its gain if so.
async fn score_block(
    pair: &Pair,
    screening: &Screening,
    (first, size): (usize, usize),
    bounds: Bounds,
    width: u32,
) -> Result<(Vec<u8>, Vec<Fraction>)> {
    let totals = &screening.root.totals;
    let sides = screening.root.sides().skip(first).take(size);
    let rows = Divided { whole: sum(totals).into(), parts: widen(sides.clone().map(sum)) };
    let (narrow, mut imbalances) = (bit_length(bounds.rows.into()) + 1, Vec::new());
    for class in scored_classes(0..totals.len()) {
        let factors = [rows.whole, totals[class].into()];
        let counts = [widen(sides.clone().map(|yes| yes[class])), rows.parts.clone()].concat();
        let products = pair.multiply((&factors, narrow), &counts, bounds.imbalance_width()).await?;
        let (found, expected) = products.split_at(rows.parts.len());
        imbalances.extend(subtract(found, expected));
    }
    let (nodes, widths) =
        (vec![Imbalances { rows, imbalances }], Widths { numerator: width, denominator: width });
    let (mut allowed, numerators, denominators) =
        gains(pair, nodes, bounds, screening.min_leaf, widths).await?;
    if let Some(supporters) = &screening.supporters {
        let least = pair.constant(LEAST_SUPPORTERS);
        let spare = supporters[first..].iter().take(size).map(|count| count.wrapping_sub(least));
        let unsupported = pair.is_negative(&widen(spare), COUNT_WIDTH).await?;
        allowed = pair.and(&allowed, &pair.not(&unsupported)).await?;
    }
    let fractions = zero_unless(pair, &allowed, (&numerators, &denominators), width).await?;
    Ok((allowed, fractions))
}

/// A binary search for the highest threshold that `keep` buckets reach.
struct Search<'a> {
    pair: &'a Pair,
    scaled: Vec<u128>,
    width: u32,
    keep: u128,
    /// 1 for each bucket that reaches the highest accepted threshold.
    reaching: Vec<u128>,
    /// 1 for each bucket that reaches the lowest refused one.
    above: Vec<u128>,
}

impl Search<'_> {
    /// Whether enough buckets reach it.
    async fn try_threshold(&mut self, threshold: &[u128]) -> Result<Vec<u8>> {
        let (pair, mut below) = (self.pair, Vec::new());
        for margins in subtract(&self.scaled, threshold).chunks(BLOCK_SUMS / 2) {
            below.extend(pair.is_negative(margins, self.width).await?);
        }
        let reaching = pair.to_numbers(&pair.not(&below), COUNT_WIDTH).await?;
        let spare = total(&reaching).wrapping_sub(self.keep);
        let accepted = pair.not(&pair.is_negative(&[spare], COUNT_WIDTH).await?);
        (self.reaching, self.above) = try_join!(
            pair.either(&accepted, &reaching, &self.reaching, COUNT_WIDTH),
            pair.either(&accepted, &self.above, &reaching, COUNT_WIDTH),
        )?;
        Ok(accepted)
    }

    /// Those above the threshold, and the first of those at it for as long as there is room.
    async fn fill_up(self) -> Result<Vec<u8>> {
        let (pair, level) = (self.pair, subtract(&self.reaching, &self.above));
        let room = level.iter().scan(self.keep.wrapping_sub(total(&self.above)), |room, &at| {
            *room = room.wrapping_sub(at);
            Some(*room)
        });
        let full = pair.is_negative(&room.collect::<Vec<_>>(), COUNT_WIDTH).await?;
        let bits = |numbers: &[u128]| numbers.iter().map(|&x| x as u8 & 1).collect::<Vec<_>>();
        let admitted = pair.and(&bits(&level), &pair.not(&full)).await?;
        Ok(bits(&self.above).into_iter().zip(admitted).map(|(above, also)| above ^ also).collect())
    }
}
