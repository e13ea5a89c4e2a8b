//! The likelihood of each window, by the forward algorithm.

use covigil_wire::Result;

use crate::batch::Pieces;
use crate::chain::{self, Matrix};
use crate::engine::{Engine, LogOf, Logs, Task};
use crate::observer::{Emissions, Observer, lengths};
use crate::plan::Costs;
use crate::progress::Progress;
use crate::recurrence::piece_matrices;
use crate::scaled::Scaled;
use crate::{Format, Model, Refusal, plan};

/// The `score` job.
pub struct Score<'a> {
    pub model: &'a Model,
    pub observers: &'a [Observer<'a>],
    /// Scores are rounded to multiples of this, or of 1/L if that is more.
    pub step: f64,
    pub progress: &'a dyn Fn(u64, u64),
}

impl Score<'_> {
    /// Refuses a job whose scores could not be rounded exactly.
    pub fn check(format: &Format, step: f64) -> Result<(), Refusal> {
        format.check_rounding(format.reach, step.max(format.finest_step()))
    }
}

impl Task for Score<'_> {
    /// Each window's log-likelihood, or none if it is impossible.
    type Output = Vec<Option<f64>>;

    async fn run<E: Engine>(self, engine: &E) -> Result<Self::Output> {
        let (logs, format) = (engine.logs(), engine.logs().format());
        let mut scores = log_likelihoods(engine, self.model, self.observers, self.progress).await?;
        let impossible = open_impossible(logs, &scores).await?;
        // How far below zero an impossible score lies would tell what made it so.
        for (score, _) in scores.iter_mut().zip(&impossible).filter(|(_, impossible)| **impossible)
        {
            *score = logs.constant(0.0);
        }
        let step = self.step.max(format.finest_step());
        let steps = logs.open_steps(&scores, format.reach, step).await?;
        let score = |(steps, impossible): (i64, bool)| (!impossible).then(|| multiple(steps, step));
        Ok(steps.into_iter().zip(impossible).map(score).collect())
    }
}

/// Reveals which likelihoods are zero.
pub(crate) async fn open_impossible<L: Logs>(
    logs: &L,
    likelihoods: &[L::Log],
) -> Result<Vec<bool>> {
    if !logs.format().has_zeros {
        return Ok(vec![false; likelihoods.len()]);
    }
    logs.open_bits(&logs.impossible(likelihoods).await?).await
}

/// `steps` times `step`, so that three tenths print as 0.3.
fn multiple(steps: i64, step: f64) -> f64 {
    let per_unit = (1.0 / step).round();
    if 1.0 / per_unit == step { steps as f64 / per_unit } else { steps as f64 * step }
}

/// Each window's likelihood under `model`, still secret. The observers' emission matrices stand
/// in for the model's.
pub async fn log_likelihoods<E: Engine>(
    engine: &E,
    model: &Model,
    observers: &[Observer<'_>],
    progress: &dyn Fn(u64, u64),
) -> Result<Vec<LogOf<E>>> {
    let (logs, states) = (engine.logs(), model.state_count());
    let (emissions, lengths) = (Emissions::new(observers), lengths(observers));
    if states == 1 {
        let mut own = vec![0.0; lengths.len()];
        for (window, sum) in own.chunks_mut(1).enumerate() {
            (0..lengths[window]).for_each(|slot| emissions.add(window, slot, sum));
        }
        return logs.pool(own).await;
    }
    let scaled = Scaled::new(logs.format(), model);
    let costs = scaled.as_ref().map_or_else(|| Costs::log_form(states), Scaled::costs);
    let batches = plan::batches(logs.format(), &costs, &lengths, usize::MAX);
    let progress = &Progress::new(progress, &batches, 1);
    let (start, transition) = public_moves(logs, model);
    let mut likelihoods = vec![logs.constant(0.0); lengths.len()];
    for batch in &batches {
        let ends = match &scaled {
            Some(form) => {
                logs.scaled(form, &Pieces { batch, observer: observers[0], progress }).await?
            }
            None => None,
        };
        let pooled = async |step| {
            let mut own = vec![0.0; batch.piece_count() * states];
            for (piece, sums) in own.chunks_mut(states).enumerate() {
                let (window, slot) = batch.place(piece, step);
                emissions.add(window, slot, sums);
            }
            progress.advance(batch.piece_count());
            logs.pool(own).await
        };
        let chains = match ends {
            Some(ends) => chain::chains(batch, states, &ends),
            None => piece_matrices(engine, batch, (&start, &transition), pooled).await?,
        };
        let totals = chain::totals(logs, chains).await?;
        batch.windows.iter().zip(totals).for_each(|(&window, total)| likelihoods[window] = total);
    }
    Ok(likelihoods)
}

/// A public model's start and transitions.
pub(crate) fn public_moves<L: Logs>(logs: &L, model: &Model) -> (Vec<L::Log>, Matrix<L::Log>) {
    let constant = |p: &f64| logs.constant(p.ln());
    let entries = model.transition.iter().flatten().map(constant).collect();
    (model.start.iter().map(constant).collect(), Matrix { columns: model.state_count(), entries })
}
