//! What the state folder holds. These are a stored format: see the manifest's version.

use covigil_ingest::slots::Window;
use serde::{Deserialize, Serialize};

use super::store::Stored;

/// The pooled results that are kept for members who were away: three months' at the defaults.
pub const KEPT_OUTCOMES: i64 = 4096;

impl Stored for covigil_ingest::follow::Sealer {
    const NAME: &str = "reading";
}

/// This member's symbols in a window that is not yet reported.
#[derive(Serialize, Deserialize)]
pub struct Sealed {
    pub window: Window,
    /// The streams that failed this member's own test.
    pub own_alarms: Vec<u32>,
}

impl Stored for Sealed {
    const NAME: &str = "window";
}

/// What the pair released about a window.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    /// The streams that alarmed, in order.
    pub alarms: Vec<u32>,
    pub absent: Vec<String>,
}

impl Stored for Outcome {
    const NAME: &str = "outcome";
}

/// A computing member's share of the last window's verdicts. It is stored before it is opened, so
/// that after a crash the same verdicts are opened again, and no new ones computed.
#[derive(Serialize, Deserialize)]
pub struct Held {
    pub mark: Mark,
    pub shares: Vec<u8>,
    pub absent: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub window: i64,
    pub run: [u8; 32],
}

impl Stored for Held {
    const NAME: &str = "share";
}
