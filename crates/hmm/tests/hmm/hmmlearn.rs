//! A thousand slots against hmmlearn 0.3.3. Scores and paths are its `CategoricalHMM`'s on pairs
//! of symbols, and trained models its `MultinomialHMM`'s with two trials.

use covigil_hmm::{Kind, Model};

use crate::world::{KINDS, Symbols, Training, World, assert_parameters, assert_scores};

const SCORE: f64 = -3256.4600166283676;
const STATE_CHANGES: [usize; 9] = [100, 200, 300, 403, 499, 600, 701, 801, 902];

/// After ten iterations, which is also where a tolerance of 0.01 stops.
#[rustfmt::skip]
const TRAINED: [f64; 18] = [
    2.2303739e-17, 1.0,
    0.991274326, 0.00872567442, 0.0107469614, 0.989253039,
    0.0928269189, 0.0957140825, 0.0888197525, 0.079463325, 0.088048903, 0.555127018,
    0.188396468, 0.154423146, 0.175382582, 0.18077348, 0.171145329, 0.129878995,
];

/// Scrambled symbols, with more of the last in every second hundred.
fn symbols() -> Symbols {
    let symbol = |observer: u64, slot: u64| {
        let noise = (((slot + 1) * (2654435761 + 81006 * observer) % (1 << 32)) >> 8).pow(2) / 1000;
        if slot / 100 % 2 == 1 && noise % 7 < 3 { 5 } else { (noise % 6) as u16 }
    };
    (0..2).map(|observer| vec![(0..1000).map(|slot| symbol(observer, slot)).collect()]).collect()
}

fn paper(kind: Kind) -> World {
    World::new(&Model::preset("paper").unwrap(), &symbols(), kind)
}

fn untrained(kind: Kind) -> World {
    let emission = vec![vec![0.12, 0.12, 0.12, 0.12, 0.12, 0.4], vec![1.0 / 6.0; 6]];
    let model = Model::new(vec![0.5; 2], vec![vec![0.8, 0.2], vec![0.2, 0.8]], emission).unwrap();
    World::new(&model, &symbols(), kind)
}

#[test]
fn every_engine_gets_its_score() {
    for kind in KINDS {
        assert_scores(&paper(kind).score(0.0), &[Some(SCORE)], kind);
        assert_eq!(paper(kind).score(0.1), [Some(-3256.5)]);
    }
}

#[test]
fn every_engine_gets_its_trained_model() {
    for kind in KINDS {
        assert_parameters(&untrained(kind).train(Training::plain(10)).model, &TRAINED, kind);
    }
}

#[test]
fn a_tolerance_stops_at_the_same_iteration() {
    for kind in [Kind::Clear, Kind::Shares] {
        let trained =
            untrained(kind).train(Training { tolerance: Some(0.01), ..Training::plain(100) });
        assert_eq!(trained.iterations, 10);
        assert_parameters(&trained.model, &TRAINED, kind);
    }
}

#[test]
fn decoding_gets_its_path() {
    let state = |slot: usize| 1 - STATE_CHANGES.partition_point(|&change| change <= slot) as u8 % 2;
    for kind in [Kind::Clear, Kind::Shares] {
        assert_eq!(paper(kind).decode(), [Some((0..1000).map(state).collect())]);
    }
}
