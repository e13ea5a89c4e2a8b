//! A member's own counts, slot by slot, from its symbols file.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use covigil_ingest::Lines;
use covigil_ingest::symbols::{MISSING, SymbolRows};

pub struct Counts {
    pub streams: HashMap<String, Series>,
    /// If the file has times, places are in seconds. Otherwise they are the numbers of slots.
    pub slot_seconds: Option<i64>,
    /// Without counts, the symbols stand in.
    pub are_symbols: bool,
}

pub struct Series {
    /// The place of slot 0.
    pub origin: i64,
    last: i64,
    /// The place and count of each slot in which there is something.
    pub counts: Vec<(i64, f64)>,
}

impl Counts {
    pub fn read(path: &Path) -> Result<Self> {
        let mut rows = SymbolRows::new(Lines::open(path)?, MISSING.into())?;
        let (mut streams, mut slot_seconds) = (Vec::<Series>::new(), None::<i64>);
        while let Some(row) = rows.next_row()? {
            if row.stream == streams.len() {
                let last = row.time.unwrap_or(-1);
                streams.push(Series { origin: last.max(0), last, counts: Vec::new() });
            }
            let series = &mut streams[row.stream];
            let place = row.time.unwrap_or(series.last + 1);
            if row.time.is_some_and(|time| time != series.last) {
                let step = (place - series.last).abs();
                slot_seconds = Some(slot_seconds.map_or(step, |shortest| shortest.min(step)));
            }
            (series.origin, series.last) = (series.origin.min(place), place);
            let symbol = (row.symbol != MISSING).then(|| f64::from(row.symbol));
            let count = if rows.has_counts() { rows.count()? } else { symbol };
            series.counts.extend(count.filter(|&count| count > 0.0).map(|count| (place, count)));
        }
        let streams = rows.names().iter().cloned().zip(streams).collect();
        Ok(Self { streams, slot_seconds, are_symbols: !rows.has_counts() })
    }
}
