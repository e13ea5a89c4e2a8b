//! What is summed over a node's rows.

use super::Gradients;
use crate::Rows;
use crate::engine::Criterion;

pub(super) enum Objective {
    /// Rows per class. A node's totals are public.
    Gini,
    /// Each row's gradients. A node's totals stay as the engine holds them.
    Newton(Vec<Gradients<i64>>),
}

impl Objective {
    pub(super) fn totals(&self, rows: &Rows) -> Vec<u64> {
        match self {
            Self::Gini => {
                let mut counts = vec![0; rows.class_count()];
                (0..rows.len()).for_each(|row| counts[rows.class(row)] += 1);
                counts
            }
            Self::Newton(all) => (0..Gradients::<i64>::LEN)
                .map(|field| all.iter().map(|row| row.to_array()[field]).sum::<i64>() as u64)
                .collect(),
        }
    }

    /// For each candidate, the totals of those of `chosen` that pass it.
    pub(super) fn yes_sums(&self, rows: &Rows, chosen: &[usize]) -> Vec<u64> {
        let chosen = chosen.iter().copied();
        let sums = match self {
            Self::Gini => rows.yes_counts(chosen),
            Self::Newton(all) => {
                rows.yes_sums(chosen.map(|row| (row, all[row].to_array()))).into_flattened()
            }
        };
        sums.into_iter().map(|sum| sum as u64).collect()
    }

    pub(super) fn criterion(&self) -> Criterion {
        match self {
            Self::Gini => Criterion::Gini,
            Self::Newton(_) => Criterion::Newton,
        }
    }
}
