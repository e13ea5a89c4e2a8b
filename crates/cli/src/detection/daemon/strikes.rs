//! An observer that fails in every computation and comes straight back must not stop the others.

use std::collections::BTreeMap;

use covigil_wire::{Error, Session};

use super::status::Status;

/// The sessions that one observer may end before a window is tried without it.
const ALLOWED: u32 = 3;

/// How often each observer has ended a session while one window was due.
#[derive(Default)]
pub struct Strikes {
    window: i64,
    by_observer: BTreeMap<String, u32>,
}

impl Strikes {
    /// Only `party1` has links to observers, so only it counts any.
    pub fn count(&mut self, error: &Error, session: &Session, status: &Status) {
        if std::mem::replace(&mut self.window, status.wanted()) != status.wanted() {
            self.by_observer.clear();
        }
        let mut observers = session.outer_links().iter().map(|link| link.peer());
        let culprit = observers.find(|&name| error.culprit() == Some(name));
        if let Some(name) = culprit.filter(|_| self.window < status.sealed.end) {
            let strikes = self.by_observer.entry(name.into()).or_default();
            *strikes += 1;
            if *strikes == ALLOWED {
                tracing::warn!("{name} keeps failing; going on without it for one window");
            }
        }
    }

    /// The observers to leave out of a session that starts now.
    pub fn left_out(&self, status: &Status) -> Vec<String> {
        let failing = self.by_observer.iter().filter(|(_, strikes)| **strikes >= ALLOWED);
        failing.filter(|_| self.window == status.wanted()).map(|(name, _)| name.clone()).collect()
    }
}
