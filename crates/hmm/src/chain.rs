//! Products of each window's chain of matrices, multiplied as a tree.

use covigil_wire::Result;

use crate::batch::Batch;
use crate::engine::{Log, Logs, fold};

#[derive(Clone)]
pub struct Matrix<T> {
    pub columns: usize,
    /// Row after row.
    pub entries: Vec<T>,
}

impl<T: Log> Matrix<T> {
    pub fn column(entries: Vec<T>) -> Self {
        Self { columns: 1, entries }
    }

    pub fn rows(&self) -> usize {
        self.entries.len() / self.columns
    }
}

/// For each window, one matrix per piece, from the recurrence's results by state and lane.
pub fn chains<T: Log>(batch: &Batch, states: usize, ends: &[Vec<T>]) -> Vec<Vec<Matrix<T>>> {
    let mut lanes = 0..;
    let mut matrix = |piece: usize| {
        let rows = lanes.by_ref().take(if piece == 0 { 1 } else { states });
        let entries = rows.flat_map(|lane| ends.iter().map(move |state| state[lane])).collect();
        Matrix { columns: ends.len(), entries }
    };
    batch.windows.iter().map(|_| (0..batch.pieces).map(&mut matrix).collect()).collect()
}

pub type Factors<'a, T> = (&'a Matrix<T>, &'a Matrix<T>);

/// For each inner index, its term of every entry of every product.
pub fn terms<T: Log>(factors: &[Factors<'_, T>]) -> Vec<Vec<T>> {
    let term = |inner: usize| {
        let mut terms = Vec::new();
        for (left, right) in factors {
            let row = &right.entries[inner * right.columns..][..right.columns];
            for first in left.entries.iter().skip(inner).step_by(left.columns) {
                terms.extend(row.iter().map(|&second| first.times(second)));
            }
        }
        terms
    };
    (0..factors.first().map_or(1, |(left, _)| left.columns)).map(term).collect()
}

/// Cuts the entries of all products into their matrices.
pub fn shaped<T: Log>(factors: &[Factors<'_, T>], entries: Vec<T>) -> Vec<Matrix<T>> {
    let mut entries = entries.into_iter();
    let product = |(left, right): &Factors<'_, T>| Matrix {
        columns: right.columns,
        entries: entries.by_ref().take(left.rows() * right.columns).collect(),
    };
    factors.iter().map(product).collect()
}

pub async fn products<L: Logs>(
    logs: &L,
    factors: &[Factors<'_, L::Log>],
) -> Result<Vec<Matrix<L::Log>>> {
    Ok(shaped(factors, sums(logs, terms(factors)).await?))
}

/// Adds equally long vectors.
pub async fn sums<L: Logs>(logs: &L, terms: Vec<Vec<L::Log>>) -> Result<Vec<L::Log>> {
    fold(terms, async |a, b| logs.plus(&a, &b).await).await
}

/// Multiplies neighbours in each chain. All chains have one length.
async fn halve<L: Logs>(
    logs: &L,
    chains: &[Vec<Matrix<L::Log>>],
) -> Result<Vec<Vec<Matrix<L::Log>>>> {
    let neighbours = chains.iter().flat_map(|chain| chain.as_chunks().0);
    let factors: Vec<_> = neighbours.map(|[left, right]| (left, right)).collect();
    let mut products = products(logs, &factors).await?.into_iter();
    let halved = |chain: &Vec<Matrix<L::Log>>| {
        let odd = chain.as_chunks::<2>().1.iter().cloned();
        products.by_ref().take(chain.len() / 2).chain(odd).collect()
    };
    Ok(chains.iter().map(halved).collect())
}

/// The sum of the entries of each chain's product, which is one row.
pub async fn totals<L: Logs>(
    logs: &L,
    mut chains: Vec<Vec<Matrix<L::Log>>>,
) -> Result<Vec<L::Log>> {
    while chains[0].len() > 1 {
        chains = halve(logs, &chains).await?;
    }
    let column = |column: usize| chains.iter().map(|chain| chain[0].entries[column]).collect();
    sums(logs, (0..chains[0][0].columns).map(column).collect()).await
}

/// The product of all that comes before a piece, and of all that comes after, summed to a column.
#[derive(Clone)]
pub struct Context<T> {
    pub before: Option<Matrix<T>>,
    pub after: Matrix<T>,
}

impl<T: Log> Context<T> {
    /// The context of a piece that is its whole window.
    pub fn whole<L: Logs<Log = T>>(logs: &L, states: usize) -> Self {
        Self { before: None, after: Matrix::column(vec![logs.constant(0.0); states]) }
    }
}

/// The context of every piece of every chain: up the tree, and down again.
pub async fn contexts<L: Logs>(
    logs: &L,
    chains: Vec<Vec<Matrix<L::Log>>>,
) -> Result<Vec<Context<L::Log>>> {
    let mut contexts = vec![Context::whole(logs, chains[0][0].columns); chains.len()];
    let mut levels = vec![chains];
    while let Some(chains) = levels.last().filter(|chains| chains[0].len() > 2) {
        levels.push(halve(logs, chains).await?);
    }
    for chains in levels.iter().rev() {
        let families = || chains.iter().flat_map(|chain| chain.chunks(2)).zip(&contexts);
        let mut factors = Vec::new();
        for (children, parent) in families() {
            if let [left, right] = children {
                factors.push((right, &parent.after));
                factors.extend(parent.before.as_ref().map(|before| (before, left)));
            }
        }
        let mut products = products(logs, &factors).await?.into_iter();
        let mut product = || products.next().expect("one product for each pair of factors");
        let mut below = Vec::new();
        for (children, parent) in families() {
            let Context { before, after } = parent.clone();
            if let [left, _] = children {
                let between = product();
                let through = if before.is_some() { product() } else { left.clone() };
                below.extend([
                    Context { before, after: between },
                    Context { before: Some(through), after },
                ]);
            } else {
                below.push(Context { before, after });
            }
        }
        contexts = below;
    }
    Ok(contexts)
}
