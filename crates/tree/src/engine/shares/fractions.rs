//! Scores as shared fractions, and what both criteria need to make them.

use covigil_mpc::{Pair, bit_length};
use covigil_wire::Result;

/// Shares of a numerator that is not negative, and of a positive denominator.
#[derive(Clone, Copy)]
pub(super) struct Fraction {
    pub(super) numerator: u128,
    pub(super) denominator: u128,
}

impl Fraction {
    pub(super) fn zero(pair: &Pair) -> Self {
        Self { numerator: 0, denominator: pair.constant(1) }
    }
}

/// The widths at which fractions are shared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Widths {
    /// It holds any numerator times any denominator, and a sign.
    pub(super) numerator: u32,
    /// Its top bit is clear.
    pub(super) denominator: u32,
}

/// A quantity of a node, and how much of it each candidate sends to the yes side.
pub(super) struct Divided {
    pub(super) whole: u128,
    pub(super) parts: Vec<u128>,
}

/// Whether each candidate leaves `min_leaf` rows on both sides, of at most `most_rows` in all.
pub(super) async fn leave_enough(
    pair: &Pair,
    rows: &[Divided],
    min_leaf: u64,
    most_rows: u64,
) -> Result<Vec<u8>> {
    let least = pair.constant(u128::from(min_leaf));
    let yes = rows.iter().flat_map(|rows| rows.parts.iter().copied());
    let no =
        rows.iter().flat_map(|rows| rows.parts.iter().map(|&yes| rows.whole.wrapping_sub(yes)));
    let spare: Vec<_> = yes.chain(no).map(|side| side.wrapping_sub(least)).collect();
    let short = pair.is_negative(&spare, bit_length(most_rows.max(min_leaf).into()) + 1).await?;
    let (yes, no) = short.split_at(short.len() / 2);
    Ok(pair.not(&pair.or(yes, no).await?))
}

/// Each part times the rest of its whole, at `width`. No whole exceeds `most`.
pub(super) async fn side_products(
    pair: &Pair,
    nodes: &[Divided],
    most: u64,
    width: u32,
) -> Result<Vec<u128>> {
    // Four times a product is the square of the sum less the square of the difference.
    let terms = nodes.iter().flat_map(|Divided { whole, parts }| {
        std::iter::once(*whole).chain(parts.iter().map(|part| whole.wrapping_sub(part << 1)))
    });
    let narrow = bit_length(most.into()) + 2;
    let squares = pair.square((&terms.collect::<Vec<_>>(), narrow), width.max(narrow) + 2).await?;
    let products = squares.chunks(nodes[0].parts.len() + 1).flat_map(|squares| {
        squares[1..].iter().map(|&square| pair.divide_exactly(squares[0].wrapping_sub(square), 2))
    });
    Ok(products.collect())
}

/// The fractions that are allowed, and 0/1 in place of the others.
pub(super) async fn zero_unless(
    pair: &Pair,
    allowed: &[u8],
    (numerators, denominators): (&[u128], &[u128]),
    width: u32,
) -> Result<Vec<Fraction>> {
    let one = pair.constant(1);
    let lanes = numerators.iter().zip(denominators).flat_map(|(&n, d)| [n, d.wrapping_sub(one)]);
    let selected = pair.select(allowed, &lanes.collect::<Vec<_>>(), width).await?;
    let fraction = |&[numerator, less_one]: &[u128; 2]| Fraction {
        numerator,
        denominator: less_one.wrapping_add(one),
    };
    Ok(selected.as_chunks().0.iter().map(fraction).collect())
}
