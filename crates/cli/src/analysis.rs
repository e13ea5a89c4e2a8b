//! What `score`, `train` and `decode` share: each runs a model over finished symbols files.

use anyhow::Result;
use covigil_crypto::Prg;
use covigil_hmm::engine::{self, Clear, Engine, Task};
use covigil_hmm::{Format, Model, Observer};
use covigil_ingest::Lines;
use covigil_ingest::symbols::{Stream, Symbols};
use covigil_wire::{Endpoint, Role, Session, Settings};

use crate::emission_flag::EmissionFlag;
use crate::input_settings;
use crate::job::{Context, Job};
use crate::model_flags::ModelFlags;
use crate::output::Report;

/// What one member has read.
pub struct Observations {
    pub model: Model,
    emission: Vec<Vec<f64>>,
    pub symbols: Symbols,
}

pub trait Analysis: clap::Args {
    type Report: Report;

    fn emission(&self) -> Option<&EmissionFlag> {
        None
    }

    /// The stretches of a stream that get a result each.
    fn windows<'a>(&self, stream: &'a Stream) -> Vec<&'a [u16]> {
        vec![&stream.symbols]
    }

    /// The job's number format, or why it is refused.
    fn format(
        &self,
        engine: covigil_hmm::Settings,
        own: &Observations,
        windows: &[&[u16]],
    ) -> Result<Format>;

    fn settings(&self, own: &Observations, settings: &mut Settings);

    async fn analyse<E: Engine>(
        &self,
        engine: &E,
        own: &Observations,
        observers: &[Observer<'_>],
        progress: &dyn Fn(u64, u64),
    ) -> covigil_wire::Result<Self::Report>;
}

#[derive(clap::Args)]
pub struct OnSymbols<A: Analysis> {
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    analysis: A,
}

impl<A: Analysis> OnSymbols<A> {
    fn windows<'a>(&self, own: &'a Observations) -> Vec<&'a [u16]> {
        own.symbols.streams.iter().flat_map(|stream| self.analysis.windows(stream)).collect()
    }
}

impl<A: Analysis> Job for OnSymbols<A> {
    const HUB: Role = Role::Party1;
    type Input = (Observations, Format);

    fn load(&self, cx: &Context) -> Result<Self::Input> {
        let model = self.model.read()?;
        let emission = match self.analysis.emission() {
            Some(flag) => flag.read(cx, &model)?,
            None => model.emission.clone(),
        };
        let symbols = Symbols::read(Lines::open(cx.input()?)?, emission[0].len())?;
        let own = Observations { model, emission, symbols };
        let format = self.analysis.format(self.model.engine(cx), &own, &self.windows(&own))?;
        Ok((own, format))
    }

    fn settings(&self, (own, _): &Self::Input, settings: &mut Settings) {
        self.model.settings(&own.model, settings);
        self.analysis.emission().into_iter().for_each(|flag| flag.settings(settings));
        self.analysis.settings(own, settings);
        input_settings::of_symbols(&own.symbols, settings);
    }

    async fn run(
        &self,
        cx: &Context,
        (own, format): Self::Input,
        endpoint: &Endpoint,
    ) -> Result<()> {
        let task = Run { job: self, cx, held: &[own] };
        let protocol = async |session: &Session| {
            Ok(engine::run(session, &format, Prg::from_os(), task).await?)
        };
        let (report, stats) = cx.together(endpoint, protocol).await?;
        cx.report(&report, stats)
    }

    fn run_clear(&self, cx: &Context, inputs: Vec<Self::Input>) -> Result<()> {
        let (held, formats): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
        let report =
            covigil_wire::block_on(Run { job: self, cx, held: &held }.run(&Clear(&formats[0])))?;
        cx.report(&report, cx.clear_stats())
    }
}

struct Run<'a, A: Analysis> {
    job: &'a OnSymbols<A>,
    cx: &'a Context,
    /// This member's observations, or in a dry run everyone's.
    held: &'a [Observations],
}

impl<A: Analysis> Task for Run<'_, A> {
    type Output = A::Report;

    async fn run<E: Engine>(self, engine: &E) -> covigil_wire::Result<A::Report> {
        let windows: Vec<_> = self.held.iter().map(|own| self.job.windows(own)).collect();
        let observers = self.held.iter().zip(&windows);
        let observers: Vec<_> =
            observers.map(|(own, windows)| Observer { emission: &own.emission, windows }).collect();
        self.job.analysis.analyse(engine, &self.held[0], &observers, self.cx.progress()).await
    }
}

/// A number that is neither negative nor infinite.
pub fn not_negative(text: &str) -> Result<f64> {
    let number: f64 = text.parse()?;
    anyhow::ensure!(number >= 0.0 && number.is_finite(), "it must be 0 or more");
    Ok(number.abs())
}
