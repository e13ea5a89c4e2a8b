//! Alarms: against sums over all paths, on shares against the clear, and what members see.

mod measures;
mod on_shares;
mod thresholds;
mod views;
mod world;
