use covigil_hmm::{MISSING, Model};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::world::{detector, slices, symbols, with_zeros};

/// The sum over all paths through the first `states` states, whose moves are renormalised.
fn likelihood(model: &Model, states: usize, observers: &[&[u16]]) -> f64 {
    let slots = observers[0].len() as u32;
    let of_path = |path: usize| {
        let (mut chance, mut moves) = (1.0, &model.start);
        for slot in 0..slots {
            let state = path / states.pow(slot) % states;
            let emitted = observers.iter().filter_map(|symbols| {
                model.emission[state].get(usize::from(symbols[slot as usize]))
            });
            chance *= moves[state] / moves[..states].iter().sum::<f64>() * emitted.product::<f64>();
            moves = &model.transition[state];
        }
        chance
    };
    (0..states.pow(slots)).map(of_path).sum()
}

#[test]
fn evidence_is_the_log_ratio_of_the_sums_over_all_paths() {
    let (model, symbols) = (with_zeros(), symbols(3, 5 * 200, &mut StdRng::seed_from_u64(1)));
    let found = detector(&model, 5, true, 3).measure(&slices(&symbols));
    for (number, measures) in found.iter().enumerate() {
        let window: Vec<_> = symbols.iter().map(|symbols| &symbols[5 * number..][..5]).collect();
        let expected = (likelihood(&model, 3, &window) / likelihood(&model, 2, &window)).ln();
        assert!(measures.evidence == expected || (measures.evidence - expected).abs() < 1e-9);
    }
    assert!(found.iter().any(|measures| measures.evidence.is_infinite()));
}

#[test]
fn no_member_adds_more_than_two_to_the_breadth() {
    let window: [&[u16]; 4] = [&[2, 2, 1], &[0, 1, MISSING], &[1, 0, 1], &[MISSING; 3]];
    let breadth =
        |has_counts| detector(&with_zeros(), 3, has_counts, 4).measure(&window)[0].breadth;
    assert_eq!([true, false].map(breadth), [5, 0]);
}

#[test]
fn without_alarm_states_missing_slots_neither_hide_nor_raise_evidence() {
    let model = Model::new(vec![1.0], vec![vec![1.0]], vec![vec![0.5, 0.25, 0.25]]).unwrap();
    let found = detector(&model, 2, false, 2).measure(&[&[1, 2, 1, MISSING, 0, 0], &[MISSING; 6]]);
    // The entropy is 1.5 bits, and the symbols cost 1, 2 and 2.
    let bits = found.iter().map(|measures| (measures.evidence / 2f64.ln() * 1e6).round() / 1e6);
    assert_eq!(Vec::from_iter(bits), [1.0, 0.5, -1.0]);
}
