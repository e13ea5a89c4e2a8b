//! What each member sees in two worlds that have the same result and different inner values.

mod flaws;
mod recovery;

use covigil_hmm::engine::views::{PLAINTEXTS, RANDOMNESS};
use covigil_hmm::{Kind, MISSING, Model, Secrecy};
use covigil_views::{Sample, Study, study};

use self::flaws::Flaw;
use crate::world::{Decoding, Job, Scoring, Training, World};

const PARTY1: usize = 0;
const PARTY2: usize = 1;
const ORG: usize = 2;

/// So coarse that the two worlds' scores are the same.
const STEP: f64 = 64.0;

/// The viewer's stream, and each other member's in the first and in the second world.
const OWN: [u16; 3] = [0, 0, 1];
const FIRST: [u16; 3] = [0, 0, 1];
const SECOND: [u16; 3] = [1, 0, MISSING];

/// Two observers score this in the scaled form.
fn positive() -> Model {
    let emission = vec![vec![0.6, 0.39, 0.01], vec![0.1, 0.3, 0.6]];
    Model::new(vec![0.9, 0.1], vec![vec![0.8, 0.2], vec![0.3, 0.7]], emission).unwrap()
}

/// No state emits the last symbol.
fn with_zeros() -> Model {
    Model { emission: vec![vec![0.6, 0.4, 0.0], vec![0.5, 0.5, 0.0]], ..positive() }
}

/// A job's setting, and whose view of it is studied.
#[derive(Clone, Copy, Debug)]
struct Seat {
    kind: Kind,
    members: usize,
    viewer: usize,
}

/// With two members the pair's first shares are their bare inputs. With four, masks meet.
fn seats() -> impl Iterator<Item = Seat> {
    let on_shares = [(2, PARTY1), (2, PARTY2), (4, PARTY1), (4, PARTY2), (4, ORG)];
    let on_paillier = [(2, PARTY1), (2, PARTY2), (3, ORG)];
    let seat = |kind| move |(members, viewer)| Seat { kind, members, viewer };
    on_shares.map(seat(Kind::Shares)).into_iter().chain(on_paillier.map(seat(Kind::Paillier)))
}

impl Seat {
    /// Both worlds, from the streams that the members other than the viewer have in each.
    fn worlds(self, model: &Model, others: [[[u16; 3]; 2]; 2]) -> [World; 2] {
        others.map(|others| {
            let streams = |member| if member == self.viewer { [OWN; 2] } else { others };
            let symbols = (0..self.members).map(|member| streams(member).map(Vec::from).to_vec());
            let mut world = World::new(model, &symbols.collect(), self.kind);
            world.settings.key_bits = 256;
            world
        })
    }

    /// The second stream is impossible: for one reason in one world, and for three in the other.
    fn worlds_with_zeros(self) -> [World; 2] {
        self.worlds(&with_zeros(), [[FIRST, [2, 0, 0]], [SECOND, [2, 2, 2]]])
    }

    /// The viewer's view is private, and the pair has opened `expected` of the result and no more.
    #[track_caller]
    fn check<J: Job>(
        self,
        worlds: &[World; 2],
        (job, secrecy): (J, Secrecy),
        expected: impl Fn(&J::Output) -> Vec<Opened>,
    ) -> J::Output {
        let format = worlds[0].format(secrecy);
        let run = |sample: &Sample| {
            let world = &worlds[usize::from(sample.second)];
            let sessions = sample.sessions(world.network());
            let result =
                world.run_on(sessions, job, &format, |member| sample.prg(member, "engine"));
            let heard = sample.transcript.received_by(ORG).into_iter();
            let heard = heard.filter(|message| message.step != "pool nonce");
            (result, heard.map(|message| message.payload).collect::<Vec<_>>())
        };
        let Study { result: (result, heard), leaks, opened } = study(self.viewer, run);
        assert!(leaks.is_empty(), "{self:?} has leaks at {leaks:?}");
        let expected = expected(&result);
        if self.viewer == ORG {
            assert_eq!(heard, Vec::from_iter(expected.iter().map(Opened::announcement)));
        } else {
            assert_eq!(opened.len(), expected.len(), "{opened:?}");
            opened.iter().zip(expected).for_each(|((_, found), due)| due.assert_is(found));
        }
        result
    }
}

/// Values that follow from a job's result.
enum Opened {
    Bits(Vec<bool>),
    Steps(Vec<i64>),
    States(Vec<u8>),
}

impl Opened {
    fn announcement(&self) -> Vec<u8> {
        match self {
            Self::Bits(bits) => vec![bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit))],
            Self::Steps(steps) => steps.iter().flat_map(|steps| steps.to_le_bytes()).collect(),
            Self::States(states) => states.clone(),
        }
    }

    fn assert_is(self, found: &[u128]) {
        let due: Vec<i64> = match self {
            Self::Bits(bits) => bits.into_iter().map(i64::from).collect(),
            Self::Steps(steps) => steps,
            Self::States(states) => states.into_iter().map(i64::from).collect(),
        };
        // A negative number is opened in two's complement, at a width of its own.
        let signed = |(&word, &due): (&u128, &i64)| match due {
            0.. => word as i128,
            _ => covigil_mpc::signed(word, covigil_mpc::bit_length(word)),
        };
        assert_eq!(found.len(), due.len());
        assert!(
            found.iter().zip(&due).map(signed).eq(due.iter().map(|&due| i128::from(due))),
            "{found:?} for {due:?}"
        );
    }
}

fn rounded(scores: &[Option<f64>]) -> Opened {
    Opened::Steps(scores.iter().map(|score| (score.unwrap_or(0.0) / STEP) as i64).collect())
}

fn impossible<T>(results: &[Option<T>]) -> Opened {
    Opened::Bits(results.iter().map(Option::is_none).collect())
}

#[test]
fn the_scaled_form_shows_only_rounded_scores() {
    for viewer in [PARTY1, PARTY2] {
        let seat = Seat { kind: Kind::Shares, members: 2, viewer };
        let mut worlds = seat.worlds(&positive(), [[FIRST; 2], [SECOND, [2, 1, 0]]]);
        // Long enough to be rescaled on the way.
        for stream in worlds.iter_mut().flat_map(|world| world.symbols.iter_mut().flatten()) {
            *stream = stream.repeat(11);
        }
        let scores = seat.check(&worlds, (Scoring(STEP), Secrecy::None), |it| vec![rounded(it)]);
        assert_eq!(scores, [Some(-STEP); 2]);
    }
}

#[test]
fn the_log_form_shows_only_rounded_scores_and_which_are_impossible() {
    for seat in seats() {
        let job = (Scoring(STEP), Secrecy::None);
        let scores =
            seat.check(&seat.worlds_with_zeros(), job, |it| vec![impossible(it), rounded(it)]);
        assert_eq!(scores, [Some(0.0), None]);
    }
}

#[test]
fn own_emissions_stay_secret() {
    for seat in seats() {
        let mut worlds = seat.worlds(&positive(), [[FIRST; 2]; 2]);
        let wider = vec![vec![0.25, 0.5, 0.0, 0.25], vec![0.0, 0.9, 1e-30, 0.1]];
        for (world, others) in worlds.iter_mut().zip([with_zeros().emission, wider]) {
            world.emissions = vec![others; seat.members];
            world.emissions[seat.viewer] = positive().emission;
        }
        let job = (Scoring(STEP), Secrecy::Emissions);
        seat.check(&worlds, job, |it| vec![impossible(it), rounded(it)]);
    }
}

#[test]
fn training_shows_only_stop_bits_and_the_last_model() {
    // A coarse L lets the steps be read back from the model.
    const SCALE: f64 = 50.0;
    let training = Training { tolerance: Some(1e-9), pseudocount: 0.01, ..Training::plain(3) };
    for seat in seats() {
        // The streams change places, so another one is impossible.
        let mut worlds = seat.worlds(&with_zeros(), [[SECOND, [2, 0, 0]], [[2, 2, 1], SECOND]]);
        worlds.iter_mut().for_each(|world| world.settings.scale = SCALE as u64);
        seat.check(&worlds, (training, Secrecy::Parameters), |trained| {
            let free = crate::world::parameters(&trained.model).into_iter().filter(|&p| p > 0.0);
            let steps = free.map(|p| (p.ln() * SCALE).round() as i64).collect();
            vec![Opened::Bits(vec![false]), Opened::Steps(steps)]
        });
    }
}

#[test]
fn decoding_shows_only_the_path() {
    for seat in seats() {
        let paths = seat.check(&seat.worlds_with_zeros(), (Decoding, Secrecy::None), |paths| {
            let state = |slot: usize| Opened::States(vec![paths[0].as_ref().unwrap()[slot]]);
            vec![impossible(paths), state(2), state(1), state(0)]
        });
        assert_eq!(paths, [Some(vec![0; 3]), None]);
    }
}

fn flawed(viewer: usize, flaw: Flaw) -> Study<Vec<Option<f64>>> {
    let worlds = Seat { kind: Kind::Paillier, members: 2, viewer }.worlds_with_zeros();
    study(viewer, |sample| flaws::score(&worlds[usize::from(sample.second)], flaw, sample))
}

#[test]
fn the_controls_pass_without_their_flaws() {
    [PARTY1, PARTY2].into_iter().for_each(|viewer| flawed(viewer, Flaw::None).assert_private());
}

#[test]
fn the_papers_one_offset_logsum_is_caught() {
    flawed(PARTY2, Flaw::OneOffset).assert_leaks_at(PLAINTEXTS);
}

#[test]
fn a_reused_mask_is_caught() {
    flawed(PARTY2, Flaw::ReusesMask).assert_leaks_at(PLAINTEXTS);
}

#[test]
fn a_skipped_rerandomisation_is_caught() {
    flawed(PARTY2, Flaw::KeepsRandomness).assert_leaks_at(RANDOMNESS);
}

#[test]
fn bare_xor_pads_are_caught() {
    flawed(PARTY1, Flaw::BarePads).assert_leaks_at(flaws::SEALED);
}

#[test]
fn an_uncleaned_impossible_score_is_caught() {
    flawed(PARTY1, Flaw::OpensImpossibleScores).assert_leaks_at("open rounded");
}
