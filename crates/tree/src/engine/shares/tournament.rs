//! Finding the largest of shared fractions, by cross-multiplying them in pairs.

use covigil_mpc::Pair;
use covigil_wire::Result;

use super::fractions::{Fraction, Widths};
use crate::schema::MAX_CANDIDATES;

const PLACE_WIDTH: u32 = MAX_CANDIDATES.ilog2() + 1;

/// Shares of a score's numerator and denominator, and of its place: 0 for staying a leaf, and
/// from 1 for the candidates.
pub(super) type Player = [u128; 3];

/// A block of every node's candidates.
#[derive(Clone, Copy)]
pub(super) struct Heat<'a> {
    pub(super) first_candidate: usize,
    /// Each node's winner of the earlier heats.
    pub(super) leaders: Option<&'a [Player]>,
}

impl Heat<'_> {
    /// Whom a node's candidates must beat.
    pub(super) fn leader(self, node: usize, leaf: Fraction) -> Player {
        self.leaders.map_or([leaf.numerator, leaf.denominator, 0], |leaders| leaders[node])
    }
}

/// For each node, the first largest among its leader and its candidates.
pub(super) async fn winners(
    pair: &Pair,
    heat: Heat<'_>,
    leaders: &[Player],
    candidates: &[Fraction],
    widths: Widths,
) -> Result<Vec<Player>> {
    let mut count = candidates.len() / leaders.len() + 1;
    let select_width = widths.numerator.max(PLACE_WIDTH);
    let mut players = Vec::with_capacity(leaders.len() * count);
    for (leader, candidates) in leaders.iter().zip(candidates.chunks(count - 1)) {
        let places = (heat.first_candidate as u128 + 1..).map(|place| pair.constant(place));
        players.push(*leader);
        players.extend(
            candidates.iter().zip(places).map(|(it, at)| [it.numerator, it.denominator, at]),
        );
    }
    while count > 1 {
        let matches = || players.chunks(count).flat_map(|node| node.as_chunks::<2>().0);
        let numerators: Vec<_> = matches().flat_map(|[a, b]| [a[0], b[0]]).collect();
        let denominators: Vec<_> = matches().flat_map(|[a, b]| [b[1], a[1]]).collect();
        let crossed = pair
            .multiply((&denominators, widths.denominator), &numerators, widths.numerator)
            .await?;
        let leads: Vec<_> = crossed.as_chunks().0.iter().map(|[a, b]| a.wrapping_sub(*b)).collect();
        let second_wins = pair.is_negative(&leads, widths.numerator).await?;
        let gaps = matches().flat_map(|[a, b]| [0, 1, 2].map(|lane| b[lane].wrapping_sub(a[lane])));
        let moves = pair.select(&second_wins, &gaps.collect::<Vec<_>>(), select_width).await?;

        let mut winners = Vec::with_capacity(leaders.len() * count.div_ceil(2));
        for (node, moves) in players.chunks(count).zip(moves.as_chunks::<3>().0.chunks(count / 2)) {
            let (matches, bye) = node.as_chunks::<2>();
            let moved = matches.iter().zip(moves);
            winners
                .extend(moved.map(|([a, _], by)| [0, 1, 2].map(|at| a[at].wrapping_add(by[at]))));
            winners.extend(bye);
        }
        (players, count) = (winners, count.div_ceil(2));
    }
    Ok(players)
}
