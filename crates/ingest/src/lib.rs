//! Logs to symbols; mail and tables to rows.

pub mod delimited;
mod display;
mod error;
pub mod follow;
mod lines;
pub mod logs;
pub mod mail;
mod missing;
mod number;
pub mod slots;
pub mod symbols;
pub mod table;
pub mod text;
pub mod time;

pub use delimited::Delimited;
pub use display::{printable, quoted};
pub use error::{Cause, Error, Result};
pub use lines::{Lines, MAX_LINE_BYTES};
pub use missing::is_missing;
pub use number::Numbers;
