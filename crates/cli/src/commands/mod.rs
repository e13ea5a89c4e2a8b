//! The commands of `covigil`.

use clap::CommandFactory;

macro_rules! commands {
    ($($(#[$help:meta])* $variant:ident($command:ty),)*) => {
        /// Detect attacks and learn classifiers with other operators, who never see your data
        #[derive(clap::Parser)]
        #[command(name = "covigil", version)]
        pub enum Command {
            $($(#[$help])* $variant(Box<$command>),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Command::$variant(command) => command.run(),)*
                }
            }
        }
    };
}

pub fn command() -> clap::Command {
    Command::command().arg(crate::console::level_flag())
}

mod check;
mod init;
mod keygen;
mod manuals;
mod symbols;

commands! {
    /// Run a job on this machine, with one process and one --input per member
    Local(crate::local::Local),
    /// Turn a log into a symbols file: one row per stream and slot of time
    Symbols(symbols::Symbols),
    /// Make a member's secret key, and print its public entry for the consortium file
    Keygen(keygen::Keygen),
    /// Make a consortium file and every member's key, for trials on one machine
    Init(init::Init),
    /// Test a member's key, connection and, given a job, its input and settings
    Check(check::Check),
    /// Write man pages and shell completions for all five programs
    Manuals(manuals::Manuals),
}
