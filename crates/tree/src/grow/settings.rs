//! The public settings of a training job, and their limits.

use serde::Serialize;

use super::{Error, Result};
use crate::Schema;
use crate::model::MAX_DEPTH;
use crate::schema::MAX_CANDIDATES;

/// The most rows of all members together. Exact Gini then fits 128 bits.
pub const MAX_ROWS: u64 = 2_000_000;
/// The most boosted trees.
pub const MAX_ROUNDS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Settings {
    /// The most tests between the root and a leaf.
    pub depth: usize,
    /// The fewest rows on either side of a test.
    pub min_leaf: u64,
    /// How many hashed buckets pass the screening.
    pub keep: usize,
    pub boost: Option<Boost>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Boost {
    pub rounds: usize,
    pub learning_rate: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { depth: 8, min_leaf: 10, keep: 1000, boost: None }
    }
}

impl Settings {
    pub fn check(&self, schema: &Schema) -> Result<()> {
        let classes = schema.classes.len();
        let fault = match self.boost {
            _ if !(1..=MAX_DEPTH).contains(&self.depth) => {
                format!("--depth must be from 1 to {MAX_DEPTH}")
            }
            _ if !(1..=MAX_ROWS).contains(&self.min_leaf) => {
                format!("--min-leaf must be from 1 to {MAX_ROWS}")
            }
            _ if !(1..=MAX_CANDIDATES).contains(&self.keep) => {
                format!("--keep must be from 1 to {MAX_CANDIDATES}")
            }
            Some(boost) if !(1..=MAX_ROUNDS).contains(&boost.rounds) => {
                format!("--boost must be from 1 to {MAX_ROUNDS}")
            }
            Some(boost) if !(boost.learning_rate > 0.0 && boost.learning_rate <= 1.0) => {
                "--learning-rate must be above 0 and at most 1".into()
            }
            Some(_) if classes != 2 => {
                format!("--boost needs exactly two classes, and the schema has {classes}")
            }
            _ => return Ok(()),
        };
        Err(Error::Setting(fault))
    }
}
