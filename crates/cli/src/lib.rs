//! Private attack detection and classifier training between rival operators.

pub mod classifier;
