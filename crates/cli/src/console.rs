//! Standard error: logs and the final error.

use std::fmt;
use std::io::{IsTerminal, Write, stderr};

use clap::{Arg, ArgMatches};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use crate::local::{self, Note};

pub fn level_flag() -> Arg {
    Arg::new("log_level")
        .long("log-level")
        .value_name("LEVEL")
        .value_parser(["error", "warn", "info", "debug", "trace"])
        .ignore_case(true)
        .default_value("info")
        .global(true)
        .display_order(1000)
        .help("How much to log to standard error")
}

pub fn start(matches: &ArgMatches) {
    let level = matches.get_one::<String>("log_level").and_then(|level| level.parse().ok());
    let level = level.unwrap_or(LevelFilter::INFO);
    let logs = tracing_subscriber::fmt().with_writer(stderr).log_internal_errors(false);
    logs.with_max_level(level).event_format(Plain { level }).init();
}

/// Reports `error`, and returns the exit code.
pub fn fail(error: &anyhow::Error) -> u8 {
    let message = format!("{error:#}");
    if local::seat().is_some() {
        let is_own = !error.chain().any(|cause| cause.is::<covigil_wire::Error>());
        Note::Failed { is_own, message }.send();
    } else {
        say(&format!("error: {message}"));
    }
    1
}

/// Writes a line, over the progress bar if there is one.
pub fn say(line: &str) {
    let _ = writeln!(stderr().lock(), "{}{line}", clear_line());
}

pub fn clear_line() -> &'static str {
    if stderr().is_terminal() { "\r\x1b[2K" } else { "" }
}

/// Lines for people. Whatever collects a daemon's log adds the time.
struct Plain {
    level: LevelFilter,
}

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let (level, seat) = (*event.metadata().level(), local::seat());
        let is_connection_news = level == Level::INFO
            && self.level == LevelFilter::INFO
            && event.metadata().target().starts_with("covigil_wire");
        if seat.is_some() && is_connection_news {
            return Ok(());
        }
        writer.write_str(clear_line())?;
        if let Some(seat) = seat {
            write!(writer, "{}: ", seat.name)?;
        }
        match level {
            Level::INFO => {}
            Level::WARN => writer.write_str("warning: ")?,
            other => write!(writer, "{}: ", other.as_str().to_lowercase())?,
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
