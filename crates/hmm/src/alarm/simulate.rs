//! Thresholds for a stated rate of false alarms, by simulating the quiet model.
//!
//! Rare windows would take too long to come up. So most windows are drawn with flattened emissions
//! (each probability raised to a power below 1), and weighted by how much likelier that made them.

use std::ops::RangeInclusive;

use super::{Detector, Threshold};

/// The rates that can be asked for.
pub const RATES: RangeInclusive<f64> = 1e-9..=0.5;

const POWERS: [f64; 12] = [1.0, 1.0, 1.0, 0.97, 0.93, 0.88, 0.82, 0.75, 0.65, 0.55, 0.4, 0.25];

/// About how many symbols to draw, and the bounds that this must leave for the windows.
const DRAWS: usize = 20_000_000;
const WINDOWS: RangeInclusive<usize> = 6_000..=48_000;

const SYMBOLS_AT_A_TIME: usize = 1 << 20;

/// SplitMix64. Thresholds are public, and the same from run to run.
struct Dice(u64);

impl Dice {
    fn pick(&mut self, chances: &[f64]) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        let mut rest = ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64;
        let picked = chances.iter().position(|chance| {
            rest -= chance;
            rest < 0.0
        });
        picked.unwrap_or_else(|| self.pick(chances))
    }
}

/// The emissions raised to a power and renormalised.
struct Flattened {
    power: f64,
    emission: Vec<Vec<f64>>,
    /// By state, the log of what its row was divided by.
    log_sums: Vec<f64>,
}

impl Flattened {
    fn new(emission: &[Vec<f64>], power: f64) -> Self {
        let flatten = |row: &Vec<f64>| {
            let sum: f64 = row.iter().map(|p| p.powf(power)).sum();
            (row.iter().map(|p| p.powf(power) / sum).collect(), sum.ln())
        };
        let (emission, log_sums) = emission.iter().map(flatten).unzip();
        Self { power, emission, log_sums }
    }

    /// How many times likelier this makes a window than the true emissions do.
    fn gain(&self, log_chance: f64, visits: &[f64]) -> f64 {
        let divisors: f64 = visits.iter().zip(&self.log_sums).map(|(count, log)| count * log).sum();
        ((self.power - 1.0) * log_chance - divisors).exp()
    }
}

impl Detector {
    /// The threshold that a window of `observers` quiet members exceeds with probability `rate`,
    /// or as near below it as the possible windows allow.
    pub fn simulate(&self, observers: usize, rate: f64) -> Threshold {
        let (quiet, mut dice) = (&self.quiet, Dice(0));
        let flattened = POWERS.map(|power| Flattened::new(&quiet.emission, power));
        let logs: Vec<Vec<f64>> =
            quiet.emission.iter().map(|row| row.iter().map(|p| p.ln()).collect()).collect();
        let count = (DRAWS / (observers * self.window)).clamp(*WINDOWS.start(), *WINDOWS.end());
        let each = count / POWERS.len();
        let mut draw = |drawn_from: &Flattened, symbols: &mut [Vec<u16>]| {
            let (mut log_chance, mut visits) = (0.0, vec![0.0; quiet.state_count()]);
            let mut next = &quiet.start;
            for _ in 0..self.window {
                let state = dice.pick(next);
                for symbols in &mut *symbols {
                    let symbol = dice.pick(&drawn_from.emission[state]);
                    symbols.push(symbol as u16);
                    log_chance += logs[state][symbol];
                }
                visits[state] += observers as f64;
                next = &quiet.transition[state];
            }
            let gains: f64 = flattened.iter().map(|each| each.gain(log_chance, &visits)).sum();
            1.0 / (gains * each as f64)
        };
        let mut samples = Vec::new();
        let at_a_time = SYMBOLS_AT_A_TIME.div_ceil(observers * self.window);
        for drawn_from in &flattened {
            for done in (0..each).step_by(at_a_time) {
                let mut symbols = vec![Vec::new(); observers];
                let weights: Vec<_> = (done..each.min(done + at_a_time))
                    .map(|_| draw(drawn_from, &mut symbols))
                    .collect();
                let symbols: Vec<_> = symbols.iter().map(Vec::as_slice).collect();
                samples.extend(self.measure(&symbols).into_iter().zip(weights));
            }
        }
        Threshold::fit(&samples, rate, self.has_counts)
    }
}
