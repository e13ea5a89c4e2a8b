//! Between a member's files and the tree crate: schemas, rows, predictions and trees in words.

mod bucket_names;
mod classify;
mod draft;
mod graphviz;
mod mail;
mod measures;
mod positional;
mod rules;
mod table;
mod wording;

use std::path::Path;

use anyhow::{Context, Result};
pub use bucket_names::BucketNames;
pub use classify::{Classified, Item, Prediction, Threshold};
use covigil_ingest::{printable, text};
use covigil_tree::schema::Features;
use covigil_tree::{Model, Rows, Schema};
pub use draft::{Draft, DraftOptions, draft_schema};
pub use graphviz::graphviz;
pub use measures::Measures;
pub use rules::rules;
use tracing::warn;
pub use wording::{Worded, boosting_note};

/// Some ten million nodes, which would take days to grow.
const MAX_TREE_BYTES: usize = 1 << 30;

/// Reads and checks a schema file.
pub fn read_schema(path: &Path) -> Result<Schema> {
    let invalid = || format!("{} is not a valid schema", text::name(path));
    let schema = Schema::from_json(&text::read_document(path)?).with_context(invalid)?;
    if let Features::Mail(words) = &schema.features {
        mail::check_vocabulary(words).with_context(invalid)?;
    }
    Ok(schema)
}

/// Reads and checks a tree file.
pub fn read_tree(path: &Path) -> Result<Model> {
    Model::from_json(&text::read_up_to(MAX_TREE_BYTES, path)?)
        .with_context(|| format!("{} is not a valid tree", text::name(path)))
}

/// A member's labelled table or mail, for training.
pub fn load_rows(schema: &Schema, input: &Path) -> Result<Rows> {
    let rows = match &schema.features {
        Features::Table(columns) => table::load(schema, columns, input)?,
        Features::Mail(words) => mail::load(schema, words, input)?,
    };
    if rows.is_empty() {
        warn!("{} holds nothing to learn from", text::name(input));
    }
    Ok(rows)
}

/// A few of `names`, quoted, for a message.
fn some_of<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 8;
    let mut names = names.into_iter().map(|name| covigil_ingest::quoted(name.as_ref()));
    let shown = names.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn not_a_class(name: &str, schema: &Schema) -> String {
    let (name, classes) = (covigil_ingest::quoted(name), some_of(&schema.classes));
    format!("{name} is not among the schema's classes, which are {classes}")
}
