//! The key holder works out `party1`'s symbols from the ratios of the terms that she decrypts.

use covigil_hmm::engine::views::PLAINTEXTS;
use covigil_hmm::{Kind, Model, Secrecy};
use covigil_views::{Sample, View, record};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::flaws::{self, Flaw};
use super::{PARTY1, PARTY2};
use crate::world::{Scoring, Shape, World, random_model};

const SYMBOLS: u16 = 6;
/// They fill every plaintext, and are too short for the lanes to be refreshed.
const WINDOWS: usize = 60;
const SLOTS: usize = 6;

/// The last slot goes into no step's sums.
const GUESSES: usize = WINDOWS * (SLOTS - 1);

fn world() -> World {
    let mut rng = StdRng::seed_from_u64(1);
    let model = random_model(&mut rng, Shape::Dense, 2, SYMBOLS.into());
    let mut window = || (0..SLOTS).map(|_| rng.random_range(0..SYMBOLS)).collect();
    let symbols = (0..2).map(|_| (0..WINDOWS).map(|_| window()).collect()).collect();
    World::new(&model, &symbols, Kind::Paillier)
}

/// For each step, her plaintexts. Those of the sums into the first state come first, by window.
fn plaintexts(view: &View) -> impl Iterator<Item = &[u128]> {
    let decrypted = view.masked.iter().filter(|masked| masked.step == PLAINTEXTS);
    decrypted.map(|masked| &masked.words[..]).take(SLOTS - 1)
}

/// How many symbols she gets right, from each step's log of α(0)·a₀₀ over α(1)·a₁₀.
fn right_guesses(world: &World, ratios: &[Vec<u128>]) -> usize {
    let Model { start, transition, emission, .. } = &world.model;
    let evidence =
        |symbol: u16| (emission[0][usize::from(symbol)] / emission[1][usize::from(symbol)]).ln();
    let ring = world.format(Secrecy::None).ring;
    let mut right = 0;
    for window in 0..WINDOWS {
        let mut prior = (start[0] / start[1]).ln();
        for (slot, ratios) in ratios.iter().enumerate() {
            let odds = ring.decode(ratios[window]) - (transition[0][0] / transition[1][0]).ln();
            let theirs = odds - prior - evidence(world.symbols[PARTY2][window][slot]);
            let miss = |symbol: &u16| (evidence(*symbol) - theirs).abs();
            let guess = (0..SYMBOLS).min_by(|a, b| miss(a).total_cmp(&miss(b)));
            right += usize::from(guess == Some(world.symbols[PARTY1][window][slot]));
            let first = 1.0 / (1.0 + (-odds).exp());
            let next = first * transition[0][0] + (1.0 - first) * transition[1][0];
            prior = (next / (1.0 - next)).ln();
        }
    }
    right
}

#[test]
fn the_papers_logsum_gives_every_symbol_away() {
    let (world, sample) = (world(), Sample::new(PARTY2, false, 0));
    let (_, view) = record(PARTY2, || flaws::score(&world, Flaw::OneOffset, &sample));
    let ratios = |terms: &[u128]| terms.chunks(2).map(|sum| sum[0].wrapping_sub(sum[1])).collect();
    assert_eq!(right_guesses(&world, &Vec::from_iter(plaintexts(&view).map(ratios))), GUESSES);
}

#[test]
fn on_the_paillier_engine_she_does_no_better_than_chance() {
    let (world, sample) = (world(), Sample::new(PARTY2, false, 0));
    let (sessions, format) = (sample.sessions(world.network()), world.format(Secrecy::None));
    let prg = |member| sample.prg(member, "engine");
    let (_, view) = record(PARTY2, || world.run_on(sessions, Scoring(0.1), &format, prg));
    // Here the ratios themselves are what she decrypts, each under its own mask.
    let ratios = Vec::from_iter(plaintexts(&view).map(<[_]>::to_vec));
    assert!(ratios.len() == SLOTS - 1 && ratios.iter().all(|ratios| ratios.len() == 2 * WINDOWS));
    // Chance is 50 of 300, give or take 6.5.
    let right = right_guesses(&world, &ratios);
    assert!(right.abs_diff(GUESSES / usize::from(SYMBOLS)) < 26, "{right}");
}
