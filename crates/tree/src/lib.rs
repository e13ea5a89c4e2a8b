//! Decision trees over pooled rows, and their engines.

pub mod encode;
pub mod engine;
pub mod evaluate;
mod format;
pub mod grid;
pub mod grow;
pub mod model;
pub mod predict;
pub mod rows;
pub mod schema;

pub use format::FormatError;
pub use model::{Model, Node, Trees};
pub use predict::Predictor;
pub use rows::Rows;
pub use schema::{Schema, Test};
