//! The command line: `party1`, `party2`, `server`, `org` and `covigil`.
//!
//! A job that members run together implements `job::Job` and is listed in `jobs`. A command that
//! needs no network is listed in `commands`.

mod analysis;
pub mod classifier;
mod commands;
mod config;
mod console;
mod detection;
mod duration;
mod emission_flag;
mod input_settings;
mod job;
mod jobs;
mod local;
mod member;
mod model_flags;
mod output;
mod overwrite;
mod progress;
pub mod report;
mod stop;

use std::process::ExitCode;

use clap::FromArgMatches;
use covigil_wire::Role;

/// Protocols allocate and free large vectors every round, which the system's allocator would
/// hand back to the kernel and fault in again each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// Symbols pass from one crate to the other as they are.
const _: () = assert!(covigil_ingest::symbols::MISSING == covigil_hmm::MISSING);

/// The whole of `party1`, `party2`, `server` and `org`.
pub fn member_main(role: Role) -> ExitCode {
    run(member::command(role), |cli: member::Cli| cli.run(role))
}

/// The whole of `covigil`.
pub fn tool_main() -> ExitCode {
    run(commands::command(), commands::Command::run)
}

fn run<T: FromArgMatches>(
    command: clap::Command,
    main: impl FnOnce(T) -> anyhow::Result<()>,
) -> ExitCode {
    let outcome = config::parse(command).and_then(|matches| {
        console::start(&matches);
        overwrite::check(&matches)?;
        main(T::from_arg_matches(&matches)?)
    });
    outcome.map_or_else(|error| console::fail(&error).into(), |()| ExitCode::SUCCESS)
}
