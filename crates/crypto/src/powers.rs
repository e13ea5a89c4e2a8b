//! Precomputed powers of one base, which turn an exponentiation into a few products.

use rug::Integer;

use crate::number::multiply;

/// Wider windows save little time and cost tens of megabytes.
const WIDEST_WINDOW: u32 = 8;

pub(crate) struct Powers {
    modulus: Integer,
    window: u32,
    /// `rows[i][d - 1]` is the base to the power `d << (window * i)`.
    rows: Vec<Vec<Integer>>,
}

impl Powers {
    /// The table that makes building it, plus `uses` exponentiations, cheapest.
    pub(crate) fn new(base: &Integer, modulus: &Integer, exponent_bits: u32, uses: usize) -> Self {
        let products = |window: &u32| {
            let per_row = uses.saturating_add(1 << window) as u128;
            per_row * u128::from(exponent_bits.div_ceil(*window))
        };
        let window = (1..=WIDEST_WINDOW).min_by_key(products).unwrap_or(1);
        let mut rows = Vec::new();
        let mut next = base.clone();
        for _ in 0..exponent_bits.div_ceil(window) {
            let unit = next.clone();
            let row = (1..1 << window).map(|_| {
                let mut following = multiply(&next, &unit, modulus);
                following.shrink_to_fit();
                std::mem::replace(&mut next, following)
            });
            rows.push(row.collect());
        }
        Self { modulus: modulus.clone(), window, rows }
    }

    pub(crate) fn power(&self, exponent: &Integer) -> Integer {
        let capacity = self.window * self.rows.len() as u32;
        assert!(exponent.significant_bits() <= capacity, "the exponent is too long for the table");
        let mut result = Integer::from(1);
        for (row, start) in self.rows.iter().zip((0..).step_by(self.window as usize)) {
            let bit = |offset| usize::from(exponent.get_bit(start + offset)) << offset;
            if let Some(entry) = (0..self.window).map(bit).sum::<usize>().checked_sub(1) {
                result *= &row[entry];
                result %= &self.modulus;
            }
        }
        result
    }
}
