//! `decode`: the most likely state of every slot.

use std::io;

use anyhow::{Result, ensure};
use covigil_hmm::engine::{Engine, Task};
use covigil_hmm::{Extent, Format, Kind, Observer};
use covigil_ingest::{printable, time};
use covigil_wire::Settings;
use serde::Serialize;

use crate::analysis::{Analysis, Observations};
use crate::emission_flag::EmissionFlag;
use crate::output::Report;

#[derive(clap::Args)]
pub struct Decode {
    #[command(flatten)]
    emission: EmissionFlag,
}

#[derive(Serialize)]
pub struct Paths {
    /// The names of the states that the paths number.
    states: Vec<String>,
    paths: Vec<Path>,
}

#[derive(Serialize)]
struct Path {
    stream: String,
    /// None if the stream is impossible.
    path: Option<Vec<u8>>,
    /// When each run of one state starts.
    #[serde(skip)]
    times: Vec<String>,
}

fn runs(path: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    path.chunk_by(u8::eq)
        .scan(0, |next, run| Some((std::mem::replace(next, *next + run.len()), run)))
}

impl Analysis for Decode {
    type Report = Paths;

    fn emission(&self) -> Option<&EmissionFlag> {
        Some(&self.emission)
    }

    fn format(
        &self,
        engine: covigil_hmm::Settings,
        own: &Observations,
        streams: &[&[u16]],
    ) -> Result<Format> {
        ensure!(
            engine.kind != Kind::Paillier,
            "decode has no paillier engine; use shares or clear"
        );
        let extent = Extent::of(streams);
        covigil_hmm::Decode::check(&own.model, extent.longest)?;
        Ok(Format::new(engine, &own.model, self.emission.secrecy(), extent)?)
    }

    fn settings(&self, _: &Observations, _: &mut Settings) {}

    async fn analyse<E: Engine>(
        &self,
        engine: &E,
        own: &Observations,
        observers: &[Observer<'_>],
        progress: &dyn Fn(u64, u64),
    ) -> covigil_wire::Result<Paths> {
        let model = &own.model;
        let found = covigil_hmm::Decode { model, observers, progress }.run(engine).await?;
        let paths = own.symbols.streams.iter().zip(found).map(|(stream, path)| {
            let starts = runs(path.as_deref().unwrap_or_default());
            let times = starts
                .filter_map(|(start, _)| own.symbols.time(stream, start))
                .map(time::format)
                .collect();
            Path { stream: stream.name.clone(), path, times }
        });
        let states = (0..model.state_count()).map(|state| model.state_name(state)).collect();
        Ok(Paths { states, paths: paths.collect() })
    }
}

impl Report for Paths {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let timed = if self.paths.iter().any(|path| !path.times.is_empty()) { "time" } else { "" };
        let mut line = |[stream, start, slots, state, time]: [&str; 5]| {
            let (stream, state) = (printable(stream), printable(state));
            writeln!(
                out,
                "{}",
                format!("{stream:12} {start:>9} {slots:>9}  {state:12} {time}").trim_end()
            )
        };
        line(["stream", "start", "slots", "state", timed])?;
        for Path { stream, path, times } in &self.paths {
            let Some(path) = path else {
                line([stream, "", "", "impossible", ""])?;
                continue;
            };
            for (number, (start, run)) in runs(path).enumerate() {
                let (state, time) =
                    (&self.states[usize::from(run[0])], times.get(number).map_or("", |time| time));
                line([stream, &start.to_string(), &run.len().to_string(), state, time])?;
            }
        }
        Ok(())
    }
}
