//! Decision trees over pooled rows, and their engines.
