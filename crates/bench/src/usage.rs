//! The time and memory that a command takes.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

pub struct Usage {
    pub seconds: f64,
    /// Of the largest process, among the command and those that it started.
    pub peak_megabytes: f64,
    pub printed: Vec<u8>,
}

/// Runs a command that must succeed.
pub fn measure(command: &mut Command) -> Result<Usage> {
    // On Linux a child starts with its parent's peak, and this resets ours.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let (started, complaints) = (Instant::now(), tempfile::NamedTempFile::new()?);
    let printed = tempfile::NamedTempFile::new()?;
    command.stdin(Stdio::null()).stdout(printed.reopen()?).stderr(complaints.reopen()?);
    let (child, mut status) = (command.spawn()?.id() as libc::pid_t, 0);
    // SAFETY: all zeros are a valid `rusage`, and both pointers outlive the call.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child, &mut status, 0, &mut usage), usage)
    };
    ensure!(
        waited == child && status == 0,
        "{command:?} failed: {}",
        std::fs::read_to_string(&complaints)?
    );
    Ok(Usage {
        seconds: started.elapsed().as_secs_f64(),
        peak_megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6,
        printed: std::fs::read(&printed)?,
    })
}
