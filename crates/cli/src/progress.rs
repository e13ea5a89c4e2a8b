//! How far a long job has come: a bar on a terminal, otherwise a line now and then.

use std::cell::Cell;
use std::io::{IsTerminal, Write, stderr};
use std::time::{Duration, Instant};

use crate::console::clear_line;
use crate::local::{self, Note};

const BAR_WIDTH: usize = 30;

pub struct Progress {
    label: &'static str,
    started: Instant,
    due: Cell<Instant>,
}

impl Progress {
    /// Shows nothing for a job that ends within a second.
    pub fn new(label: &'static str) -> Progress {
        let started = Instant::now();
        Progress { label, started, due: Cell::new(started + Duration::from_secs(1)) }
    }

    pub fn show(&self, done: u64, total: u64) {
        let now = Instant::now();
        if now < self.due.get() || !tracing::enabled!(tracing::Level::INFO) {
            return;
        }
        self.due.set(now + Duration::from_millis(100));
        let share = (done as f64 / total.max(1) as f64).min(1.0);
        let (label, percent) = (self.label, (100.0 * share) as u32);
        let seconds = (now - self.started).as_secs();
        if local::seat().is_some() {
            Note::Progress { done, total }.send();
        } else if stderr().is_terminal() {
            let bar = "=".repeat((share * BAR_WIDTH as f64) as usize);
            let line = format!("{label} [{bar:BAR_WIDTH$}] {percent}% after {seconds} s");
            let _ = write!(stderr(), "{}{line}", clear_line());
        } else {
            self.due.set(now + Duration::from_secs(10));
            tracing::info!("{label}: {percent}% after {seconds} s");
        }
    }
}
