//! Hidden Markov models over several observers, and their engines.
//!
//! Observers see one hidden chain independently, so a slot's emission is the product of theirs.
//! Each algorithm is an [`engine::Task`], written once for every engine and role.

pub mod alarm;
mod batch;
mod chain;
mod decode;
pub mod engine;
mod format;
mod model;
mod observer;
mod plan;
mod progress;
mod recurrence;
mod scaled;
mod score;
mod settings;
mod train;

pub use decode::Decode;
pub use format::{Format, MAX_SCALE, Refusal};
pub use model::{MAX_STATES, MAX_SYMBOLS, Model};
pub use observer::{MISSING, Observer};
pub use score::{Score, log_likelihoods};
pub use settings::{Extent, Kind, Secrecy, Settings};
pub use train::{Row, Train, Trained};
