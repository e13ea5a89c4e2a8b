//! Every run has fresh masks, and so rounds a little differently inside.

use covigil_crypto::Prg;
use covigil_hmm::{Kind, Model, Secrecy};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::world::{Job, Scoring, Training, World, parameters, random_symbols};

fn reruns<J: Job>(job: J, secrecy: Secrecy) -> [J::Output; 3] {
    let symbols = random_symbols(&mut StdRng::seed_from_u64(1), 3, 6, &[64; 10]);
    let world = World::new(&Model::preset("paper").unwrap(), &symbols, Kind::Shares);
    [1, 2, 3].map(|seed: u8| {
        let sessions = world.network().seed(seed.into()).sessions();
        let prg = |member: usize| Prg::derive(&[&[seed, member as u8]]);
        world.run_on(sessions, job, &world.format(secrecy), prg)
    })
}

#[test]
fn scores_at_the_default_step_repeat() {
    let [first, others @ ..] = reruns(Scoring(0.1), Secrecy::None);
    assert_eq!(others, [first.clone(), first]);
}

#[test]
fn trained_models_repeat_to_a_few_parts_in_the_scale() {
    let runs = reruns(Training::plain(3), Secrecy::Parameters);
    let [first, others @ ..] = runs.map(|trained| parameters(&trained.model));
    for (found, expected) in others.iter().flat_map(|other| other.iter().zip(&first)) {
        assert!((found / expected - 1.0).abs() < 3e-6, "{found} and {expected}");
    }
}
