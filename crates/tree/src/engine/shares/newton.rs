//! The scores of boosting on shares, to the same bits as in the clear.

use covigil_mpc::{Pair, add};
use covigil_wire::Result;
use futures::try_join;

use super::fractions::{Divided, Fraction, Widths, leave_enough, side_products, zero_unless};
use super::tournament::{self, Heat, Player};
use super::widen;
use crate::engine::Contest;
use crate::engine::score::{GRADIENT_BITS, SHORT_BITS};
use crate::grow::{Gradients, LAMBDA, MAX_ROWS};

/// No short sum, nor a node's two short curvatures together, exceeds this in magnitude.
const MOST_SHORT: u64 = (1 << SHORT_BITS) + 1;
/// The width at which [`Pair::square`] takes a short sum.
const SHORT_WIDTH: u32 = SHORT_BITS + 3;
/// A numerator is at most about the cube of [`MOST_SHORT`].
const NUMERATOR_WIDTH: u32 = 3 * SHORT_BITS + 2;
/// A denominator is at most a quarter of the square of [`MOST_SHORT`].
const WIDTHS: Widths = Widths { numerator: 5 * SHORT_BITS, denominator: 2 * SHORT_BITS };

pub(super) async fn winners(
    pair: &Pair,
    heat: Heat<'_>,
    contests: &[Contest],
    min_leaf: u64,
) -> Result<Vec<Player>> {
    let rows = |contest: &Contest| Divided {
        whole: Gradients::from_slice(&contest.totals).rows.into(),
        parts: widen(contest.sides().map(|yes| Gradients::from_slice(yes).rows)),
    };
    let rows: Vec<_> = contests.iter().map(rows).collect();
    let (allowed, (leaves, numerators, denominators)) =
        try_join!(leave_enough(pair, &rows, min_leaf, MAX_ROWS), scores(pair, contests))?;
    let scores =
        zero_unless(pair, &allowed, (&numerators, &denominators), WIDTHS.numerator).await?;
    let leaders = leaves.into_iter().enumerate().map(|(node, leaf)| heat.leader(node, leaf));
    tournament::winners(pair, heat, &leaders.collect::<Vec<_>>(), &scores, WIDTHS).await
}

/// Each node's score as a leaf, and the two terms of each candidate's.
async fn scores(
    pair: &Pair,
    contests: &[Contest],
) -> Result<(Vec<Fraction>, Vec<u128>, Vec<u128>)> {
    let (lambda, one) = (pair.constant(LAMBDA), pair.constant(1));
    let mut sums = Vec::new();
    for contest in contests {
        let Gradients { residual, curvature, .. } = Gradients::from_slice(&contest.totals);
        sums.extend([residual, curvature.wrapping_add(lambda), curvature.wrapping_add(2 * lambda)]);
        let sides = contest.sides().map(Gradients::from_slice);
        sums.extend(sides.flat_map(|yes| [yes.residual, yes.curvature.wrapping_add(lambda)]));
    }
    let short = shorten(pair, contests, widen(sums)).await?;

    // Each side's residual beside the other side's curvature.
    let (mut residuals, mut factors) = (Vec::new(), Vec::new());
    let (mut leaves, mut curvatures) = (Vec::new(), Vec::new());
    for node in short.chunks(short.len() / contests.len()) {
        let (residual, whole, sides) = (node[0], node[2].wrapping_add(2 * one), &node[3..]);
        leaves.push((residual, node[1].wrapping_add(one)));
        let mut parts = Vec::new();
        for &[yes_residual, yes_curvature] in sides.as_chunks().0 {
            let part = yes_curvature.wrapping_add(one);
            residuals.extend([yes_residual, residual.wrapping_sub(yes_residual)]);
            factors.extend([whole.wrapping_sub(part), part]);
            parts.push(part);
        }
        curvatures.push(Divided { whole, parts });
    }
    let (leaf_residuals, leaf_curvatures): (Vec<_>, Vec<_>) = leaves.into_iter().unzip();
    residuals.extend(leaf_residuals);
    let (squares, denominators, leaf_denominators) = try_join!(
        pair.square((&residuals, SHORT_WIDTH), NUMERATOR_WIDTH),
        side_products(pair, &curvatures, MOST_SHORT, WIDTHS.denominator),
        pair.extend(&leaf_curvatures, SHORT_WIDTH, WIDTHS.denominator),
    )?;
    let (squares, leaf_numerators) = squares.split_at(factors.len());
    let terms = pair.multiply((&factors, SHORT_BITS + 2), squares, NUMERATOR_WIDTH).await?;
    let numerators = terms.as_chunks().0.iter().map(|[yes, no]| yes.wrapping_add(*no));
    let numerators: Vec<_> = numerators.chain(leaf_numerators.iter().copied()).collect();
    let mut numerators = pair.extend(&numerators, NUMERATOR_WIDTH, WIDTHS.numerator).await?;
    let leaves = (numerators.split_off(denominators.len()).into_iter().zip(leaf_denominators))
        .map(|(numerator, denominator)| Fraction { numerator, denominator });
    Ok((leaves.collect(), numerators, denominators))
}

/// Scales each node's `sums` by the secret power of two that suits it, and keeps the leading bits.
async fn shorten(pair: &Pair, contests: &[Contest], mut sums: Vec<u128>) -> Result<Vec<u128>> {
    const MOST_SHIFT: u32 = GRADIENT_BITS - 1 - (2 * LAMBDA).ilog2();
    const DROPPED: u32 = GRADIENT_BITS - SHORT_BITS;
    const WIDTH: u32 = DROPPED + SHORT_WIDTH;
    let headroom = contests.iter().flat_map(|contest| {
        let magnitude = Gradients::from_slice(&contest.totals).magnitude;
        let limits = (1..=MOST_SHIFT).map(|shift| (1 << (GRADIENT_BITS - shift)) - 2 * LAMBDA);
        limits.map(move |limit| magnitude.wrapping_sub(pair.constant(limit)))
    });
    let fitting = pair.is_negative(&widen(headroom), GRADIENT_BITS + 1).await?;
    for step in (0..=MOST_SHIFT.ilog2()).map(|bit| 1 << bit) {
        // A bit of the largest shift that fits is the parity of the fitting multiples of its weight.
        let bits = fitting.chunks(MOST_SHIFT as usize).map(|fitting| {
            fitting.iter().skip(step - 1).step_by(step).fold(0, |parity, fits| parity ^ fits)
        });
        let growth: Vec<_> = sums.iter().map(|&sum| (sum << step).wrapping_sub(sum)).collect();
        sums = add(&sums, &pair.select(&bits.collect::<Vec<_>>(), &growth, WIDTH).await?);
    }
    pair.truncate(&sums, DROPPED, WIDTH).await
}
