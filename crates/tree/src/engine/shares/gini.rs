//! Exact Gini gains on shares.

use covigil_mpc::{Pair, add, bit_length};
use covigil_wire::Result;
use futures::future::try_join_all;
use futures::try_join;

use super::fractions::{Divided, Fraction, Widths, leave_enough, side_products, zero_unless};
use super::tournament::{self, Heat, Player};
use super::widen;
use crate::engine::Contest;
use crate::engine::score::scored_classes;
use crate::grow::sum;

/// Nodes whose numerators' widths are this close share their calls, at the greater width.
const WIDTH_SLACK: u32 = 6;

/// Public bounds on one or more nodes, from which the widths follow.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) rows: u64,
    /// No gain exceeds this.
    pub(super) gain: u128,
}

impl Bounds {
    fn of(counts: &[u64]) -> Self {
        let rows = sum(counts);
        // The best possible test tells every class from all the others.
        let apart = |class: usize| u128::from(counts[class] * (rows - counts[class]));
        Self { rows, gain: present_classes(counts).into_iter().map(apart).sum() }
    }

    fn cover(self, other: Self) -> Self {
        Self { rows: self.rows.max(other.rows), gain: self.gain.max(other.gain) }
    }

    pub(super) fn side_product(self) -> u128 {
        (u128::from(self.rows).pow(2) / 4).max(1)
    }

    /// The width at which [`Pair::square`] takes an imbalance.
    pub(super) fn imbalance_width(self) -> u32 {
        bit_length(self.gain.min(self.side_product())) + 2
    }

    fn widths(self) -> Widths {
        let crossed = bit_length(self.gain * self.side_product().pow(2)) + 1;
        let numerator = crossed.max(self.imbalance_width() + 2);
        Widths { numerator, denominator: bit_length(self.side_product()) + 1 }
    }
}

/// A node's counts, as Gini needs them.
pub(super) struct Imbalances {
    pub(super) rows: Divided,
    /// By scored class, then by candidate.
    pub(super) imbalances: Vec<u128>,
}

pub(super) async fn winners(
    pair: &Pair,
    heat: Heat<'_>,
    contests: &[Contest],
    min_leaf: u64,
) -> Result<Vec<Player>> {
    let mut nodes: Vec<_> = contests.iter().map(|it| Bounds::of(&it.totals)).enumerate().collect();
    nodes.sort_by_key(|(_, bounds)| bounds.widths());
    let class = |(_, bounds): &(usize, Bounds)| bounds.widths().numerator / WIDTH_SLACK;
    let groups = nodes.chunk_by(|a, b| class(a) == class(b)).map(async |group| {
        let bounds = group.iter().fold(group[0].1, |all, &(_, bounds)| all.cover(bounds));
        let nodes = group.iter().map(|&(node, _)| with_public_totals(pair, &contests[node]));
        let widths = bounds.widths();
        let (allowed, numerators, denominators) =
            gains(pair, nodes.collect(), bounds, min_leaf, widths).await?;
        let scores =
            zero_unless(pair, &allowed, (&numerators, &denominators), widths.numerator).await?;
        let leaders = group.iter().map(|&(node, _)| heat.leader(node, Fraction::zero(pair)));
        tournament::winners(pair, heat, &leaders.collect::<Vec<_>>(), &scores, widths).await
    });
    let mut winners = vec![Player::default(); contests.len()];
    for (&(node, _), winner) in nodes.iter().zip(try_join_all(groups).await?.concat()) {
        winners[node] = winner;
    }
    Ok(winners)
}

/// For each node and candidate: whether it leaves enough rows, and its gain's two terms.
pub(super) async fn gains(
    pair: &Pair,
    nodes: Vec<Imbalances>,
    bounds: Bounds,
    min_leaf: u64,
    widths: Widths,
) -> Result<(Vec<u8>, Vec<u128>, Vec<u128>)> {
    let (rows, imbalances): (Vec<_>, Vec<_>) =
        nodes.into_iter().map(|node| (node.rows, node.imbalances)).unzip();
    let all = imbalances.concat();
    let (allowed, squares, denominators) = try_join!(
        leave_enough(pair, &rows, min_leaf, bounds.rows),
        pair.square((&all, bounds.imbalance_width()), widths.numerator),
        side_products(pair, &rows, bounds.rows, widths.denominator),
    )?;
    let candidates = rows[0].parts.len();
    let mut by_class = squares.chunks(candidates);
    let numerators = imbalances.iter().flat_map(|node| {
        let classes = by_class.by_ref().take(node.len() / candidates);
        classes.fold(vec![0; candidates], |sums, squares| add(&sums, squares))
    });
    Ok((allowed, numerators.collect(), denominators))
}

fn present_classes(counts: &[u64]) -> Vec<usize> {
    scored_classes((0..counts.len()).filter(|&class| counts[class] > 0))
}

fn with_public_totals(pair: &Pair, contest: &Contest) -> Imbalances {
    let (totals, rows) = (&contest.totals, sum(&contest.totals));
    let imbalances = present_classes(totals).into_iter().flat_map(|class| {
        contest.sides().map(move |yes| {
            yes[class].wrapping_mul(rows).wrapping_sub(sum(yes).wrapping_mul(totals[class]))
        })
    });
    let rows =
        Divided { whole: pair.constant(rows.into()), parts: widen(contest.sides().map(sum)) };
    Imbalances { rows, imbalances: widen(imbalances) }
}
