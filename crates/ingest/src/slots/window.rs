//! One member's observations in one window of all streams, kept sparse.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Layout;
use crate::logs::{Amount, Record, Source};
use crate::symbols::MISSING;

/// The most addresses that a window remembers. Events from further ones still count in their
/// streams, so a flood of forged sources cannot exhaust the memory.
pub const MAX_SOURCES: usize = 1 << 20;

/// A window that is still being filled, in any order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// By stream, times 2³², plus slot. `None` is a slot said to be unobserved.
    totals: HashMap<u64, Option<f64>>,
    sources: HashMap<Source, f64>,
}

/// A finished window.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// The symbol of every slot that is not listed.
    rest: u16,
    /// Stream, slot and symbol, in order.
    symbols: Vec<(u32, u32, u16)>,
    /// Each stream that has a total, and that total, in order.
    totals: Vec<(u32, f64)>,
    /// Stream, source and its total, in order of stream.
    sources: Vec<(u32, Source, f64)>,
}

fn key(stream: u32, slot: u32) -> u64 {
    u64::from(stream) << 32 | u64::from(slot)
}

impl Tally {
    /// Adds `record` to `slot`, which is counted from the window's start.
    pub fn add(&mut self, layout: &Layout, slot: u32, record: &Record) {
        self.add_anonymously(layout, slot, record);
        if let (Amount::Count(amount) | Amount::Value(amount), Some(source)) =
            (record.amount, record.source)
            && (self.sources.len() < MAX_SOURCES || self.sources.contains_key(&source))
        {
            *self.sources.entry(source).or_default() += amount;
        }
    }

    /// As [`Tally::add`], without remembering the source.
    pub fn add_anonymously(&mut self, layout: &Layout, slot: u32, record: &Record) {
        let stream = || layout.stream_of(record.source);
        match record.amount {
            Amount::Nothing => {}
            Amount::Unknown => _ = self.totals.entry(key(stream(), slot)).or_default(),
            Amount::Count(amount) | Amount::Value(amount) => {
                *self.totals.entry(key(stream(), slot)).or_default().get_or_insert(0.0) += amount;
            }
        }
    }

    /// Sets a slot's total; `None` if it was not observed.
    pub fn set(&mut self, stream: u32, slot: u32, total: Option<f64>) {
        self.totals.insert(key(stream, slot), total);
    }

    /// Slot, stream and total of every slot that a record named, in no order.
    pub fn totals(&self) -> impl Iterator<Item = (u32, u32, Option<f64>)> {
        self.totals.iter().map(|(&key, &total)| (key as u32, (key >> 32) as u32, total))
    }

    /// Turns totals into symbols. Slots that no record named get the total `rest`.
    pub fn finish(&self, layout: &Layout, rest: Option<f64>) -> Window {
        let symbol = |total: Option<f64>| total.map_or(MISSING, |total| layout.symbol(total));
        let mut symbols: Vec<_> =
            self.totals().map(|(slot, stream, total)| (stream, slot, symbol(total))).collect();
        symbols.sort_unstable();
        let stream = |source| layout.stream_of(Some(source));
        let mut sources: Vec<_> =
            self.sources.iter().map(|(&source, &total)| (stream(source), source, total)).collect();
        sources
            .sort_unstable_by(|a, b| (a.0.cmp(&b.0)).then(b.2.total_cmp(&a.2)).then(a.1.cmp(&b.1)));
        let total = |cells: &[(u32, u32, u16)]| {
            let of_cell = |&(stream, slot, _): &_| self.totals[&key(stream, slot)];
            (cells[0].0, cells.iter().filter_map(of_cell).sum())
        };
        let totals = symbols.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        symbols.retain(|cell| cell.2 != symbol(rest));
        Window { rest: symbol(rest), symbols, totals, sources }
    }
}

impl Window {
    /// Appends `slots` symbols for each of `streams` to `out`.
    pub fn write_symbols(&self, streams: Range<usize>, slots: usize, out: &mut Vec<u16>) {
        let start = out.len();
        out.resize(start + streams.len() * slots, self.rest);
        for &(stream, slot, symbol) in of_streams(&self.symbols, streams.clone(), |cell| cell.0) {
            out[start + (stream as usize - streams.start) * slots + slot as usize] = symbol;
        }
    }

    /// The sum of the counts or values of `stream`.
    pub fn total(&self, stream: usize) -> f64 {
        let found = of_streams(&self.totals, stream..stream + 1, |total| total.0);
        found.first().map_or(0.0, |total| total.1)
    }

    /// The sources of `stream` with their totals, the largest first.
    pub fn sources(&self, stream: usize) -> impl Iterator<Item = (Source, f64)> {
        let sources = of_streams(&self.sources, stream..stream + 1, |source| source.0);
        sources.iter().map(|&(_, source, total)| (source, total))
    }
}

fn of_streams<T>(sorted: &[T], streams: Range<usize>, stream: impl Fn(&T) -> u32) -> &[T] {
    let before = |bound| sorted.partition_point(|item| (stream(item) as usize) < bound);
    &sorted[before(streams.start)..before(streams.end)]
}
