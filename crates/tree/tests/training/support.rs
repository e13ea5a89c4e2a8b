//! Made-up rows, and whole consortia in memory.

use covigil_crypto::Prg;
use covigil_tree::engine::{Clear, ElGamal, Shares};
use covigil_tree::grow::{Result, Settings, Trained, train};
use covigil_tree::schema::{Features, Words};
use covigil_tree::{Rows, Schema};
use covigil_wire::memory::Network;
use covigil_wire::{Role, Session};
use futures::executor::block_on;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

#[derive(Clone, Debug)]
pub struct Row {
    pub class: usize,
    pub answers: Vec<bool>,
}

/// Everyone's rows under one schema of yes/no tests.
#[derive(Clone)]
pub struct Data {
    pub schema: Schema,
    pub holders: Vec<Vec<Row>>,
}

impl Data {
    pub fn new(classes: usize, tests: usize, holders: Vec<Vec<Row>>) -> Self {
        let names = |count| (0..count).map(|index| format!("n{index}")).collect::<Vec<_>>();
        let features = Features::Mail(Words::Vocabulary(names(tests)));
        Self { schema: Schema { classes: names(classes), features }, holders }
    }

    /// Rows whose class depends loosely on the first answers, dealt at random.
    pub fn random(seed: u64, classes: usize, tests: usize, rows: usize, holders: usize) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let rates: Vec<f64> = (0..tests).map(|_| rng.random_range(0.05..0.7)).collect();
        let mut dealt = vec![Vec::new(); holders];
        for _ in 0..rows {
            let answers: Vec<_> = rates.iter().map(|&rate| rng.random_bool(rate)).collect();
            let signal = answers.iter().take(5).filter(|&&yes| yes).count();
            let class = if rng.random_bool(0.2) { rng.random_range(0..classes) } else { signal };
            dealt[rng.random_range(0..holders)].push(Row { class: class % classes, answers });
        }
        Self::new(classes, tests, dealt)
    }

    /// The same rows, with their tests taken as hashed buckets.
    pub fn hashed(mut self) -> Self {
        self.schema.features = Features::Mail(Words::Buckets(self.schema.candidate_count()));
        self
    }

    pub fn pooled(&self) -> Vec<&Row> {
        self.holders.iter().flatten().collect()
    }

    pub fn rows(&self) -> Vec<Rows> {
        let encode = |held: &Vec<Row>| {
            let mut rows = Rows::new(&self.schema);
            for row in held {
                let hits = (0..row.answers.len() as u16).filter(|&hit| row.answers[hit as usize]);
                rows.push(row.class, &hits.collect::<Vec<_>>());
            }
            rows
        };
        self.holders.iter().map(encode).collect()
    }

    pub fn network(&self) -> Network {
        Network::new(&[vec![Role::Server], vec![Role::Org; self.holders.len()]].concat())
    }

    pub fn clear(&self, settings: &Settings) -> Result<Trained> {
        let mut engine = Clear { holders: self.holders.len() };
        block_on(train(&mut engine, &self.schema, &self.rows(), settings, &|_, _| ()))
    }

    /// What all members of a private run agree on.
    pub fn private(&self, engine: Private, settings: &Settings) -> Result<Trained> {
        let results = self.run(engine, settings, self.network(), |_| Prg::from_os());
        assert!(results.iter().all(|result| *result == results[0]), "{results:?}");
        results[0].clone()
    }

    /// Each member's outcome, the server's first.
    pub fn run(
        &self,
        engine: Private,
        settings: &Settings,
        network: Network,
        prg_of: impl Fn(usize) -> Prg,
    ) -> Vec<Result<Trained>> {
        let (schema, rows) = (&self.schema, self.rows());
        let member = async |session: Session| {
            let (me, prg) = (session.me(), prg_of(session.me()));
            let own = &rows[me.saturating_sub(1)..me];
            match engine {
                Private::ElGamal => {
                    let mut engine = ElGamal::new(&session, 2048, prg).await?;
                    train(&mut engine, schema, own, settings, &|_, _| ()).await
                }
                Private::Shares => {
                    let mut engine = Shares::new(&session, 2048, prg).await?;
                    train(&mut engine, schema, own, settings, &|_, _| ()).await
                }
            }
        };
        block_on(futures::future::join_all(network.sessions().into_iter().map(member)))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Private {
    ElGamal,
    Shares,
}

pub fn settings(depth: usize, min_leaf: u64) -> Settings {
    Settings { depth, min_leaf, ..Settings::default() }
}
