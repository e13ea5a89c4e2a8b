//! A member's finished input, as one numbered list of the windows of all its streams.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use covigil_hmm::alarm::{Detector, Measures};
use covigil_ingest::Lines;
use covigil_ingest::follow::Shape;
use covigil_ingest::logs::{Format, Source};
use covigil_ingest::slots::Window;
use covigil_ingest::symbols::{MISSING, Symbols};
use covigil_wire::Settings;

use super::flags::Watching;
use crate::input_settings;

/// The most windows, over all streams.
const MAX_WINDOWS: usize = 1 << 27;

/// Work goes in slices of about this many slots, which bounds the memory.
const SLICE_SLOTS: usize = 1 << 18;

/// Cuts `count` windows of `window` slots into slices.
pub fn slices(count: usize, window: usize) -> impl Iterator<Item = Range<usize>> {
    let step = SLICE_SLOTS.div_ceil(window);
    (0..count).step_by(step).map(move |start| start..count.min(start + step))
}

/// Windows are numbered stream by stream. Slots after a stream's last whole window are left out.
pub struct History {
    pub shape: Shape,
    window: usize,
    /// The number of each stream's first window, and then of all windows.
    firsts: Vec<usize>,
    data: Data,
}

enum Data {
    Symbols(Symbols),
    Log { eventful: BTreeMap<usize, Window>, uneventful: Window, leftover: usize },
}

impl History {
    pub fn read(path: &Path, watching: &Watching, keeps_sources: bool) -> Result<Self> {
        let Watching { slotting, window, .. } = watching;
        let (mut lines, layout) = (Lines::open(path)?, &slotting.layout);
        if Format::detect(&mut lines, &slotting.options.columns)? == Some(Format::Symbols) {
            ensure!(
                slotting.from.or(slotting.to).is_none(),
                "--from and --to cut logs, and {} holds symbols already",
                lines.name()
            );
            return Ok(Self::of_symbols(
                Symbols::read(lines, watching.model.symbol_count())?,
                *window,
            ));
        }
        let (Some(_), Some(end)) = (slotting.from, slotting.extent(1).end) else {
            bail!(
                "give --from and --to: members agree on the time range, since a log's own would be a secret"
            );
        };
        watching.check_edges()?;
        let (streams, each) = (layout.stream_count(), end as usize / window);
        ensure!(
            streams * each <= MAX_WINDOWS,
            "{streams} streams of {each} windows are over the limit of {MAX_WINDOWS} in all; narrow --from and --to"
        );
        let tallies = slotting.tally(path, lines, *window as u32, keeps_sources)?;
        let (rest, has_counts) = (tallies.rest(), tallies.reading.has_counts);
        let finished = tallies
            .windows
            .into_iter()
            .map(|(at, tally)| (at as usize, tally.finish(layout, rest)));
        let uneventful = covigil_ingest::slots::Tally::default().finish(layout, rest);
        Ok(Self {
            window: *window,
            firsts: (0..=streams).map(|stream| stream * each).collect(),
            shape: Shape::of_log(layout, has_counts),
            data: Data::Log {
                eventful: finished.collect(),
                uneventful,
                leftover: end as usize % window,
            },
        })
    }

    fn of_symbols(symbols: Symbols, window: usize) -> Self {
        let mut firsts = vec![0];
        for stream in &symbols.streams {
            firsts.push(firsts[firsts.len() - 1] + stream.symbols.len() / window);
        }
        let shape = Shape {
            streams: symbols.streams.iter().map(|stream| stream.name.clone()).collect(),
            clock: symbols.streams[0].start.zip(symbols.slot_seconds),
            has_counts: symbols.has_counts,
            is_symbols: true,
        };
        Self { shape, window, firsts, data: Data::Symbols(symbols) }
    }

    pub fn settings(&self, watching: &Watching, settings: &mut Settings) {
        watching.shape_settings(&self.shape, settings);
        if let Data::Symbols(symbols) = &self.data {
            input_settings::of_symbols(symbols, settings);
        }
    }

    /// The number of windows.
    pub fn count(&self) -> usize {
        self.firsts[self.firsts.len() - 1]
    }

    /// The most slots that a stream has after its last whole window.
    pub fn leftover(&self) -> usize {
        match &self.data {
            Data::Symbols(symbols) => symbols
                .streams
                .iter()
                .map(|stream| stream.symbols.len() % self.window)
                .max()
                .unwrap_or(0),
            Data::Log { leftover, .. } => *leftover,
        }
    }

    /// The stream of window `number`, and the window's place in that stream.
    pub fn locate(&self, number: usize) -> (usize, usize) {
        let stream = self.firsts.partition_point(|&first| first <= number) - 1;
        (stream, number - self.firsts[stream])
    }

    /// When a stream's slot starts, if the input has times.
    pub fn time(&self, stream: usize, slot: usize) -> Option<i64> {
        match &self.data {
            Data::Symbols(symbols) => symbols.time(&symbols.streams[stream], slot),
            Data::Log { .. } => self.shape.time(slot as i64),
        }
    }

    /// The symbols of the windows `numbers`, end to end.
    pub fn symbols(&self, numbers: Range<usize>) -> Vec<u16> {
        let mut out = Vec::with_capacity(numbers.len() * self.window);
        for (stream, place) in numbers.map(|number| self.locate(number)) {
            match &self.data {
                Data::Symbols(symbols) => out
                    .extend(&symbols.streams[stream].symbols[place * self.window..][..self.window]),
                Data::Log { eventful, uneventful, .. } => {
                    let window = eventful.get(&place).unwrap_or(uneventful);
                    window.write_symbols(stream..stream + 1, self.window, &mut out);
                }
            }
        }
        out
    }

    /// The sources in a stream's window with their totals, the largest first.
    pub fn sources(&self, stream: usize, place: usize) -> Vec<(Source, f64)> {
        let Data::Log { eventful, .. } = &self.data else { return Vec::new() };
        eventful.get(&place).map_or_else(Vec::new, |window| window.sources(stream).collect())
    }

    /// The total of a stream's window; for a symbols file, the sum of its symbols.
    pub fn events(&self, stream: usize, place: usize) -> f64 {
        match &self.data {
            Data::Symbols(symbols) => {
                let slots = &symbols.streams[stream].symbols[place * self.window..][..self.window];
                slots
                    .iter()
                    .filter(|&&symbol| symbol != MISSING)
                    .map(|&symbol| f64::from(symbol))
                    .sum()
            }
            Data::Log { eventful, .. } => {
                eventful.get(&place).map_or(0.0, |window| window.total(stream))
            }
        }
    }
}

/// What the tests find, in the clear, in each window of `histories` taken together.
pub fn measure<'a>(
    detector: &'a Detector,
    histories: &'a [&History],
) -> impl Iterator<Item = Measures> + 'a {
    slices(histories[0].count(), detector.window()).flat_map(|slice| {
        let symbols: Vec<_> =
            histories.iter().map(|history| history.symbols(slice.clone())).collect();
        detector.measure(&symbols.iter().map(Vec::as_slice).collect::<Vec<_>>())
    })
}
