//! The columns of a schema that was drafted from a file with no header.

use anyhow::{Result, ensure};
use covigil_ingest::printable;
use covigil_ingest::table::{Table, position_of, positional_name};
use covigil_tree::schema;
use tracing::warn;

pub struct Positional {
    features: Vec<usize>,
    ignored: Vec<usize>,
    label: usize,
}

impl Positional {
    pub fn of(layout: &schema::Table) -> Option<Self> {
        let features = layout.columns.iter().map(|column| position_of(&column.name));
        Some(Self {
            features: features.collect::<Option<_>>()?,
            ignored: layout.ignore.iter().map(|name| position_of(name)).collect::<Option<_>>()?,
            label: position_of(&layout.label)?,
        })
    }

    /// The positions, in the drafted file, of the columns of `table`. With no names to go by, its
    /// width must tell: it has them all, or all but the label, or the features alone.
    pub fn present_in(mut self, table: &Table) -> Result<Vec<usize>> {
        let positions = self.features.iter().chain(&self.ignored);
        let full = 1 + positions.fold(self.label, |last, &position| last.max(position));
        let found = table.columns().len();
        if found + 1 == full && self.ignored.len() == 1 {
            let (file, ignored) = (printable(table.name()), positional_name(self.ignored[0]));
            warn!("{file} is one column short: it is read as lacking the label, and not {ignored}");
        }
        if found == full || found + 1 == full {
            return Ok((0..full).filter(|&at| found == full || at != self.label).collect());
        }
        ensure!(
            found == self.features.len(),
            "{} has {found} columns, but the schema has {full}, up to {}",
            table.name(),
            positional_name(full - 1)
        );
        self.features.sort_unstable();
        Ok(self.features)
    }
}
