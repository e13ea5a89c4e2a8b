//! The flags that `watch` and `calibrate` have in common.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use covigil_hmm::Model;
use covigil_hmm::alarm::{Detector, MAX_WINDOW};
use covigil_ingest::follow::Shape;
use covigil_ingest::time;
use covigil_wire::Settings;

use super::log_flags::{By, LogFlags};
use super::slotting::Slotting;
use crate::input_settings;
use crate::job::Context;
use crate::model_flags::ModelFlags;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct WatchingFlags {
    #[command(flatten)]
    model: ModelFlags,
    /// Slots in a window. Those after the last whole window are left out
    #[arg(long, value_name = "SLOTS", default_value_t = 32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_WINDOW as i64))]
    window: u32,
    /// Refuse shorter windows, whose results say too much about single slots
    #[arg(long, value_name = "SLOTS", default_value_t = 32)]
    min_window: u32,
    #[command(flatten)]
    logs: LogFlags,
}

/// The flags, checked.
#[derive(Clone)]
pub struct Watching {
    pub model: Model,
    pub window: usize,
    pub slotting: Slotting,
    engine: covigil_hmm::Settings,
}

impl WatchingFlags {
    pub fn covering_flags(&self, cx: &Context) -> Result<Vec<OsString>> {
        self.logs.check(By::Source)?.covering_flags(&cx.inputs, self.window)
    }

    pub fn settings(&self, watching: &Watching, settings: &mut Settings) {
        let end = watching.slotting.to.map_or("not set".into(), time::format);
        self.model.settings(&watching.model, settings);
        settings.set("--window", self.window).set("--to", end);
    }

    pub fn check(&self, cx: &Context) -> Result<Watching> {
        let Self { window, min_window, .. } = *self;
        ensure!(
            window >= min_window,
            "a window of {window} slots is shorter than --min-window {min_window}"
        );
        let model = self.model.read()?;
        let engine = self.model.engine(cx);
        let watching = Watching {
            model,
            engine,
            window: window as usize,
            slotting: self.logs.check(By::Source)?,
        };
        watching.detector(false)?;
        Ok(watching)
    }
}

impl Watching {
    pub fn detector(&self, has_counts: bool) -> Result<Detector> {
        Ok(Detector::new(&self.model, self.window, has_counts, self.engine)?)
    }

    /// Those by which the input's symbols are made, if that is done here.
    pub fn edges(&self, shape: &Shape) -> Option<&[f64]> {
        (!shape.is_symbols).then_some(&self.slotting.layout.edges)
    }

    /// For logs, whose symbols are made here.
    pub fn check_edges(&self) -> Result<()> {
        let (made, known) = (self.slotting.layout.edges.len() + 1, self.model.symbol_count());
        ensure!(made == known, "--edges makes {made} symbols, but the model has {known}");
        Ok(())
    }

    /// The settings that depend on the kind of input.
    pub fn shape_settings(&self, shape: &Shape, settings: &mut Settings) {
        settings.set("kind of input", if shape.is_symbols { "symbols" } else { "a log" });
        settings.set("whether the input has counts", shape.has_counts);
        match shape.is_symbols {
            true => input_settings::of_shape(shape, settings),
            false => self.slotting.settings(settings),
        }
    }
}
