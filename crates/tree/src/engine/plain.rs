//! Choosing tests from sums that are in the clear.

use std::cmp::Reverse;

use super::score::{GRADIENT_BITS, LEAST_SUPPORTERS, MANTISSA_BITS, SHORT_BITS, scored_classes};
use super::{Contest, Criterion, Screening};
use crate::grow::{Error, Gradients, LAMBDA, Result, sum};

/// A numerator and a positive denominator.
type Fraction = (u128, u128);

pub(super) fn best(
    criterion: Criterion,
    contest: &Contest,
    min_leaf: u64,
) -> Result<Option<usize>> {
    let totals = &contest.totals;
    Ok(match criterion {
        Criterion::Gini => {
            if !contest.sides().all(|yes| yes.iter().zip(totals).all(|(yes, all)| yes <= all)) {
                return Err(Error::Inconsistent);
            }
            first_best((0, 1), gini_gains(contest, min_leaf))
        }
        Criterion::Newton => {
            let node = ShortNode::new(Gradients::from_slice(totals));
            let scores = contest.sides().map(Gradients::from_slice).map(|yes| {
                leaves_enough(yes.rows, node.totals.rows, min_leaf).then(|| node.split_score(yes))
            });
            first_best(node.leaf_score(), scores)
        }
    })
}

pub(super) fn screen(screening: &Screening) -> Vec<usize> {
    let supported = |bucket: usize| {
        screening.supporters.as_ref().is_none_or(|counts| counts[bucket] >= LEAST_SUPPORTERS)
    };
    let mut ranked: Vec<_> = (gini_gains(&screening.root, screening.min_leaf).enumerate())
        .filter(|&(bucket, _)| supported(bucket))
        .filter_map(|(bucket, gain)| Some((Reverse(leading_bits(gain?)), bucket)))
        .collect();
    ranked.sort_unstable();
    let mut kept: Vec<_> = ranked.iter().take(screening.keep).map(|&(_, bucket)| bucket).collect();
    kept.sort_unstable();
    kept
}

/// The gain, scaled and rounded down as a floating-point number. Gains under ½ count as ½.
fn leading_bits((numerator, denominator): Fraction) -> u128 {
    let scaled = ((numerator << (MANTISSA_BITS + 1)) / denominator).max(1 << MANTISSA_BITS);
    let dropped = scaled.ilog2() - MANTISSA_BITS;
    scaled >> dropped << dropped
}

fn first_best(mut bar: Fraction, scores: impl Iterator<Item = Option<Fraction>>) -> Option<usize> {
    let mut best = None;
    for (candidate, score) in scores.enumerate() {
        if let Some(score) = score.filter(|score| score.0 * bar.1 > bar.0 * score.1) {
            (best, bar) = (Some(candidate), score);
        }
    }
    best
}

fn leaves_enough(passing: u64, rows: u64, min_leaf: u64) -> bool {
    passing.min(rows - passing) >= min_leaf
}

fn gini_gains(contest: &Contest, min_leaf: u64) -> impl Iterator<Item = Option<Fraction>> {
    let (totals, rows) = (&contest.totals, sum(&contest.totals));
    let classes = scored_classes(0..totals.len());
    contest.sides().map(move |yes| {
        let passing = sum(yes);
        let imbalance = |class: usize| (yes[class] * rows).abs_diff(totals[class] * passing);
        let squares = classes.iter().map(|&class| u128::from(imbalance(class)).pow(2));
        leaves_enough(passing, rows, min_leaf)
            .then(|| (squares.sum(), u128::from(passing * (rows - passing))))
    })
}

/// A node's gradient sums, shortened so that scores can be cross-multiplied.
struct ShortNode {
    totals: Gradients<u64>,
    shift: u32,
}

impl ShortNode {
    fn new(totals: Gradients<u64>) -> Self {
        Self { totals, shift: GRADIENT_BITS - 1 - (totals.magnitude + 2 * LAMBDA).ilog2() }
    }

    fn shorten(&self, sum: u64) -> i128 {
        i128::from((sum as i64) << self.shift >> (GRADIENT_BITS - SHORT_BITS))
    }

    /// Rounded up, so that it is never zero.
    fn curvature(&self, sum: u64) -> i128 {
        self.shorten(sum + LAMBDA) + 1
    }

    fn leaf_score(&self) -> Fraction {
        let residual = self.shorten(self.totals.residual);
        (residual.pow(2) as u128, self.curvature(self.totals.curvature) as u128)
    }

    fn split_score(&self, yes: Gradients<u64>) -> Fraction {
        let (residual, curvature) = (self.shorten(yes.residual), self.curvature(yes.curvature));
        let other_residual = self.shorten(self.totals.residual) - residual;
        let other_curvature = self.curvature(self.totals.curvature + LAMBDA) + 1 - curvature;
        let numerator = residual.pow(2) * other_curvature + other_residual.pow(2) * curvature;
        (numerator as u128, (curvature * other_curvature) as u128)
    }
}
