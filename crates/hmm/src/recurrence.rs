//! The one recurrence behind the forward and the backward algorithm.

use covigil_wire::Result;

use crate::batch::Batch;
use crate::chain::{self, Matrix};
use crate::engine::{Engine, LogOf, fold};

/// Probabilities by state, then by lane.
pub type States<T> = Vec<Vec<T>>;

/// Runs vₜ(j) = Σᵢ vₜ₋₁(i)·aᵢⱼ·eₜ(j) from v₀(j) = prior(j)·e₀(j), in every lane. `moves` holds
/// aᵢⱼ at i·N + j. Returns the last vector, or every one if `keep_all`.
pub async fn recur<E: Engine>(
    engine: &E,
    prior: States<LogOf<E>>,
    moves: Vec<Vec<LogOf<E>>>,
    (steps, keep_all): (usize, bool),
    mut emissions: impl AsyncFnMut(usize) -> Result<States<LogOf<E>>>,
) -> Result<Vec<States<LogOf<E>>>> {
    let moves = engine.enter(moves).await?;
    let mut vector = engine.enter(prior).await?;
    let mut kept = Vec::new();
    for step in 0..steps {
        if step > 0 {
            let from = engine.refresh(vector).await?;
            let terms = (from.iter().zip(moves.chunks(from.len())))
                .map(|(from, moves)| moves.iter().map(|to| engine.multiply(from, to)).collect());
            vector = fold(terms.collect(), async |a, b| engine.add(a, b).await).await?;
        }
        let emitted = engine.enter(emissions(step).await?).await?;
        vector = vector.iter().zip(&emitted).map(|(v, e)| engine.multiply(v, e)).collect();
        if keep_all || step + 1 == steps {
            kept.push(engine.leave(&vector).await?);
        }
    }
    Ok(kept)
}

/// For each window of the batch, the matrix of each piece. `emissions` gives a step's emissions
/// by piece, then by state.
pub async fn piece_matrices<E: Engine>(
    engine: &E,
    batch: &Batch,
    (start, transition): (&[LogOf<E>], &Matrix<LogOf<E>>),
    mut emissions: impl AsyncFnMut(usize) -> Result<Vec<LogOf<E>>>,
) -> Result<Vec<Vec<Matrix<LogOf<E>>>>> {
    let states = start.len();
    let lanes = batch.lanes(states);
    let prior = |state: usize| {
        let from = |from: usize| transition.entries[from * states + state];
        lanes.iter().map(|lane| lane.from.map_or(start[state], from)).collect()
    };
    let moves = transition.entries.iter().map(|&entry| vec![entry; lanes.len()]).collect();
    let by_lane = async |step| {
        let by_piece = emissions(step).await?;
        let row =
            |state: usize| lanes.iter().map(|lane| by_piece[lane.piece * states + state]).collect();
        Ok((0..states).map(row).collect())
    };
    let ends =
        recur(engine, (0..states).map(prior).collect(), moves, (batch.steps, false), by_lane)
            .await?;
    Ok(chain::chains(batch, states, &ends[0]))
}
