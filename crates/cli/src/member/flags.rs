//! The flags that say who a member is, and where the hub is.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::Args;
use covigil_wire::{Consortium, Identity, Membership, Options};

use super::Participant;
use crate::duration::a_second_or_more;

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
    #[arg(long, global = true, value_name = "DURATION", value_parser = a_second_or_more)]
    wait: Option<Duration>,
    /// Count a member as lost after this long without a heartbeat
    #[arg(long, global = true, value_name = "DURATION", value_parser = a_second_or_more)]
    #[arg(default_value = "20s")]
    silence: Duration,
    /// A TOML file of further flags, as in `identity = "a.key"`. COVIGIL_IDENTITY and the like
    /// in the environment override it, and the command line overrides both
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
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
