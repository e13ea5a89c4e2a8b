//! `score`: one log-likelihood for each stream and window.

use std::io;

use anyhow::{Result, bail, ensure};
use covigil_hmm::engine::{Engine, Task};
use covigil_hmm::{Extent, Format, Observer};
use covigil_ingest::symbols::Stream;
use covigil_ingest::{printable, time};
use covigil_wire::Settings;
use serde::Serialize;

use crate::analysis::{Analysis, Observations, not_negative};
use crate::emission_flag::EmissionFlag;
use crate::output::Report;

#[derive(clap::Args)]
pub struct Score {
    /// Slots per score. A shorter last window joins the one before it [default: the whole stream]
    #[arg(long, value_name = "SLOTS", value_parser = clap::value_parser!(u32).range(1..))]
    window: Option<u32>,
    /// Shorter windows are refused, since their scores give the symbols away
    #[arg(long, value_name = "SLOTS", default_value_t = 32)]
    min_window: u32,
    /// Scores are rounded to this before anyone sees them. 0 rounds to 1/L, and reveals more
    #[arg(long, value_name = "NATS", default_value_t = 0.1, value_parser = not_negative)]
    score_step: f64,
    #[command(flatten)]
    emission: EmissionFlag,
}

#[derive(Serialize)]
pub struct Scores {
    scores: Vec<WindowScore>,
}

#[derive(Serialize)]
struct WindowScore {
    stream: String,
    start: usize,
    slots: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    log_likelihood: Option<f64>,
}

impl Analysis for Score {
    type Report = Scores;

    fn emission(&self) -> Option<&EmissionFlag> {
        Some(&self.emission)
    }

    fn windows<'a>(&self, stream: &'a Stream) -> Vec<&'a [u16]> {
        let slots = stream.symbols.len();
        let window = self.window.map_or(slots, |window| slots.min(window as usize));
        let (whole, last) = stream.symbols.split_at((slots / window - 1) * window);
        whole.chunks(window).chain([last]).collect()
    }

    fn format(
        &self,
        engine: covigil_hmm::Settings,
        own: &Observations,
        windows: &[&[u16]],
    ) -> Result<Format> {
        let least = self.min_window;
        let why =
            "short windows give the symbols away; all members may agree on a lower --min-window";
        if let Some(window) = self.window {
            ensure!(
                window >= least,
                "--window {window} is shorter than --min-window {least}: {why}"
            );
        }
        if let Some(Stream { name, symbols, .. }) =
            own.symbols.streams.iter().find(|stream| stream.symbols.len() < least as usize)
        {
            bail!(
                "stream {name:?} has {} slots, a window shorter than --min-window {least}: {why}",
                symbols.len()
            );
        }
        let format = Format::new(engine, &own.model, self.emission.secrecy(), Extent::of(windows))?;
        covigil_hmm::Score::check(&format, self.score_step)?;
        Ok(format)
    }

    fn settings(&self, _: &Observations, settings: &mut Settings) {
        let window = self.window.map_or("the whole stream".into(), |slots| slots.to_string());
        settings.set("--window", window).set("--min-window", self.min_window);
        settings.set("--score-step", self.score_step);
    }

    async fn analyse<E: Engine>(
        &self,
        engine: &E,
        own: &Observations,
        observers: &[Observer<'_>],
        progress: &dyn Fn(u64, u64),
    ) -> covigil_wire::Result<Scores> {
        let task =
            covigil_hmm::Score { model: &own.model, observers, step: self.score_step, progress };
        let mut found = task.run(engine).await?.into_iter();
        let mut scores = Vec::with_capacity(found.len());
        for stream in &own.symbols.streams {
            let mut start = 0;
            for (window, log_likelihood) in self.windows(stream).into_iter().zip(&mut found) {
                let (slots, time) =
                    (window.len(), own.symbols.time(stream, start).map(time::format));
                scores.push(WindowScore {
                    stream: stream.name.clone(),
                    start,
                    slots,
                    time,
                    log_likelihood,
                });
                start += slots;
            }
        }
        Ok(Scores { scores })
    }
}

impl Report for Scores {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let timed =
            if self.scores.iter().any(|score| score.time.is_some()) { "  time" } else { "" };
        writeln!(
            out,
            "{:12} {:>9} {:>9} {:>18}{timed}",
            "stream", "start", "slots", "log-likelihood"
        )?;
        self.scores.iter().try_for_each(
            |WindowScore { stream, start, slots, time, log_likelihood }| {
                let score = log_likelihood.map_or("impossible".into(), |score| score.to_string());
                let time = time.as_ref().map_or(String::new(), |time| format!("  {time}"));
                writeln!(out, "{:12} {start:9} {slots:9} {score:>18}{time}", printable(stream))
            },
        )
    }
}
