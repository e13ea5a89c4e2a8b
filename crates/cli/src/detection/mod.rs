//! What `symbols`, `watch` and `calibrate` share: from a member's logs to its alerts.

pub mod log_flags;
