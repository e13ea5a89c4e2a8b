//! Where the programs, the data and the plots are.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use covigil_wire::Stats;
use serde_json::Value;
use tempfile::TempDir;

use crate::plot::Plot;

#[derive(clap::Args)]
pub struct Bench {
    /// The folder of public data sets
    #[arg(long, global = true, env = "COVIGIL_DATA", default_value = "../shared/data")]
    data: PathBuf,
    /// Write SVG plots into this folder
    #[arg(long, global = true, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// The folder of the five programs [default: this program's]
    #[arg(long, global = true, value_name = "DIR")]
    programs: Option<PathBuf>,
}

impl Bench {
    /// The absolute path of a file of public data.
    pub fn data(&self, name: &str) -> Result<PathBuf> {
        let path = self.data.join(name);
        path.canonicalize().with_context(|| format!("cannot find {}; set --data", path.display()))
    }

    /// A folder that is removed when the value is dropped.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::Builder::new().prefix("covigil-bench-").tempdir()?)
    }

    pub fn program(&self, name: &str) -> Result<Command> {
        let path = match &self.programs {
            Some(folder) => folder.join(name),
            None => env::current_exe()?.with_file_name(name),
        };
        let missing = || format!("cannot find {}; build the covigil package", path.display());
        Ok(Command::new(path.canonicalize().with_context(missing)?))
    }

    /// Runs `covigil ARGUMENTS --json` in `folder`, and returns the document.
    pub fn covigil(
        &self,
        folder: &Path,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<Value> {
        let mut command = self.program("covigil")?;
        let printed = run(command.current_dir(folder).args(arguments).arg("--json"))?;
        Ok(serde_json::from_slice(&printed)?)
    }

    /// Writes `NAME.svg`, if plots were asked for.
    pub fn save(&self, name: &str, plot: &Plot) -> Result<()> {
        let Some(folder) = &self.plots else { return Ok(()) };
        fs::create_dir_all(folder)?;
        let path = folder.join(format!("{name}.svg"));
        fs::write(&path, plot.to_string()).with_context(|| format!("cannot write {path:?}"))
    }
}

/// The standard output of a command that must succeed.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {complaint}");
    Ok(output.stdout)
}

/// The cost that a job's document reports.
pub fn stats(document: &Value) -> Result<Stats> {
    Ok(serde_json::from_value(document["stats"].clone())?)
}
