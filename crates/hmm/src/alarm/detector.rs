//! The tests that a window faces.

use covigil_wire::Result;
use futures::FutureExt;

use super::quiet::{Unusable, entropy, without_alarm_states};
use crate::engine::{Clear, Engine, LogOf, Logs, over};
use crate::{Extent, Format, Kind, MISSING, Model, Observer, Secrecy, Settings, log_likelihoods};

/// The most slots in a window.
pub const MAX_WINDOW: usize = 4096;

/// A daemon has no end, so chances of failure are bounded over this many slots, which is more than
/// any file may hold.
const JOB_SLOTS: usize = 1 << 28;

/// The most that one member adds to a window's breadth, so that it cannot look like many.
pub(super) const BREADTH_CAP: u32 = 2;

/// What the tests find in one window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measures {
    /// In nats: the log of the likelihood ratio between the model and the quiet model. For a model
    /// with no alarm states, how much less likely the window is than usual. Infinite if the
    /// window cannot happen while all is quiet.
    pub evidence: f64,
    /// The sum over the members of their symbols in the window, each member's capped at 2. A
    /// member that is alone has no cap, and so sees a burst too short for the model's states.
    pub breadth: u32,
}

/// A model, and all else that the tests depend on.
pub struct Detector {
    model: Model,
    /// The model without its alarm states.
    pub(super) quiet: Model,
    /// Where there are none, the usual cost of one observation. Against a constant, missing slots
    /// would hide everything.
    entropy: Option<f64>,
    pub(super) window: usize,
    pub(super) has_counts: bool,
    clear: Format,
    pub(super) shared: Format,
}

impl Detector {
    /// `has_counts` says that symbols grow with counts of events, which breadth needs. `settings` has
    /// the most observers that can be present.
    pub fn new(
        model: &Model,
        window: usize,
        has_counts: bool,
        settings: Settings,
    ) -> Result<Self, Unusable> {
        let extent = Extent { longest: window, total: JOB_SLOTS };
        let format =
            |kind| Format::new(Settings { kind, ..settings }, model, Secrecy::None, extent);
        Ok(Self {
            model: model.clone(),
            quiet: without_alarm_states(model)?,
            entropy: model.alarm.is_empty().then(|| entropy(model, window)),
            window,
            has_counts,
            clear: format(Kind::Clear)?,
            shared: format(settings.kind)?,
        })
    }

    /// The slots in a window.
    pub fn window(&self) -> usize {
        self.window
    }

    /// Tests, in the clear, the windows that lie end to end in each observer's symbols.
    pub fn measure(&self, observers: &[&[u16]]) -> Vec<Measures> {
        // Nearly all windows of hashed sources hold no event, so one of them stands for all.
        let uneventful = vec![0; self.window];
        let mut distinct = vec![vec![&uneventful[..]]; observers.len()];
        let place = |start: usize| {
            let windows = || observers.iter().map(|symbols| &symbols[start..][..self.window]);
            if windows().all(|window| window == uneventful) {
                return 0;
            }
            distinct.iter_mut().zip(windows()).for_each(|(kept, window)| kept.push(window));
            distinct[0].len() - 1
        };
        let places: Vec<_> = (0..observers[0].len()).step_by(self.window).map(place).collect();
        let found = self.evidence(&Clear(&self.clear), &distinct).now_or_never();
        let (evidence, quiet) =
            found.and_then(Result::ok).expect("a dry run neither waits nor fails");
        let cap = if observers.len() > 1 { BREADTH_CAP } else { u32::MAX };
        let measures = |at: usize| Measures {
            evidence: if quiet[at] == f64::NEG_INFINITY { f64::INFINITY } else { evidence[at] },
            breadth: distinct.iter().map(|windows| self.volume(windows[at]).min(cap)).sum(),
        };
        let measures: Vec<_> = (0..quiet.len()).map(measures).collect();
        places.into_iter().map(|at| measures[at]).collect()
    }

    /// Each window's evidence, and its likelihood under the quiet model. Where that is zero, the
    /// evidence means nothing. `windows` has a list for each observer that this process holds.
    pub(super) async fn evidence<E: Engine>(
        &self,
        engine: &E,
        windows: &[Vec<&[u16]>],
    ) -> Result<(Vec<LogOf<E>>, Vec<LogOf<E>>)> {
        let under = async |model: &Model| {
            let emission = &model.emission;
            let observers: Vec<_> =
                windows.iter().map(|windows| Observer { emission, windows }).collect();
            log_likelihoods(engine, model, &observers, &|_, _| {}).await
        };
        let rival = match self.entropy {
            None => under(&self.model).await?,
            Some(entropy) => {
                let observed = |at: usize| {
                    let symbols = windows.iter().flat_map(|windows| windows[at]);
                    symbols.filter(|&&symbol| symbol != MISSING).count() as f64
                };
                let usual = (0..windows[0].len()).map(|at| -entropy * observed(at));
                engine.logs().pool(usual.collect()).await?
            }
        };
        let quiet = under(&self.quiet).await?;
        Ok((over(&rival, &quiet), quiet))
    }

    /// One member's part in a window's breadth, before the cap.
    pub(super) fn volume(&self, symbols: &[u16]) -> u32 {
        let levels =
            symbols.iter().filter(|&&symbol| symbol != MISSING).map(|&symbol| u32::from(symbol));
        if self.has_counts { levels.sum() } else { 0 }
    }
}
