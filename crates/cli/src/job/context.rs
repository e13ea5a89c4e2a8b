//! What a running job is given: its place, the other members, and a way to report.

use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use covigil_wire::{Endpoint, Role, Session, Stats};
use serde::Serialize;
use tokio::task::JoinSet;

use super::Engine;
use crate::console;
use crate::output::{Report, Sink};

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

/// The shared flags as they apply to one member. It derefs to that member's [`Place`].
pub struct Context {
    pub(super) job: &'static str,
    pub(super) place: Place,
    pub engine: Engine,
    pub key_bits: u32,
    pub insecure_keys: bool,
    pub sink: Sink,
    pub(super) progress: Box<dyn Fn(u64, u64)>,
    pub(super) started: Instant,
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
        self.sink.report(&WithStats { report, stats })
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
