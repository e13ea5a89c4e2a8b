//! A whole log, tallied into windows.

use std::collections::BTreeMap;

use super::{Layout, Tally};
use crate::logs::{Amount, Options, Reading};
use crate::{Lines, Result};

/// Which slots are wanted, and how they group into windows. Window 0 starts at slot 0.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    /// The slots in a window.
    pub window: u32,
    /// The first slot that is not wanted.
    pub end: Option<i64>,
}

/// The windows of a finished log in which something happened.
#[derive(Debug)]
pub struct Tallies {
    pub windows: BTreeMap<i64, Tally>,
    pub reading: Reading,
}

impl Tallies {
    /// Reads a log whose lines may be in any order. Sources cost memory, so they are optional.
    pub fn read(
        lines: Lines,
        options: &Options,
        layout: &Layout,
        extent: Extent,
        keeps_sources: bool,
    ) -> Result<Self> {
        let (wanted, length) = (0..extent.end.unwrap_or(i64::MAX), i64::from(extent.window));
        let add = if keeps_sources { Tally::add } else { Tally::add_anonymously };
        let mut windows = BTreeMap::<i64, Tally>::new();
        let reading = Reading::of(lines, options, |record| {
            let slot = layout.slot_of(record.time);
            if record.amount != Amount::Nothing && wanted.contains(&slot) {
                let tally = windows.entry(slot / length).or_default();
                add(tally, layout, (slot % length) as u32, &record);
            }
        })?;
        Ok(Self { windows, reading })
    }

    /// The total of a slot that no record names.
    pub fn rest(&self) -> Option<f64> {
        self.reading.has_counts.then_some(0.0)
    }
}
