//! Expected values from the definition: a sum over every path of states.

use covigil_hmm::{MISSING, Model};

use crate::world::World;

pub fn log_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let peak = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    if peak.is_infinite() {
        peak
    } else {
        peak + logs.map(|log| (log - peak).exp()).sum::<f64>().ln()
    }
}

impl World {
    /// The symbols seen in a slot, each with its observer.
    fn seen(&self, window: usize, slot: usize) -> impl Iterator<Item = (usize, usize)> {
        let symbols = self.symbols.iter().map(move |own| own[window][slot]).enumerate();
        symbols
            .filter(|&(_, symbol)| symbol != MISSING)
            .map(|(observer, symbol)| (observer, symbol.into()))
    }

    pub fn log_of_path(&self, window: usize, path: &[usize]) -> f64 {
        let mut log = self.model.start[path[0]].ln();
        log +=
            path.windows(2).map(|step| self.model.transition[step[0]][step[1]].ln()).sum::<f64>();
        for (slot, &state) in path.iter().enumerate() {
            let seen = self.seen(window, slot);
            log += seen
                .map(|(observer, symbol)| self.emission(observer)[state][symbol].ln())
                .sum::<f64>();
        }
        log
    }

    /// Every path with the log of its probability.
    pub fn paths(&self, window: usize) -> Vec<(Vec<usize>, f64)> {
        let (states, slots) = (self.model.state_count(), self.symbols[0][window].len() as u32);
        let path =
            |number: usize| (0..slots).map(|slot| number / states.pow(slot) % states).collect();
        let weighed = |path: Vec<usize>| (self.log_of_path(window, &path), path);
        (0..states.pow(slots)).map(path).map(weighed).map(|(log, path)| (path, log)).collect()
    }

    pub fn path_sums(&self) -> Vec<Option<f64>> {
        let sum = |window| log_sum(self.paths(window).iter().map(|path| path.1));
        (0..self.symbols[0].len()).map(sum).map(|sum| sum.is_finite().then_some(sum)).collect()
    }

    /// The model whose parameters are in proportion to how often the paths use them.
    pub fn reestimated(&self, pseudocount: f64) -> Model {
        let model = &self.model;
        let empty = |rows: &[Vec<f64>]| -> Vec<Vec<Vec<f64>>> {
            let prior = |&p: &f64| if p > 0.0 { vec![pseudocount.ln()] } else { Vec::new() };
            rows.iter().map(|row| row.iter().map(prior).collect()).collect()
        };
        let old = [std::slice::from_ref(&model.start), &model.transition, &model.emission];
        let [mut start, mut transition, mut emission] = old.map(empty);
        for (window, total) in self.path_sums().into_iter().enumerate() {
            let Some(total) = total else { continue };
            for (path, log) in self.paths(window) {
                let weight = log - total;
                start[0][path[0]].push(weight);
                path.windows(2).for_each(|step| transition[step[0]][step[1]].push(weight));
                for (slot, &state) in path.iter().enumerate() {
                    self.seen(window, slot)
                        .for_each(|(_, symbol)| emission[state][symbol].push(weight));
                }
            }
        }
        let normalised = |uses: Vec<Vec<Vec<f64>>>, old: &[Vec<f64>]| -> Vec<Vec<f64>> {
            let row = |(uses, old): (&Vec<Vec<f64>>, &Vec<f64>)| {
                let counts: Vec<f64> =
                    uses.iter().map(|logs| log_sum(logs.iter().copied())).collect();
                let total = log_sum(counts.iter().copied());
                if total < -700.0 {
                    old.clone()
                } else {
                    counts.iter().map(|c| (c - total).exp()).collect()
                }
            };
            uses.iter().zip(old).map(row).collect()
        };
        Model {
            start: normalised(start, old[0]).remove(0),
            transition: normalised(transition, old[1]),
            emission: normalised(emission, old[2]),
            ..model.clone()
        }
    }
}
