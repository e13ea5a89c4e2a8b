//! Where results go: standard output, or a file.

mod file;

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

pub use self::file::OutFile;

/// A result. Its serialised form is what `--json` prints.
pub trait Report: Serialize {
    /// The result for people.
    fn table(&self, out: &mut dyn Write) -> io::Result<()>;

    /// What `--out` holds, if that is not simply what would be printed.
    fn file(&self) -> Option<String> {
        None
    }
}

#[derive(Clone, clap::Args)]
pub struct Output {
    /// Print one JSON document instead of a table
    #[arg(long)]
    pub json: bool,
    /// Write the result to this file, whole or not at all
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Output {
    /// Call this before the work, so that a result is not computed only to be lost.
    pub fn open(&self) -> Result<Sink> {
        Ok(Sink { json: self.json, out: OutFile::reserve(self.out.as_deref())? })
    }
}

pub struct Sink {
    pub json: bool,
    pub out: Option<OutFile>,
}

impl Sink {
    pub fn report(&self, report: &impl Report) -> Result<()> {
        let render = |out: &mut dyn Write| match self.json {
            true => write_json_line(out, report),
            false => report.table(out),
        };
        let Some(out) = &self.out else { return print(render) };
        match report.file() {
            Some(text) => out.write(|out| out.write_all(text.as_bytes())).and(print(render)),
            None => out.write(render),
        }
    }
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let _ = write!(io::stderr(), "{}", crate::console::clear_line());
    match buffered(io::stdout().lock(), write) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Writes to `out`, or without one to standard output.
pub fn write(
    out: Option<OutFile>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    match out {
        Some(out) => out.write(write),
        None => print(write),
    }
}

pub fn write_text(out: Option<OutFile>, text: &str) -> Result<()> {
    write(out, |out| out.write_all(text.as_bytes()))
}

pub fn write_json_line(out: &mut dyn io::Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// The text of a JSON file that people may read.
pub fn indented_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results are plain data") + "\n"
}

fn buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    out.flush()
}
