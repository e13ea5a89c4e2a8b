//! The scaled form: two observers score a positive model in plain fixed point.
//!
//! A number is the difference of the two sides' integers, which are far larger than it, so each
//! side can scale and round its own. That applies the public transitions. For an emission, the
//! observer scales its own integer, and picks the other's, scaled and masked, from a table with
//! one entry for each symbol. Every so many steps the vector is shifted up by a secret amount.

mod budget;

use std::f64::consts::LN_2;
use std::ops::Range;

use covigil_mpc::{LogRing, Pair, Picks, low, total};
use covigil_wire::Result;
use futures::try_join;

use self::budget::Budget;
use crate::batch::{Lane, Pieces};
use crate::plan::Costs;
use crate::{Format, Kind, Model, Secrecy};

/// The bytes of a word of a table, and of a sum in the log form.
const WORD_BYTES: usize = 16;
const SUM_BYTES: usize = 1700;

/// The most states times symbols. Finding the budget takes the square of that.
const MAX_TABLE: usize = 4096;

/// A number up to 1 with 64 fraction bits.
type Factor = u64;

pub struct Scaled {
    budget: Budget,
    start: Vec<f64>,
    transition: Vec<Vec<f64>>,
    /// The transitions into each state.
    arrivals: Vec<Vec<Factor>>,
    /// Each symbol's emissions over their largest, and last those of a missing observation.
    columns: Vec<Vec<Factor>>,
    /// The log of that largest, which the observer keeps to itself.
    peaks: Vec<f64>,
}

impl Scaled {
    /// The form for this job, if it is exact enough and cheaper than the log form.
    pub(crate) fn new(format: &Format, model: &Model) -> Option<Self> {
        let (states, symbols) = (model.state_count(), model.symbol_count());
        let suits = (format.settings.kind, format.settings.observers) == (Kind::Shares, 2)
            && format.secrecy == Secrecy::None
            && model.transition.iter().chain(&model.emission).flatten().all(|&p| p > 0.0)
            && 2 * WORD_BYTES * (symbols + 1) < SUM_BYTES * (states - 1)
            && states * symbols <= MAX_TABLE;
        if !suits {
            return None;
        }
        let column = |symbol| {
            model.emission.iter().map(move |row: &Vec<f64>| *row.get(symbol).unwrap_or(&1.0))
        };
        let peaks: Vec<f64> =
            (0..=symbols).map(|symbol| column(symbol).fold(0.0, f64::max)).collect();
        let columns: Vec<Vec<f64>> = (0..=symbols)
            .map(|symbol| column(symbol).map(|p| p / peaks[symbol]).collect())
            .collect();
        let arrivals =
            |state: usize| model.transition.iter().map(|row| factor(row[state])).collect();
        Some(Self {
            budget: Budget::new(format, model, &columns)?,
            start: model.start.clone(),
            transition: model.transition.clone(),
            arrivals: (0..states).map(arrivals).collect(),
            columns: columns
                .iter()
                .map(|column| column.iter().copied().map(factor).collect())
                .collect(),
            peaks: peaks.into_iter().map(f64::ln).collect(),
        })
    }

    pub(crate) fn costs(&self) -> Costs {
        let (states, block) = (self.start.len(), self.budget.block as f64);
        let values = self.columns.len() * states;
        let rescaling = 0.3 + 0.15 * states as f64;
        Costs {
            states,
            step_flights: 1.0 + 7.0 / block,
            step_work: (2 * WORD_BYTES * values) as f64 / SUM_BYTES as f64 + rescaling / block,
            end_work: 2.0 * states as f64,
            values,
        }
    }

    /// Shares of the log of each lane's last vector, by state. If windows are not cut, only the
    /// vector's sum is needed, and that is the one row.
    pub(crate) async fn forward(
        &self,
        pair: &Pair,
        ring: &LogRing,
        pieces: &Pieces<'_>,
    ) -> Result<Vec<Vec<u128>>> {
        let Budget { width, span, block } = self.budget;
        let (states, steps) = (self.start.len(), pieces.batch.steps);
        let lanes = pieces.batch.lanes(states);
        let symbol = |lane: usize, step: usize| {
            let (window, slot) = pieces.batch.place(lanes[lane].piece, step);
            pieces.observer.symbol(window, slot).min(self.columns.len() as u16 - 1)
        };
        // A lane's row is its vector, then the log of the scale that the vector stands at.
        let mut rows = Vec::with_capacity(lanes.len() * (states + 1));
        let one = span.top - 1;
        for (lane, Lane { from, .. }) in lanes.iter().enumerate() {
            let prior = from.map_or(&self.start, |from| &self.transition[from]);
            rows.extend(prior.iter().map(|p| pair.constant((p * f64::from(one).exp2()) as u128)));
            let peaks: f64 =
                (0..steps).map(|step| self.peaks[usize::from(symbol(lane, step))]).sum();
            rows.push(ring.encode(peaks - pair.constant(f64::from(one) * LN_2)));
        }
        for first in (0..steps).step_by(block) {
            let block = first..steps.min(first + block);
            let turns: Vec<Turn> =
                (0..=block.len()).map(|turn| Turn::new(pair, lanes.len(), &block, turn)).collect();
            let mut symbols = Vec::with_capacity(lanes.len() * block.len());
            for turn in &turns {
                for lane in turn.choosing.clone() {
                    symbols.extend(turn.steps.clone().map(|step| symbol(lane, step)));
                }
            }
            let rescaled = if first == 0 { &mut [] } else { &mut rows[..] };
            let (mut picks, ()) = try_join!(
                pair.pick(self.columns.len(), symbols, lanes.len() * block.len()),
                pair.normalise(rescaled, states, span, -LN_2 * ring.per_nat(), width),
            )?;
            self.swap_form(pair, &mut rows);
            for turn in &turns {
                self.observe(pair, &mut picks, turn, &mut rows, &symbol).await?;
            }
            self.swap_form(pair, &mut rows);
            pieces.progress.advance(pieces.batch.piece_count() * block.len());
        }
        self.logs(pair, ring, &rows, pieces.batch.pieces > 1).await
    }

    /// Turns shares that add up to the vectors into integers that differ by them, or back.
    fn swap_form(&self, pair: &Pair, rows: &mut [u128]) {
        let states = self.start.len();
        for share in rows.chunks_mut(states + 1).flat_map(|row| &mut row[..states]) {
            let signed = if pair.side() == 0 { *share } else { share.wrapping_neg() };
            *share = low(signed, self.budget.width);
        }
    }

    /// One flight. The side that offers takes its masks as its new integers, so it can make the
    /// tables of two steps in a row without waiting.
    async fn observe(
        &self,
        pair: &Pair,
        picks: &mut Picks,
        turn: &Turn,
        rows: &mut [u128],
        symbol: &impl Fn(usize, usize) -> u16,
    ) -> Result<()> {
        let (states, width, steps) = (self.start.len(), self.budget.width, turn.steps.len());
        let vector = |lane: usize| lane * (states + 1)..lane * (states + 1) + states;
        let mut scratch = vec![0; states];
        let mut transit = |vector: &mut [u128], step: usize| {
            if step == turn.opens && step > 0 {
                for (sum, arrivals) in scratch.iter_mut().zip(&self.arrivals) {
                    *sum = vector.iter().zip(arrivals).map(|(&x, &factor)| scale(x, factor)).sum();
                }
                vector.copy_from_slice(&scratch);
            }
        };
        let counts = (turn.choosing.len() * steps, turn.offering.len() * steps);
        let masks = pair.prg().blocks(counts.1 * states);
        let fill = |at: usize, table: &mut [u128]| {
            let vector = &mut rows[vector(turn.offering.start + at / steps)];
            let masks = &masks[at * states..][..states];
            transit(vector, turn.steps.start + at % steps);
            for (entry, column) in table.chunks_exact_mut(states).zip(&self.columns) {
                for (((word, mask), &x), &factor) in
                    entry.iter_mut().zip(masks).zip(&*vector).zip(column)
                {
                    *word = mask.wrapping_sub(scale(x, factor));
                }
            }
            vector.iter_mut().zip(masks).for_each(|(x, &mask)| *x = low(mask, width));
        };
        let entries = pair.transfer(picks, counts, &vec![width; states], fill).await?;
        for (at, entry) in entries.chunks_exact(states).enumerate() {
            let (lane, step) = (turn.choosing.start + at / steps, turn.steps.start + at % steps);
            let vector = &mut rows[vector(lane)];
            transit(vector, step);
            let column = &self.columns[usize::from(symbol(lane, step))];
            for ((x, word), &factor) in vector.iter_mut().zip(entry).zip(column) {
                *x = low(word.wrapping_add(scale(*x, factor)), width);
            }
        }
        Ok(())
    }

    async fn logs(
        &self,
        pair: &Pair,
        ring: &LogRing,
        rows: &[u128],
        by_state: bool,
    ) -> Result<Vec<Vec<u128>>> {
        let (states, span) = (self.start.len(), self.budget.span);
        let rows = || rows.chunks(states + 1);
        let (numbers, lowest): (Vec<u128>, u32) = if by_state {
            // Rounding can leave a vanishing entry a few units under zero.
            let lift = pair.constant(states as u128 + 3);
            let entries = |state: usize| rows().map(move |row| row[state].wrapping_add(lift));
            ((0..states).flat_map(entries).collect(), 0)
        } else {
            (rows().map(|row| total(&row[..states])).collect(), span.lowest)
        };
        let logs = ring.ln(pair, &numbers, lowest, span.top + 1).await?;
        let rescaled = |logs: &[u128]| {
            logs.iter().zip(rows()).map(|(log, row)| log.wrapping_add(row[states])).collect()
        };
        Ok(logs.chunks(rows().len()).map(rescaled).collect())
    }
}

/// One flight of a block. The sides take turns to apply their symbols: each to the step that
/// the other has begun, and then to the next. Half of the lanes begin with each side.
struct Turn {
    choosing: Range<usize>,
    offering: Range<usize>,
    steps: Range<usize>,
    /// The step that this turn begins, with its transition.
    opens: usize,
}

impl Turn {
    fn new(pair: &Pair, lanes: usize, block: &Range<usize>, turn: usize) -> Self {
        let (first, second) = pair.halves(lanes);
        let (choosing, offering) =
            if turn.is_multiple_of(2) { (first, second) } else { (second, first) };
        let opens = block.start + turn;
        let steps = block.start + turn.saturating_sub(1)..block.end.min(opens + 1);
        Self { choosing, offering, steps, opens }
    }
}

fn factor(fraction: f64) -> Factor {
    (fraction * 64f64.exp2()).round() as Factor
}

/// `x` times `factor`, rounded down.
#[inline(always)]
fn scale(x: u128, factor: Factor) -> u128 {
    let factor = u128::from(factor);
    (x >> 64) * factor + ((u128::from(x as u64) * factor) >> 64)
}
