//! Scratch folders, processes, consortia and a faulty network.

mod group;
mod json;
mod process;
mod relay;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use group::Group;
pub use json::{assert_close, is_close};
pub use process::{Outcome, Process};
pub use relay::{Fault, Relay};

/// Only a hang takes this long, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// Waits until `found` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(3));
    }
}

/// A path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn binaries() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_covigil")).parent().unwrap()
}

/// A temporary folder in which commands run, so that they can name files by short paths.
#[derive(Clone)]
pub struct Scratch(Arc<tempfile::TempDir>);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap().into())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names directly inside, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is one of the five programs and its arguments, split at white space.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(binaries().join(words.next().unwrap()));
        command.args(words).current_dir(self.0.path());
        command
    }

    pub fn spawn(&self, line: &str) -> Process {
        Process::spawn(&mut self.command(line))
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.spawn(line).wait()
    }

    /// Runs a shell script, with the five programs on its path.
    pub fn shell(&self, script: &str) -> Outcome {
        self.spawn_shell(script).wait()
    }

    pub fn spawn_shell(&self, script: &str) -> Process {
        let path = format!("{}:{}", binaries().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        shell.args(["-euo", "pipefail", "-c", script]).env("PATH", path).current_dir(self.0.path());
        Process::spawn(&mut shell)
    }
}
