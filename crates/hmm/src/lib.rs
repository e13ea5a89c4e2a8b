//! Hidden Markov models over several observers, and their engines.
//!
//! Observers see one hidden chain independently, so a slot's emission is the product of theirs.
//! Each algorithm is an [`engine::Task`], written once for every engine and role.

pub mod alarm;
mod chain;
mod decode;
pub mod engine;
mod format;
mod model;
mod plan;
mod recurrence;
mod scaled;
mod score;
mod train;
mod windows;

pub use decode::Decode;
pub use format::{Extent, Format, Kind, MAX_SCALE, Refusal, Secrecy, Settings};
pub use model::{MAX_STATES, MAX_SYMBOLS, Model, ModelError, PRESETS};
pub use score::{Score, log_likelihoods};
pub use train::{Row, Train, Trained};
pub use windows::{MISSING, Observer};
