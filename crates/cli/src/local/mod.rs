//! `covigil local`: a whole consortium on this machine.

mod note;
mod seat;
mod supervisor;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::FromArgMatches;
use covigil_wire::{MAX_ORGS, Role};
pub use note::Note;
pub use seat::seat;

use crate::commands::{self, Command};
use crate::job::{Call, Engine, Job, Place};
use crate::jobs::{Action, Jobs};

#[derive(clap::Args)]
#[command(subcommand_value_name = "JOB", subcommand_help_heading = "Jobs")]
pub struct Local {
    #[command(subcommand)]
    job: Jobs,
}

impl Local {
    pub fn run(self) -> Result<()> {
        match seat() {
            Some(seat) => self.job.apply(seat),
            None => self.job.apply(Launch),
        }
    }
}

/// Everyone's place, the hub's first. The first who holds data reports.
fn places<J: Job>(inputs: &[PathBuf]) -> Result<Vec<Place>> {
    let fixed: &[Role] =
        if J::HUB == Role::Server { &[Role::Server] } else { &[Role::Party1, Role::Party2] };
    let first_holder = usize::from(J::HUB == Role::Server);
    let members = first_holder + inputs.len().max(2);
    let most = fixed.len() + MAX_ORGS - first_holder;
    ensure!(
        inputs.len() != 1 && inputs.len() <= most,
        "give one --input for each of 2 to {most} members, not {}",
        inputs.len()
    );
    let roles: Vec<_> = (0..members).map(|at| *fixed.get(at).unwrap_or(&Role::Org)).collect();
    let place = |(index, name): (usize, String)| {
        let input = index.checked_sub(first_holder).and_then(|holder| inputs.get(holder));
        let (inputs, reports) = (input.into_iter().cloned().collect(), index == first_holder);
        let holder = index.saturating_sub(first_holder);
        Place {
            name,
            role: roles[index],
            members,
            inputs,
            identity: None,
            is_local: true,
            holder,
            reports,
        }
    };
    Ok(Role::default_names(&roles).into_iter().enumerate().map(place).collect())
}

struct Launch;

impl Action for Launch {
    fn apply<J: Job>(self, name: &'static str, call: &Call<J>) -> Result<()> {
        let places = places::<J>(&call.inputs)?;
        let cx = call.context(name, overall(&places, call))?;
        let scratch = tempfile::Builder::new().prefix("covigil-").permissions(private()).tempdir();
        let scratch = scratch.context("cannot make a temporary folder")?;
        let added = call.job.prepare_local(&cx, scratch.path())?;
        let arguments: Vec<OsString> = env::args_os().chain(added).collect();
        if call.engine != Engine::Clear {
            return covigil_wire::block_on(supervisor::run(name, &places, &arguments[1..]));
        }
        let matches = commands::command().try_get_matches_from(arguments)?;
        let Command::Local(local) = Command::from_arg_matches(&matches)? else {
            unreachable!("flags were added, but the command is the same");
        };
        local.job.apply(DryRun(places))
    }
}

fn private() -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(0o700)
}

/// The reporting member's place, with everyone's inputs.
fn overall<J: Job>(places: &[Place], call: &Call<J>) -> Place {
    let reporter = places.iter().find(|place| place.reports).expect("one member reports");
    Place { inputs: call.inputs.clone(), ..reporter.clone() }
}

/// The `clear` engine. It refuses whatever the handshake would.
struct DryRun(Vec<Place>);

impl Action for DryRun {
    fn apply<J: Job>(self, name: &'static str, call: &Call<J>) -> Result<()> {
        let overall = call.context(name, overall(&self.0, call))?;
        let (mut inputs, mut first) = (Vec::new(), None);
        for place in self.0.into_iter().filter(|place| place.role != Role::Server) {
            let cx = call.context(name, place)?;
            let (input, settings) = call.load(&cx)?;
            let (hub, agreed) = first.get_or_insert_with(|| (cx.name.clone(), settings.clone()));
            if let Some(differences) = agreed.differences(hub, &settings, &cx.name) {
                bail!("{hub} and {} disagree: {differences}", cx.name);
            }
            inputs.push(input);
        }
        call.job.run_clear(&overall, inputs)
    }
}
