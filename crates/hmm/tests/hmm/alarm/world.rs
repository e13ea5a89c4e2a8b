//! Models, symbols, and members in memory.

use covigil_crypto::Prg;
use covigil_hmm::alarm::{Detector, Panel};
use covigil_hmm::{Kind, MISSING, Model, Settings};
use covigil_wire::Session;
use rand::Rng;

pub fn ssh() -> Model {
    Model::preset("ssh").unwrap()
}

/// Two quiet states, which never emit the last symbol, and an alarm state.
pub fn with_zeros() -> Model {
    let transition = vec![vec![0.8, 0.1, 0.1], vec![0.0, 0.7, 0.3], vec![0.2, 0.0, 0.8]];
    let emission = vec![vec![0.9, 0.1, 0.0], vec![0.5, 0.5, 0.0], vec![0.3, 0.4, 0.3]];
    Model { alarm: vec![2], ..Model::new(vec![0.6, 0.2, 0.2], transition, emission).unwrap() }
}

pub fn without_alarm_states() -> Model {
    Model { alarm: Vec::new(), ..with_zeros() }
}

pub fn detector(model: &Model, window: usize, has_counts: bool, observers: usize) -> Detector {
    detector_on(Kind::Shares, model, window, has_counts, observers)
}

pub fn detector_on(
    kind: Kind,
    model: &Model,
    window: usize,
    has_counts: bool,
    observers: usize,
) -> Detector {
    let settings =
        Settings { kind, key_bits: 1024, insecure_keys: false, scale: 1_000_000, observers };
    Detector::new(model, window, has_counts, settings).unwrap()
}

/// Mostly zeros, with some ones, twos and gaps.
pub fn symbols(observers: usize, slots: usize, rng: &mut impl Rng) -> Vec<Vec<u16>> {
    let mut symbol = || match rng.random_range(0..100) {
        0 => 2,
        1..8 => 1,
        8..15 => MISSING,
        _ => 0,
    };
    (0..observers).map(|_| (0..slots).map(|_| symbol()).collect()).collect()
}

pub fn slices(symbols: &[Vec<u16>]) -> Vec<&[u16]> {
    symbols.iter().map(Vec::as_slice).collect()
}

/// Runs `job` at every member, on this thread, with the generator that `prg` gives for its index.
pub fn run<T>(
    sessions: Vec<Session>,
    detector: &Detector,
    prg: impl Fn(usize) -> Prg,
    job: impl AsyncFn(&Session, &Panel) -> T,
) -> Vec<T> {
    let member = async |session: Session| {
        job(&session, &Panel::new(&session, detector, prg(session.me())).await.unwrap()).await
    };
    futures::executor::block_on(futures::future::join_all(sessions.into_iter().map(member)))
}
