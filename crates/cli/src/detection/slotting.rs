//! From finished logs to tallies, as the flags ask.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use covigil_ingest::Lines;
use covigil_ingest::logs::{Format, Options, Reading, Year};
use covigil_ingest::slots::{Extent, Layout, Tallies};
use covigil_ingest::time::{self};
use covigil_wire::Settings;

#[derive(Clone)]
pub struct Slotting {
    pub options: Options,
    pub layout: Layout,
    /// The digest of the key, if sources are hashed.
    pub hash_key: Option<String>,
    pub from: Option<i64>,
    pub to: Option<i64>,
}

impl Slotting {
    pub fn extent(&self, window: u32) -> Extent {
        Extent { window, end: self.to.map(|to| self.layout.slot_of(to - 1) + 1) }
    }

    /// The settings that logs have and symbols files do not.
    pub fn settings(&self, settings: &mut Settings) {
        settings.set("--hash-key", self.hash_key.as_deref().unwrap_or("none"));
        settings.set("--edges", format_args!("{:?}", self.layout.edges));
    }

    /// Failing `--from` and `--to`, a log's year is that in which it was last written.
    fn options_for(&self, log: &Path) -> Options {
        let year = self.options.year.or_else(|| time::modified(log).map(Year::until));
        Options { year, ..self.options.clone() }
    }

    /// Tallies the finished log at `path`, which `lines` has open, and warns of what is odd in it.
    pub fn tally(
        &self,
        path: &Path,
        lines: Lines,
        window: u32,
        keeps_sources: bool,
    ) -> Result<Tallies> {
        let (name, options) = (lines.name().to_owned(), self.options_for(path));
        let tallies =
            Tallies::read(lines, &options, &self.layout, self.extent(window), keeps_sources)?;
        if let Some((count, first)) = &tallies.reading.unreadable {
            tracing::warn!("skipped {count} unreadable line(s); the first is {first}");
        }
        let (first, last) = tallies.reading.span;
        // The log's own times are a secret.
        if self.from.is_some_and(|from| last < from) {
            tracing::warn!("all of {name} lies before --from");
        } else if self.to.is_some_and(|to| to <= first) {
            tracing::warn!("all of {name} lies after --to");
        }
        Ok(tallies)
    }

    /// The `--from` and `--to` that cover all of `logs`, where they were not given. Only for
    /// `covigil local`, where one person holds every log.
    pub fn covering_flags(&self, logs: &[PathBuf]) -> Result<Vec<OsString>> {
        let (mut first, mut last) = (i64::MAX, i64::MIN);
        if self.from.and(self.to).is_some()
            || logs.is_empty()
            || !logs.iter().all(|log| log.is_file())
        {
            return Ok(Vec::new());
        }
        for log in logs {
            let mut lines = Lines::open(log)?;
            if Format::detect(&mut lines, &self.options.columns)? == Some(Format::Symbols) {
                return Ok(Vec::new());
            }
            let span = Reading::of(lines, &self.options_for(log), drop)?.span;
            (first, last) = (first.min(span.0), last.max(span.1));
        }
        let layout = &self.layout;
        let bounds =
            [("from", self.from, layout.slot_of(first)), ("to", self.to, layout.slot_of(last) + 1)];
        let missing = bounds.into_iter().filter(|(_, given, _)| given.is_none());
        Ok(missing
            .map(|(flag, _, slot)| {
                format!("--{flag}={}", time::format(layout.time_of(slot))).into()
            })
            .collect())
    }
}
