//! Drafting a schema from a member's own data.

mod classes;
mod column;
mod disclosure;
mod table;
mod vocabulary;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use covigil_ingest::mail;
use covigil_tree::Schema;
use covigil_tree::schema::{DEFAULT_BUCKETS, Features, Words};

use self::classes::Classes;

/// How to draft a schema.
#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Drafting a schema")]
pub struct DraftOptions {
    /// Tables: the column that holds the class, by name or by number from 1
    #[arg(long, value_name = "COLUMN")]
    pub label: Option<String>,
    /// Tables: columns that the tree must not use
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Tables: columns whose values are categories even where they look like numbers
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub categorical: Vec<String>,
    /// Tables: whether the first row names the columns [default: told from the first rows]
    #[arg(long, value_name = "yes|no", hide_possible_values = true)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub header: Option<bool>,
    /// Tables: the most even steps across a numeric column, besides the 1-2-5 grid [default: 20]
    #[arg(long, value_name = "N")]
    pub steps: Option<u16>,
    /// Mail: a file of agreed words, in place of hashed buckets
    #[arg(long, value_name = "FILE", conflicts_with = "label")]
    pub vocabulary: Option<PathBuf>,
    /// Classes to list even if this input has none of them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub classes: Vec<String>,
    /// Of two classes, the one to flag [default: the one not called ham, normal, benign or the like]
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    pub positive: Option<String>,
}

/// A schema, and what it gives away.
pub struct Draft {
    pub schema: Schema,
    /// The classes that were taken from the input.
    own_classes: Vec<String>,
}

/// One schema that fits all of `inputs`.
pub fn draft_schema(inputs: &[PathBuf], options: &DraftOptions) -> Result<Schema> {
    Ok(Draft::new(inputs, options)?.schema)
}

impl Draft {
    /// Folders are mail, and files are tables.
    pub fn new(inputs: &[PathBuf], options: &DraftOptions) -> Result<Self> {
        let mut classes = Classes::default();
        let features = match inputs.iter().find(|input| input.is_dir()) {
            Some(folder) => {
                let DraftOptions { label, ignore, categorical, .. } = options;
                ensure!(
                    label.is_none() && ignore.is_empty() && categorical.is_empty(),
                    "{} is a folder of mail, which has no columns; give a table as a file",
                    folder.display()
                );
                Features::Mail(draft_mail(inputs, options, &mut classes)?)
            }
            None => Features::Table(table::draft(inputs, options, &mut classes)?),
        };
        let own_classes = classes.names();
        let schema = Schema { classes: classes.finish(options)?, features };
        schema.validate().context("cannot draft a schema")?;
        Ok(Self { schema, own_classes })
    }
}

fn draft_mail(inputs: &[PathBuf], options: &DraftOptions, classes: &mut Classes) -> Result<Words> {
    for input in inputs {
        for file in mail::list(input)? {
            classes.add(super::mail::class_of(&file)?)?;
        }
    }
    match &options.vocabulary {
        Some(path) => vocabulary::read(path).map(Words::Vocabulary),
        None => Ok(Words::Buckets(DEFAULT_BUCKETS)),
    }
}
