use covigil_hmm::{Kind, Model, Row};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::world::{
    KINDS, SHAPES, Shape, Training, World, assert_parameters, parameters, random_model,
    random_symbols,
};

#[test]
fn updates_count_how_often_the_paths_use_each_parameter() {
    let mut rng = StdRng::seed_from_u64(1);
    for shape in SHAPES {
        for (states, observers, pseudocount) in
            [(1, 2, 0.0), (2, 2, 0.0), (3, 2, 0.01), (3, 4, 0.0)]
        {
            let model = random_model(&mut rng, shape, states, 3);
            let symbols = random_symbols(&mut rng, observers, 3, &[7, 1, 6, 3]);
            let mut expected = World::new(&model, &symbols, Kind::Clear);
            (0..2).for_each(|_| expected.model = expected.reestimated(pseudocount));
            for kind in KINDS {
                let trained = World::new(&model, &symbols, kind)
                    .train(Training { pseudocount, ..Training::plain(2) });
                assert_parameters(&trained.model, &parameters(&expected.model), (kind, &model));
            }
        }
    }
}

#[test]
fn long_streams_keep_the_accuracy_on_every_shape_of_model() {
    let mut rng = StdRng::seed_from_u64(2);
    for shape in [Shape::Tiny, Shape::Sparse, Shape::LeftToRight] {
        let mut model = random_model(&mut rng, shape, 3, 3);
        model.emission[0] = vec![1.0 / 3.0; 3];
        let symbols = random_symbols(&mut rng, 2, 3, &[1000, 40, 35]);
        for (kind, iterations) in [(Kind::Shares, 3), (Kind::Paillier, 1)] {
            let [clear, private] = [Kind::Clear, kind]
                .map(|kind| World::new(&model, &symbols, kind).train(Training::plain(iterations)));
            assert_parameters(&private.model, &parameters(&clear.model), (kind, shape));
        }
    }
}

#[test]
fn twenty_observers_keep_the_accuracy_of_two() {
    let mut rng = StdRng::seed_from_u64(3);
    let model = random_model(&mut rng, Shape::Dense, 2, 4);
    let world = World::new(&model, &random_symbols(&mut rng, 20, 4, &[11]), Kind::Shares);
    assert_parameters(
        &world.train(Training::plain(1)).model,
        &parameters(&world.reestimated(0.0)),
        20,
    );
}

#[test]
fn rows_with_no_count_keep_their_values() {
    let emission = vec![vec![0.5, 0.5, 0.0], vec![0.1, 0.2, 0.7]];
    let model = Model::new(vec![1.0, 0.0], vec![vec![1.0, 0.0], vec![0.3, 0.7]], emission).unwrap();
    for kind in KINDS {
        // The second state is never visited, and the second stream is impossible.
        let world = World::new(&model, &vec![vec![vec![0, 0, 1, 0], vec![1, 1, 2]]; 2], kind);
        let expected = [1.0, 0.0, 1.0, 0.0, 0.3, 0.7, 0.75, 0.25, 0.0, 0.1, 0.2, 0.7];
        assert_parameters(&world.train(Training::plain(3)).model, &expected, kind);

        let world = World::new(&model, &vec![vec![vec![2]]; 2], kind);
        assert_parameters(&world.train(Training::plain(2)).model, &parameters(&model), kind);
    }
}

#[test]
fn frozen_rows_stay_exactly_as_they_are() {
    let mut rng = StdRng::seed_from_u64(4);
    let model = random_model(&mut rng, Shape::Dense, 2, 3);
    let world = World::new(&model, &random_symbols(&mut rng, 2, 3, &[10]), Kind::Shares);
    let frozen = &[Row::Start, Row::Emission(1)];
    let trained = world.train(Training { frozen, ..Training::plain(1) }).model;
    let mut expected = world.reestimated(0.0);
    (expected.start, expected.emission[1]) = (model.start.clone(), model.emission[1].clone());
    assert_parameters(&trained, &parameters(&expected), "frozen");
    assert_eq!((&trained.start, &trained.emission[1]), (&model.start, &model.emission[1]));
}
