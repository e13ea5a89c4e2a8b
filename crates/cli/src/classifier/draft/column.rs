//! Telling from a column's values whether it holds numbers or categories.

use std::collections::HashSet;

use anyhow::{Result, bail};
use covigil_ingest::table::{Declared, Table};
use covigil_ingest::{Error, Numbers, is_missing};
use covigil_tree::Names;
use covigil_tree::grid::Extent;
use covigil_tree::schema::{Column, MAX_NAME_BYTES, Values};
use foldhash::HashMap;
use tracing::warn;

use crate::classifier::some_of;

/// A column with more different texts holds addresses or free text, which a draft must not list.
const MAX_CATEGORIES: usize = 1000;

/// So does one with more than this many, where most rows have a text of their own.
const MAX_UNREPEATED: usize = 20;

#[derive(Clone, Copy)]
enum Kind {
    Missing,
    Number,
    Text,
}

/// What has been seen of one column.
#[derive(Default)]
pub struct Survey {
    pub name: String,
    pub categorical: bool,
    declared_number: bool,
    declared_categories: Vec<String>,
    /// The first different values and their counts, which also spares parsing them again.
    values: HashMap<Box<[u8]>, (Kind, u64)>,
    overflowed: bool,
    /// How many cells there are of each [`Kind`].
    counts: [u64; 3],
    extent: Extent,
    /// Why the first text is no number.
    first_text: Option<Error>,
}

impl Survey {
    pub fn new(name: String, categorical: bool) -> Self {
        Self { name, categorical, ..Self::default() }
    }

    pub fn declare(&mut self, declared: Option<&Declared>) {
        match declared {
            Some(Declared::Number) => self.declared_number = true,
            Some(Declared::Categories(names)) => {
                self.categorical = true;
                self.declared_categories.extend_from_slice(names);
            }
            None => {}
        }
    }

    pub fn add(&mut self, table: &mut Table, position: usize) -> Result<()> {
        let known = (!self.overflowed).then(|| self.values.get_mut(table.cell(position))).flatten();
        let kind = match known {
            Some((kind, count)) => {
                *count += 1;
                *kind
            }
            None => self.add_new(table, position)?,
        };
        self.counts[kind as usize] += 1;
        Ok(())
    }

    fn add_new(&mut self, table: &mut Table, position: usize) -> Result<Kind> {
        let cell = table.cell(position);
        let kind = if is_missing(cell) {
            Kind::Missing
        } else if self.categorical || (self.first_text.is_some() && !Numbers::is_number(cell)) {
            Kind::Text
        } else {
            match table.number(position) {
                Ok(number) => {
                    self.extent.add(number);
                    Kind::Number
                }
                Err(why) if self.declared_number => bail!(why),
                // It is a number, but which one depends on the decimal mark.
                Err(why) if Numbers::is_number(table.cell(position)) => bail!(why),
                Err(why) => {
                    self.first_text = Some(why);
                    Kind::Text
                }
            }
        };
        self.overflowed |=
            self.values.len() == MAX_CATEGORIES || table.cell(position).len() > MAX_NAME_BYTES;
        if !self.overflowed {
            self.values.insert(table.text(position)?.as_bytes().into(), (kind, 1));
        }
        Ok(kind)
    }

    /// `None` for a column that is of no use to a tree.
    pub fn finish(self, steps: usize) -> Result<Option<Column>> {
        let [missing, numbers, texts] = self.counts;
        let values = if texts == 0 && !self.categorical {
            let cuts = self.extent.cuts(steps);
            if self.extent.is_unsplit_by(&cuts) {
                warn!(
                    "no cut falls among the numbers of column {}; raise --steps, or edit its cuts",
                    some_of([&self.name])
                );
            }
            Values::Cuts(cuts)
        } else if let Some(why) = self.first_text.as_ref().filter(|_| numbers > 4 * texts) {
            bail!("{why}, unlike most of the column; correct it, or use --categorical or --ignore");
        } else if let Some(names) = self.categories(numbers + texts) {
            Values::Categories { names, others: self.declared_categories.is_empty() }
        } else {
            warn!(
                "column {} is left out: its texts are too many or too long for categories",
                some_of([&self.name])
            );
            return Ok(None);
        };
        Ok(Some(Column { name: self.name, values, missing: missing > 0 }))
    }

    /// Those declared, then those seen.
    fn categories(&self, cells: u64) -> Option<Vec<String>> {
        let present = self.values.iter().filter(|(_, (kind, _))| !matches!(kind, Kind::Missing));
        let counted = present.filter_map(|(name, seen)| Some((str::from_utf8(name).ok()?, seen.1)));
        let mut seen = Names::commonest(counted);
        let (mut names, mut listed) = (self.declared_categories.clone(), HashSet::new());
        names.retain(|name| listed.insert(name.clone()));
        let declared = Names::new(&names);
        seen.retain(|name| declared.find(name).is_none());
        let unrepeated = seen.len() > MAX_UNREPEATED && 2 * seen.len() as u64 > cells;
        let is_free_text = self.overflowed || (unrepeated && !self.categorical);
        if is_free_text && names.is_empty() {
            return None;
        }
        names.extend(seen);
        Some(names)
    }
}
