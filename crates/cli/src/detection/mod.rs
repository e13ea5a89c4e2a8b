//! What `symbols`, `watch` and `calibrate` share: from a member's logs to its alerts.

pub mod alerts;
pub mod backtest;
pub mod block_list;
pub mod calibration;
pub mod daemon;
mod findings;
pub mod flags;
pub mod history;
pub mod log_flags;
mod slotting;
pub mod thresholds;
