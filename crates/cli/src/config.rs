//! Flags that come from the environment or from `--config FILE`.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use toml::{Table, Value};

/// Parses the process's arguments. Where `--config` is accepted, a flag that they lack is taken
/// from `COVIGIL_<FLAG>`, or else from the file.
pub fn parse(command: Command) -> Result<ArgMatches> {
    let mut arguments: Vec<OsString> = env::args_os().collect();
    let mut lenient = command.clone().ignore_errors(true);
    lenient.build();
    if let Ok(typed) = lenient.try_get_matches_from_mut(&arguments) {
        let (mut job, mut typed) = (&lenient, &typed);
        while let Some((name, inner)) = typed.subcommand() {
            (job, typed) = (job.find_subcommand(name).context("no such command")?, inner);
        }
        if job.get_arguments().any(|flag| flag.get_id() == "config") {
            arguments.extend(further_flags(job, typed)?);
        }
    }
    Ok(command.get_matches_from(arguments))
}

fn further_flags(job: &Command, typed: &ArgMatches) -> Result<Vec<OsString>> {
    let path = typed.get_one::<PathBuf>("config").cloned();
    let path = path.or_else(|| variable("config").map(PathBuf::from));
    let file: Table = path.as_deref().map(covigil_wire::load_toml).transpose()?.unwrap_or_default();
    let mut file: Table = file
        .into_iter()
        .map(|(key, value)| (key.to_lowercase().replace('_', "-"), value))
        .collect();
    let mut flags = Vec::new();
    for flag in job.get_arguments() {
        let Some(name) = flag.get_long().filter(|name| !["help", "version"].contains(name)) else {
            continue;
        };
        let filed = file.remove(name);
        if typed.value_source(flag.get_id().as_str()) != Some(ValueSource::CommandLine)
            && let Some(value) = variable(name).map(Value::String).or(filed)
        {
            spell(flag, name, value, &mut flags)?;
        }
    }
    // Without a job, its flags are unknown, and the parser is about to ask for one.
    if let (Some(key), Some(path), false) = (file.keys().next(), path, job.has_subcommands()) {
        bail!("{}: {} has no flag --{key}", path.display(), job.get_name());
    }
    Ok(flags)
}

fn variable(flag: &str) -> Option<String> {
    let name = format!("COVIGIL_{}", flag.to_uppercase().replace('-', "_"));
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn spell(flag: &Arg, name: &str, value: Value, flags: &mut Vec<OsString>) -> Result<()> {
    let text = match value {
        Value::Array(values) => {
            return values.into_iter().try_for_each(|value| spell(flag, name, value, flags));
        }
        Value::String(text) => text,
        Value::Datetime(time) => time.to_string(),
        other => other.to_string(),
    };
    if flag.get_action().takes_values() {
        flags.push(format!("--{name}={text}").into());
        return Ok(());
    }
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => flags.push(format!("--{name}").into()),
        "false" | "no" | "off" | "0" => {}
        _ => bail!("the setting {name} is true or false, not {text:?}"),
    }
    Ok(())
}
