//! Training on pooled rows, written once for every [`Engine`].
//!
//! Every member runs the same steps, which depend on the settings and on released values alone.

mod boost;
mod grower;
mod grown;
mod objective;
mod settings;

use std::borrow::Cow;

pub(crate) use boost::{Gradients, LAMBDA};
pub(crate) use grower::BATCH_SUMS;
use grower::Grower;
use objective::Objective;
use serde::Serialize;
pub use settings::{Boost, MAX_ROUNDS, MAX_ROWS, Settings};

use crate::engine::{Contest, Engine, Screening};
use crate::{Model, Rows, Schema, Test, Trees};

/// A holder supports a bucket that this many of its messages have.
const SUPPORTING_MESSAGES: i64 = 5;

/// Why training stopped. No variant carries a member's data.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Wire(#[from] covigil_wire::Error),
    #[error(transparent)]
    Crypto(#[from] covigil_crypto::Error),
    #[error("{0}")]
    Setting(String),
    #[error("the members hold more rows than the limit of {MAX_ROWS} in all")]
    TooManyRows,
    #[error("no member holds any rows")]
    NoRows,
    #[error("the pooled counts contradict each other: a member did not follow the protocol")]
    Inconsistent,
}

pub type Result<T> = std::result::Result<T, Error>;

/// All that training releases.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trained {
    pub tree: Model,
    /// The buckets of mail that passed the screening, ascending.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screened: Option<Vec<usize>>,
}

/// Trains on everyone's rows. `own` holds this process's: none at the server, one set at an org,
/// and everyone's in a dry run. `progress` is told the work done, and its total.
pub async fn train<E: Engine>(
    engine: &mut E,
    schema: &Schema,
    own: &[Rows],
    settings: &Settings,
    progress: &dyn Fn(u64, u64),
) -> Result<Trained> {
    settings.check(schema)?;
    E::check(schema, settings)?;
    let mut rows = merge(schema, own);
    if rows.len() as u64 > MAX_ROWS {
        return Err(Error::TooManyRows);
    }
    let held = engine.pool(Objective::Gini.totals(&rows), MAX_ROWS).await?;
    check_total(engine, &held).await?;
    let counts = match settings.boost {
        None => Some(engine.open(&held).await?),
        Some(_) => None,
    };

    let mut tests = schema.candidates();
    let mut screened = None;
    if schema.is_hashed() {
        let most_rows = counts.as_ref().map_or(MAX_ROWS, |counts| sum(counts));
        let kept = screen(engine, own, &rows, held, most_rows, settings).await?;
        tests = kept.iter().map(|&bucket| Test::Bucket { bucket }).collect();
        rows = Cow::Owned(rows.restrict(&kept));
        screened = Some(kept);
    }

    let mut grower = Grower { engine, rows: &rows, settings, progress, trees_grown: 0 };
    let trees = match (counts, settings.boost) {
        (_, Some(boost)) => Trees::Boosted(boost::run(&mut grower, &tests, boost).await?),
        (counts, None) => {
            let tree = grower.grow(&Objective::Gini, counts.unwrap_or_default()).await?;
            Trees::Single(tree.build(&tests, &|node| tree.nodes[node].totals.clone()))
        }
    };
    Ok(Trained { tree: Model { schema: schema.clone(), trees }, screened })
}

/// Adds up values as an engine holds them.
pub(crate) fn sum(values: &[u64]) -> u64 {
    values.iter().fold(0, |sum, &value| sum.wrapping_add(value))
}

fn difference(whole: &[u64], part: &[u64]) -> Vec<u64> {
    whole.iter().zip(part).map(|(whole, part)| whole.wrapping_sub(*part)).collect()
}

fn merge<'a>(schema: &Schema, own: &'a [Rows]) -> Cow<'a, Rows> {
    if let [rows] = own {
        return Cow::Borrowed(rows);
    }
    let mut merged = Rows::new(schema);
    for rows in own {
        (0..rows.len()).for_each(|row| merged.push(rows.class(row), rows.hits(row)));
    }
    Cow::Owned(merged)
}

/// Refuses a job with no rows or too many, without opening their number.
async fn check_total(engine: &mut impl Engine, class_counts: &[u64]) -> Result<()> {
    let total = sum(class_counts);
    let margins = [1, MAX_ROWS + 1].map(|least| total.wrapping_sub(engine.constant(least)));
    match engine.open_signs(&margins).await?[..] {
        [true, _] => Err(Error::NoRows),
        [_, false] => Err(Error::TooManyRows),
        _ => Ok(()),
    }
}

async fn screen(
    engine: &mut impl Engine,
    own: &[Rows],
    merged: &Rows,
    totals: Vec<u64>,
    most_rows: u64,
    settings: &Settings,
) -> Result<Vec<usize>> {
    if most_rows > MAX_ROWS {
        return Err(Error::Inconsistent);
    }
    let everyone: Vec<_> = (0..merged.len()).collect();
    let yes = engine.pool(Objective::Gini.yes_sums(merged, &everyone), most_rows).await?;
    let holders = engine.holders() as u64;
    let mut supporters = None;
    if holders >= 3 {
        let mut support = vec![0; merged.candidate_count()];
        for rows in own {
            let messages = rows.yes_sums((0..rows.len()).map(|row| (row, [1])));
            for (support, [messages]) in support.iter_mut().zip(messages) {
                *support += u64::from(messages >= SUPPORTING_MESSAGES);
            }
        }
        supporters = Some(engine.pool(support, holders).await?);
    }
    let (min_leaf, keep) = (settings.min_leaf, settings.keep);
    let root = Contest { totals, yes };
    engine.screen(&Screening { root, supporters, most_rows, min_leaf, keep }).await
}
