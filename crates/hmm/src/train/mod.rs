//! Baum-Welch training, in which every model but the last stays secret.

mod expectation;
mod parameters;

use covigil_wire::Result;

use self::expectation::expect;
use self::parameters::Parameters;
pub use self::parameters::Row;
use crate::engine::{Engine, Log, Logs, Task};
use crate::observer::{Observer, lengths};
use crate::plan::Costs;
use crate::progress::Progress;
use crate::{Model, Refusal, plan};

/// The most values that are kept for the slots of one stream, and of one batch of several.
const MAX_KEPT: usize = 1 << 25;
const BATCH_KEPT: usize = 1 << 22;

/// The `train` job.
pub struct Train<'a> {
    /// The public starting point. Its zeros stay zero.
    pub model: &'a Model,
    pub observers: &'a [Observer<'a>],
    pub iterations: usize,
    /// Stops once an iteration finds the log-likelihood risen by less than this.
    pub tolerance: Option<f64>,
    /// Added to the expected count of every entry that training changes.
    pub pseudocount: f64,
    pub frozen: &'a [Row],
    pub progress: &'a dyn Fn(u64, u64),
}

#[derive(Debug, PartialEq, serde::Serialize)]
pub struct Trained {
    pub model: Model,
    /// How many were run.
    pub iterations: usize,
}

impl Train<'_> {
    /// Refuses a stream whose forward and backward vectors would not fit in memory.
    pub fn check(model: &Model, slots: usize) -> Result<(), Refusal> {
        let limit = MAX_KEPT / kept_per_slot(model);
        if slots > limit { Err(Refusal::TooLong { slots, limit }) } else { Ok(()) }
    }
}

fn kept_per_slot(model: &Model) -> usize {
    3 * model.state_count() + model.symbol_count()
}

impl Task for Train<'_> {
    type Output = Trained;

    async fn run<E: Engine>(self, engine: &E) -> Result<Trained> {
        let logs = engine.logs();
        let (costs, max_slots) =
            (Costs::log_form(self.model.state_count()), BATCH_KEPT / kept_per_slot(self.model));
        let batches = plan::batches(logs.format(), &costs, &lengths(self.observers), max_slots);
        let progress = Progress::new(self.progress, &batches, 2 * self.iterations);
        let mut model = Parameters::new(logs, self.model, self.frozen);
        let (mut iterations, mut previous) = (0, None);
        while iterations < self.iterations {
            let mut counts = vec![Vec::new(); model.free.len()];
            let mut likelihood = logs.constant(0.0);
            for batch in &batches {
                let expected = expect(engine, &model, self.observers, batch, &progress).await?;
                counts.iter_mut().zip(expected.counts).for_each(|(parts, count)| parts.push(count));
                likelihood = expected.likelihoods.into_iter().fold(likelihood, Log::times);
            }
            model.update(logs, logs.totals(counts).await?, self.pseudocount).await?;
            iterations += 1;
            if let (Some(tolerance), Some(previous)) =
                (self.tolerance, previous.replace(likelihood))
                && iterations < self.iterations
            {
                let tolerance = tolerance.min(logs.format().largest);
                let converged = logs.below(&[likelihood.over(previous)], tolerance).await?;
                if logs.open_bits(&converged).await?[0] {
                    break;
                }
            }
        }
        Ok(Trained { model: model.open(logs, self.model).await?, iterations })
    }
}
