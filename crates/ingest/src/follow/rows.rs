//! Finding the stream and the slot of each row of a growing symbols file.

use serde::{Deserialize, Serialize};

use super::{Plan, Shape};
use crate::symbols::{SymbolRow, compare_names};
use crate::{quoted, time};

/// The streams of a symbols file are those that it has once it is first read to its end, or
/// returns to an earlier stream. Until then its rows wait here.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Survey {
    names: Vec<String>,
    rows: Vec<(usize, Option<i64>, u16)>,
    longest: Vec<u64>,
    has_returned: bool,
}

impl Survey {
    pub fn add(&mut self, name: &str, row: SymbolRow) {
        let known = self.names.get(row.stream).is_some_and(|known| known == name);
        let stream = match known {
            true => Some(row.stream),
            // Another file may name its streams in another order.
            false if row.stream < self.names.len() => {
                self.names.iter().position(|known| known == name)
            }
            false => None,
        };
        let stream = stream.unwrap_or_else(|| {
            self.names.push(name.into());
            self.longest.push(0);
            self.names.len() - 1
        });
        self.has_returned |= self.rows.last().is_some_and(|last| stream < last.0);
        self.longest[stream] += 1;
        self.rows.push((stream, row.time, row.symbol));
    }

    /// Whether the row added last settles the shape, or the file's end would.
    pub fn is_done(&self, plan: &Plan, is_at_end: bool) -> bool {
        let has_window = |rows: &u64| *rows >= plan.extent.window.max(2).into();
        match is_at_end {
            true => self.longest.iter().any(has_window),
            false => {
                self.has_returned
                    && self.rows.last().is_some_and(|row| has_window(&self.longest[row.0]))
            }
        }
    }

    pub fn shape(&self, plan: &Plan, has_counts: bool) -> Shape {
        let mut streams = self.names.clone();
        streams.sort_unstable_by(|a, b| compare_names(a, b));
        let mut times: Vec<i64> = self.rows.iter().filter_map(|row| row.1).collect();
        times.sort_unstable();
        times.dedup();
        let step = times.windows(2).map(|pair| pair[1] - pair[0]).min();
        let origin = |first| if plan.has_start { plan.layout.origin } else { first };
        let clock =
            times.first().map(|&first| (origin(first), step.unwrap_or(plan.layout.slot_seconds)));
        Shape { streams, clock, has_counts, is_symbols: true }
    }

    pub fn rows(&self) -> impl Iterator<Item = (&str, Option<i64>, u16)> {
        self.rows.iter().map(|&(stream, time, symbol)| (&*self.names[stream], time, symbol))
    }
}

/// For each stream, the slot after its last row.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Cursors(Vec<i64>);

impl Cursors {
    /// The stream and the slot of the next row.
    pub fn place(
        &mut self,
        shape: &Shape,
        name: &str,
        time: Option<i64>,
    ) -> Result<(u32, i64), String> {
        let stream = (shape.streams.binary_search_by(|known| compare_names(known, name)))
            .map_err(|_| format!("stream {} was not there when watching began", quoted(name)))?;
        self.0.resize(shape.streams.len(), 0);
        let slot = match (shape.clock, time) {
            (None, None) => self.0[stream],
            (Some((origin, seconds)), Some(time)) if (time - origin) % seconds == 0 => {
                (time - origin) / seconds
            }
            (Some(_), Some(time)) => {
                return Err(format!("{} is not the start of a slot", time::format(time)));
            }
            _ => return Err("the `time` column has come or gone".into()),
        };
        self.0[stream] = self.0[stream].max(slot + 1);
        Ok((stream as u32, slot))
    }

    /// The slots that the slowest and the fastest stream have reached.
    pub fn span(&self) -> (i64, i64) {
        let slots = || self.0.iter().copied();
        (slots().min().unwrap_or(0), slots().max().unwrap_or(0))
    }
}
