//! From finished logs to tallies, as the flags ask.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use covigil_ingest::logs::{Format, Options, Reading};
use covigil_ingest::slots::{Extent, Layout, Tallies};
use covigil_ingest::{Lines, time};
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

    /// The flags that fix a log's streams, slots and symbols. `watch` stores these.
    pub fn settings(&self, settings: &mut Settings) {
        let layout = &self.layout;
        settings.set("--from", time::format(layout.origin)).set("--slot", layout.slot_seconds);
        settings.set("--buckets", layout.stream_count());
        settings.set("--hash-key", self.hash_key.as_deref().unwrap_or("none"));
        settings.set("--edges", format_args!("{:?}", layout.edges));
    }

    /// A file that is older than the range asked for has more likely lost its date in a copy.
    fn options_for(&self, log: &Path) -> Options {
        let written = time::modified(log).filter(|&time| Some(time) >= self.from.or(self.to));
        Options { year: self.options.year.written_by(written), ..self.options.clone() }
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

    /// The `--from` and `--to` whose whole windows cover all of `logs`, where they were not given.
    /// Only for `covigil local`, where one person holds every log.
    pub fn covering_flags(&self, logs: &[PathBuf], window: u32) -> Result<Vec<OsString>> {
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
        let from = self.from.unwrap_or(self.layout.time_of(self.layout.slot_of(first)));
        let length = self.layout.slot_seconds * i64::from(window);
        let to = from + ((last - from).max(0) / length + 1) * length;
        let bounds = [("from", self.from, from), ("to", self.to, to)];
        let missing = bounds.into_iter().filter(|(_, given, _)| given.is_none());
        Ok(missing.map(|(flag, _, at)| format!("--{flag}={}", time::format(at)).into()).collect())
    }
}
