use std::net::{IpAddr, Ipv4Addr};

use super::window::MAX_SOURCES;
use super::*;
use crate::logs::{Amount, Record};
use crate::symbols::MISSING;

fn layout(buckets: Option<Buckets>) -> Layout {
    Layout { origin: 30, slot_seconds: 60, edges: vec![1.0, 2.0, 4.0], buckets }
}

fn source(number: u32) -> Source {
    IpAddr::from(Ipv4Addr::from_bits(number)).into()
}

#[test]
fn slots_start_at_the_origin_and_symbols_at_their_edges() {
    assert_eq!([29, 30, 89, 90].map(|time| layout(None).slot_of(time)), [-1, 0, 0, 1]);
    assert_eq!([0.0, 1.0, 3.9, 4.0, 1e9].map(|total| layout(None).symbol(total)), [0, 1, 2, 3, 3]);
}

#[test]
fn the_hash_is_pinned_keyed_and_even() {
    let streams = |key| {
        let buckets = Buckets::new(1024, key);
        (0..102_400).map(|number| buckets.of(Some(source(number)))).collect::<Vec<_>>()
    };
    let (one, other) = (streams("covigil"), streams("other"));
    // From OpenSSL's SipHash.
    assert_eq!(one[..3], [681, 979, 400]);
    assert!(one.iter().zip(&other).filter(|(a, b)| a == b).count() < 150);
    let mut loads = [0; 1024];
    one.iter().for_each(|&stream| loads[stream as usize] += 1);
    assert!(loads.iter().all(|load| (55..150).contains(load)));
}

#[test]
fn a_window_spreads_out_to_its_symbols() {
    let (layout, mut tally) = (layout(None), Tally::default());
    let amounts = [
        (3, 1, Amount::Count(1.0)),
        (0, 2, Amount::Count(3.0)),
        (0, 1, Amount::Count(1.0)),
        (1, 1, Amount::Unknown),
    ];
    for (slot, from, amount) in amounts {
        tally.add(&layout, slot, &Record { time: 0, source: Some(source(from)), amount });
    }
    let (window, mut symbols) = (tally.finish(&layout, Some(0.0)), vec![9]);
    window.write_symbols(0..1, 4, &mut symbols);
    assert_eq!(symbols, [9, 3, MISSING, 0, 1]);
    assert_eq!(Vec::from_iter(window.sources(0)), [(source(2), 3.0), (source(1), 2.0)]);
}

#[test]
fn sources_past_the_limit_count_but_are_not_remembered() {
    let (layout, mut tally) = (layout(None), Tally::default());
    for number in 0..=MAX_SOURCES as u32 {
        tally.add(
            &layout,
            0,
            &Record { time: 0, source: Some(source(number)), amount: Amount::Count(1.0) },
        );
    }
    assert_eq!(Vec::from_iter(tally.totals()), [(0, 0, Some(MAX_SOURCES as f64 + 1.0))]);
    assert_eq!(tally.finish(&layout, None).sources(0).count(), MAX_SOURCES);
}
