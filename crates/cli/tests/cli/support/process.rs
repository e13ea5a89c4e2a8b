//! A running program, which never outlives its test.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use tempfile::NamedTempFile;

use super::eventually;

pub struct Process {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    /// Its standard input is a pipe: see [`stdin`](Self::stdin).
    pub fn spawn(command: &mut Command) -> Process {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = command.stdin(Stdio::piped()).process_group(0).spawn().unwrap();
        Process { child, stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdin(&mut self) -> std::process::ChildStdin {
        self.child.stdin.take().unwrap()
    }

    /// Sends a signal such as `libc::SIGKILL`, unless the process has been seen to end.
    pub fn signal(&mut self, signal: i32) {
        if self.is_running() {
            // SAFETY: `kill` touches no memory, and the child has not been waited for.
            unsafe { libc::kill(self.id() as i32, signal) };
        }
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// All that it has printed so far.
    pub fn stdout(&self) -> String {
        text(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        text(&self.stderr)
    }

    /// Waits until either stream holds `wanted`.
    #[track_caller]
    pub fn wait_for(&mut self, wanted: &str) {
        eventually(wanted, || {
            let was_running = self.is_running();
            let output = self.stdout() + &self.stderr();
            assert!(was_running || output.contains(wanted), "ended before {wanted:?}:\n{output}");
            output.contains(wanted).then_some(())
        });
    }

    #[track_caller]
    pub fn wait(mut self) -> Outcome {
        drop(self.child.stdin.take());
        let status = eventually("a process to end", || self.child.try_wait().unwrap());
        let outcome = Outcome { status, stdout: self.stdout(), stderr: self.stderr() };
        assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
        outcome
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.is_running() {
            // SAFETY: as in `signal`; the child leads a group of its own.
            unsafe { libc::kill(-(self.id() as i32), libc::SIGKILL) };
            let _ = self.child.wait();
            if std::thread::panicking() {
                eprintln!("process {} was still running:\n{}", self.id(), self.stderr());
            }
        }
    }
}

fn text(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}

#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert!(self.status.success(), "{}:\n{}{}", self.status, self.stdout, self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.ok()).unwrap()
    }

    /// The run must have failed, with `cause` in its message.
    #[track_caller]
    pub fn fails_with(&self, cause: &str) {
        let has_failed = self.status.code().is_some_and(|code| code != 0);
        assert!(has_failed && self.stderr.contains(cause), "expected {cause:?} in {self:#?}");
    }
}
