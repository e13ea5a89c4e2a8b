//! Where thresholds come from: the file that `calibrate` writes, or a simulation.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use covigil_hmm::alarm::{Detector, Threshold};
use covigil_ingest::follow::Shape;
use covigil_wire::Settings;

use super::calibration::Calibration;
use super::flags::Watching;

/// How sensitive a watch is.
#[derive(Clone)]
pub enum Sensitivity {
    Calibrated(Box<Calibration>),
    FalseAlarmRate(f64),
}

impl Sensitivity {
    pub fn settings(&self, settings: &mut Settings) {
        let thresholds = match self {
            Self::FalseAlarmRate(rate) => format!("that of --false-alarm-rate {rate}"),
            Self::Calibrated(file) => describe(&file.pooled),
        };
        settings.set("the pooled threshold", thresholds);
    }

    pub fn warn_if_stale(&self, members: usize, streams: usize) {
        if let Self::Calibrated(file) = self
            && (file.members, file.streams) != (members, streams)
        {
            tracing::warn!(
                "the thresholds are for {} members and {} streams, not {members} and {streams}; calibrate again",
                file.members,
                file.streams
            );
        }
    }
}

pub fn describe(threshold: &Threshold) -> String {
    let breadth = threshold.breadth.map(|breadth| format!(", or breadth above {breadth}"));
    format!("evidence above {}{}", threshold.evidence, breadth.unwrap_or_default())
}

/// A detector with its thresholds, which are simulated when they are first needed.
pub struct Thresholds {
    pub detector: Arc<Detector>,
    sensitivity: Sensitivity,
    simulated: BTreeMap<usize, Threshold>,
}

impl Thresholds {
    /// Refuses an input that the model or the calibration does not suit.
    pub fn new(watching: &Watching, sensitivity: &Sensitivity, shape: &Shape) -> Result<Self> {
        if !shape.is_symbols {
            watching.check_edges()?;
        }
        if let Sensitivity::Calibrated(file) = sensitivity {
            file.check_input(watching, shape)?;
        }
        let detector = watching.detector(shape.has_counts)?.into();
        Ok(Self { detector, sensitivity: sensitivity.clone(), simulated: BTreeMap::new() })
    }

    /// For a window to which `present` members add their symbols.
    pub fn pooled(&mut self, present: usize) -> Threshold {
        match self.sensitivity {
            Sensitivity::Calibrated(ref file) => file.pooled,
            Sensitivity::FalseAlarmRate(rate) => {
                let observers = present.max(1);
                *self
                    .simulated
                    .entry(observers)
                    .or_insert_with(|| self.detector.simulate(observers, rate))
            }
        }
    }

    pub fn own(&mut self) -> Threshold {
        match &self.sensitivity {
            Sensitivity::Calibrated(file) => file.own,
            Sensitivity::FalseAlarmRate(_) => self.pooled(1),
        }
    }
}
