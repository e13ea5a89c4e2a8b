//! Reading a table under a schema.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use covigil_ingest::table::{Header, Table, position_of};
use covigil_ingest::{is_missing, printable, text};
use covigil_tree::encode::{ColumnEncoder, Unlisted};
use covigil_tree::schema::{self, Values};
use covigil_tree::{Names, Rows, Schema};
use tracing::warn;

use super::positional::Positional;
use super::{not_a_class, some_of};

/// The rows of a file, as the hits of the schema's candidates.
pub struct TableRows<'a> {
    table: Table,
    columns: Vec<Reading<'a>>,
    label: Option<usize>,
    classes: Names,
    purpose: Purpose,
}

struct Reading<'a> {
    encoder: &'a ColumnEncoder<'a>,
    position: usize,
    has_unlisted: bool,
}

/// What a row says its class is.
pub enum Label<'a> {
    Class(usize),
    Unknown(&'a str),
    Missing,
}

/// Training needs the label, and refuses a category that the schema does not allow.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Training,
    Predicting,
}

impl<'a> TableRows<'a> {
    /// Opens `input` to read the columns of `encoders`, which it must have.
    pub fn open(
        schema: &Schema,
        layout: &schema::Table,
        encoders: &'a [ColumnEncoder<'a>],
        input: &Path,
        purpose: Purpose,
    ) -> Result<Self> {
        let features = layout.columns.iter().map(|column| column.name.as_str());
        let names: Vec<_> = features.chain([layout.label.as_str()]).collect();
        let needed: Vec<_> = encoders.iter().map(|it| it.column.name.as_str()).collect();
        let positional = Positional::of(layout);
        let header = match purpose {
            _ if positional.is_some() => Header::Absent,
            Purpose::Training => Header::Including(&layout.label),
            Purpose::Predicting => Header::Naming { all: &names, needed: &needed },
        };
        let mut table = Table::open(input, header)?;
        let positional = positional.filter(|_| !table.has_header());
        let present = positional.map(|positional| positional.present_in(&table)).transpose()?;
        let find = |name: &str| match &present {
            Some(present) => Ok(position_of(name).and_then(|at| present.binary_search(&at).ok())),
            None => table.find(name),
        };
        let (mut columns, mut absent) = (Vec::new(), Vec::new());
        for encoder in encoders {
            match find(&encoder.column.name)? {
                Some(position) => columns.push(Reading { encoder, position, has_unlisted: false }),
                None => absent.push(&encoder.column.name),
            }
        }
        ensure!(absent.is_empty(), "{} has no column {}", table.name(), some_of(absent));
        let label = find(&layout.label)?;
        let numeric =
            layout.columns.iter().filter(|it| !matches!(it.values, Values::Categories { .. }));
        let numeric: Vec<_> = numeric.filter_map(|it| find(&it.name).ok()?).collect();
        table.expect_numbers(&numeric);
        Ok(Self { table, columns, label, classes: Names::new(&schema.classes), purpose })
    }

    /// Puts the next row into `hits`, or returns false at the end.
    pub fn next(&mut self, hits: &mut Vec<u16>) -> Result<bool> {
        hits.clear();
        if !self.table.advance()? {
            self.report_unlisted();
            return Ok(false);
        }
        for Reading { encoder, position, has_unlisted } in &mut self.columns {
            let Values::Categories { others, .. } = encoder.column.values else {
                hits.extend(encoder.number(self.table.number(*position)?));
                continue;
            };
            let name = self.table.text(*position)?;
            match encoder.category(name) {
                Ok(hit) => hits.extend(hit),
                Err(Unlisted) if is_missing(name.as_bytes()) => hits.extend(encoder.missing()),
                Err(Unlisted) if others || self.purpose == Purpose::Predicting => {
                    *has_unlisted = true
                }
                Err(Unlisted) => {
                    let why = format!(
                        "{} is not in the schema; agree to add it, or to set \"others\": true",
                        some_of([name])
                    );
                    bail!(self.table.error(*position, why));
                }
            }
        }
        Ok(true)
    }

    fn report_unlisted(&self) {
        let with_unlisted = self.columns.iter().filter(|column| column.has_unlisted);
        let names: Vec<_> = with_unlisted.map(|column| &column.encoder.column.name).collect();
        if !names.is_empty() {
            let (file, names) = (printable(self.table.name()), some_of(names));
            warn!("{file} has categories that the schema lacks, in {names}");
        }
    }

    /// The class of the present row.
    pub fn label(&self) -> Result<Label<'_>> {
        let Some(position) = self.label else { return Ok(Label::Missing) };
        let name = self.table.text(position)?;
        Ok(match self.classes.find(name) {
            Some(class) => Label::Class(class),
            None if is_missing(name.as_bytes()) => Label::Missing,
            None => Label::Unknown(name),
        })
    }
}

pub(super) fn load(schema: &Schema, layout: &schema::Table, input: &Path) -> Result<Rows> {
    let file = text::name(input);
    ensure!(!input.is_dir(), "{file} is a folder, but the schema is for a table");
    let encoders = layout.encoders();
    let mut reader = TableRows::open(schema, layout, &encoders, input, Purpose::Training)?;
    let Some(label) = reader.label else {
        bail!("{file} has no column {}, which holds the class", some_of([&layout.label]));
    };
    let (mut rows, mut hits) = (Rows::new(schema), Vec::new());
    while reader.next(&mut hits)? {
        let why = match reader.label()? {
            Label::Class(class) => {
                rows.push(class, &hits);
                continue;
            }
            Label::Unknown(name) => not_a_class(name, schema),
            Label::Missing => "the class is missing".into(),
        };
        bail!(reader.table.error(label, why));
    }
    Ok(rows)
}
