//! `watch`: one pooled alarm bit for each stream and window.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use covigil_crypto::Prg;
use covigil_hmm::alarm::{Panel, RATES, verdicts};
use covigil_ingest::Lines;
use covigil_ingest::follow::Shape;
use covigil_ingest::logs::Format;
use covigil_wire::{Attendance, Endpoint, Role, Session, Settings};

use crate::detection::alerts::{AlertFlags, Alerts};
use crate::detection::backtest::Backtest;
use crate::detection::calibration::Calibration;
use crate::detection::daemon::{self, DaemonFlags};
use crate::detection::flags::{Watching, WatchingFlags};
use crate::detection::history::{self, History};
use crate::detection::thresholds::{Sensitivity, Thresholds};
use crate::job::{Context, Job};

#[derive(clap::Args)]
pub struct Watch {
    /// The file that `calibrate` wrote for this member
    #[arg(long, value_name = "FILE")]
    thresholds: Option<PathBuf>,
    /// Without --thresholds: how often a stream's window alarms while the model is quiet. Real
    /// traffic alarms more often
    #[arg(long, value_name = "RATE", default_value_t = 0.001)]
    false_alarm_rate: f64,
    #[command(flatten)]
    watching: WatchingFlags,
    #[command(flatten)]
    alerts: AlertFlags,
    #[command(flatten)]
    daemon: DaemonFlags,
}

pub struct Input {
    watching: Watching,
    sensitivity: Sensitivity,
    alerts: Alerts,
    /// `None` under `--follow`.
    finished: Option<(History, Thresholds)>,
}

impl Job for Watch {
    const HUB: Role = Role::Party1;
    type Input = Input;

    fn load(&self, cx: &Context) -> Result<Input> {
        let (watching, rate) = (self.watching.check(cx)?, self.false_alarm_rate);
        ensure!(
            RATES.contains(&rate),
            "--false-alarm-rate must be from {:e} to {}",
            RATES.start(),
            RATES.end()
        );
        let sensitivity = match &self.thresholds {
            Some(path) => Sensitivity::Calibrated(Calibration::read(path, &watching)?.into()),
            None => Sensitivity::FalseAlarmRate(rate),
        };
        let alerts = self.alerts.check(cx)?;
        if self.daemon.follow {
            self.daemon.check(cx)?;
            return Ok(Input { watching, sensitivity, alerts, finished: None });
        }
        let history = History::read(cx.input()?, &watching, cx.reports)?;
        let thresholds = Thresholds::new(&watching, &sensitivity, &history.shape)?;
        if cx.reports {
            sensitivity.warn_if_stale(cx.members, history.shape.streams.len());
            if let slots @ 1.. = history.leftover() {
                tracing::warn!("the last {slots} slot(s) do not fill a window, and are not tested");
            }
        }
        Ok(Input { watching, sensitivity, alerts, finished: Some((history, thresholds)) })
    }

    fn settings(&self, input: &Input, settings: &mut Settings) {
        settings.set("--follow", self.daemon.follow);
        self.watching.settings(&input.watching, settings);
        input.sensitivity.settings(settings);
        if let Some((history, _)) = &input.finished {
            history.settings(&input.watching, settings);
        }
    }

    fn look_ahead(&self, cx: &Context, input: &Input, settings: &mut Settings) -> Result<()> {
        let (Input { watching, sensitivity, finished: None, .. }, path) = (input, cx.input()?)
        else {
            return Ok(());
        };
        let slotting = &watching.slotting;
        slotting.settings(settings);
        // A pipe's lines are for the daemon to read.
        if path.is_file()
            && let Some(format) =
                Format::detect(&mut Lines::open(path)?, &slotting.options.columns)?
            && format != Format::Symbols
        {
            Thresholds::new(watching, sensitivity, &Shape::of_log(&slotting.layout, true))?;
        }
        Ok(())
    }

    async fn run(&self, cx: &Context, input: Input, endpoint: &Endpoint) -> Result<()> {
        let Some((history, mut thresholds)) = input.finished else {
            return daemon::run(
                &self.daemon,
                cx,
                input.watching,
                input.sensitivity,
                input.alerts,
                endpoint,
            )
            .await;
        };
        let threshold = (cx.role == Role::Party1).then(|| thresholds.pooled(cx.members));
        let protocol = async |session: &Session| {
            let panel = Panel::new(session, &thresholds.detector, Prg::from_os()).await?;
            session.end_setup();
            let mut shares = Vec::new();
            for slice in history::slices(history.count(), input.watching.window) {
                shares.extend(panel.judge(&history.symbols(slice.clone()), threshold).await?);
                cx.progress()(slice.end as u64, history.count() as u64);
            }
            Ok(verdicts::release(session, &shares, history.count()).await?)
        };
        let (pooled, stats) = cx.together(endpoint, protocol).await?;
        if !cx.reports {
            return Ok(());
        }
        cx.report(&Backtest::conclude(&history, pooled, &mut thresholds, &input.alerts)?, stats)
    }

    fn run_clear(&self, cx: &Context, mut inputs: Vec<Input>) -> Result<()> {
        let finished: Option<Vec<_>> =
            inputs.iter_mut().map(|input| input.finished.take()).collect();
        let finished = finished.context("a dry run reads finished files; leave out --follow")?;
        let (histories, mut thresholds): (Vec<_>, Vec<_>) = finished.into_iter().unzip();
        let (histories, thresholds) = (Vec::from_iter(&histories), &mut thresholds[0]);
        let threshold = thresholds.pooled(histories.len());
        let measures = history::measure(&thresholds.detector, &histories);
        let pooled = measures.map(|measures| threshold.is_exceeded(&measures)).collect();
        let backtest = Backtest::conclude(histories[0], pooled, thresholds, &inputs[0].alerts)?;
        cx.report(&backtest, cx.clear_stats())
    }

    fn attendance(&self) -> Attendance {
        match self.daemon.follow {
            true => Attendance::Whoever { grace: self.daemon.grace() },
            false => Attendance::Everyone,
        }
    }

    fn prepare_local(&self, cx: &Context, scratch: &Path) -> Result<Vec<OsString>> {
        match (self.daemon.follow, &self.daemon.state) {
            (true, None) => Ok(vec!["--state".into(), scratch.into()]),
            (true, Some(_)) => Ok(Vec::new()),
            (false, _) => self.watching.covering_flags(cx),
        }
    }
}
