//! All members of a job, seeded and in memory, and the models and symbols to give them.

use covigil_crypto::Prg;
use covigil_hmm::engine::{self, Clear, Engine, Task};
use covigil_hmm::{
    Decode, Extent, Format, Kind, MISSING, Model, Observer, Row, Score, Secrecy, Settings, Train,
    Trained,
};
use covigil_wire::memory::Network;
use covigil_wire::{Result, Role, Session};
use futures::executor::block_on;
use futures::future::try_join_all;
use rand::Rng;
use rand::rngs::StdRng;

pub const KINDS: [Kind; 3] = [Kind::Clear, Kind::Shares, Kind::Paillier];

/// Small enough to be quick, and large enough for several lanes with full masks.
const PAILLIER_BITS: u32 = 512;

/// By observer, window and slot.
pub type Symbols = Vec<Vec<Vec<u16>>>;

#[derive(Clone)]
pub struct World {
    pub model: Model,
    pub symbols: Symbols,
    /// Each observer's own emission matrix, or none.
    pub emissions: Vec<Vec<Vec<f64>>>,
    pub settings: Settings,
}

#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub iterations: usize,
    pub tolerance: Option<f64>,
    pub pseudocount: f64,
    pub frozen: &'a [Row],
}

impl Training<'_> {
    pub fn plain(iterations: usize) -> Self {
        Self { iterations, tolerance: None, pseudocount: 0.0, frozen: &[] }
    }
}

/// A job, apart from its data.
pub trait Job: Copy {
    type Output: PartialEq + std::fmt::Debug;

    async fn run<E: Engine>(
        self,
        engine: &E,
        model: &Model,
        observers: &[Observer<'_>],
    ) -> Result<Self::Output>;
}

#[derive(Clone, Copy)]
pub struct Scoring(pub f64);

#[derive(Clone, Copy)]
pub struct Decoding;

impl Job for Scoring {
    type Output = Vec<Option<f64>>;

    async fn run<E: Engine>(
        self,
        engine: &E,
        model: &Model,
        observers: &[Observer<'_>],
    ) -> Result<Self::Output> {
        Score { model, observers, step: self.0, progress: &|_, _| {} }.run(engine).await
    }
}

impl Job for Decoding {
    type Output = Vec<Option<Vec<u8>>>;

    async fn run<E: Engine>(
        self,
        engine: &E,
        model: &Model,
        observers: &[Observer<'_>],
    ) -> Result<Self::Output> {
        Decode { model, observers, progress: &|_, _| {} }.run(engine).await
    }
}

impl Job for Training<'_> {
    type Output = Trained;

    async fn run<E: Engine>(
        self,
        engine: &E,
        model: &Model,
        observers: &[Observer<'_>],
    ) -> Result<Trained> {
        let Training { iterations, tolerance, pseudocount, frozen } = self;
        let progress = &|_, _| {};
        Train { model, observers, iterations, tolerance, pseudocount, frozen, progress }
            .run(engine)
            .await
    }
}

pub struct Bound<'a, J>(pub J, pub &'a Model, pub &'a [Observer<'a>]);

impl<J: Job> Task for Bound<'_, J> {
    type Output = J::Output;

    async fn run<E: Engine>(self, engine: &E) -> Result<J::Output> {
        self.0.run(engine, self.1, self.2).await
    }
}

impl World {
    pub fn new(model: &Model, symbols: &Symbols, kind: Kind) -> Self {
        let (key_bits, observers) = (PAILLIER_BITS, symbols.len());
        let settings =
            Settings { kind, key_bits, insecure_keys: false, scale: 1_000_000, observers };
        Self { model: model.clone(), symbols: symbols.clone(), emissions: Vec::new(), settings }
    }

    pub fn score(&self, step: f64) -> Vec<Option<f64>> {
        self.run(Scoring(step), self.secrecy())
    }

    pub fn decode(&self) -> Vec<Option<Vec<u8>>> {
        self.run(Decoding, self.secrecy())
    }

    pub fn train(&self, training: Training<'_>) -> Trained {
        self.run(training, Secrecy::Parameters)
    }

    pub fn emission(&self, observer: usize) -> &[Vec<f64>] {
        self.emissions.get(observer).unwrap_or(&self.model.emission)
    }

    pub fn secrecy(&self) -> Secrecy {
        if self.emissions.is_empty() { Secrecy::None } else { Secrecy::Emissions }
    }

    pub fn format(&self, secrecy: Secrecy) -> Format {
        Format::new(self.settings, &self.model, secrecy, Extent::of(&self.windows()[0])).unwrap()
    }

    pub fn network(&self) -> Network {
        network(self.symbols.len())
    }

    pub fn windows(&self) -> Vec<Vec<&[u16]>> {
        self.symbols.iter().map(|own| own.iter().map(Vec::as_slice).collect()).collect()
    }

    pub fn observers<'a>(&'a self, windows: &'a [Vec<&'a [u16]>]) -> Vec<Observer<'a>> {
        let observer = |(me, windows)| Observer { emission: self.emission(me), windows };
        windows.iter().map(Vec::as_slice).enumerate().map(observer).collect()
    }

    fn run<J: Job>(&self, job: J, secrecy: Secrecy) -> J::Output {
        let format = &self.format(secrecy);
        if self.settings.kind == Kind::Clear {
            let windows = self.windows();
            return block_on(job.run(&Clear(format), &self.model, &self.observers(&windows)))
                .unwrap();
        }
        self.run_on(self.network().seed(1).sessions(), job, format, |me| {
            Prg::from_seed([me as u8; 16])
        })
    }

    /// Runs `job` on the members' real engines, with the generator that `prg` gives each.
    pub fn run_on<J: Job>(
        &self,
        sessions: Vec<Session>,
        job: J,
        format: &Format,
        prg: impl Fn(usize) -> Prg,
    ) -> J::Output {
        self.at_every_member(sessions, async |session, own| {
            engine::run(session, format, prg(session.me()), Bound(job, &self.model, own)).await
        })
    }

    /// All must get the same result.
    pub fn at_every_member<T: PartialEq + std::fmt::Debug>(
        &self,
        sessions: Vec<Session>,
        member: impl AsyncFn(&Session, &[Observer<'_>]) -> Result<T>,
    ) -> T {
        let windows = self.windows();
        let observers = self.observers(&windows);
        let members =
            sessions.iter().zip(observers.chunks(1)).map(|(session, own)| member(session, own));
        let mut results = block_on(try_join_all(members)).unwrap();
        assert!(
            results.iter().all(|result| *result == results[0]),
            "members disagree: {results:?}"
        );
        results.swap_remove(0)
    }
}

pub fn network(members: usize) -> Network {
    let roles = [Role::Party1, Role::Party2].into_iter().chain(std::iter::repeat(Role::Org));
    Network::new(&roles.take(members).collect::<Vec<_>>())
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Dense,
    /// Entries down to 1e-30.
    Tiny,
    /// A third of the entries are zero.
    Sparse,
    /// Starts in the first state, moves on one at a time, and is absorbed by the last.
    LeftToRight,
}

pub const SHAPES: [Shape; 4] = [Shape::Dense, Shape::Tiny, Shape::Sparse, Shape::LeftToRight];

pub fn random_rows(rng: &mut StdRng, shape: Shape, rows: usize, columns: usize) -> Vec<Vec<f64>> {
    let mut row = || {
        let mut entry = || match shape {
            Shape::Tiny if rng.random_bool(0.4) => 10f64.powi(-rng.random_range(5..=30)),
            Shape::Sparse if rng.random_bool(0.33) => 0.0,
            _ => rng.random_range(0.02..1.0),
        };
        let mut row: Vec<f64> = (0..columns).map(|_| entry()).collect();
        row[rng.random_range(0..columns)] += 0.5;
        let sum: f64 = row.iter().sum();
        row.into_iter().map(|entry| entry / sum).collect()
    };
    (0..rows).map(|_| row()).collect()
}

pub fn random_model(rng: &mut StdRng, shape: Shape, states: usize, symbols: usize) -> Model {
    let mut moves = random_rows(rng, shape, states + 1, states);
    if let Shape::LeftToRight = shape {
        for (row, from) in moves.iter_mut().zip(0..) {
            let onward = if (1..states).contains(&from) { 0.2 } else { 0.0 };
            row.fill(0.0);
            row[from.max(1) - 1] = 1.0 - onward;
            row[from.min(states - 1)] += onward;
        }
    }
    Model::new(moves.remove(0), moves, random_rows(rng, shape, states, symbols)).unwrap()
}

/// Uniform symbols, whatever the model makes of them, with a tenth missing.
pub fn random_symbols(
    rng: &mut StdRng,
    observers: usize,
    symbols: usize,
    lengths: &[usize],
) -> Symbols {
    let mut symbol =
        || if rng.random_bool(0.1) { MISSING } else { rng.random_range(0..symbols as u16) };
    let mut own = || lengths.iter().map(|&slots| (0..slots).map(|_| symbol()).collect()).collect();
    (0..observers).map(|_| own()).collect()
}

#[track_caller]
pub fn assert_scores(found: &[Option<f64>], expected: &[Option<f64>], case: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len());
    for pair in found.iter().zip(expected) {
        let close = match pair {
            (Some(found), Some(expected)) => (found - expected).abs() < 2e-5,
            (found, expected) => found == expected,
        };
        assert!(close, "{pair:?} in {case:?}");
    }
}

pub fn parameters(model: &Model) -> Vec<f64> {
    [model.start.clone(), model.transition.concat(), model.emission.concat()].concat()
}

/// Every parameter within 0.01%, however small, and every zero exact.
#[track_caller]
pub fn assert_parameters(found: &Model, expected: &[f64], case: impl std::fmt::Debug) {
    let found = parameters(found);
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= 1e-4 * expected + 1e-290,
            "{found} for {expected} at {at} in {case:?}"
        );
    }
}
