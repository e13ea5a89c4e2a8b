//! `tail -F` and `journalctl --follow` begin with lines that an earlier run has counted.

use std::collections::HashMap;

use crate::logs::{Record, Source};

#[derive(Debug, Default)]
pub(super) struct Repeats {
    /// The latest time of the run before, until a newer line comes.
    until: Option<i64>,
    /// How many events each source had in that second, which may have had more since.
    in_last_second: HashMap<Option<Source>, usize>,
}

impl Repeats {
    pub fn until(latest: i64, sources: &[Option<Source>]) -> Self {
        let mut in_last_second = HashMap::new();
        sources.iter().for_each(|&source| *in_last_second.entry(source).or_default() += 1);
        Self { until: Some(latest), in_last_second }
    }

    /// Whether the next line, read at `now`, is no newer than those of the run before.
    pub fn overlaps(&self, time: i64, now: i64) -> bool {
        self.until.is_some_and(|until| (time..=now).contains(&until))
    }

    /// Whether the next event, read at `now`, has been counted before.
    pub fn holds(&mut self, event: &Record, now: i64) -> bool {
        self.until = self.until.filter(|_| self.overlaps(event.time, now));
        match self.until {
            Some(until) if event.time == until => {
                let left = self.in_last_second.entry(event.source).or_default();
                std::mem::replace(left, left.saturating_sub(1)) > 0
            }
            until => until.is_some(),
        }
    }
}
