//! Which windows run side by side, and into how many pieces they are cut.
//!
//! Cutting a window trades work for rounds: its pieces run at once, but each later one must run
//! from every state. The plan follows from public settings alone, so all members make the same.

use std::cmp::Reverse;

use crate::batch::Batch;
use crate::{Format, Kind};

/// What a flight of messages is taken to cost, in sums of two logs on shares. It is about 20 on
/// one host and 700 between hosts 20 ms apart.
const FLIGHT: f64 = 60.0;

/// The flights of one such sum.
const SUM_FLIGHTS: f64 = 5.0;

/// The most lanes in a batch, and the most values that one step may hold.
const MAX_LANES: usize = 1 << 14;
const MAX_VALUES: usize = 1 << 18;

/// What one step of a recurrence costs, and what it takes to end it.
pub struct Costs {
    pub states: usize,
    pub step_flights: f64,
    /// For each lane, in sums of two logs.
    pub step_work: f64,
    pub end_work: f64,
    /// The values that a lane holds during a step.
    pub values: usize,
}

impl Costs {
    pub fn log_form(states: usize) -> Self {
        Self {
            states,
            step_flights: SUM_FLIGHTS * depth(states),
            step_work: (states * (states - 1)) as f64,
            end_work: 0.0,
            values: states * states,
        }
    }

    fn lanes(&self, pieces: usize) -> usize {
        1 + (pieces - 1) * self.states
    }

    fn total(&self, windows: usize, pieces: usize, steps: usize, flight: f64) -> f64 {
        let join = Self::log_form(self.states);
        let flights = steps as f64 * self.step_flights + depth(pieces) * join.step_flights;
        let per_lane = (steps - 1) as f64 * self.step_work;
        let joining = if pieces > 1 { join.step_work + self.end_work } else { 0.0 };
        flights * flight + (windows * self.lanes(pieces)) as f64 * (per_lane + joining)
    }
}

/// Plans windows of these lengths, with at most `max_slots` in a batch unless it has one window.
pub fn batches(format: &Format, costs: &Costs, lengths: &[usize], max_slots: usize) -> Vec<Batch> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    order.sort_by_key(|&window| Reverse(lengths[window]));
    let max_lanes = (MAX_VALUES / costs.values).clamp(1, MAX_LANES);
    let mut batches = Vec::new();
    let mut rest = &order[..];
    while let Some(longest) = rest.first().map(|&window| lengths[window]) {
        let alike = rest.partition_point(|&window| 4 * lengths[window] >= 3 * longest);
        let room = max_lanes.min(max_slots / longest).max(1);
        let windows;
        (windows, rest) = rest.split_at(alike.div_ceil(alike.div_ceil(room)));
        let most = |lanes: usize| 1 + (lanes / windows.len()).saturating_sub(1) / costs.states;
        let pieces = match format.packing {
            // A ciphertext costs the same however full it is, so cut just enough to fill one.
            Some(packing) => most(packing.lanes).min(packing.lanes / 2).min(longest / 8).max(1),
            None => {
                let flight = if format.settings.kind == Kind::Clear { 5.0 } else { FLIGHT };
                let cost = |pieces: usize| {
                    costs.total(windows.len(), pieces, longest.div_ceil(pieces), flight)
                };
                let limit = most(max_lanes).min(longest);
                let choices = (0..=limit.ilog2()).map(|level| 1 << level).chain([limit]);
                choices.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(1)
            }
        };
        let steps = longest.div_ceil(pieces);
        batches.push(Batch { windows: windows.to_vec(), pieces: longest.div_ceil(steps), steps });
    }
    batches
}

/// The levels of a binary tree over `leaves`.
fn depth(leaves: usize) -> f64 {
    f64::from(leaves.next_power_of_two().ilog2())
}
