//! The operations that the algorithms are written over, and who provides them.
//!
//! [`Logs`] computes on single probabilities, each held as its log. An [`Engine`] adds the lanes
//! on which the forward and backward recurrences run, which Paillier keeps encrypted.

#![expect(async_fn_in_trait, reason = "protocols run on one thread, so no future need be Send")]

mod bystander;
mod clear;
mod packing;
mod paillier;
mod seat;
mod shares;
#[cfg(feature = "views")]
pub mod views;

use covigil_wire::Result;

pub use self::bystander::Bystander;
pub use self::clear::Clear;
pub(crate) use self::packing::Packing;
pub use self::paillier::Paillier;
pub(crate) use self::seat::Seat;
pub use self::seat::run;
pub use self::shares::Shares;
use crate::Format;
use crate::batch::Pieces;
use crate::scaled::Scaled;

/// A probability held as its log, or this member's part of that.
pub trait Log: Copy {
    fn times(self, other: Self) -> Self;
    /// Zero over anything is zero.
    fn over(self, other: Self) -> Self;
}

/// All members call the same methods in the same order, on slices of the same lengths.
pub trait Logs {
    type Log: Log;
    type Bit: Copy;
    /// A number of observers.
    type Count: Copy;

    fn format(&self) -> &Format;

    /// A public log; −∞ is log zero.
    fn constant(&self, log: f64) -> Self::Log;

    /// The product over all members of the probabilities whose logs each passes.
    async fn pool(&self, own: Vec<f64>) -> Result<Vec<Self::Log>>;

    async fn plus(&self, a: &[Self::Log], b: &[Self::Log]) -> Result<Vec<Self::Log>>;

    /// The sum of each group. No group is empty.
    async fn totals(&self, groups: Vec<Vec<Self::Log>>) -> Result<Vec<Self::Log>>;

    async fn less(&self, a: &[Self::Log], b: &[Self::Log]) -> Result<Vec<Self::Bit>>;

    /// `yes` where the bit is set, else `no`. Several values for one bit lie side by side.
    async fn select(
        &self,
        bits: &[Self::Bit],
        yes: &[Self::Log],
        no: &[Self::Log],
    ) -> Result<Vec<Self::Log>>;

    /// The sums over all members of their zeros and ones.
    async fn pool_counts(&self, own: Vec<u32>) -> Result<Vec<Self::Count>>;

    async fn logs_of(&self, counts: &[Self::Count]) -> Result<Vec<Self::Log>>;

    /// Each count's `bases`, which lie side by side, to the power of that count.
    async fn powers(&self, counts: &[Self::Count], bases: &[Self::Log]) -> Result<Vec<Self::Log>>;

    /// A public state number, in a form that [`select`](Self::select) can carry.
    fn state(&self, state: usize) -> Self::Log;

    /// Reveals state numbers to all members.
    async fn open_states(&self, states: &[Self::Log]) -> Result<Vec<u8>>;

    /// Reveals bits to all members.
    async fn open_bits(&self, bits: &[Self::Bit]) -> Result<Vec<bool>>;

    /// Reveals to all members how many times `step` each log is, to the nearest whole number. The
    /// logs lie within ±`largest`, which [`Format::check_rounding`] has allowed.
    async fn open_steps(&self, logs: &[Self::Log], largest: f64, step: f64) -> Result<Vec<i64>>;

    /// The forward recurrence in the scaled form, which only the pair's shares have.
    async fn scaled(&self, _: &Scaled, _: &Pieces<'_>) -> Result<Option<Vec<Vec<Self::Log>>>> {
        Ok(None)
    }

    /// Whether each log is below a public one.
    async fn below(&self, logs: &[Self::Log], bound: f64) -> Result<Vec<Self::Bit>> {
        self.less(logs, &vec![self.constant(bound); logs.len()]).await
    }

    /// Whether each probability is zero.
    async fn impossible(&self, logs: &[Self::Log]) -> Result<Vec<Self::Bit>> {
        self.below(logs, -self.format().reach).await
    }
}

/// Rows of probabilities that go through the same steps side by side.
pub trait Engine {
    type Logs: Logs;
    type Lanes;

    fn logs(&self) -> &Self::Logs;

    async fn enter(&self, rows: Vec<Vec<LogOf<Self>>>) -> Result<Vec<Self::Lanes>>;

    async fn leave(&self, rows: &[Self::Lanes]) -> Result<Vec<Vec<LogOf<Self>>>>;

    fn multiply(&self, a: &Self::Lanes, b: &Self::Lanes) -> Self::Lanes;

    async fn add(&self, a: Vec<Self::Lanes>, b: Vec<Self::Lanes>) -> Result<Vec<Self::Lanes>>;

    /// Makes room for another step of a recurrence.
    async fn refresh(&self, rows: Vec<Self::Lanes>) -> Result<Vec<Self::Lanes>> {
        Ok(rows)
    }
}

pub type LogOf<E> = <<E as Engine>::Logs as Logs>::Log;

/// Where logs need no other form, lanes are just vectors of them.
impl<L: Logs> Engine for L {
    type Logs = L;
    type Lanes = Vec<L::Log>;

    fn logs(&self) -> &L {
        self
    }

    async fn enter(&self, rows: Vec<Vec<L::Log>>) -> Result<Vec<Self::Lanes>> {
        Ok(rows)
    }

    async fn leave(&self, rows: &[Self::Lanes]) -> Result<Vec<Vec<L::Log>>> {
        Ok(rows.to_vec())
    }

    fn multiply(&self, a: &Self::Lanes, b: &Self::Lanes) -> Self::Lanes {
        times(a, b)
    }

    async fn add(&self, a: Vec<Self::Lanes>, b: Vec<Self::Lanes>) -> Result<Vec<Self::Lanes>> {
        let sums = self.plus(&a.concat(), &b.concat()).await?;
        Ok(sums.chunks(a[0].len()).map(<[_]>::to_vec).collect())
    }
}

pub fn times<T: Log>(a: &[T], b: &[T]) -> Vec<T> {
    a.iter().zip(b).map(|(a, &b)| a.times(b)).collect()
}

pub fn over<T: Log>(a: &[T], b: &[T]) -> Vec<T> {
    a.iter().zip(b).map(|(a, &b)| a.over(b)).collect()
}

/// Combines equally long vectors element by element, in as few rounds as a tree takes.
pub(crate) async fn fold<T>(
    mut terms: Vec<Vec<T>>,
    combine: impl AsyncFn(Vec<T>, Vec<T>) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let len = terms[0].len();
    while terms.len() > 1 && len > 0 {
        let half = terms.len() / 2;
        let mut take = || terms.drain(..half).flatten().collect();
        let mut combined = combine(take(), take()).await?.into_iter();
        terms.extend((0..half).map(|_| combined.by_ref().take(len).collect()));
    }
    Ok(terms.swap_remove(0))
}

/// An algorithm, with its inputs, that runs on any engine.
pub trait Task {
    type Output;

    async fn run<E: Engine>(self, engine: &E) -> Result<Self::Output>;
}
