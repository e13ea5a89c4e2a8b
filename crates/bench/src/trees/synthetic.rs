//! Seeded yes/no columns whose class is a noisy linear threshold of the first twenty.

use std::fs;
use std::path::Path;

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

const INFORMATIVE: usize = 20;

#[derive(Clone, Copy)]
pub struct Size {
    pub members: usize,
    pub columns: usize,
    pub rows: usize,
}

/// Writes a CSV file for each member, with the class in the column `class`, and returns the names.
pub fn deal(
    folder: &Path,
    Size { members, columns, rows }: Size,
    seed: u64,
) -> Result<Vec<String>> {
    let mut rng = StdRng::seed_from_u64(seed);
    let normal = |rng: &mut StdRng| (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
    let weights: Vec<_> = (0..INFORMATIVE).map(|_| normal(&mut rng)).collect();
    let rates: Vec<_> = (0..columns).map(|_| rng.random_range(0.1..0.5)).collect();
    let mut draw = || {
        let answers: Vec<_> = rates.iter().map(|&rate| rng.random_bool(rate)).collect();
        let signal: f64 = answers.iter().zip(&weights).filter(|it| *it.0).map(|it| it.1).sum();
        (answers, signal + 0.5 * normal(&mut rng))
    };
    let drawn: Vec<_> = (0..rows).map(|_| draw()).collect();
    let mut signals: Vec<_> = drawn.iter().map(|(_, signal)| *signal).collect();
    let median = *signals.select_nth_unstable_by(rows / 2, f64::total_cmp).1;

    let header: String = (0..columns).map(|column| format!("x{column},")).collect();
    let mut files = vec![header + "class\n"; members];
    for (row, (answers, signal)) in drawn.iter().enumerate() {
        let file = &mut files[row % members];
        file.extend(answers.iter().map(|&yes| if yes { "1," } else { "0," }));
        file.push_str(if *signal < median { "low\n" } else { "high\n" });
    }
    let names: Vec<_> = (0..members).map(|member| format!("org{member}.csv")).collect();
    names.iter().zip(files).try_for_each(|(name, file)| fs::write(folder.join(name), file))?;
    Ok(names)
}
