//! The jobs that members run together.

use anyhow::Result;
use covigil_wire::Role;

use crate::analysis::OnSymbols;
use crate::job::{Call, Job};

/// Something done with whichever job was chosen.
pub trait Action {
    fn apply<J: Job>(self, name: &'static str, call: &Call<J>) -> Result<()>;
}

macro_rules! jobs {
    ($($(#[$help:meta])* $name:literal => $variant:ident($job:ty),)*) => {
        #[derive(clap::Subcommand)]
        pub enum Jobs {
            $($(#[$help])* #[command(name = $name)] $variant(Box<Call<$job>>),)*
        }

        impl Jobs {
            /// Each job's name, and the role of its hub.
            pub const HUBS: &[(&str, Role)] = &[$(($name, <$job>::HUB),)*];

            pub fn apply(&self, action: impl Action) -> Result<()> {
                match self {
                    $(Jobs::$variant(call) => action.apply($name, call),)*
                }
            }
        }
    };
}

mod calibrate;
mod decode;
mod ping;
mod score;
mod train;
mod tree;
mod watch;

jobs! {
    /// Give the log-likelihood of all members' symbols under a model, by stream and window
    "score" => Score(OnSymbols<score::Score>),
    /// Train a model on all members' symbols, and reveal only the final one
    "train" => Train(OnSymbols<train::Train>),
    /// Give the most likely path of states. This reveals a lot about the other members' slots
    "decode" => Decode(OnSymbols<decode::Decode>),
    /// Raise alarms on everyone's logs, releasing one bit per stream and window. A back-test on
    /// finished files, and a daemon with --follow
    "watch" => Watch(watch::Watch),
    /// Find the thresholds at which the members' history raises a given number of alarms a day
    "calibrate" => Calibrate(calibrate::Calibrate),
    /// Grow a decision tree, or boosted trees, on the rows of all members
    "tree" => Tree(tree::Tree),
    /// Measure the round trip and the bandwidth between party1 and the others, using no data
    "ping" => Ping(ping::Ping),
}
