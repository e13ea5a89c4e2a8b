//! `calibrate`: thresholds from the members' own history.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use anyhow::{Result, ensure};
use covigil_crypto::Prg;
use covigil_hmm::alarm::{Detector, Measures, Panel, Threshold};
use covigil_wire::stored::Version;
use covigil_wire::{Endpoint, Role, Session, Settings};
use serde::Serialize;

use crate::detection::calibration::Calibration;
use crate::detection::flags::{Watching, WatchingFlags};
use crate::detection::history::{self, History};
use crate::detection::thresholds;
use crate::job::{Context, Job};
use crate::output::{Report, indented_json};

const DAY: f64 = 86_400.0;

#[derive(clap::Args)]
pub struct Calibrate {
    /// Pooled alarms a day that the history may raise, over all streams. Each member's own test
    /// gets as many
    #[arg(long, value_name = "ALARMS", default_value_t = 10.0)]
    alarms_per_day: f64,
    #[command(flatten)]
    watching: WatchingFlags,
}

pub struct Input {
    watching: Watching,
    history: History,
    detector: Detector,
    /// The alarms that the whole history may raise.
    budget: u64,
}

impl Job for Calibrate {
    const HUB: Role = Role::Party1;
    type Input = Input;

    fn load(&self, cx: &Context) -> Result<Input> {
        let watching = self.watching.check(cx)?;
        let history = History::read(cx.input()?, &watching, false)?;
        let slot = history.shape.slot_seconds().unwrap_or(watching.slotting.layout.slot_seconds);
        let slots = (history.count() * watching.window) as f64 / history.shape.streams.len() as f64;
        let (days, rate) = (slots * slot as f64 / DAY, self.alarms_per_day);
        let budget = (days * rate + 1e-9) as u64;
        ensure!(
            budget >= 1,
            "{days:.3} days of whole windows are too few for --alarms-per-day {rate}"
        );
        ensure!(
            budget < history.count() as u64,
            "--alarms-per-day {rate} would let every window alarm: there are {:.0} a day",
            history.count() as f64 / days
        );
        Ok(Input {
            detector: watching.detector(history.shape.has_counts)?,
            watching,
            history,
            budget,
        })
    }

    fn settings(&self, input: &Input, settings: &mut Settings) {
        self.watching.settings(&input.watching, settings);
        input.history.settings(&input.watching, settings);
        settings.set("--alarms-per-day", self.alarms_per_day).set("alarms allowed", input.budget);
    }

    async fn run(&self, cx: &Context, input: Input, endpoint: &Endpoint) -> Result<()> {
        let Input { history, detector, budget, .. } = &input;
        let protocol = async |session: &Session| {
            let panel = Panel::new(session, detector, Prg::from_os()).await?;
            session.end_setup();
            let mut record = Vec::new();
            for slice in history::slices(history.count(), detector.window()) {
                record.push(panel.measure(&history.symbols(slice.clone())).await?);
                cx.progress()(slice.end as u64, history.count() as u64);
            }
            Ok(panel.calibrate(&record, *budget).await?)
        };
        let (pooled, stats) = cx.together(endpoint, protocol).await?;
        if cx.reports { cx.report(&self.report(cx, &input, pooled), stats) } else { Ok(()) }
    }

    fn run_clear(&self, cx: &Context, inputs: Vec<Input>) -> Result<()> {
        let histories: Vec<_> = inputs.iter().map(|input| &input.history).collect();
        let pooled = inputs[0].in_the_clear(&histories);
        cx.report(&self.report(cx, &inputs[0], pooled), cx.clear_stats())
    }

    fn prepare_local(&self, cx: &Context, _: &Path) -> Result<Vec<OsString>> {
        self.watching.covering_flags(cx)
    }
}

impl Input {
    fn in_the_clear(&self, histories: &[&History]) -> Threshold {
        let mut runs: Vec<(Measures, f64)> = Vec::new();
        for measures in history::measure(&self.detector, histories) {
            match runs.last_mut() {
                Some((last, count)) if *last == measures => *count += 1.0,
                _ => runs.push((measures, 1.0)),
            }
        }
        Threshold::calibrate(&runs, self.budget, self.history.shape.has_counts)
    }

    /// Whether a window alarms in which one observer has two slots of the lowest symbol but 0.
    fn alarms_on_typos(&self, threshold: Threshold, observers: usize) -> bool {
        let quiet = vec![0; self.watching.window];
        let typos: Vec<_> = (0..quiet.len()).map(|slot| u16::from(slot < 2)).collect();
        let mut windows = vec![&quiet[..]; observers];
        windows[0] = &typos;
        threshold.is_exceeded(&self.detector.measure(&windows)[0])
    }
}

impl Calibrate {
    fn report(&self, cx: &Context, input: &Input, pooled: Threshold) -> Calibrated {
        let thresholds = Calibration {
            format: Version,
            pooled,
            own: input.in_the_clear(&[&input.history]),
            alarms_per_day: self.alarms_per_day,
            members: cx.members,
            streams: input.history.shape.streams.len(),
            window: input.watching.window,
            slot_seconds: input.history.shape.slot_seconds(),
            edges: input.watching.edges(&input.history.shape).map(Vec::from),
            model: input.watching.model.clone(),
        };
        for (test, threshold, observers) in
            [("pooled", pooled, cx.members), ("own", thresholds.own, 1)]
        {
            if input.history.shape.has_counts && input.alarms_on_typos(threshold, observers) {
                tracing::warn!(
                    "two events at one member are enough for the {test} alarm, so a user who mistypes \
                     twice can be blocked; lower --alarms-per-day, or raise --block-after in watch"
                );
            }
        }
        Calibrated { thresholds }
    }
}

#[derive(Serialize)]
struct Calibrated {
    thresholds: Calibration,
}

impl Report for Calibrated {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        writeln!(out, "pooled alarm: {}", thresholds::describe(&self.thresholds.pooled))?;
        writeln!(out, "own alarm:    {}", thresholds::describe(&self.thresholds.own))
    }

    fn file(&self) -> Option<String> {
        Some(indented_json(&self.thresholds))
    }
}
