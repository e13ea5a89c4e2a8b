//! The sections of `covigil report`, as HTML with inline SVG and no script.

mod chart;
pub mod evaluation;
mod html;
pub mod model;
pub mod timeline;
pub mod tree;

pub use html::{Html, page};
