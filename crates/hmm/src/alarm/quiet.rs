//! What a model says about a stream that nobody attacks.

use crate::{Model, Refusal};

/// Why a model cannot raise alarms.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("the model cannot stay quiet: {0}")]
    NeverQuiet(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
}

pub(super) fn without_alarm_states(model: &Model) -> Result<Model, Unusable> {
    let kept: Vec<_> =
        (0..model.state_count()).filter(|state| !model.alarm.contains(state)).collect();
    let renormalised = |row: &[f64], fault: String| {
        let sum: f64 = kept.iter().map(|&state| row[state]).sum();
        match sum > 0.0 {
            true => Ok(kept.iter().map(|&state| row[state] / sum).collect::<Vec<_>>()),
            false => Err(Unusable::NeverQuiet(fault)),
        }
    };
    let start = renormalised(&model.start, "it always starts in an alarm state".into())?;
    let transition = kept.iter().map(|&state| {
        let fault = format!("state {:?} leads only to alarm states", model.state_name(state));
        renormalised(&model.transition[state], fault)
    });
    let transition = transition.collect::<Result<_, _>>()?;
    let emission = kept.iter().map(|&state| model.emission[state].clone()).collect();
    Ok(Model { start, transition, emission, ..Model::default() })
}

/// The entropy of one observation given its state, averaged over a window.
pub(super) fn entropy(model: &Model, window: usize) -> f64 {
    let of_row = |row: &Vec<f64>| row.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum();
    let by_state: Vec<f64> = model.emission.iter().map(of_row).collect();
    let (mut chances, mut total) = (model.start.clone(), 0.0);
    for _ in 0..window {
        total += chances.iter().zip(&by_state).map(|(p, entropy)| p * entropy).sum::<f64>();
        let reach = |to| {
            chances.iter().zip(&model.transition).map(|(p, row): (_, &Vec<f64>)| p * row[to]).sum()
        };
        chances = (0..chances.len()).map(reach).collect();
    }
    total / window as f64
}
