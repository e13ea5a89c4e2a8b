//! The most likely path of states, by the Viterbi algorithm.
//!
//! A stream is a chain of one matrix per slot and a last column of ones. Joining two stretches
//! keeps, in secret, the best state between them for every pair of outer states. Going back, the
//! outer states are on the path and so already known, and only their entry is opened.

use std::collections::HashMap;

use covigil_wire::Result;

use crate::batch::Batch;
use crate::chain::{self, Matrix};
use crate::engine::{Engine, Logs, Task, fold, times};
use crate::observer::{Emissions, Observer, lengths};
use crate::plan::Costs;
use crate::progress::Progress;
use crate::score::{open_impossible, public_moves};
use crate::{Model, Refusal, plan};

/// The most best states that are kept for one batch.
const MAX_KEPT: usize = 1 << 24;

/// The most terms of the joins that run together.
const MAX_TERMS: usize = 1 << 18;

/// The `decode` job.
pub struct Decode<'a> {
    pub model: &'a Model,
    pub observers: &'a [Observer<'a>],
    pub progress: &'a dyn Fn(u64, u64),
}

impl Decode<'_> {
    /// Refuses a stream whose best states would not fit in memory.
    pub fn check(model: &Model, slots: usize) -> Result<(), Refusal> {
        let limit = MAX_KEPT / model.state_count();
        if slots > limit { Err(Refusal::TooLong { slots, limit }) } else { Ok(()) }
    }
}

impl Task for Decode<'_> {
    /// Each window's states, or none if it is impossible.
    type Output = Vec<Option<Vec<u8>>>;

    async fn run<E: Engine>(self, engine: &E) -> Result<Self::Output> {
        let (logs, states) = (engine.logs(), self.model.state_count());
        let (emissions, lengths) = (Emissions::new(self.observers), lengths(self.observers));
        let max_slots = MAX_KEPT / 8 / (states * states);
        let batches = plan::batches(logs.format(), &Costs::log_form(states), &lengths, max_slots);
        let progress = &Progress::new(self.progress, &batches, 1);
        let mut paths = vec![None; lengths.len()];
        for batch in &batches {
            let trellis = Trellis {
                logs,
                model: self.model,
                emissions: &emissions,
                lengths: &lengths,
                batch,
            };
            let found = trellis.paths(progress).await?;
            batch.windows.iter().zip(found).for_each(|(&window, path)| paths[window] = path);
        }
        Ok(paths)
    }
}

/// Two neighbouring stretches of the chain of a batch's window.
#[derive(Clone, Copy)]
struct Join {
    window: usize,
    first: usize,
    middle: usize,
    end: usize,
}

struct Trellis<'a, L> {
    logs: &'a L,
    model: &'a Model,
    emissions: &'a Emissions<'a>,
    lengths: &'a [usize],
    batch: &'a Batch,
}

impl<L: Logs> Trellis<'_, L> {
    fn slots(&self, window: usize) -> usize {
        self.lengths[self.batch.windows[window]]
    }

    /// The joins of each round: as a tree where the plan cuts windows, else slot after slot.
    fn rounds(&self) -> Vec<Vec<Join>> {
        let (states, links) = (self.model.state_count(), self.slots(0) + 1);
        let windows =
            || (0..self.batch.windows.len()).map(|window| (window, self.slots(window) + 1));
        if self.batch.pieces == 1 || links * states * states > MAX_KEPT {
            let round = |middle: usize| {
                let longer = windows().filter(|&(_, links)| middle < links);
                longer
                    .map(|(window, _)| Join { window, first: 0, middle, end: middle + 1 })
                    .collect()
            };
            return (1..links).map(round).collect();
        }
        let mut rounds = Vec::new();
        for span in (0..).map(|level| 1 << level).take_while(|&span| span < links) {
            let joins = windows().flat_map(|(window, links)| {
                let join = move |middle| Join {
                    window,
                    first: middle - span,
                    middle,
                    end: links.min(middle + span),
                };
                (span..links).step_by(2 * span).map(join)
            });
            let joins: Vec<Join> = joins.collect();
            rounds.extend(joins.chunks(MAX_TERMS.div_ceil(states.pow(3))).map(<[_]>::to_vec));
        }
        rounds
    }

    async fn paths(&self, progress: &Progress<'_>) -> Result<Vec<Option<Vec<u8>>>> {
        let (logs, rounds) = (self.logs, self.rounds());
        let moves = public_moves(logs, self.model);
        let mut stretches = HashMap::new();
        let mut best_states = Vec::new();
        for joins in &rounds {
            let starts = || {
                joins
                    .iter()
                    .flat_map(|join| [(join.window, join.first), (join.window, join.middle)])
            };
            let fresh: Vec<_> = starts().filter(|start| !stretches.contains_key(start)).collect();
            stretches.extend(fresh.iter().copied().zip(self.links(&fresh, &moves).await?));
            let sides: Vec<_> = starts().filter_map(|start| stretches.remove(&start)).collect();
            let factors: Vec<_> =
                sides.as_chunks().0.iter().map(|[left, right]| (left, right)).collect();
            let (scores, states) = self.best(chain::terms(&factors)).await?;
            stretches.extend(starts().step_by(2).zip(chain::shaped(&factors, scores)));
            best_states.push(chain::shaped(&factors, states));
            progress.advance(joins.len());
        }
        let windows = 0..self.batch.windows.len();
        let scores: Vec<_> =
            windows.clone().map(|window| stretches[&(window, 0)].entries[0]).collect();
        let impossible = open_impossible(logs, &scores).await?;

        // The state before the first slot and the one after the last are both number 0.
        let mut paths: Vec<Vec<u8>> =
            windows.map(|window| vec![0; self.slots(window) + 2]).collect();
        for (joins, best_states) in rounds.iter().zip(best_states).rev() {
            let possible =
                || joins.iter().zip(&best_states).filter(|(join, _)| !impossible[join.window]);
            let entries = possible().map(|(join, best)| {
                let state = |at: usize| usize::from(paths[join.window][at]);
                best.entries[state(join.first) * best.columns + state(join.end)]
            });
            let opened = logs.open_states(&entries.collect::<Vec<_>>()).await?;
            // A state out of range can only come from a broken peer, and must not cause a panic.
            let last = (self.model.state_count() - 1) as u8;
            possible()
                .zip(opened)
                .for_each(|((join, _), state)| paths[join.window][join.middle] = state.min(last));
        }
        let path = |(path, impossible): (&Vec<u8>, bool)| {
            (!impossible).then(|| path[1..path.len() - 1].to_vec())
        };
        Ok(paths.iter().zip(impossible).map(path).collect())
    }

    /// The matrices at these places of the chains.
    async fn links(
        &self,
        places: &[(usize, usize)],
        (start, transition): &(Vec<L::Log>, Matrix<L::Log>),
    ) -> Result<Vec<Matrix<L::Log>>> {
        let states = start.len();
        let mut own = vec![0.0; places.len() * states];
        for (&(window, slot), sums) in places.iter().zip(own.chunks_mut(states)) {
            self.emissions.add(self.batch.windows[window], slot, sums);
        }
        let pooled = self.logs.pool(own).await?;
        let link = |(&(window, slot), emitted): (&(usize, usize), &[L::Log])| {
            if slot == self.slots(window) {
                return Matrix::column(vec![self.logs.constant(0.0); states]);
            }
            let moves = if slot == 0 { start } else { &transition.entries };
            Matrix {
                columns: states,
                entries: moves.chunks(states).flat_map(|row| times(row, emitted)).collect(),
            }
        };
        Ok(places.iter().zip(pooled.chunks(states)).map(link).collect())
    }

    /// The largest of each entry's terms, and the inner state that gives it.
    async fn best(&self, terms: Vec<Vec<L::Log>>) -> Result<(Vec<L::Log>, Vec<L::Log>)> {
        let logs = self.logs;
        let tagged = terms.into_iter().enumerate().map(|(state, terms)| {
            terms.into_iter().map(|term| [term, logs.state(state)]).collect()
        });
        let better = async |a: Vec<[L::Log; 2]>, b: Vec<[L::Log; 2]>| {
            let scores =
                |terms: &[[L::Log; 2]]| terms.iter().map(|term| term[0]).collect::<Vec<_>>();
            let worse = logs.less(&scores(&a), &scores(&b)).await?;
            Ok(logs
                .select(&worse, b.as_flattened(), a.as_flattened())
                .await?
                .as_chunks()
                .0
                .to_vec())
        };
        Ok(fold(tagged.collect(), better)
            .await?
            .into_iter()
            .map(|[score, state]| (score, state))
            .unzip())
    }
}
