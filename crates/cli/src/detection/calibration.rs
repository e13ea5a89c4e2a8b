//! The file that `calibrate` writes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use covigil_hmm::Model;
use covigil_hmm::alarm::Threshold;
use covigil_ingest::follow::Shape;
use covigil_ingest::text;
use covigil_wire::stored::Version;
use serde::{Deserialize, Serialize};

use super::flags::Watching;

/// One member's thresholds file. All but `own` is the same for every member.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    pub format: Version<2>,
    pub pooled: Threshold,
    /// For this member's symbols alone. It is never sent.
    pub own: Threshold,
    pub alarms_per_day: f64,
    pub members: usize,
    pub streams: usize,
    pub window: usize,
    /// Unknown for symbols without times, and in format 1.
    pub slot_seconds: Option<i64>,
    /// Unknown for symbols, and in format 1.
    pub edges: Option<Vec<f64>>,
    pub model: Model,
}

impl Calibration {
    /// Reads a thresholds file, or the document that `calibrate --json` prints.
    pub fn read(path: &Path, watching: &Watching) -> Result<Self> {
        let read = || {
            let document: serde_json::Value = serde_json::from_str(&text::read_document(path)?)?;
            let file = document.get("thresholds").unwrap_or(&document);
            let file = Self::deserialize(file)?;
            ensure!(file.model == watching.model, "they were calibrated for another model");
            ensure!(
                file.window == watching.window,
                "they were calibrated for --window {}",
                file.window
            );
            Ok(file)
        };
        read().with_context(|| format!("cannot use the thresholds in {}", path.display()))
    }

    /// Refuses an input whose symbols mean something else than those of the history did.
    pub fn check_input(&self, watching: &Watching, shape: &Shape) -> Result<()> {
        if let Some((then, now)) = self.slot_seconds.zip(shape.slot_seconds()) {
            ensure!(
                then == now,
                "the thresholds were calibrated for slots of {then} s, not {now} s"
            );
        }
        if let Some((then, now)) = self.edges.as_deref().zip(watching.edges(shape)) {
            ensure!(then == now, "the thresholds were calibrated for the --edges {then:?}");
        }
        Ok(())
    }
}
