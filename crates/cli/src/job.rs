//! What a job provides, and what it is given in return.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, io};

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use covigil_wire::{Attendance, Endpoint, Role, Session, Settings, Stats};
use serde::Serialize;
use tokio::task::JoinSet;

use crate::console;
use crate::output::{Output, Report, Sink};
use crate::progress::Progress;

/// The flags of a job that members run together.
#[expect(async_fn_in_trait, reason = "jobs run on one thread, so their futures need not be Send")]
pub trait Job: Args {
    /// `Party1` or `Server`.
    const HUB: Role;
    /// All that one member has read.
    type Input;

    /// Reads and checks this member's files. Other members never see the text of an error.
    fn load(&self, cx: &Context) -> Result<Self::Input>;

    /// Adds the public settings that all members must share.
    fn settings(&self, input: &Self::Input, settings: &mut Settings);

    async fn run(&self, cx: &Context, input: Self::Input, endpoint: &Endpoint) -> Result<()>;

    /// The dry run, on the inputs of all who hold data.
    fn run_clear(&self, cx: &Context, inputs: Vec<Self::Input>) -> Result<()>;

    fn attendance(&self) -> Attendance {
        Attendance::Everyone
    }

    /// Flags that `covigil local` adds for every member, such as a schema that it drafts into the
    /// private folder `scratch`. Here `cx.inputs` holds everyone's inputs.
    fn prepare_local(&self, _cx: &Context, _scratch: &Path) -> Result<Vec<OsString>> {
        Ok(Vec::new())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    /// Secret shares and oblivious transfer: the fastest
    Shares,
    /// The HMM paper's protocols, on Paillier encryption
    Paillier,
    /// The tree paper's protocol, which opens every candidate's pooled counts
    Elgamal,
    /// A dry run with no secrecy, under `covigil local` only
    Clear,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no engine is hidden").get_name())
    }
}

const MIN_SECURE_KEY_BITS: u32 = 2048;

/// A job's own flags, and those that all jobs share.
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

/// Who a process is.
#[derive(Clone)]
pub struct Place {
    pub name: String,
    pub role: Role,
    /// How many members the consortium has.
    pub members: usize,
    pub inputs: Vec<PathBuf>,
    /// The key file, except under `covigil local`.
    pub identity: Option<PathBuf>,
    pub is_local: bool,
    /// Under `covigil local`, which `--input` is this member's. Otherwise 0.
    pub holder: usize,
    /// False for all but one member of `covigil local`, which prints the result once.
    pub reports: bool,
}

impl<J: Job> Call<J> {
    /// Checks the shared flags, and that `--out` can be written.
    pub(crate) fn context(&self, job: &'static str, place: Place) -> Result<Context> {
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
        if let Some(out) = out.as_ref().filter(|out| out.is_file()) {
            let is_out = |input: &PathBuf| input.canonicalize().ok() == out.canonicalize().ok();
            ensure!(!self.inputs.iter().any(is_out), "--out would overwrite {}", out.display());
        }
        let Sink { json, out } = Output { out, json: self.output.json }.open()?;
        let (bar, reports) = (Progress::new(job), place.reports);
        let progress = Box::new(move |done, total| {
            if reports {
                bar.show(done, total);
            }
        });
        let started = Instant::now();
        Ok(Context { job, place, engine, key_bits, insecure_keys, json, out, progress, started })
    }

    /// Reads this member's input, and the settings that follow from it.
    pub(crate) fn load(&self, cx: &Context) -> Result<(J::Input, Settings)> {
        let input = self.job.load(cx)?;
        let mut settings = Settings::new(cx.job);
        settings.set("--engine", cx.engine).set("--key-bits", cx.key_bits);
        settings.set("--insecure-keys", cx.insecure_keys);
        self.job.settings(&input, &mut settings);
        Ok((input, settings))
    }
}

/// The shared flags as they apply to one member. It derefs to that member's [`Place`].
pub struct Context {
    job: &'static str,
    place: Place,
    pub engine: Engine,
    pub key_bits: u32,
    pub insecure_keys: bool,
    pub json: bool,
    pub out: Option<crate::output::OutFile>,
    progress: Box<dyn Fn(u64, u64)>,
    started: Instant,
}

impl Deref for Context {
    type Target = Place;

    fn deref(&self) -> &Place {
        &self.place
    }
}

/// How long a member may go on computing for a session that has failed.
const LAST_WORDS: Duration = Duration::from_secs(3);

impl Context {
    /// This member's one `--input`.
    pub fn input(&self) -> Result<&Path> {
        match &self.inputs[..] {
            [input] => Ok(input),
            [] => bail!("{} needs this member's data: give --input", self.job),
            _ => bail!("a member gives {} one --input; only `covigil local` takes more", self.job),
        }
    }

    /// Takes the work done so far, and the total.
    pub fn progress(&self) -> &dyn Fn(u64, u64) {
        &self.progress
    }

    /// Runs `protocol` once all members are there. Either it succeeds at every member, or all are
    /// told who failed.
    pub async fn together<T>(
        &self,
        endpoint: &Endpoint,
        protocol: impl AsyncFnOnce(&Session) -> Result<T>,
    ) -> Result<(T, Stats)> {
        let session = endpoint.gather(&Vec::new).await?;
        // A protocol notices a failure at its next message, which may be minutes of work away.
        let mut watchdog = JoinSet::new();
        let failed = session.failed();
        watchdog.spawn(async {
            let error = failed.await;
            tokio::time::sleep(LAST_WORDS).await;
            std::process::exit(console::fail(&error.into()).into());
        });
        let outcome = match protocol(&session).await {
            Ok(value) => session.finish().await.map(|stats| (value, stats)).map_err(Into::into),
            Err(error) => Err(error),
        };
        drop(watchdog);
        if let Err(error) = &outcome {
            session.abandon(&format!("{error:#}"));
            session.close().await;
        }
        outcome
    }

    /// The cost of a dry run so far.
    pub fn clear_stats(&self) -> Stats {
        Stats { online_s: self.started.elapsed().as_secs_f64(), ..Stats::default() }
    }

    /// Delivers the job's result as `--json` and `--out` ask.
    pub fn report(&self, report: &impl Report, stats: Stats) -> Result<()> {
        if !self.reports {
            return Ok(());
        }
        Sink { json: self.json, out: self.out.clone() }.report(&WithStats { report, stats })
    }
}

#[derive(Serialize)]
struct WithStats<'a, R> {
    #[serde(flatten)]
    report: &'a R,
    stats: Stats,
}

impl<R: Report> Report for WithStats<'_, R> {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        self.report.table(out)
    }

    fn file(&self) -> Option<String> {
        self.report.file()
    }
}
