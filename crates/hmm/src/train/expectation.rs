//! The expected counts of one batch of streams under a secret model.

use covigil_wire::Result;

use super::parameters::{Parameters, Row};
use crate::batch::Batch;
use crate::chain::{self, Context, Matrix};
use crate::engine::{Engine, Log, LogOf, Logs};
use crate::observer::Observer;
use crate::progress::Progress;
use crate::recurrence::{States, piece_matrices, recur};

/// Terms made at a time, which bounds memory.
const MAX_TERMS: usize = 1 << 20;

pub struct Expectation<T> {
    /// One for each free parameter.
    pub counts: Vec<T>,
    /// One for each stream; 1 for an impossible one, which counts nowhere.
    pub likelihoods: Vec<T>,
}

/// A batch's secret observations, by step and then by piece.
struct Observed<T> {
    /// For each symbol, how many observers saw it.
    sightings: Vec<T>,
    /// For each state, the emission of all that they saw.
    emissions: Vec<T>,
}

pub async fn expect<E: Engine>(
    engine: &E,
    model: &Parameters<LogOf<E>>,
    observers: &[Observer<'_>],
    batch: &Batch,
    progress: &Progress<'_>,
) -> Result<Expectation<LogOf<E>>> {
    let logs = engine.logs();
    let (states, symbols, pieces) =
        (model.start.len(), model.emission.columns, batch.piece_count());
    let Observed { sightings, emissions } =
        observe(logs, &model.emission, observers, batch).await?;
    let vectors = forward_backward(engine, model, &emissions, batch, progress).await?;
    let forward = |piece: usize, step: usize, state: usize| vectors[step][state][piece];
    let backward = |piece: usize, step: usize, state: usize| {
        vectors[batch.steps - 1 - step][state][pieces + piece]
    };

    let last = |state| {
        (batch.pieces - 1..pieces)
            .step_by(batch.pieces)
            .map(|piece| forward(piece, batch.steps - 1, state))
            .collect()
    };
    let mut likelihoods = chain::sums(logs, (0..states).map(last).collect()).await?;
    if logs.format().has_zeros {
        let (impossible, ones) =
            (logs.impossible(&likelihoods).await?, vec![logs.constant(0.0); likelihoods.len()]);
        likelihoods = logs.select(&impossible, &ones, &likelihoods).await?;
    }

    let real = |&(piece, step): &(usize, usize)| {
        let (window, slot) = batch.place(piece, step);
        slot < observers[0].windows[window].len()
    };
    let slots: Vec<_> = (0..pieces)
        .flat_map(|piece| (0..batch.steps).map(move |step| (piece, step)))
        .filter(real)
        .collect();
    let term = |(row, column): (Row, usize), (piece, step): (usize, usize)| {
        let at = step * pieces + piece;
        // Both vectors hold the slot's emission.
        let occupancy = |state| {
            forward(piece, step, state)
                .times(backward(piece, step, state))
                .over(emissions[at * states + state])
        };
        let joint = match (row, batch.place(piece, step).1) {
            (Row::Start, 0) => occupancy(column),
            (Row::Start, _) | (Row::Transition(_), 0) => return None,
            (Row::Transition(from), _) => {
                let before = if step == 0 {
                    forward(piece - 1, batch.steps - 1, from)
                } else {
                    forward(piece, step - 1, from)
                };
                before
                    .times(model.transition.entries[from * states + column])
                    .times(backward(piece, step, column))
            }
            (Row::Emission(state), _) => occupancy(state).times(sightings[at * symbols + column]),
        };
        Some(joint.over(likelihoods[piece / batch.pieces]))
    };
    let mut counts = vec![Vec::new(); model.free.len()];
    for slots in slots.chunks(MAX_TERMS.div_ceil(model.free.len().max(1))) {
        let terms = |&entry: &(Row, usize)| {
            let terms: Vec<_> = slots.iter().filter_map(|&slot| term(entry, slot)).collect();
            if terms.is_empty() { vec![logs.constant(f64::NEG_INFINITY)] } else { terms }
        };
        let totals = logs.totals(model.free.iter().map(terms).collect()).await?;
        counts.iter_mut().zip(totals).for_each(|(parts, total)| parts.push(total));
    }
    progress.advance(pieces * batch.steps);
    Ok(Expectation { counts: logs.totals(counts).await?, likelihoods })
}

/// The model is secret, so observers pool how often each symbol was seen, not its emissions.
async fn observe<L: Logs>(
    logs: &L,
    emission: &Matrix<L::Log>,
    observers: &[Observer<'_>],
    batch: &Batch,
) -> Result<Observed<L::Log>> {
    let (states, symbols, pieces) = (emission.rows(), emission.columns, batch.piece_count());
    let by_symbol: Vec<L::Log> = (0..symbols)
        .flat_map(|symbol| emission.entries.iter().skip(symbol).step_by(symbols))
        .copied()
        .collect();
    let mut observed = Observed { sightings: Vec::new(), emissions: Vec::new() };
    let (slots, at_a_time) = (pieces * batch.steps, MAX_TERMS.div_ceil(by_symbol.len()));
    for first in (0..slots).step_by(at_a_time) {
        let count = at_a_time.min(slots - first);
        let mut own = vec![0; count * symbols];
        for (counts, at) in own.chunks_mut(symbols).zip(first..) {
            let (window, slot) = batch.place(at % pieces, at / pieces);
            for observer in observers {
                counts
                    .get_mut(usize::from(observer.symbol(window, slot)))
                    .into_iter()
                    .for_each(|count| *count += 1);
            }
        }
        let (counts, bases) = (logs.pool_counts(own).await?, by_symbol.repeat(count));
        let (sightings, powers) =
            futures::try_join!(logs.logs_of(&counts), logs.powers(&counts, &bases))?;
        observed.sightings.extend(sightings);
        for powers in powers.chunks(by_symbol.len()) {
            let product = |state: usize| {
                powers.iter().skip(state).step_by(states).copied().reduce(Log::times)
            };
            observed.emissions.extend((0..states).filter_map(product));
        }
    }
    Ok(observed)
}

/// For each step, the forward vector of every piece, and after those the backward vector of every
/// piece at as many steps from its end. Backward vectors include their slot's emission, which
/// makes their recurrence the forward one with the transitions reversed.
async fn forward_backward<E: Engine>(
    engine: &E,
    model: &Parameters<LogOf<E>>,
    emissions: &[LogOf<E>],
    batch: &Batch,
    progress: &Progress<'_>,
) -> Result<Vec<States<LogOf<E>>>> {
    let (logs, states, pieces) = (engine.logs(), model.start.len(), batch.piece_count());
    let at_step = |step: usize| &emissions[step * pieces * states..][..pieces * states];
    let contexts = if batch.pieces == 1 {
        vec![Context::whole(logs, states); pieces]
    } else {
        let moves = (&model.start[..], &model.transition);
        let chains =
            piece_matrices(engine, batch, moves, async |step| Ok(at_step(step).to_vec())).await?;
        chain::contexts(logs, chains).await?
    };
    let entering: Vec<_> = contexts
        .iter()
        .filter_map(|context| Some((context.before.as_ref()?, &model.transition)))
        .collect();
    let entering = chain::products(logs, &entering).await?;
    let mut entering = entering.iter().map(|prior| &prior.entries);
    let priors = contexts.iter().map(|context| {
        context.before.as_ref().and_then(|_| entering.next()).unwrap_or(&model.start)
    });
    let priors: Vec<_> =
        priors.chain(contexts.iter().map(|context| &context.after.entries)).collect();
    let prior =
        (0..states).map(|state| priors.iter().map(|prior| prior[state]).collect()).collect();
    let moves = (0..states * states).map(|at| {
        let reversed = at % states * states + at / states;
        [at, reversed].iter().flat_map(|&at| vec![model.transition.entries[at]; pieces]).collect()
    });
    let emitted = async |step: usize| {
        progress.advance(pieces);
        let both = || at_step(step).iter().chain(at_step(batch.steps - 1 - step));
        Ok((0..states).map(|state| both().skip(state).step_by(states).copied().collect()).collect())
    };
    recur(engine, prior, moves.collect(), (batch.steps, true), emitted).await
}
