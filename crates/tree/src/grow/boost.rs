//! Gradient boosting for two classes under the logistic loss.
//!
//! The model so far is public, so each member works out its own rows' gradients.

use super::grower::Grower;
use super::objective::Objective;
use super::{Boost, Result};
use crate::engine::Engine;
use crate::{Node, Test};

/// Gradients are whole multiples of this part of 1.
const UNIT: u64 = 1 << 16;
/// What is added to a node's curvature: 1, in gradient units.
pub(crate) const LAMBDA: u64 = UNIT;

/// A leaf's Newton step is rounded to this part of 1.
const STEP_DIVISOR: i64 = 32;
/// The rounded step has this many digits in the base [`RADIX`], which limits it to ±8.
const DIGITS: u32 = 3;
const RADIX: i64 = 8;

/// What a row, or a set of rows, adds to a node.
#[derive(Clone, Copy)]
pub(crate) struct Gradients<T> {
    pub(crate) rows: T,
    /// The class less its predicted probability.
    pub(crate) residual: T,
    /// The loss's second derivative. It is at most the magnitude.
    pub(crate) curvature: T,
    /// The residual without its sign.
    pub(crate) magnitude: T,
}

impl<T: Copy> Gradients<T> {
    pub(crate) const LEN: usize = 4;

    pub(crate) fn from_slice(sums: &[T]) -> Self {
        Self { rows: sums[0], residual: sums[1], curvature: sums[2], magnitude: sums[3] }
    }

    pub(super) fn to_array(self) -> [T; 4] {
        [self.rows, self.residual, self.curvature, self.magnitude]
    }
}

impl Gradients<i64> {
    fn of(class: usize, log_odds: f64) -> Self {
        let fixed = |value: f64| (value * UNIT as f64).round() as i64;
        let probability = 1.0 / (1.0 + (-log_odds).exp());
        let residual = fixed(class as f64 - probability);
        let curvature = fixed(probability * (1.0 - probability)).min(residual.abs());
        Self { rows: 1, residual, curvature, magnitude: residual.abs() }
    }
}

pub(super) async fn run(
    grower: &mut Grower<'_, impl Engine>,
    tests: &[Test],
    boost: Boost,
) -> Result<Vec<Node<f64>>> {
    let rows = grower.rows;
    let (mut log_odds, mut trees) = (vec![0.0; rows.len()], Vec::new());
    for round in 1..=boost.rounds {
        let gradients = (0..rows.len()).map(|row| Gradients::of(rows.class(row), log_odds[row]));
        let objective = Objective::Newton(gradients.collect());
        let totals = grower.engine.pool(objective.totals(rows), u64::MAX).await?;
        let tree = grower.grow(&objective, totals).await?;

        let leaves = (0..tree.nodes.len()).filter(|&node| tree.nodes[node].split.is_none());
        let totals = leaves.clone().map(|leaf| Gradients::from_slice(&tree.nodes[leaf].totals));
        let steps = newton_steps(grower.engine, &totals.collect::<Vec<_>>()).await?;
        let mut values = vec![0.0; tree.nodes.len()];
        for (leaf, &step) in leaves.zip(&steps) {
            values[leaf] = boost.learning_rate * step as f64 / STEP_DIVISOR as f64;
            tree.nodes[leaf].rows.iter().for_each(|&row| log_odds[row] += values[leaf]);
        }
        trees.push(tree.build(tests, &|node| values[node]));
        if steps.iter().all(|&step| step == 0) {
            tracing::info!("stopping after {round} trees: more would change nothing");
            break;
        }
    }
    Ok(trees)
}

/// Each leaf's residual over its curvature plus λ, times [`STEP_DIVISOR`] and rounded.
///
/// The search opens only comparisons whose outcomes follow from that result.
async fn newton_steps(engine: &mut impl Engine, leaves: &[Gradients<u64>]) -> Result<Vec<i64>> {
    let lambda = engine.constant(LAMBDA);
    let mut steps = vec![-RADIX.pow(DIGITS) / 2; leaves.len()];
    for place in (0..DIGITS).rev().map(|digit| RADIX.pow(digit)) {
        let margins = leaves.iter().zip(&steps).flat_map(|(leaf, step)| {
            let residual = leaf.residual.wrapping_mul(2 * STEP_DIVISOR as u64);
            let curvature = leaf.curvature.wrapping_add(lambda);
            let boundaries = (1..RADIX).map(move |digit| 2 * (step + digit * place) - 1);
            boundaries.map(move |at| residual.wrapping_sub(curvature.wrapping_mul(at as u64)))
        });
        let below = engine.open_signs(&margins.collect::<Vec<_>>()).await?;
        for (step, below) in steps.iter_mut().zip(below.chunks(RADIX as usize - 1)) {
            *step += place * below.iter().filter(|&&below| !below).count() as i64;
        }
    }
    Ok(steps)
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use crate::engine::Clear;

    #[test]
    fn steps_round_half_up_and_stop_at_their_limits() {
        let (unit, most) = (UNIT as i64, 2_000_000 * UNIT as i64);
        let residuals =
            [0, unit / 64 - 1, unit / 64, -unit / 64, -unit / 64 - 1, unit, most, -most];
        let leaves = residuals.map(|residual| Gradients::from_slice(&[1, residual as u64, 0, 0]));
        let steps = newton_steps(&mut Clear { holders: 2 }, &leaves).now_or_never();
        assert_eq!(steps, Some(Ok(vec![0, 0, 1, 0, -1, 32, 255, -256])));
    }
}
