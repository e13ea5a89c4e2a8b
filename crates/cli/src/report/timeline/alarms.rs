//! What `watch` found: when, in which streams, and from which addresses.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::results::Window;
use super::{DRAWN_STREAMS, Timeline, only_first};
use crate::report::html::{Html, figures, html, table};

const LISTED_ALARMS: usize = 1000;
const LISTED_ADDRESSES: usize = 100;
const ADDRESSES_AN_ALARM: usize = 5;

#[derive(Default)]
struct Record {
    events: f64,
    /// The starts of the windows in which it was named.
    windows: BTreeSet<u32>,
    blocked: bool,
}

pub(super) fn section(timeline: &Timeline) -> Html {
    let all: Vec<_> = timeline.results.windows.iter().collect();
    let count =
        |is: fn(&Window) -> bool| all.iter().filter(|window| is(window)).count().to_string();
    let addresses = addresses(&all);
    let blocked = addresses.iter().filter(|(_, record)| record.blocked).count();
    let judged =
        (timeline.results.total > 0).then(|| (timeline.results.total.to_string(), "windows"));
    let headline = figures(judged.into_iter().chain([
        (count(Window::is_pooled_alarm), "pooled alarms"),
        (count(Window::is_own_alarm), "alarms on your data alone"),
        (blocked.to_string(), "addresses to block"),
    ]));
    let chart = |stream, windows: &[&Window]| {
        timeline.own_counts(stream, windows, |chart| {
            let bands = |class, is: fn(&Window) -> bool| {
                timeline.bands(chart, class, windows.iter().copied().filter(|window| is(window)))
            };
            html!(
                "{}{}{}",
                bands("absent", |window| !window.absent.is_empty()),
                bands("own", |window| window.is_own_alarm() && !window.is_pooled_alarm()),
                bands("band", Window::is_pooled_alarm)
            )
        })
    };
    let mut page = html!(
        "{}<h2>Timeline</h2><p><span class=\"key\"><i class=\"band\"></i>pooled alarm</span> \
         <span class=\"key\"><i class=\"own\"></i>only your own alarm</span> \
         <span class=\"key\"><i class=\"absent\"></i>a member was absent</span></p>{}",
        headline,
        chart(None, &all)
    );
    if !addresses.is_empty() {
        page += address_table(&addresses);
    }
    let mut streams = timeline.streams();
    let alarms_in = |windows: &[&Window]| windows.iter().filter(|window| window.is_alarm()).count();
    let has_several = streams.len() > 1;
    streams.retain(|windows| has_several && alarms_in(windows) > 0);
    streams.sort_by_cached_key(|windows| Reverse(alarms_in(windows)));
    if !streams.is_empty() {
        let note = only_first(DRAWN_STREAMS, streams.len(), "with the most alarms");
        page += html!("<h2>Streams</h2>{}", note);
    }
    for windows in streams.iter().take(DRAWN_STREAMS) {
        let stream = windows[0].stream.as_str();
        page += html!("<h3>Stream {}</h3>{}", stream, chart(Some(stream), windows));
    }
    page += alarm_table(timeline, all);
    page
}

/// The busiest first.
fn addresses<'a>(windows: &[&'a Window]) -> Vec<(&'a str, Record)> {
    let mut records = BTreeMap::<_, Record>::new();
    for window in windows {
        for suspect in &window.addresses {
            let record = records.entry(suspect.address.as_str()).or_default();
            // A file of alarms has a window twice if both tests fired.
            if record.windows.insert(window.start) {
                record.events += suspect.count;
            }
            record.blocked |= suspect.blocked;
        }
    }
    let mut records = Vec::from_iter(records);
    records.sort_by(|(_, a), (_, b)| b.events.total_cmp(&a.events));
    records
}

fn address_table(addresses: &[(&str, Record)]) -> Html {
    let row = |(address, record): &(&str, Record)| {
        html!(
            "<td class=\"text\">{}</td><td>{}</td><td>{}</td><td>{}</td>",
            address,
            record.events,
            record.windows.len(),
            if record.blocked { "yes" } else { "no" }
        )
    };
    let heads = ["Address", "Events during alarms", "Alarms", "Block"];
    html!(
        "<h2>Your addresses</h2>{}{}",
        only_first(LISTED_ADDRESSES, addresses.len(), "with the most events"),
        table(heads, addresses.iter().take(LISTED_ADDRESSES).map(row))
    )
}

fn alarm_table(timeline: &Timeline, mut windows: Vec<&Window>) -> Html {
    windows.retain(|window| window.is_alarm());
    windows.sort_by_key(|window| Reverse(timeline.span(window)));
    let row = |window: &&Window| {
        let test = match (window.is_pooled_alarm(), window.is_own_alarm()) {
            (true, true) => "both",
            (true, false) => "pooled",
            (false, _) => "own",
        };
        let named = window.addresses.iter().take(ADDRESSES_AN_ALARM);
        let mut named: Vec<_> =
            named.map(|each| format!("{} ({})", each.address, each.count)).collect();
        let more = window.addresses.len() - named.len();
        named.extend((more > 0).then(|| format!("and {more} more")));
        let cells = [&timeline.when(window), &window.stream, test, &named.join(", ")];
        cells.iter().map(|cell| html!("<td>{}</td>", cell)).collect()
    };
    if windows.is_empty() {
        return html!("<p>There was no alarm.</p>");
    }
    let heads = ["Window from", "Stream", "Alarm", "Your addresses (events)"];
    html!(
        "<h2>Alarms, latest first</h2>{}<div class=\"text\">{}</div>",
        only_first(LISTED_ALARMS, windows.len(), "latest"),
        table(heads, windows.iter().take(LISTED_ALARMS).map(row))
    )
}
