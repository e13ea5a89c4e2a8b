//! Alarms: whether a window of everyone's symbols looks like an attack.
//!
//! A window alarms if its evidence or its breadth is above a public [`Threshold`]. A [`Detector`]
//! measures both in the clear, for a member's own symbols and for dry runs. A [`Panel`] does the
//! same on shares, and opens only [`verdicts`] or a calibrated threshold.

mod calibrate;
mod detector;
mod panel;
mod quiet;
mod simulate;
mod threshold;
pub mod verdicts;

pub use detector::{Detector, MAX_WINDOW, Measures};
pub use panel::{Panel, SharedMeasures};
pub use quiet::Unusable;
pub use simulate::RATES;
pub use threshold::Threshold;
