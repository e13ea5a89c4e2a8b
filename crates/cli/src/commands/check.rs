//! `covigil check`: all that can be tried before a job, without sending anything secret.

use anyhow::Result;
use covigil_wire::{Endpoint, Member, Settings};

use crate::job::{Call, Job};
use crate::jobs::{Action, Jobs};
use crate::member::{MemberFlags, Participant};
use crate::output::print;

#[derive(clap::Args)]
#[command(subcommand_value_name = "JOB", subcommand_help_heading = "Jobs")]
pub struct Check {
    #[command(subcommand)]
    job: Option<Jobs>,
    /// Neither dial the hub nor try to listen
    #[arg(long, global = true)]
    offline: bool,
    #[command(flatten)]
    member: MemberFlags,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let participant = self.member.load()?;
        let Member { name, role, .. } = participant.membership.member();
        let members = participant.membership.consortium().members().len();
        pass("key", &format!("{name} is {role} in a consortium of {members}"))?;
        let trial = Trial { participant, is_offline: self.offline };
        match self.job {
            Some(job) => job.apply(trial),
            None => trial.connect(None),
        }
    }
}

struct Trial {
    participant: Participant,
    is_offline: bool,
}

impl Action for Trial {
    fn apply<J: Job>(self, name: &'static str, call: &Call<J>) -> Result<()> {
        let cx = call.context(name, self.participant.place(name, call)?)?;
        let (input, mut settings) = call.load(&cx)?;
        call.job.look_ahead(&cx, &input, &mut settings)?;
        pass("input", &format!("the files and flags suit {name}"))?;
        self.connect(Some(settings))
    }
}

impl Trial {
    fn connect(self, settings: Option<Settings>) -> Result<()> {
        if self.is_offline {
            return Ok(());
        }
        let Participant { membership, options, .. } = self.participant;
        let hub = membership.consortium().hub().name.clone();
        covigil_wire::block_on(async {
            let endpoint = Endpoint::open(membership, options).await?;
            if let Some(address) = endpoint.listening_on() {
                return pass("connection", &format!("{hub} can listen on {address}"));
            }
            endpoint.probe(None).await?;
            pass("connection", &format!("{hub} answers, and each knows the other's key"))?;
            if settings.is_some() {
                endpoint.probe(settings).await?;
                pass("settings", &format!("the same as at {hub}"))?;
            }
            Ok(())
        })
    }
}

fn pass(what: &str, finding: &str) -> Result<()> {
    print(|out| writeln!(out, "ok  {what:10}  {finding}"))
}
