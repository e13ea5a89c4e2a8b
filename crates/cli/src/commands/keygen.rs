//! `covigil keygen`: a member's key.

use std::path::PathBuf;

use anyhow::Result;
use covigil_wire::{Identity, Role};

use crate::output::print;

#[derive(clap::Args)]
pub struct Keygen {
    /// The member's name, as the others will see it
    #[arg(long, required_unless_present = "show")]
    name: Option<String>,
    /// party1, party2, server or org
    #[arg(long, required_unless_present = "show")]
    role: Option<Role>,
    /// Where to keep the secret key. An existing file is never overwritten
    #[arg(long, value_name = "FILE", required_unless_present = "show")]
    out: Option<PathBuf>,
    /// Print the public entry of an existing key instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "role", "out"])]
    show: Option<PathBuf>,
}

impl Keygen {
    pub fn run(self) -> Result<()> {
        let identity = match self {
            Keygen { show: Some(path), .. } => Identity::load(&path)?,
            Keygen { name: Some(name), role: Some(role), out: Some(out), .. } => {
                let identity = Identity::generate(&name, role)?;
                identity.save(&out)?;
                identity
            }
            _ => unreachable!("the parser requires one or the other"),
        };
        print(|out| out.write_all(identity.member().entry().as_bytes()))
    }
}
