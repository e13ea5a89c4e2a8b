//! The dry run: one process holds every observer, and logs are floating point.

use covigil_wire::Result;

use super::{Log, Logs};
use crate::Format;

pub struct Clear<'a>(pub &'a Format);

impl Log for f64 {
    fn times(self, other: f64) -> f64 {
        self + other
    }

    fn over(self, other: f64) -> f64 {
        if self == f64::NEG_INFINITY { self } else { self - other }
    }
}

impl Logs for Clear<'_> {
    type Log = f64;
    type Bit = bool;
    type Count = u32;

    fn format(&self) -> &Format {
        self.0
    }

    fn constant(&self, log: f64) -> f64 {
        log
    }

    async fn pool(&self, own: Vec<f64>) -> Result<Vec<f64>> {
        Ok(own)
    }

    async fn plus(&self, a: &[f64], b: &[f64]) -> Result<Vec<f64>> {
        let plus = |(a, &b): (&f64, &f64)| a.max(b) + a.min(b).over(a.max(b)).exp().ln_1p();
        Ok(a.iter().zip(b).map(plus).collect())
    }

    async fn totals(&self, groups: Vec<Vec<f64>>) -> Result<Vec<f64>> {
        let total = |logs: &Vec<f64>| {
            let peak = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            peak + logs.iter().map(|log| log.over(peak).exp()).sum::<f64>().ln()
        };
        Ok(groups.iter().map(total).collect())
    }

    async fn less(&self, a: &[f64], b: &[f64]) -> Result<Vec<bool>> {
        Ok(a.iter().zip(b).map(|(a, b)| a < b).collect())
    }

    async fn select(&self, bits: &[bool], yes: &[f64], no: &[f64]) -> Result<Vec<f64>> {
        let pick = |at: usize| if bits[at / (yes.len() / bits.len())] { yes[at] } else { no[at] };
        Ok((0..yes.len()).map(pick).collect())
    }

    async fn pool_counts(&self, own: Vec<u32>) -> Result<Vec<u32>> {
        Ok(own)
    }

    async fn logs_of(&self, counts: &[u32]) -> Result<Vec<f64>> {
        Ok(counts.iter().map(|&count| f64::from(count).ln()).collect())
    }

    async fn powers(&self, counts: &[u32], bases: &[f64]) -> Result<Vec<f64>> {
        let power = |(at, base): (usize, &f64)| match counts[at / (bases.len() / counts.len())] {
            0 => 0.0,
            count => base * f64::from(count),
        };
        Ok(bases.iter().enumerate().map(power).collect())
    }

    fn state(&self, state: usize) -> f64 {
        state as f64
    }

    async fn open_states(&self, states: &[f64]) -> Result<Vec<u8>> {
        Ok(states.iter().map(|&state| state as u8).collect())
    }

    async fn open_bits(&self, bits: &[bool]) -> Result<Vec<bool>> {
        Ok(bits.to_vec())
    }

    async fn open_steps(&self, logs: &[f64], _: f64, step: f64) -> Result<Vec<i64>> {
        Ok(logs.iter().map(|log| (log / step).round() as i64).collect())
    }
}
