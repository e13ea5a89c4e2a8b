//! Decision trees over pooled rows, and their engines.

pub mod encode;
pub mod engine;
pub mod evaluate;
pub mod grid;
pub mod grow;
pub mod model;
mod names;
pub mod predict;
pub mod rows;
pub mod schema;

pub use model::{Model, Node, Trees};
pub use names::Names;
pub use predict::Predictor;
pub use rows::Rows;
pub use schema::{Schema, Test};
