//! A secret model, and its update from expected counts.

use covigil_wire::Result;

use crate::Model;
use crate::chain::Matrix;
use crate::engine::{Log, Logs};
use crate::format::FLOOR;

/// A row whose total count has a log under this has no count, and keeps its values.
const NO_COUNT: f64 = -700.0;

/// One of a model's distributions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Row {
    Start,
    Transition(usize),
    Emission(usize),
}

impl Row {
    /// Every row of a model, in order.
    pub fn all(states: usize) -> impl Iterator<Item = Row> {
        let (transitions, emissions) =
            ((0..states).map(Row::Transition), (0..states).map(Row::Emission));
        [Row::Start].into_iter().chain(transitions).chain(emissions)
    }

    fn of(self, model: &mut Model) -> &mut Vec<f64> {
        match self {
            Row::Start => &mut model.start,
            Row::Transition(state) => &mut model.transition[state],
            Row::Emission(state) => &mut model.emission[state],
        }
    }
}

pub struct Parameters<T> {
    pub start: Vec<T>,
    pub transition: Matrix<T>,
    pub emission: Matrix<T>,
    /// The entries that training changes, row after row: those of rows that are not frozen, and
    /// that are not zero at the start.
    pub free: Vec<(Row, usize)>,
}

impl<T: Log> Parameters<T> {
    pub fn new<L: Logs<Log = T>>(logs: &L, model: &Model, frozen: &[Row]) -> Self {
        let (start, transition) = crate::score::public_moves(logs, model);
        let entries = model.emission.iter().flatten().map(|p| logs.constant(p.ln())).collect();
        let (mut model, mut free) = (model.clone(), Vec::new());
        for row in Row::all(start.len()).filter(|row| !frozen.contains(row)) {
            let positive = row.of(&mut model).iter().enumerate().filter(|(_, p)| **p > 0.0);
            free.extend(positive.map(|(column, _)| (row, column)));
        }
        Self {
            start,
            transition,
            emission: Matrix { columns: model.symbol_count(), entries },
            free,
        }
    }

    fn entry(&mut self, (row, column): (Row, usize)) -> &mut T {
        let (matrix, state) = match row {
            Row::Start => return &mut self.start[column],
            Row::Transition(state) => (&mut self.transition, state),
            Row::Emission(state) => (&mut self.emission, state),
        };
        &mut matrix.entries[state * matrix.columns + column]
    }

    fn free_values(&mut self) -> Vec<T> {
        (0..self.free.len()).map(|at| *self.entry(self.free[at])).collect()
    }

    /// Sets each free entry to its share of its row's counts.
    pub async fn update<L: Logs<Log = T>>(
        &mut self,
        logs: &L,
        mut counts: Vec<T>,
        pseudocount: f64,
    ) -> Result<()> {
        if pseudocount > 0.0 {
            counts =
                logs.plus(&counts, &vec![logs.constant(pseudocount.ln()); counts.len()]).await?;
        }
        let lengths: Vec<usize> = self.free.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).collect();
        let mut rest = counts.iter().copied();
        let totals = logs
            .totals(lengths.iter().map(|&len| rest.by_ref().take(len).collect()).collect())
            .await?;
        let totals: Vec<T> =
            totals.into_iter().zip(lengths).flat_map(|(total, len)| vec![total; len]).collect();
        let shares = crate::engine::over(&counts, &totals);
        let (vanishing, empty) =
            futures::try_join!(logs.below(&shares, -FLOOR), logs.below(&totals, NO_COUNT))?;
        let shares =
            logs.select(&vanishing, &vec![logs.constant(-FLOOR); shares.len()], &shares).await?;
        let values = logs.select(&empty, &self.free_values(), &shares).await?;
        values.into_iter().enumerate().for_each(|(at, value)| *self.entry(self.free[at]) = value);
        Ok(())
    }

    /// Reveals the free entries, their logs rounded to 1/L, as a copy of the starting `model`.
    pub async fn open<L: Logs<Log = T>>(mut self, logs: &L, model: &Model) -> Result<Model> {
        let step = logs.format().finest_step();
        let steps = logs.open_steps(&self.free_values(), FLOOR + 1.0, step).await?;
        let mut model = model.clone();
        for (&(row, column), steps) in self.free.iter().zip(steps) {
            let log = steps as f64 * step;
            row.of(&mut model)[column] = if log < 0.5 - FLOOR { 0.0 } else { log.exp() };
        }
        for entries in self.free.chunk_by(|a, b| a.0 == b.0) {
            let row = entries[0].0.of(&mut model);
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|entry| *entry /= sum);
        }
        Ok(model)
    }
}
