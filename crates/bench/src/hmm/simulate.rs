//! Seeded models, and symbols drawn from them.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use covigil_hmm::Model;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

#[derive(Clone, Copy)]
pub struct Size {
    pub observers: usize,
    pub streams: usize,
    pub slots: usize,
}

pub fn paper_model() -> Model {
    Model::preset("paper").expect("it is built in")
}

/// Where training on the paper's model starts.
pub fn untrained_model() -> Model {
    let emission = vec![vec![0.12, 0.12, 0.12, 0.12, 0.12, 0.4], vec![1.0 / 6.0; 6]];
    let transition = vec![vec![0.8, 0.2], vec![0.2, 0.8]];
    Model { start: vec![0.5; 2], transition, emission, ..Model::default() }
}

/// Every row is uniform over all distributions.
pub fn dense_model(states: usize, symbols: usize, seed: u64) -> Model {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut row = |len: usize| -> Vec<f64> {
        let weights: Vec<f64> = (0..len).map(|_| -rng.random::<f64>().ln()).collect();
        weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
    };
    Model {
        start: row(states),
        transition: (0..states).map(|_| row(states)).collect(),
        emission: (0..states).map(|_| row(symbols)).collect(),
        ..Model::default()
    }
}

pub fn save(folder: &Path, name: &str, model: &Model) -> Result<()> {
    Ok(fs::write(folder.join(name), serde_json::to_vec(model)?)?)
}

/// Writes each observer's symbols of the same hidden chains, and returns the files' names.
pub fn deal(folder: &Path, model: &Model, size: Size, seed: u64) -> Result<Vec<String>> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut draw = |row: &[f64]| {
        let mut rest: f64 = rng.random();
        let passed = row.iter().take_while(|&p| {
            rest -= p;
            rest >= 0.0
        });
        passed.count().min(row.len() - 1)
    };
    let names: Vec<_> = (0..size.observers).map(|observer| format!("{observer}.csv")).collect();
    let create = |name: &String| Ok(BufWriter::new(File::create(folder.join(name))?));
    let mut files = names.iter().map(create).collect::<Result<Vec<_>>>()?;
    files.iter_mut().try_for_each(|file| writeln!(file, "stream,symbol"))?;
    for stream in 0..size.streams {
        let mut moves = &model.start;
        for _ in 0..size.slots {
            let state = draw(moves);
            for file in &mut files {
                writeln!(file, "{stream},{}", draw(&model.emission[state]))?;
            }
            moves = &model.transition[state];
        }
    }
    files.iter_mut().try_for_each(Write::flush)?;
    Ok(names)
}
