//! A job's own flags, and those that all jobs share.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use covigil_wire::{Role, Settings};

use super::{Context, Engine, Job, Place};
use crate::output::Output;
use crate::progress::Progress;

const MIN_SECURE_KEY_BITS: u32 = 2048;

#[derive(Args)]
pub struct Call<J: Job> {
    /// This member's data. Under `covigil local`, give one per member
    #[arg(long = "input", value_name = "PATH")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub job: J,
    /// How the secret values are computed on
    #[arg(long, value_enum, ignore_case = true, default_value_t = Engine::Shares)]
    pub engine: Engine,
    /// Size of the Paillier modulus and the ElGamal group
    #[arg(long, value_name = "BITS", default_value_t = 3072)]
    #[arg(value_parser = clap::value_parser!(u32).range(64..=8192))]
    key_bits: u32,
    /// Allow keys under 2048 bits, which can be broken, to reproduce the papers
    #[arg(long)]
    insecure_keys: bool,
    #[command(flatten)]
    output: Output,
}

impl<J: Job> Call<J> {
    /// Checks the shared flags, and that `--out` can be written.
    pub fn context(&self, job: &'static str, place: Place) -> Result<Context> {
        let Call { engine, key_bits, insecure_keys, .. } = *self;
        let papers = if J::HUB == Role::Server { Engine::Elgamal } else { Engine::Paillier };
        ensure!(
            [Engine::Shares, papers, Engine::Clear].contains(&engine),
            "{job} has no {engine} engine; use shares, {papers} or clear"
        );
        ensure!(
            engine != Engine::Clear || place.is_local,
            "--engine clear keeps nothing secret, so it runs only under `covigil local`"
        );
        ensure!(
            key_bits >= MIN_SECURE_KEY_BITS || insecure_keys,
            "a key of {key_bits} bits is too weak: use --key-bits {MIN_SECURE_KEY_BITS} or more, \
             or --insecure-keys for an experiment"
        );
        ensure!(
            place.role != Role::Server || place.inputs.is_empty(),
            "server holds no data, so it takes no --input; run org beside it to add your own"
        );
        let out = self.output.out.clone().filter(|_| place.reports);
        let sink = Output { out, json: self.output.json }.open()?;
        let (bar, reports) = (Progress::new(job), place.reports);
        let progress = Box::new(move |done, total| {
            if reports {
                bar.show(done, total);
            }
        });
        let started = Instant::now();
        Ok(Context { job, place, engine, key_bits, insecure_keys, sink, progress, started })
    }

    /// Reads this member's input, and the settings that follow from it.
    pub fn load(&self, cx: &Context) -> Result<(J::Input, Settings)> {
        let input = self.job.load(cx)?;
        let mut settings = Settings::new(cx.job);
        settings.set("--engine", cx.engine).set("--key-bits", cx.key_bits);
        settings.set("--insecure-keys", cx.insecure_keys);
        self.job.settings(&input, &mut settings);
        Ok((input, settings))
    }
}
