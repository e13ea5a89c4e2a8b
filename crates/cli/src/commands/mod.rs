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
mod predict;
mod report;
mod schema;
mod show;
mod symbols;

commands! {
    /// Run a job on this machine, with one process and one --input per member
    Local(crate::local::Local),
    /// Turn a log into a symbols file: one row per stream and slot of time
    Symbols(symbols::Symbols),
    /// Draft a schema from your own table or mail, and say what it shows of them
    Schema(schema::Schema),
    /// Classify rows or messages with a tree, and measure it where their classes are known
    Predict(predict::Predict),
    /// Print a tree as rules, or as a Graphviz graph
    Show(show::Show),
    /// Draw a tree, a model, or the result of score or watch, as one HTML page
    Report(report::Report),
    /// Make a member's secret key, and print its public entry for the consortium file
    Keygen(keygen::Keygen),
    /// Make a consortium file and every member's key, for trials on one machine
    Init(init::Init),
    /// Test a member's key, connection and, given a job, its input and settings
    Check(check::Check),
    /// Write man pages and shell completions for all five programs
    Manuals(manuals::Manuals),
}
