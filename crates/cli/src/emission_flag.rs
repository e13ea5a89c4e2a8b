//! Lets members observe through emission matrices that the others do not see.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use covigil_hmm::{Model, Secrecy};
use covigil_ingest::text;
use covigil_wire::Settings;

use crate::job::Context;

#[derive(clap::Args)]
pub struct EmissionFlag {
    /// A JSON file with this member's own, secret `emission` matrix. If one member gives this,
    /// all do; a model file will serve. Under `covigil local`, give one per --input
    #[arg(long = "emission", value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl EmissionFlag {
    pub fn secrecy(&self) -> Secrecy {
        if self.files.is_empty() { Secrecy::None } else { Secrecy::Emissions }
    }

    /// The emission matrix through which this member observes.
    pub fn read(&self, cx: &Context, model: &Model) -> Result<Vec<Vec<f64>>> {
        let (given, due) = (self.files.len(), if cx.is_local { cx.members } else { 1 });
        ensure!(
            given == 0 || given == due,
            "give --emission once for each --input, not {given} times"
        );
        let Some(path) = self.files.get(cx.holder) else { return Ok(model.emission.clone()) };
        let own = model.with_emission_from(&text::read_document(path)?);
        Ok(own
            .with_context(|| format!("{} has no valid emission matrix", text::name(path)))?
            .emission)
    }

    pub fn settings(&self, settings: &mut Settings) {
        settings.set("--emission", if self.files.is_empty() { "not given" } else { "given" });
    }
}
