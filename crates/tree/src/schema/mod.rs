//! What members agree on before they grow a tree, and the candidate tests that follow from it.

mod file;

use std::collections::HashSet;

use covigil_wire::require;
use covigil_wire::stored::Invalid;
use serde::{Deserialize, Serialize};

use self::file::{ColumnFile, SchemaFile};

/// The most candidate tests; a candidate's index fits 16 bits.
pub const MAX_CANDIDATES: usize = 1 << 16;
/// The most classes.
pub const MAX_CLASSES: usize = 256;
/// The longest name of a class, a column or a category.
pub const MAX_NAME_BYTES: usize = 500;
/// The buckets that mail's words hash into unless a schema says otherwise.
pub const DEFAULT_BUCKETS: usize = MAX_CANDIDATES;

/// The public description of everyone's rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SchemaFile", into = "SchemaFile")]
pub struct Schema {
    /// With two classes, the second is the positive one, such as spam.
    pub classes: Vec<String>,
    pub features: Features,
}

/// What a row consists of.
#[derive(Debug, Clone, PartialEq)]
pub enum Features {
    Table(Table),
    Mail(Words),
}

/// The columns of a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// The column that holds the class.
    pub label: String,
    pub columns: Vec<Column>,
    /// Columns that a file may have and the tree does not use.
    pub ignore: Vec<String>,
}

/// A column that tests may use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "ColumnFile", into = "ColumnFile")]
pub struct Column {
    pub name: String,
    pub values: Values,
    /// Whether "is missing" is a test. A missing value fails every other test.
    pub missing: bool,
}

/// The values that a column's tests tell apart.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// A number, tested against each of these ascending points.
    Cuts(Vec<f64>),
    /// One of `names`. With `others`, training also takes unlisted values, which fail every test.
    Categories { names: Vec<String>, others: bool },
}

/// How a message's words become buckets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Words {
    /// Words hash into this many buckets.
    Buckets(usize),
    /// Bucket `i` is word `i` of an agreed list.
    Vocabulary(Vec<String>),
}

/// A question that a row answers with yes or no.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a test has \"column\" with \"equals\" or \"at_most\", or has \"bucket\"")]
pub enum Test {
    /// `None` asks whether the value is missing.
    Equals {
        column: String,
        #[serde(deserialize_with = "Option::deserialize")]
        equals: Option<String>,
    },
    AtMost {
        column: String,
        at_most: f64,
    },
    /// Whether the message has a word in this bucket.
    Bucket {
        bucket: usize,
    },
}

impl Test {
    /// The column that it asks about; `None` for mail.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Equals { column, .. } | Self::AtMost { column, .. } => Some(column),
            Self::Bucket { .. } => None,
        }
    }
}

impl Schema {
    /// The number of [`Schema::candidates`].
    pub fn candidate_count(&self) -> usize {
        match &self.features {
            Features::Table(table) => table.columns.iter().map(Column::candidate_count).sum(),
            Features::Mail(Words::Buckets(count)) => *count,
            Features::Mail(Words::Vocabulary(words)) => words.len(),
        }
    }

    /// Every test that a node may use. Ties go to the first, so the order is part of the format.
    pub fn candidates(&self) -> Vec<Test> {
        match &self.features {
            Features::Table(table) => table.columns.iter().flat_map(Column::candidates).collect(),
            Features::Mail(_) => {
                (0..self.candidate_count()).map(|bucket| Test::Bucket { bucket }).collect()
            }
        }
    }

    /// Whether the candidates are hashed buckets, which are screened before growing.
    pub fn is_hashed(&self) -> bool {
        matches!(self.features, Features::Mail(Words::Buckets(_)))
    }

    /// Checks a schema that was built in code; parsing checks by itself.
    pub fn validate(&self) -> Result<(), Invalid> {
        let classes = self.classes.len();
        require!(
            (2..=MAX_CLASSES).contains(&classes),
            "a schema needs 2 to {MAX_CLASSES} classes, and this has {classes}"
        );
        distinct("class", &self.classes)?;
        match &self.features {
            Features::Table(table) => {
                let names = table.columns.iter().map(|column| &column.name);
                distinct("column", names.chain(&table.ignore).chain([&table.label]))?;
                table.columns.iter().try_for_each(Column::validate)?;
            }
            Features::Mail(Words::Vocabulary(words)) => distinct("word", words)?,
            Features::Mail(Words::Buckets(_)) => {}
        }
        let tests = self.candidate_count();
        require!(
            (1..=MAX_CANDIDATES).contains(&tests),
            "a schema must give 1 to {MAX_CANDIDATES} candidate tests, and this gives {tests}"
        );
        Ok(())
    }
}

impl Column {
    /// The number of tests on values that are present.
    #[inline]
    pub(crate) fn value_tests(&self) -> usize {
        match &self.values {
            Values::Cuts(cuts) => cuts.len(),
            // Where nothing else can occur, the last of one or two categories adds no new split.
            Values::Categories { names, others: false } if names.len() <= 2 && !self.missing => {
                names.len().saturating_sub(1)
            }
            Values::Categories { names, .. } => names.len(),
        }
    }

    /// The number of its tests.
    pub fn candidate_count(&self) -> usize {
        self.value_tests() + usize::from(self.missing)
    }

    fn candidates(&self) -> impl Iterator<Item = Test> {
        (0..self.candidate_count()).map(|index| {
            let column = self.name.clone();
            match &self.values {
                _ if index == self.value_tests() => Test::Equals { column, equals: None },
                Values::Cuts(cuts) => Test::AtMost { column, at_most: cuts[index] },
                Values::Categories { names, .. } => {
                    Test::Equals { column, equals: Some(names[index].clone()) }
                }
            }
        })
    }

    fn validate(&self) -> Result<(), Invalid> {
        match &self.values {
            Values::Categories { names, .. } => distinct("category", names),
            Values::Cuts(cuts) => {
                require!(
                    cuts.iter().all(|cut| cut.is_finite()) && cuts.is_sorted_by(|a, b| a < b),
                    "the cuts of column {:?} must be finite and strictly ascending",
                    self.name
                );
                Ok(())
            }
        }
    }
}

fn distinct<'a>(what: &str, names: impl IntoIterator<Item = &'a String>) -> Result<(), Invalid> {
    let mut seen = HashSet::new();
    for name in names {
        require!(
            name.len() <= MAX_NAME_BYTES,
            "the {what} {:?}... is longer than the limit of {MAX_NAME_BYTES} bytes",
            &name[..name.floor_char_boundary(40)]
        );
        require!(seen.insert(name), "the {what} {name:?} is listed twice");
    }
    Ok(())
}
