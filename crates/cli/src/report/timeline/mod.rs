//! The windows of `score` or `watch` along time, with the member's own counts.

mod alarms;
mod counts;
mod results;
mod scores;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use covigil_ingest::{quoted, text};
use jiff::Timestamp;

use self::counts::Counts;
use self::results::{Results, Window};
use super::chart::{Axis, Chart};
use super::html::{Html, html};

/// How many streams get a chart of their own.
const DRAWN_STREAMS: usize = 12;

/// The page's title and body, for a `result` and perhaps the member's `symbols` file.
pub fn section(result: &Path, symbols: Option<&Path>) -> Result<(&'static str, Html)> {
    let (results, counts) = (Results::read(result)?, symbols.map(Counts::read).transpose()?);
    if let Some((counts, path)) = counts.as_ref().zip(symbols) {
        for Window { stream, .. } in &results.windows {
            let known = counts.streams.contains_key(stream);
            ensure!(
                known,
                "{} has no stream {}; make it with `covigil symbols` and the job's own --by, \
                 --buckets and --hash-key",
                text::name(path),
                quoted(stream)
            );
        }
    }
    let timeline = Timeline::new(results, counts);
    Ok(match timeline.results.windows[0].log_likelihood {
        Some(_) => ("Scores", scores::section(&timeline)),
        None => ("Alarms", alarms::section(&timeline)),
    })
}

/// Places along it are seconds if the length of a slot is known, and otherwise slots.
struct Timeline {
    results: Results,
    counts: Option<Counts>,
    slot_seconds: Option<i64>,
    reach: (i64, i64),
}

impl Timeline {
    fn new(results: Results, counts: Option<Counts>) -> Self {
        let is_timed = results.windows.iter().all(|window| window.time.is_some());
        let slot_seconds = match &counts {
            Some(counts) => counts.slot_seconds,
            None => results.slot_seconds().filter(|_| is_timed),
        };
        let mut timeline = Self { results, counts, slot_seconds, reach: (0, 0) };
        let spans = timeline.results.windows.iter().map(|window| timeline.span(window));
        timeline.reach = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        timeline
    }

    /// Where a window starts and ends.
    fn span(&self, window: &Window) -> (i64, i64) {
        let slots = |count: u32| self.slot_seconds.unwrap_or(1).saturating_mul(count.into());
        let origin = self.counts.as_ref().map_or(0, |own| own.streams[&window.stream].origin);
        let time = window.time.filter(|_| self.slot_seconds.is_some());
        let start = time.map_or(origin.saturating_add(slots(window.start)), |at| at.as_second());
        (start, start.saturating_add(slots(window.slots)))
    }

    /// When a window starts, in words.
    fn when(&self, window: &Window) -> String {
        match (window.time, self.slot_seconds) {
            (Some(time), _) => time.to_string(),
            (None, Some(_)) => {
                Timestamp::from_second(self.span(window).0).unwrap_or(Timestamp::MAX).to_string()
            }
            (None, None) => format!("slot {}", window.start),
        }
    }

    /// Each stream's windows.
    fn streams(&self) -> Vec<Vec<&Window>> {
        let mut streams = BTreeMap::<_, Vec<_>>::new();
        for window in &self.results.windows {
            streams.entry(&window.stream).or_default().push(window);
        }
        streams.into_values().collect()
    }

    fn chart(&self, height: f64, up: Axis) -> Chart {
        let range = (self.reach.0 as f64, self.reach.1 as f64);
        let across = match self.slot_seconds {
            Some(_) => Axis::of_time(self.reach),
            None => Axis::round("slot", range, 1.0).cut_to(range),
        };
        Chart { width: 890.0, height, across, up }
    }

    /// A band over each of `windows`.
    fn bands<'a>(
        &self,
        chart: &Chart,
        class: &str,
        windows: impl Iterator<Item = &'a Window>,
    ) -> Html {
        let mut spans: Vec<_> = windows.map(|window| self.span(window)).collect();
        spans.sort_unstable();
        let band = |(start, end)| (start as f64, end as f64 - start as f64, chart.up.range.1);
        chart.bars(class, spans.into_iter().map(band))
    }

    /// The member's own counts in one stream or in all, over the marks that `behind` draws.
    /// They are by slot if it gave its symbols, and otherwise as `windows` report them.
    fn own_counts(
        &self,
        stream: Option<&str>,
        windows: &[&Window],
        behind: impl Fn(&Chart) -> Html,
    ) -> Html {
        let mut sums = BTreeMap::<_, f64>::new();
        let mut add = |span: (i64, i64), count| {
            if (self.reach.0..self.reach.1).contains(&span.0) {
                *sums.entry(span).or_default() += count;
            }
        };
        let title = match &self.counts {
            Some(Counts { streams, are_symbols, .. }) => {
                let chosen =
                    streams.iter().filter(|(name, _)| stream.is_none_or(|one| one == *name));
                for &(place, count) in chosen.flat_map(|(_, series)| &series.counts) {
                    add((place, place + self.slot_seconds.unwrap_or(1)), count);
                }
                if *are_symbols { "your symbol in each slot" } else { "your events in each slot" }
            }
            None => {
                windows.iter().for_each(|window| add(self.span(window), window.events));
                "your events in each window"
            }
        };
        let most = sums.values().copied().fold(1.0, f64::max);
        let chart = self.chart(120.0, Axis::round(title, (0.0, most), 1.0));
        let bar = |((start, end), sum)| (start as f64, end as f64 - start as f64, sum);
        chart.draw(html!("{}{}", behind(&chart), chart.bars("calm", sums.into_iter().map(bar))))
    }
}

/// Says so where only the first of a list are shown.
fn only_first(shown: usize, of: usize, what: &str) -> Html {
    if of > shown { html!("<p>The {} {}, of {}.</p>", shown, what, of) } else { Html::default() }
}
