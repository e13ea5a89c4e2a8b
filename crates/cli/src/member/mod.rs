//! The programs `party1`, `party2`, `server` and `org`.

mod flags;
mod participant;

use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser};
use covigil_wire::Role;

pub use self::flags::MemberFlags;
pub use self::participant::{Participant, take_part};
use crate::console;
use crate::jobs::Jobs;

#[derive(Parser)]
#[command(version, subcommand_value_name = "JOB", subcommand_help_heading = "Jobs")]
pub struct Cli {
    #[command(subcommand)]
    job: Jobs,
    #[command(flatten)]
    member: MemberFlags,
}

pub fn command(role: Role) -> clap::Command {
    let about = match role {
        Role::Party1 => "The member of the HMM pair that listens",
        Role::Party2 => "The member of the HMM pair that dials party1",
        Role::Server => "The member that listens while orgs grow a tree. It holds no data",
        Role::Org => "An observer beside the HMM pair, or a data holder of a tree",
    };
    let command = Cli::command().name(role.name()).about(about).arg(console::level_flag());
    let foreign = Jobs::HUBS.iter().filter(|&&(_, hub)| !serves(role, hub));
    foreign.fold(command, |command, (job, _)| command.mut_subcommand(job, |job| job.hide(true)))
}

fn serves(role: Role, hub: Role) -> bool {
    role == Role::Org || (role == Role::Server) == (hub == Role::Server)
}

impl Cli {
    pub fn run(self, role: Role) -> Result<()> {
        let participant = self.member.load()?;
        let member = participant.membership.member();
        ensure!(
            member.role == role,
            "this is the key of {}, whose role is {}, not {role}: check your key, or run `{1}`",
            member.name,
            member.role
        );
        self.job.apply(participant)
    }
}
