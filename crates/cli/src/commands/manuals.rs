//! `covigil manuals`: man pages and shell completions, laid out as under `/usr/share`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap_complete::Shell;
use covigil_wire::Role;

#[derive(clap::Args)]
pub struct Manuals {
    /// The folder to fill, such as ~/.local/share
    dir: PathBuf,
}

const SHELLS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions"),
    (Shell::Zsh, "zsh/site-functions"),
    (Shell::Fish, "fish/vendor_completions.d"),
];

impl Manuals {
    pub fn run(self) -> Result<()> {
        let members = [Role::Party1, Role::Party2, Role::Server, Role::Org];
        let mut programs =
            members.map(crate::member::command).into_iter().chain([super::command()]);
        let written = programs.try_for_each(|program| self.write(program));
        written.with_context(|| format!("cannot write into {}", self.dir.display()))
    }

    fn write(&self, mut program: clap::Command) -> std::io::Result<()> {
        let folder = |name| fs::create_dir_all(self.dir.join(name)).map(|()| self.dir.join(name));
        clap_mangen::generate_to(program.clone(), folder("man/man1")?)?;
        let name = program.get_name().to_owned();
        for (shell, place) in SHELLS {
            clap_complete::generate_to(shell, &mut program, &name, folder(place)?)?;
        }
        Ok(())
    }
}
