//! Hidden Markov models over several observers, and their engines.

mod model;

pub use model::{MAX_STATES, MAX_SYMBOLS, Model, ModelError, PRESETS};
