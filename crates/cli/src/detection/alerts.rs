//! Where alarms are written, and whom they make a member block.

use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::Result;
use covigil_ingest::logs::{Networks, Source};

use super::block_list::BlockList;
use super::findings::Suspect;
use crate::duration::whole_seconds;
use crate::job::Context;
use crate::output::OutFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Alarms", about = None, long_about = None)]
pub struct AlertFlags {
    /// Write each alarm with this member's matching addresses here, as a line of JSON
    #[arg(long, value_name = "FILE")]
    alarms: Option<PathBuf>,
    /// Keep the addresses to block here, for `nft -f`. covigil itself changes no firewall
    #[arg(long, value_name = "FILE")]
    block_list: Option<PathBuf>,
    /// A file of addresses and networks that are never blocked
    #[arg(long, value_name = "FILE")]
    allow_list: Option<PathBuf>,
    /// Block only addresses with this many events in the window, and so spare a bystander's typo
    #[arg(long, value_name = "EVENTS", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    block_after: u32,
    /// With --follow, how long an address stays on the list after its last alarm
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = whole_seconds)]
    block_for: i64,
}

/// The flags, checked. Under `covigil local` only the member that reports has files.
pub struct Alerts {
    pub alarms: Option<OutFile>,
    block_list: Option<OutFile>,
    allowed: Networks,
    block_after: f64,
    pub block_for: i64,
    /// Whether a block list was asked for, even if another member writes it.
    pub is_blocking: bool,
}

impl AlertFlags {
    pub fn check(&self, cx: &Context) -> Result<Alerts> {
        let reserve =
            |path: &Option<PathBuf>| OutFile::reserve(path.as_deref().filter(|_| cx.reports));
        Ok(Alerts {
            alarms: reserve(&self.alarms)?,
            block_list: reserve(&self.block_list)?,
            allowed: self
                .allow_list
                .as_deref()
                .map(Networks::read)
                .transpose()?
                .unwrap_or_default(),
            block_after: self.block_after.into(),
            block_for: self.block_for,
            is_blocking: self.block_list.is_some(),
        })
    }
}

impl Alerts {
    pub fn is_allowed(&self, source: Source) -> bool {
        // The /64 of IPv6's loopback address starts at the unspecified one.
        let is_own = |address: IpAddr| address.is_loopback() || address.is_unspecified();
        is_own(source.address()) || self.allowed.overlaps(source)
    }

    /// Judges the sources of an alarming window, and puts the guilty on `list`.
    pub fn judge(
        &self,
        sources: impl IntoIterator<Item = (Source, f64)>,
        list: &mut BlockList,
        until: i64,
    ) -> Vec<Suspect> {
        let judge = |(address, count)| {
            let is_guilty = count >= self.block_after && !self.is_allowed(address);
            Suspect::new(address, count, is_guilty && list.add(address, until))
        };
        sources.into_iter().map(judge).collect()
    }

    pub fn write_block_list(&self, list: &BlockList) -> Result<()> {
        self.block_list.iter().try_for_each(|file| file.write(|out| list.write_nftables(out)))
    }
}
