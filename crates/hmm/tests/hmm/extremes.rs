//! The ends of every setting's range, and rounding errors that all point one way.

use covigil_hmm::{Kind, MAX_SCALE, Model, Score};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::world::{Training, World, assert_parameters, assert_scores, parameters, random_symbols};

/// Entries of every size that an `f64` has, from `least` up.
fn rows(rng: &mut StdRng, least: usize, count: usize, columns: usize) -> Vec<Vec<f64>> {
    let sizes = &[0.0, 5e-324, 1e-300, 1e-30, 1e-9, 1e-5, 1e-3, 0.3, 1.0][least..];
    let mut row = || {
        let mut row: Vec<f64> = (0..columns).map(|_| *sizes.choose(rng).unwrap()).collect();
        row[rng.random_range(0..columns)] = rng.random_range(0.5..1.0);
        let sum: f64 = row.iter().sum();
        row.into_iter().map(|entry| entry / sum).collect()
    };
    (0..count).map(|_| row()).collect()
}

fn world(seed: u64) -> World {
    let rng = &mut StdRng::seed_from_u64(seed);
    let (states, symbols) = (rng.random_range(1..5), rng.random_range(1..5));
    let least = rng.random_range(0..7);
    let mut moves = rows(rng, least, states + 1, states);
    let model = Model::new(moves.remove(0), moves, rows(rng, least, states, symbols)).unwrap();
    let observers = *[2, 2, 2, 3, 8, 100].choose(rng).unwrap();
    let lengths = [rng.random_range(1..60), rng.random_range(1..4)];
    let kind = if rng.random_bool(0.2) { Kind::Paillier } else { Kind::Shares };
    let mut world = World::new(&model, &random_symbols(rng, observers, symbols, &lengths), kind);
    world.settings.scale = *[1, 1000, 1_000_000, MAX_SCALE].choose(rng).unwrap();
    world
}

fn dry_run(world: &World) -> World {
    let mut world = world.clone();
    (world.settings.kind, world.settings.scale) = (Kind::Clear, MAX_SCALE);
    world
}

#[test]
fn scores_are_right_at_every_scale_and_step() {
    for seed in 0..20 {
        let mut world = world(seed);
        if seed % 4 == 3 {
            let (rng, model) = (&mut StdRng::seed_from_u64(seed), &world.model);
            let own = |_| rows(rng, 0, model.state_count(), model.symbol_count());
            world.emissions = world.symbols.iter().map(own).collect();
        }
        let step = [0.0, 1e-300, 0.1, 7.0, 1e6][seed as usize % 5];
        let format = world.format(world.secrecy());
        Score::check(&format, step).unwrap();
        let slack = step / 2.0 + 3.0 * format.finest_step() + 1e-8;
        for (found, expected) in world.score(step).into_iter().zip(dry_run(&world).score(0.0)) {
            let close = match found.zip(expected) {
                Some((found, expected)) => (found - expected).abs() <= slack,
                None => found == expected,
            };
            assert!(close, "{found:?} for {expected:?} at seed {seed}");
        }
    }
}

#[test]
fn training_is_right_at_every_pseudocount() {
    for seed in 0..6 {
        let mut world = world(seed);
        world.settings.scale = world.settings.scale.max(1_000_000);
        let pseudocount = [0.0, 0.0, 5e-324, 1e-200, 0.01, f64::MAX][seed as usize % 6];
        let training = Training { pseudocount, ..Training::plain(2) };
        let expected = parameters(&dry_run(&world).train(training).model);
        assert_parameters(&world.train(training).model, &expected, seed);
    }
}

#[test]
fn the_roundings_of_a_hundred_observers_do_not_pile_up() {
    for quiet in [0.998, 0.9, 0.75, 0.6, 0.55] {
        let emission = vec![vec![quiet, 1.0 - quiet], vec![0.5, 0.5]];
        let model = Model { emission, ..Model::preset("ssh").unwrap() };
        let world = World::new(&model, &vec![vec![vec![0; 1000]]; 100], Kind::Shares);
        assert_scores(&world.score(0.0), &dry_run(&world).score(0.0), quiet);
    }
}

/// Sums compare their terms at a width that follows from the model's smallest entries.
#[test]
fn terms_may_lie_as_far_apart_as_the_model_allows() {
    for (least, observers) in [(1e-9, 3), (1e-40, 2), (1e-130, 30), (5e-324, 2), (5e-324, 6)] {
        let two = || vec![vec![1.0 - least, least], vec![least, 1.0 - least]];
        let model = Model::new(two().remove(1), two(), two()).unwrap();
        let streams = vec![[0, 0, 0, 1, 0, 1, 1, 1].repeat(6), vec![0; 5]];
        let world = World::new(&model, &vec![streams; observers], Kind::Shares);
        assert_scores(&world.score(0.0), &dry_run(&world).score(0.0), least);
        let expected = parameters(&dry_run(&world).train(Training::plain(2)).model);
        assert_parameters(&world.train(Training::plain(2)).model, &expected, least);
    }
}
