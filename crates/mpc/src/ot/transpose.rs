//! Turning 128 rows of bits into 128-bit columns, in vector registers.

use multiversion::multiversion;

/// The columns in a strip.
pub const STRIP: usize = 512;

/// One row of a strip.
pub type Line = [u64; STRIP / 64];

pub type Strip = [Line; 128];

/// Appends the strip's columns: bit 0 of each of a line's words, then bit 1 of each, and so on.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub fn transpose(strip: &mut Strip, columns: &mut Vec<u128>) {
    swap_corners::<32>(strip);
    swap_corners::<16>(strip);
    swap_corners::<8>(strip);
    swap_corners::<4>(strip);
    swap_corners::<2>(strip);
    swap_corners::<1>(strip);
    let (upper, lower) = strip.split_at(64);
    for (upper, lower) in upper.iter().zip(lower) {
        let halves: [u64; 16] = std::array::from_fn(|half| [upper, lower][half % 2][half / 2]);
        columns.extend_from_slice(&bytemuck::cast::<_, [u128; 8]>(halves));
    }
}

/// In every square of 2·SIDE bits, swaps the two corners that lie off the diagonal.
#[inline(always)]
fn swap_corners<const SIDE: usize>(strip: &mut Strip) {
    let mask = u64::MAX / ((1 << SIDE) + 1);
    for square in strip.chunks_exact_mut(2 * SIDE) {
        let (upper, lower) = square.split_at_mut(SIDE);
        for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
            let difference = (*upper >> SIDE ^ *lower) & mask;
            *upper ^= difference << SIDE;
            *lower ^= difference;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_column_holds_one_bit_of_every_row() {
        let mut rows: Strip = [[0; 8]; 128];
        covigil_crypto::Prg::from_seed([5; 16]).fill_bytes(bytemuck::cast_slice_mut(&mut rows));
        let mut columns = Vec::new();
        transpose(&mut rows.clone(), &mut columns);
        let column = |at: usize| {
            (0..128).map(|row| u128::from(rows[row][at % 8] >> (at / 8) & 1) << row).sum()
        };
        assert_eq!(columns, (0..STRIP).map(column).collect::<Vec<u128>>());
    }
}
