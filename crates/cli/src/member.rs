//! One member's side of a job: `party1`, `party2`, `server` and `org`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::{Args, CommandFactory, Parser};
use covigil_wire::{Consortium, Endpoint, Identity, Membership, Options, Role};

use crate::console;
use crate::job::{Call, Job, Place};
use crate::jobs::{Action, Jobs};

#[derive(Parser)]
#[command(version, subcommand_value_name = "JOB", subcommand_help_heading = "Jobs")]
pub struct Cli {
    #[command(subcommand)]
    job: Jobs,
    #[command(flatten)]
    member: MemberFlags,
}

/// These may stand before or after the job's name.
#[derive(Args)]
#[command(next_help_heading = "Member", about = None, long_about = None)]
pub struct MemberFlags {
    /// The public file that lists the members and the hub's address
    #[arg(long, global = true, value_name = "FILE")]
    consortium: Option<PathBuf>,
    /// This member's secret key, from `covigil keygen`
    #[arg(long, global = true, value_name = "FILE")]
    identity: Option<PathBuf>,
    /// At the hub: listen here instead of on the consortium file's address
    #[arg(long, global = true, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Elsewhere: dial this instead of the consortium file's address
    #[arg(long, global = true, value_name = "HOST:PORT")]
    connect: Option<String>,
    /// Give up if the members have not come together in this time [default: wait for ever]
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration)]
    wait: Option<Duration>,
    /// Count a member as lost after this long without a heartbeat
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration)]
    #[arg(default_value = "20s")]
    silence: Duration,
    /// A TOML file of further flags, as in `identity = "a.key"`. COVIGIL_IDENTITY and the like
    /// in the environment override it, and the command line overrides both
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().or_else(|| {
        text.parse::<jiff::SignedDuration>().ok().map(|duration| duration.as_secs_f64())
    });
    let seconds = seconds.filter(|seconds| (1.0..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a second or more, as in 20s, 5m or 1h")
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

impl MemberFlags {
    pub fn load(&self) -> Result<Participant> {
        let consortium = self.consortium.as_ref().context("give --consortium FILE")?;
        let identity = self.identity.as_ref().context("give --identity FILE, this member's key")?;
        let membership = Membership::new(Consortium::load(consortium)?, Identity::load(identity)?)?;
        let role = membership.member().role;
        let address = if role.is_hub() {
            ensure!(self.connect.is_none(), "{role} dials nobody: use --listen, not --connect");
            self.listen.clone()
        } else {
            ensure!(self.listen.is_none(), "{role} never listens: use --connect, not --listen");
            self.connect.clone()
        };
        let (silence, patience) = (self.silence, self.wait);
        Ok(Participant {
            membership,
            identity: self.identity.clone(),
            options: Options { address, silence, patience, ..Options::default() },
        })
    }
}

/// A member that knows who it is and where the hub is.
pub struct Participant {
    pub membership: Membership,
    pub options: Options,
    pub identity: Option<PathBuf>,
}

impl Participant {
    pub fn place<J: Job>(&self, job: &str, call: &Call<J>) -> Result<Place> {
        let (consortium, member) = (self.membership.consortium(), self.membership.member());
        ensure!(
            consortium.hub().role == J::HUB,
            "{job} needs a consortium around {}, and this one's hub is {}",
            J::HUB,
            consortium.hub().role
        );
        Ok(Place {
            name: member.name.clone(),
            role: member.role,
            members: consortium.members().len(),
            inputs: call.inputs.clone(),
            identity: self.identity.clone(),
            is_local: false,
            holder: 0,
            reports: true,
        })
    }

    pub async fn open(self, job: &impl Job) -> Result<Endpoint> {
        let options = Options { attendance: job.attendance(), ..self.options };
        Ok(Endpoint::open(self.membership, options).await?)
    }
}

impl Action for Participant {
    fn apply<J: Job>(self, name: &'static str, call: &Call<J>) -> Result<()> {
        let place = self.place(name, call)?;
        covigil_wire::block_on(async {
            take_part(name, call, place, self.open(&call.job).await?).await
        })
    }
}

pub async fn take_part<J: Job>(
    name: &'static str,
    call: &Call<J>,
    place: Place,
    endpoint: Endpoint,
) -> Result<()> {
    // `covigil local` stops the others by itself.
    let must_tell = !place.is_local;
    match call.context(name, place).and_then(|cx| Ok((call.load(&cx)?, cx))) {
        Ok(((input, settings), cx)) => {
            call.job.run(&cx, input, &endpoint.with_settings(settings)).await
        }
        Err(error) => {
            if must_tell {
                endpoint.withdraw("it cannot use its own files or flags; its log says why").await;
            }
            Err(error)
        }
    }
}
