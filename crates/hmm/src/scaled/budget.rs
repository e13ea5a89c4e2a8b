//! Whether a model can be scored in fixed point, and how often that must be rescaled.

use covigil_mpc::{Span, bit_length};

use crate::format::STATISTICAL_BITS;
use crate::{Format, Model};

/// Factors have 64 fraction bits, whose rounding is lost in numbers no wider than that.
const MAX_TOP: u32 = 64;

/// Choices are made for a whole block ahead, so this bounds their memory.
const MAX_BLOCK: usize = 64;

pub struct Budget {
    /// The width of the shares.
    pub width: u32,
    /// Where a vector's sum lies at the end of a block.
    pub span: Span,
    /// The steps between rescalings.
    pub block: usize,
}

impl Budget {
    /// `columns` holds each symbol's emissions over their largest, by state.
    pub fn new(format: &Format, model: &Model, columns: &[Vec<f64>]) -> Option<Self> {
        let states = model.state_count();
        let into = |state: usize| model.transition.iter().map(move |row| row[state]);
        let largest = |of: &dyn Fn(usize) -> f64| (0..states).map(of).fold(1.0, f64::max);
        // A share goes through a transition as an integer, which must not outgrow its word.
        let growth = largest(&|state| into(state).sum()).log2().ceil() as u32;
        // Each slot is truncated three times in every lane, and is at most doubled by padding.
        let truncations = 6 * format.extent.total as u128 * states as u128;
        let headroom = 1 + STATISTICAL_BITS + bit_length(truncations);
        let top = u128::BITS.checked_sub(growth + headroom)?.min(MAX_TOP);

        // A transition comes next, so no state's future outweighs another's by more than this.
        let spread =
            largest(&|state| into(state).fold(0.0, f64::max) / into(state).fold(1.0, f64::min));
        let needed = f64::from(format.precision) + (2.0 * states as f64 * spread).log2();
        let after_rescaling = f64::from(top) - f64::from(Span::COARSE + 1);
        let (block, least) = (1..=MAX_BLOCK)
            .zip(least_remainders(model, columns))
            .take_while(|(_, least)| after_rescaling + least.log2() >= needed)
            .last()?;
        let lowest = (after_rescaling + least.log2()) as u32 - 1;
        let width = top + headroom;
        (width >= format.ring.width()).then_some(Self {
            width,
            span: Span { lowest, top, stride: Span::COARSE },
            block,
        })
    }
}

/// For 1, 2, ... steps, a bound on the least part of a vector's sum that is left after them,
/// whatever the vector and both observers' symbols.
fn least_remainders(model: &Model, columns: &[Vec<f64>]) -> impl Iterator<Item = f64> {
    let mut from_each_state = vec![1.0; model.state_count()];
    std::iter::repeat_with(move || {
        let worst = |moves: &Vec<f64>| {
            let mut least = 1.0f64;
            for (at, first) in columns.iter().enumerate() {
                for second in &columns[at..] {
                    let paths = moves.iter().zip(first).zip(second).zip(&from_each_state);
                    least = least.min(paths.map(|(((a, b), c), rest)| a * b * c * rest).sum());
                }
            }
            least
        };
        let from_start = worst(&model.start);
        from_each_state = model.transition.iter().map(worst).collect();
        from_each_state.iter().copied().fold(from_start, f64::min)
    })
}
