//! `covigil schema`: drafting the schema that members agree on.

use std::path::PathBuf;

use anyhow::Result;

use crate::classifier::{Draft, DraftOptions};
use crate::output::{self, OutFile};

#[derive(clap::Args)]
pub struct Schema {
    /// Tables, or folders that hold a folder of mail for each class
    #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
    input: Vec<PathBuf>,
    /// Write the schema to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Changes nothing: a schema is always JSON
    #[arg(long, hide = true)]
    json: bool,
    #[command(flatten)]
    options: DraftOptions,
}

impl Schema {
    pub fn run(self) -> Result<()> {
        let out = OutFile::reserve(self.out.as_deref())?;
        let draft = Draft::new(&self.input, &self.options)?;
        output::write_text(out, &draft.schema.to_json())?;
        crate::console::say(draft.disclosure().trim_end());
        Ok(())
    }
}
