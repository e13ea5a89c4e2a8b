//! What `score` found: how likely each window is under the model.

use super::results::Window;
use super::{DRAWN_STREAMS, Timeline, only_first};
use crate::report::chart::Axis;
use crate::report::html::{Html, figures, html, table};

const LISTED_WINDOWS: usize = 20;

/// Per slot, so that windows of different lengths compare; minus infinity if it is impossible.
fn per_slot(window: &Window) -> f64 {
    window.log_likelihood.flatten().unwrap_or(f64::NEG_INFINITY) / f64::from(window.slots)
}

fn is_impossible(window: &&Window) -> bool {
    per_slot(window).is_infinite()
}

pub(super) fn section(timeline: &Timeline) -> Html {
    let mut windows: Vec<_> = timeline.results.windows.iter().collect();
    windows.sort_by(|a, b| per_slot(a).total_cmp(&per_slot(b)));
    let mut streams = timeline.streams();
    let lowest = |windows: &[&Window]| windows.iter().copied().map(per_slot).fold(0.0, f64::min);
    streams.sort_by(|a, b| lowest(a).total_cmp(&lowest(b)));
    let headline = figures([
        (streams.len().to_string(), "streams"),
        (windows.len().to_string(), "windows"),
        (windows.iter().copied().filter(is_impossible).count().to_string(), "impossible"),
    ]);
    let row = |window: &&Window| {
        let score = window.log_likelihood.flatten().map(|score| format!("{score:.2}"));
        html!(
            "<td class=\"text\">{}</td><td>{}</td><td>{}</td><td>{}</td>",
            timeline.when(window),
            window.stream,
            window.slots,
            score.as_deref().unwrap_or("impossible")
        )
    };
    let heads = ["Window from", "Stream", "Slots", "Log-likelihood"];
    html!(
        "{}<h2>Timeline</h2><p>The lower the line, the less everyone's pooled observations look \
         like the model. <span class=\"key\"><i class=\"band\"></i>impossible under it</span></p>\
         {}{}<h2>The least likely windows</h2>{}",
        headline,
        only_first(DRAWN_STREAMS, streams.len(), "streams with the least likely windows"),
        streams.iter().take(DRAWN_STREAMS).map(|each| stream(timeline, each)).collect::<Html>(),
        table(heads, windows.iter().take(LISTED_WINDOWS).map(row))
    )
}

fn stream(timeline: &Timeline, windows: &[&Window]) -> Html {
    let scores = windows.iter().copied().map(per_slot).filter(|score| score.is_finite());
    let range = (scores.clone().fold(0.0, f64::min), scores.fold(0.0, f64::max));
    let chart = timeline.chart(140.0, Axis::round("log-likelihood per slot", range, 0.001));
    let mut marks = timeline.bands(&chart, "band", windows.iter().copied().filter(is_impossible));
    for possible in windows.split(is_impossible).filter(|run| !run.is_empty()) {
        marks += chart.line(possible.iter().flat_map(|window| {
            let (start, end) = timeline.span(window);
            [start, end].map(|place| (place as f64, per_slot(window)))
        }));
    }
    let name = &windows[0].stream;
    let own = |_| timeline.own_counts(Some(name), windows, |_| Html::default());
    let own = timeline.counts.as_ref().map(own).unwrap_or_default();
    html!("<h3>Stream {}</h3>{}{}", name, chart.draw(marks), own)
}
