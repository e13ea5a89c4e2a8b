//! Turning 128 rows of bits into 128-bit columns.
//!
//! Every inner loop runs along a row, which is the shape that compilers vectorise well.

use covigil_crypto::WIDE_BLOCKS;
use multiversion::multiversion;

/// The 64-bit words in a row: one wide AES call's output.
pub const WORDS: usize = 2 * WIDE_BLOCKS;

pub type Row = [u64; WORDS];

pub type Rows = [Row; 128];

/// Appends the columns: those at bit 0 of each word, then those at bit 1, and so on.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn transpose(rows: &mut Rows, columns: &mut Vec<u128>) {
    for sixteen in rows.chunks_exact_mut(16) {
        two_levels::<1>(sixteen);
        two_levels::<4>(sixteen);
    }
    two_levels::<16>(rows);
    let (upper, lower) = rows.split_at(64);
    let mut halves = [[0u64; 2]; WORDS];
    for (upper, lower) in upper.iter().zip(lower) {
        (0..WORDS).for_each(|word| halves[word] = [upper[word], lower[word]]);
        columns.extend_from_slice(&bytemuck::cast::<_, [u128; WORDS]>(halves));
    }
}

/// Appends a byte for each bit of `row`, in the order in which [`transpose`] yields columns.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn append_bits(row: &Row, bits: &mut Vec<u8>) {
    for bit in 0..64 {
        bits.extend(row.iter().map(|word| (word >> bit) as u8 & 1));
    }
}

/// Two of the six levels of a 64 by 64 transpose: on squares of twice and four times `SIDE`.
#[inline(always)]
fn two_levels<const SIDE: usize>(rows: &mut [Row]) {
    for square in rows.as_flattened_mut().chunks_exact_mut(4 * SIDE * WORDS) {
        let (upper, lower) = square.split_at_mut(2 * SIDE * WORDS);
        let ((a, b), (c, d)) = (upper.split_at_mut(SIDE * WORDS), lower.split_at_mut(SIDE * WORDS));
        for ((a, b), (c, d)) in a.iter_mut().zip(b).zip(c.iter_mut().zip(d)) {
            swap_corners(a, b, SIDE);
            swap_corners(c, d, SIDE);
            swap_corners(a, c, 2 * SIDE);
            swap_corners(b, d, 2 * SIDE);
        }
    }
}

/// Swaps the corners off the diagonal, for two rows that lie `side` apart.
#[inline(always)]
fn swap_corners(upper: &mut u64, lower: &mut u64, side: usize) {
    let differences = (*upper >> side ^ *lower) & (u64::MAX / ((1 << side) + 1));
    *upper ^= differences << side;
    *lower ^= differences;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_column_holds_one_bit_of_every_row() {
        let mut rows: Rows = [[0; WORDS]; 128];
        covigil_crypto::Prg::from_seed([5; 16]).fill_bytes(bytemuck::cast_slice_mut(&mut rows));
        let mut columns = Vec::new();
        transpose(&mut rows.clone(), &mut columns);
        let column = |at: usize| {
            (0..128).map(|row| u128::from(rows[row][at % WORDS] >> (at / WORDS) & 1) << row).sum()
        };
        assert_eq!(columns, (0..64 * WORDS).map(column).collect::<Vec<u128>>());
    }
}
