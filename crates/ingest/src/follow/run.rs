//! What is known only of the present run, and is not stored: how its lines stand to the clock, and
//! what the user should hear of.

use super::Plan;
use super::repeats::Repeats;
use crate::{Error, time};

/// Lines that could not be used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counters {
    pub unreadable: u64,
    /// Events whose window was already finished, or lay far ahead.
    pub untimely: u64,
}

#[derive(Debug, Default)]
pub(super) struct Run {
    /// The streams of the present symbols file.
    pub names: Vec<String>,
    pub rows_unchecked: usize,
    /// Whether reading has caught up with the writing of a log.
    pub is_live: bool,
    pub repeats: Repeats,
    /// When the first line was read.
    first_read: Option<i64>,
    pub counters: Counters,
    pub first_fault: Option<Error>,
    pub doubt: Option<Error>,
    pub warnings: Vec<Error>,
    said: Vec<String>,
}

impl Run {
    pub fn warn_once(&mut self, plan: &Plan, cause: &str) {
        if !self.said.iter().any(|said| said == cause) {
            self.said.push(cause.into());
            self.warnings.push(plan.error(cause));
        }
    }

    /// Notes a line that is stamped `time` and read at `now`, and returns when it was written.
    pub fn written(&mut self, plan: &Plan, time: i64, now: i64) -> i64 {
        let is_fresh = |time: &i64| (now - time).abs() <= plan.settle;
        if plan.is_replay || is_fresh(&time) {
            self.is_live |= !plan.is_replay;
            return time;
        }
        if self.is_live {
            // In a quiet log, only the clock shows that the autumn hour is in its second pass.
            return time::second_pass(&plan.options.zone, time).filter(is_fresh).unwrap_or(time);
        }
        let waited = now - *self.first_read.get_or_insert(now);
        if plan.is_pipe && waited > plan.start_of(1) - plan.start_of(0) + plan.settle {
            let cause = "its lines still lag behind the clock, which holds its windows back; check \
                         --timezone, or give --replay for an old log";
            self.warn_once(plan, cause);
        }
        time
    }
}
