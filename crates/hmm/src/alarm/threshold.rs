//! Thresholds, and how two tests share one budget of alarms.

use serde::{Deserialize, Serialize};

use super::Measures;

/// A calibrated threshold is a multiple of this, in nats. It is one window's
/// evidence, and would say more about that window if it were finer.
pub(super) const STEP: f64 = 0.125;

/// Evidence this close above a threshold counts as equal to it, so that windows which tie with it
/// fall on the same side whatever the engine's rounding.
pub(super) const TIE: f64 = 1.0 / 1024.0;

/// A window alarms if either of its measures is greater.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Threshold {
    pub evidence: f64,
    /// `None` leaves the test out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breadth: Option<u32>,
}

impl Threshold {
    pub fn is_exceeded(&self, measures: &Measures) -> bool {
        measures.evidence > self.evidence + TIE || self.is_broad(measures)
    }

    fn is_broad(&self, measures: &Measures) -> bool {
        self.breadth.is_some_and(|breadth| measures.breadth > breadth)
    }

    /// The lowest threshold that at most `alarms` windows of `history` exceed. `history` holds
    /// measures with their numbers of windows.
    pub fn calibrate(history: &[(Measures, f64)], alarms: u64, has_breadth: bool) -> Self {
        let exact = Self::fit(history, alarms as f64, has_breadth);
        // Adding zero turns -0 into 0.
        Self { evidence: ((exact.evidence - TIE) / STEP).ceil() * STEP + 0.0, ..exact }
    }

    /// Breadth may spend half of the `budget` of weight, and evidence has all that is left. An
    /// impossible window alarms whatever the threshold, so it ranks as one without evidence.
    pub(super) fn fit(samples: &[(Measures, f64)], budget: f64, has_breadth: bool) -> Self {
        let breadths = samples.iter().map(|(measures, weight)| (measures.breadth.into(), *weight));
        let breadth = has_breadth.then(|| lowest(breadths.collect(), budget / 2.0) as u32);
        let threshold = Self { evidence: 0.0, breadth };
        let rank = |(measures, weight): &(Measures, f64)| {
            let evidence = if measures.evidence.is_finite() { measures.evidence } else { 0.0 };
            (if threshold.is_broad(measures) { f64::INFINITY } else { evidence }, *weight)
        };
        Self { evidence: lowest(samples.iter().map(rank).collect(), budget), breadth }
    }
}

/// The lowest of the values above which lies at most `budget` of weight; 0 if all weigh no more.
fn lowest(mut weighted: Vec<(f64, f64)>, budget: f64) -> f64 {
    weighted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut spent = 0.0;
    let last = weighted.into_iter().find(|(_, weight)| {
        spent += weight;
        spent > budget
    });
    last.map_or(0.0, |(value, _)| value)
}
