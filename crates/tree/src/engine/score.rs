//! The terms of scoring that all engines share, so that they choose the same tests.

use crate::grow::{LAMBDA, MAX_ROWS};

/// A bucket needs this many holders' support.
pub(super) const LEAST_SUPPORTERS: u64 = 2;
/// Screening ranks gains by their leading bit and this many after it.
pub(super) const MANTISSA_BITS: u32 = 4;

/// A node's sum of gradient magnitudes, plus 2λ, is under 2 to this power.
pub(super) const GRADIENT_BITS: u32 = ((MAX_ROWS + 2) * LAMBDA).ilog2() + 1;
/// A node's gradient sums are scaled until that sum fills all those bits, and cut to this many.
pub(super) const SHORT_BITS: u32 = 16;

/// The classes whose imbalances make up a Gini gain. Those of two classes mirror each other.
///
/// A class's imbalance is its passing rows times all rows, less all its rows times the passing
/// rows. The gain is proportional to the sum of their squares over the product of the sides' sizes.
pub(super) fn scored_classes(classes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut classes: Vec<_> = classes.collect();
    if classes.len() == 2 {
        classes.pop();
    }
    classes
}
