//! `covigil init`: a whole consortium's files at once.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use covigil_wire::{Consortium, Identity, Role};

use crate::output::{OutFile, print};

#[derive(clap::Args)]
pub struct Init {
    /// The folder for consortium.toml and the keys
    dir: PathBuf,
    /// Where the hub listens
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7400")]
    address: String,
    /// party1,party2 and any orgs, or server and two or more orgs
    #[arg(long, value_delimiter = ',', default_value = "party1,party2")]
    roles: Vec<Role>,
}

impl Init {
    pub fn run(self) -> Result<()> {
        let Init { dir, address, roles } = self;
        let names = Role::default_names(&roles);
        let keys = names.iter().zip(roles).map(|(name, role)| Identity::generate(name, role));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        let members = keys.iter().map(|key| key.member().clone()).collect();
        let consortium = Consortium::new(&address, members)?;

        let mut paths: Vec<_> = names.iter().map(|name| dir.join(format!("{name}.key"))).collect();
        paths.push(dir.join("consortium.toml"));
        if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            bail!("{} already exists, and init overwrites nothing", path.display());
        }
        fs::create_dir_all(&dir).with_context(|| format!("cannot make {}", dir.display()))?;
        let mut saved = Vec::new();
        let mut save = || {
            for (key, path) in keys.iter().zip(&paths) {
                key.save(path)?;
                saved.push(path);
            }
            OutFile::at(&paths[keys.len()])?.write(|out| write!(out, "{consortium}"))
        };
        save().inspect_err(|_| saved.iter().for_each(|path| drop(fs::remove_file(path))))?;
        print(|out| paths.iter().try_for_each(|path| writeln!(out, "{}", path.display())))
    }
}
