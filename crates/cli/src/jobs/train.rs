//! `train`: Baum-Welch on everyone's symbols.

use std::io;

use anyhow::{Context as _, Result, bail};
use covigil_hmm::engine::{Engine, Task};
use covigil_hmm::{Extent, Format, Model, Observer, Row, Secrecy, Trained};
use covigil_ingest::printable;
use covigil_wire::Settings;

use crate::analysis::{Analysis, Observations, not_negative};
use crate::output::{Report, indented_json};

#[derive(clap::Args)]
pub struct Train {
    /// The most updates of the model
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    iterations: u32,
    /// Stop once the log-likelihood rises by less than this. Reveals one bit per iteration
    #[arg(long, value_name = "NATS", value_parser = not_negative)]
    tolerance: Option<f64>,
    /// Added to each expected count whose start value is not zero. 0 gives the paper's update
    #[arg(long, value_name = "COUNT", default_value_t = 0.01, value_parser = not_negative)]
    pseudocount: f64,
    /// Rows to keep as they are: start, transition, emission, a STATE's two rows,
    /// transition:STATE or emission:STATE. A state is its name, or its number if it has none
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    freeze: Vec<String>,
}

impl Train {
    fn frozen(&self, model: &Model) -> Result<Vec<Row>> {
        let state = |name: &str| {
            let names = || {
                (0..model.state_count()).map(|state| model.state_name(state)).collect::<Vec<_>>()
            };
            model
                .state_named(name)
                .with_context(|| format!("--freeze: {name:?} is none of the states {:?}", names()))
        };
        let (mut rows, states) = (Vec::new(), 0..model.state_count());
        for entry in self.freeze.iter().map(|entry| entry.trim()) {
            match entry.split_once(':') {
                Some(("transition", name)) => rows.push(Row::Transition(state(name)?)),
                Some(("emission", name)) => rows.push(Row::Emission(state(name)?)),
                _ if entry == "start" => rows.push(Row::Start),
                _ if entry == "transition" => rows.extend(states.clone().map(Row::Transition)),
                _ if entry == "emission" => rows.extend(states.clone().map(Row::Emission)),
                _ => rows.extend([Row::Transition(state(entry)?), Row::Emission(state(entry)?)]),
            }
        }
        rows.sort();
        rows.dedup();
        if rows.len() == Row::all(states.len()).count() {
            bail!("--freeze leaves no row to train");
        }
        Ok(rows)
    }
}

impl Analysis for Train {
    type Report = Trained;

    fn format(
        &self,
        engine: covigil_hmm::Settings,
        own: &Observations,
        streams: &[&[u16]],
    ) -> Result<Format> {
        self.frozen(&own.model)?;
        let Extent { longest, total } = Extent::of(streams);
        covigil_hmm::Train::check(&own.model, longest)?;
        let extent = Extent { longest, total: total * self.iterations as usize };
        Ok(Format::new(engine, &own.model, Secrecy::Parameters, extent)?)
    }

    fn settings(&self, own: &Observations, settings: &mut Settings) {
        let tolerance = self.tolerance.map_or("not given".into(), |nats| nats.to_string());
        settings.set("--iterations", self.iterations).set("--tolerance", tolerance);
        settings.set("--pseudocount", self.pseudocount);
        settings.set("--freeze", format_args!("{:?}", self.frozen(&own.model).unwrap_or_default()));
    }

    async fn analyse<E: Engine>(
        &self,
        engine: &E,
        own: &Observations,
        observers: &[Observer<'_>],
        progress: &dyn Fn(u64, u64),
    ) -> covigil_wire::Result<Trained> {
        let frozen = self.frozen(&own.model).expect("checked when the input was read");
        let task = covigil_hmm::Train {
            model: &own.model,
            observers,
            iterations: self.iterations as usize,
            tolerance: self.tolerance,
            pseudocount: self.pseudocount,
            frozen: &frozen,
            progress,
        };
        let trained = task.run(engine).await?;
        if is_all_pseudocounts(&trained.model, &frozen) {
            tracing::warn!(
                "every trained row is uniform, as it is when no stream is possible under --model; \
                 `score` shows which are"
            );
        }
        Ok(trained)
    }
}

fn is_all_pseudocounts(model: &Model, frozen: &[Row]) -> bool {
    let rows = [&model.start].into_iter().chain(&model.transition).chain(&model.emission);
    let mut trained =
        Row::all(model.state_count()).zip(rows).filter(|row| !frozen.contains(&row.0));
    trained.all(|(_, row)| {
        let even = 1.0 / row.iter().filter(|&&p| p > 0.0).count() as f64;
        row.iter().all(|&p| p == 0.0 || (p - even).abs() < 1e-4)
    })
}

impl Report for Trained {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let Trained { model, iterations } = self;
        writeln!(out, "iterations: {iterations}")?;
        let start: Vec<Vec<f64>> = model.start.iter().map(|&p| vec![p]).collect();
        for (title, rows) in
            [("start", &start), ("transition", &model.transition), ("emission", &model.emission)]
        {
            writeln!(out, "{title}")?;
            for (state, row) in rows.iter().enumerate() {
                write!(out, "  {:12}", printable(&model.state_name(state)))?;
                row.iter().try_for_each(|&p| match p > 0.0 && p < 1e-4 {
                    true => write!(out, " {p:9.2e}"),
                    false => write!(out, " {p:9.6}"),
                })?;
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn file(&self) -> Option<String> {
        Some(indented_json(&self.model))
    }
}
