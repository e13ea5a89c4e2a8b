use covigil_hmm::{Extent, Format, Kind, MAX_SCALE, Model, Refusal, Score, Secrecy, Settings};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::world::{
    KINDS, SHAPES, Shape, World, assert_scores, random_model, random_rows, random_symbols,
};

#[test]
fn scores_are_the_sum_over_all_paths() {
    let mut rng = StdRng::seed_from_u64(1);
    let mut impossible = 0;
    for shape in SHAPES {
        for (states, symbols, observers) in [(1, 2, 2), (2, 6, 2), (3, 4, 2), (3, 1, 3), (4, 3, 4)]
        {
            let model = random_model(&mut rng, shape, states, symbols);
            let symbols = random_symbols(&mut rng, observers, symbols, &[7, 1, 6, 2, 7, 4]);
            let expected = World::new(&model, &symbols, Kind::Clear).path_sums();
            impossible += expected.iter().filter(|score| score.is_none()).count();
            for kind in KINDS {
                assert_scores(
                    &World::new(&model, &symbols, kind).score(0.0),
                    &expected,
                    (kind, &model),
                );
            }
        }
    }
    assert!(impossible > 0);
}

#[test]
fn long_streams_keep_the_accuracy_on_every_shape_of_model() {
    let mut rng = StdRng::seed_from_u64(2);
    for (shape, states) in SHAPES.into_iter().zip([3, 2, 3, 3]) {
        let mut model = random_model(&mut rng, shape, states, 5);
        model.emission[0] = vec![0.2; 5];
        let symbols = random_symbols(&mut rng, 2, 5, &[1000, 33]);
        let expected = World::new(&model, &symbols, Kind::Clear).score(0.0);
        for kind in [Kind::Shares, Kind::Paillier] {
            assert_scores(&World::new(&model, &symbols, kind).score(0.0), &expected, (kind, shape));
        }
    }
}

#[test]
fn a_state_that_falls_far_behind_can_still_win() {
    let (stay, emission) =
        (vec![vec![1.0, 0.0], vec![0.0, 1.0]], vec![vec![0.9, 0.1], vec![0.1, 0.9]]);
    let model = Model::new(vec![0.5; 2], stay, emission).unwrap();
    let stream = [vec![0; 400], vec![1; 600]].concat();
    let expected = 0.5f64.ln() + 2.0 * (400.0 * 0.1f64.ln() + 600.0 * 0.9f64.ln());
    for kind in KINDS {
        let world = World::new(&model, &vec![vec![stream.clone()]; 2], kind);
        assert_scores(&world.score(0.0), &[Some(expected)], kind);
    }
}

#[test]
fn errors_do_not_pile_up_on_a_long_constant_stream() {
    let symbols = vec![vec![vec![0; 40_000]]; 3];
    let [clear, shares] = [Kind::Clear, Kind::Shares]
        .map(|kind| World::new(&Model::preset("paper").unwrap(), &symbols, kind).score(0.0));
    assert!((shares[0].unwrap() - clear[0].unwrap()).abs() < 5e-5, "{shares:?} for {clear:?}");
}

#[test]
fn the_scaled_form_survives_the_symbols_that_lose_most() {
    let mut rng = StdRng::seed_from_u64(3);
    for small in [1e-2, 1e-3, 1e-4, 1e-6] {
        let two = || vec![vec![1.0 - small, small], vec![small, 1.0 - small]];
        let model = Model::new(vec![1.0, 0.0], two(), two()).unwrap();
        let cycle = |period: usize, first: usize| {
            (first..first + 500).map(|slot| (slot / period % 2) as u16).collect()
        };
        let mut symbols = random_symbols(&mut rng, 2, 2, &[500]);
        symbols[0].extend([cycle(1, 0), cycle(1, 0), cycle(3, 3), cycle(1000, 0)]);
        symbols[1].extend([cycle(1, 0), cycle(1, 1), cycle(3, 3), cycle(1000, 1000)]);
        let [clear, shares] =
            [Kind::Clear, Kind::Shares].map(|kind| World::new(&model, &symbols, kind).score(0.0));
        assert_scores(&shares, &clear, small);
    }
}

#[test]
fn twenty_observers_may_each_have_their_own_emissions() {
    let mut rng = StdRng::seed_from_u64(4);
    let model = random_model(&mut rng, Shape::Dense, 2, 4);
    let mut world = World::new(&model, &random_symbols(&mut rng, 20, 4, &[9, 10]), Kind::Clear);
    for own in [false, true] {
        if own {
            world.emissions =
                (0..20).map(|n| random_rows(&mut rng, Shape::Tiny, 2, 4 + n % 3)).collect();
        }
        for kind in KINDS {
            world.settings.kind = kind;
            assert_scores(&world.score(0.0), &world.path_sums(), (kind, own));
        }
    }
}

#[test]
fn the_papers_smallest_key_works_with_shrunken_masks() {
    let model = Model::preset("paper").unwrap();
    let symbols = random_symbols(&mut StdRng::seed_from_u64(5), 2, 6, &[200]);
    let mut world = World::new(&model, &symbols, Kind::Clear);
    let expected = world.score(0.0);
    world.settings =
        Settings { kind: Kind::Paillier, key_bits: 64, insecure_keys: true, ..world.settings };
    assert_scores(&world.score(0.0), &expected, 64);
}

#[test]
fn what_could_overflow_is_refused() {
    let model = Model::preset("paper").unwrap();
    let usual = Settings {
        kind: Kind::Paillier,
        key_bits: 2048,
        insecure_keys: false,
        scale: 1_000_000,
        observers: 2,
    };
    let check = |settings, secrecy, slots, step| {
        Score::check(
            &Format::new(settings, &model, secrecy, Extent { longest: slots, total: slots })?,
            step,
        )
    };
    assert!(check(usual, Secrecy::None, 250_000_000, 0.0).is_ok());
    for scale in [0, MAX_SCALE + 1] {
        assert!(matches!(
            check(Settings { scale, ..usual }, Secrecy::None, 99, 0.1),
            Err(Refusal::Scale)
        ));
    }
    let crowd = Settings { observers: 100, ..usual };
    assert!(matches!(
        check(crowd, Secrecy::Emissions, 250_000_000, 0.1),
        Err(Refusal::Overflow(_))
    ));
    assert!(matches!(check(usual, Secrecy::None, 99, 1e300), Err(Refusal::Step)));
    let weak = Settings { key_bits: 96, ..usual };
    assert!(matches!(check(weak, Secrecy::None, 99, 0.1), Err(Refusal::KeyTooSmall { .. })));
}
