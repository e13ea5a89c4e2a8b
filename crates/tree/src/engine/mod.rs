//! The ways to pool members' sums and to choose tests from them.
//!
//! An engine *holds* a pooled sum as a `u64` that wraps: the sum itself, or this member's share of
//! it. Either way, held values may be added, subtracted and multiplied by public numbers.

mod elgamal;
mod plain;
mod score;
mod shares;

pub use elgamal::ElGamal;
pub use shares::Shares;

use crate::Schema;
use crate::grow::{Result, Settings};

/// What makes one test better than another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Criterion {
    /// The least Gini impurity, from rows per class. A node's totals are public.
    Gini,
    /// The most that a Newton step gains, from gradients. A node's totals are held.
    Newton,
}

/// The candidates of one node.
pub struct Contest {
    pub(crate) totals: Vec<u64>,
    /// For each candidate, the held totals of the rows that pass it.
    pub(crate) yes: Vec<u64>,
}

impl Contest {
    pub(crate) fn side(&self, candidate: usize) -> &[u64] {
        &self.yes[candidate * self.totals.len()..][..self.totals.len()]
    }

    /// At most `size` candidates, from `first` on.
    fn block(&self, first: usize, size: usize) -> Self {
        let yes = self.sides().skip(first).take(size).flatten().copied().collect();
        Self { totals: self.totals.clone(), yes }
    }

    fn sides(&self) -> std::slice::Chunks<'_, u64> {
        self.yes.chunks(self.totals.len())
    }
}

/// The choice of the buckets that a tree may test.
pub struct Screening {
    /// Rows per class, with held totals.
    pub(crate) root: Contest,
    /// For each bucket, how many holders support it. `None` where buckets need no support.
    pub(crate) supporters: Option<Vec<u64>>,
    /// A public bound on the rows.
    pub(crate) most_rows: u64,
    pub(crate) min_leaf: u64,
    pub(crate) keep: usize,
}

/// All members call the same methods in the same order, and get the same answers but for held
/// values. The provided methods suit an engine that holds sums in the clear.
#[expect(async_fn_in_trait, reason = "a job runs on one thread")]
pub trait Engine {
    /// Refuses a job that this engine cannot do, or not without showing too much.
    fn check(_schema: &Schema, _settings: &Settings) -> Result<()> {
        Ok(())
    }

    /// The number of members that hold rows.
    fn holders(&self) -> usize;

    /// Holds the sums of every holder's `own`, none of which exceeds `most`.
    async fn pool(&mut self, own: Vec<u64>, most: u64) -> Result<Vec<u64>>;

    /// Holds a public value.
    fn constant(&self, value: u64) -> u64 {
        value
    }

    /// Shows held values to everyone.
    async fn open(&mut self, held: &[u64]) -> Result<Vec<u64>> {
        Ok(held.to_vec())
    }

    /// Shows everyone which held values are negative.
    async fn open_signs(&mut self, held: &[u64]) -> Result<Vec<bool>> {
        Ok(held.iter().map(|&value| (value as i64) < 0).collect())
    }

    /// Each node's best candidate, the first of equals, among those that leave `min_leaf` rows on
    /// both sides. `None` where none beats staying a leaf.
    async fn best(
        &mut self,
        criterion: Criterion,
        contests: &[Contest],
        min_leaf: u64,
    ) -> Result<Vec<Option<usize>>> {
        contests.iter().map(|contest| plain::best(criterion, contest, min_leaf)).collect()
    }

    /// The qualified buckets with the best rounded Gini gains, the first of equals, ascending.
    async fn screen(&mut self, screening: &Screening) -> Result<Vec<usize>> {
        Ok(plain::screen(screening))
    }
}

/// The dry run: one process with everyone's rows, and no privacy.
pub struct Clear {
    pub holders: usize,
}

impl Engine for Clear {
    fn holders(&self) -> usize {
        self.holders
    }

    async fn pool(&mut self, own: Vec<u64>, _most: u64) -> Result<Vec<u64>> {
        Ok(own)
    }
}
