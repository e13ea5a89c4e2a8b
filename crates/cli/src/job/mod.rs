//! What a job provides, and what it is given in return.

mod call;
mod context;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use clap::{Args, ValueEnum};
use covigil_wire::{Attendance, Endpoint, Role, Settings};

pub use self::call::Call;
pub use self::context::{Context, Place};

/// The flags of a job that members run together.
pub trait Job: Args {
    /// `Party1` or `Server`.
    const HUB: Role;
    /// All that one member has read.
    type Input;

    /// Reads and checks this member's files. Other members never see the text of an error.
    fn load(&self, cx: &Context) -> Result<Self::Input>;

    /// Adds the public settings that all members must share.
    fn settings(&self, input: &Self::Input, settings: &mut Settings);

    /// For `covigil check`: tries what `run` would find out only later, and adds its settings.
    fn look_ahead(&self, _cx: &Context, _input: &Self::Input, _: &mut Settings) -> Result<()> {
        Ok(())
    }

    async fn run(&self, cx: &Context, input: Self::Input, endpoint: &Endpoint) -> Result<()>;

    /// The dry run, on the inputs of all who hold data.
    fn run_clear(&self, cx: &Context, inputs: Vec<Self::Input>) -> Result<()>;

    fn attendance(&self) -> Attendance {
        Attendance::Everyone
    }

    /// Flags that `covigil local` adds for every member, such as a schema that it drafts into the
    /// private folder `scratch`. Here `cx.inputs` holds everyone's inputs.
    fn prepare_local(&self, _cx: &Context, _scratch: &Path) -> Result<Vec<OsString>> {
        Ok(Vec::new())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    /// Secret shares and oblivious transfer: the fastest
    Shares,
    /// The HMM paper's protocols, on Paillier encryption
    Paillier,
    /// The tree paper's protocol, which opens every candidate's pooled counts
    Elgamal,
    /// A dry run with no secrecy, under `covigil local` only
    Clear,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no engine is hidden").get_name())
    }
}
