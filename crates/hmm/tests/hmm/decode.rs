use covigil_hmm::Kind;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::world::{SHAPES, World, random_model, random_symbols};

#[test]
fn no_path_is_likelier_than_the_decoded_one() {
    let mut rng = StdRng::seed_from_u64(1);
    for shape in SHAPES {
        // Few streams are joined as a tree, and many slot after slot.
        for (states, observers, streams) in [(1, 2, 2), (2, 2, 5), (3, 3, 5), (3, 2, 400)] {
            let model = random_model(&mut rng, shape, states, 3);
            let lengths: Vec<usize> = [6, 1, 5, 2, 6].into_iter().cycle().take(streams).collect();
            let symbols = random_symbols(&mut rng, observers, 3, &lengths);
            let mut world = World::new(&model, &symbols, Kind::Clear);
            let best = |window| {
                world.paths(window).iter().fold(f64::NEG_INFINITY, |best, path| path.1.max(best))
            };
            let best: Vec<f64> = (0..streams).map(best).collect();
            for kind in [Kind::Clear, Kind::Shares] {
                world.settings.kind = kind;
                for (window, path) in world.decode().into_iter().enumerate() {
                    assert_eq!(path.is_some(), best[window].is_finite());
                    let Some(path) = path else { continue };
                    let path: Vec<usize> = path.into_iter().map(usize::from).collect();
                    assert_eq!(path.len(), lengths[window]);
                    assert!(
                        world.log_of_path(window, &path) > best[window] - 1e-6,
                        "{kind:?} {model:?}"
                    );
                }
            }
        }
    }
}
