//! The addresses to block, as a file that nftables can load.

use std::collections::BTreeMap;
use std::io;

use covigil_ingest::logs::Source;
use serde::{Deserialize, Serialize};

/// The most addresses on the list. A flood of forged sources must not fill the memory.
const MAX_BLOCKED: usize = 1 << 20;

/// Each address, and when it leaves the list.
#[derive(Default, Serialize, Deserialize)]
pub struct BlockList {
    until: BTreeMap<Source, i64>,
}

impl BlockList {
    /// Returns false if the list is full.
    pub fn add(&mut self, source: Source, until: i64) -> bool {
        let has_room = self.until.len() < MAX_BLOCKED || self.until.contains_key(&source);
        if has_room {
            let known = self.until.entry(source).or_insert(until);
            *known = until.max(*known);
        }
        has_room
    }

    pub fn retain(&mut self, keep: impl Fn(Source, i64) -> bool) {
        self.until.retain(|&source, &mut until| keep(source, until));
    }

    /// Loading the file replaces the two sets in one step, and leaves the table's rules alone.
    pub fn write_nftables(&self, out: &mut dyn io::Write) -> io::Result<()> {
        writeln!(out, "# Written by covigil watch. Load it with: nft -f FILE")?;
        writeln!(out, "add table inet covigil")?;
        for (set, kind, is_ipv4) in
            [("blocked4", "ipv4_addr;", true), ("blocked6", "ipv6_addr; flags interval;", false)]
        {
            writeln!(out, "add set inet covigil {set} {{ type {kind} }}")?;
            writeln!(out, "flush set inet covigil {set}")?;
            let mut sources =
                self.until.keys().filter(|source| source.address().is_ipv4() == is_ipv4).peekable();
            // nft refuses an empty list of elements.
            if sources.peek().is_some() {
                writeln!(out, "add element inet covigil {set} {{")?;
                sources.try_for_each(|source| writeln!(out, "  {source},"))?;
                writeln!(out, "}}")?;
            }
        }
        Ok(())
    }
}
