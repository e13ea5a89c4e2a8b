//! The value of `--model`: a file, or the name of a built-in model.

use std::path::Path;

use anyhow::{Context, Result};
use covigil_hmm::Model;
use covigil_ingest::text;

/// A file comes before a built-in model of the same name.
pub fn read_model(path: &Path) -> Result<Model> {
    if let Some(model) = path.to_str().filter(|_| !path.is_file()).and_then(Model::preset) {
        return Ok(model);
    }
    Model::from_json(&text::read_document(path)?)
        .with_context(|| format!("{} is not a valid model", text::name(path)))
}
