//! The flags that name a model, and the file behind them.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use covigil_hmm::{Kind, Model};
use covigil_ingest::text;
use covigil_wire::Settings;

use crate::job::{Context, Engine};

/// A file comes before a built-in model of the same name.
pub fn read_model(path: &Path) -> Result<Model> {
    if let Some(model) = path.to_str().filter(|_| !path.is_file()).and_then(Model::preset) {
        return Ok(model);
    }
    Model::from_json(&text::read_document(path)?)
        .with_context(|| format!("{} is not a valid model", text::name(path)))
}

/// What every job on a hidden Markov model takes.
#[derive(clap::Args)]
pub struct ModelFlags {
    /// The agreed model: a JSON file, or the built-in `ssh` or `paper`
    #[arg(long, value_name = "FILE")]
    pub model: PathBuf,
    /// The paper's L: logs of probabilities are kept to at least 1/L
    #[arg(long, value_name = "L", default_value_t = 1_000_000, value_parser = whole_number)]
    pub scale: u64,
}

impl ModelFlags {
    pub fn read(&self) -> Result<Model> {
        read_model(&self.model)
    }

    pub fn settings(&self, model: &Model, settings: &mut Settings) {
        settings.set("--scale", self.scale);
        settings.set("the model's number of states", model.state_count());
        settings.set("the model's number of symbols", model.symbol_count());
        settings.set_digest("the model's start", &model.start);
        settings.set_digest("the model's transition", &model.transition);
        settings.set_digest("the model's emission", &model.emission);
        settings.set("the model's alarm states", format_args!("{:?}", model.alarm));
    }

    pub fn engine(&self, cx: &Context) -> covigil_hmm::Settings {
        let kind = match cx.engine {
            Engine::Clear => Kind::Clear,
            Engine::Paillier => Kind::Paillier,
            Engine::Shares | Engine::Elgamal => Kind::Shares,
        };
        let (key_bits, insecure_keys, scale) = (cx.key_bits, cx.insecure_keys, self.scale);
        covigil_hmm::Settings { kind, key_bits, insecure_keys, scale, observers: cx.members }
    }
}

/// Also takes the paper's way of writing L, as in 1e6.
fn whole_number(text: &str) -> Result<u64> {
    let number: f64 = text.parse()?;
    ensure!(number >= 0.0 && number.fract() == 0.0, "it is not a whole number");
    Ok(number as u64)
}
