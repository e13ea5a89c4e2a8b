//! How well a tree does on items whose classes are known.

use std::fmt;

use covigil_ingest::printable;
use covigil_tree::evaluate::{Confusion, Rate, Roc};
use serde::{Serialize, Serializer};
use serde_json::json;

/// At least one item is measured.
pub struct Measures<'a> {
    pub classes: &'a [String],
    pub confusion: Confusion,
    /// For two classes, if there are items of both.
    pub roc: Option<Roc>,
    /// How many items have no class, one that the tree does not know, or cannot be read.
    pub left_out: u64,
}

impl Measures<'_> {
    /// The false positives and negatives, if there are two classes.
    pub fn errors(&self) -> Option<[Rate; 2]> {
        let Self { classes, confusion, .. } = self;
        (classes.len() == 2).then(|| [confusion.false_positives(1), confusion.false_negatives(1)])
    }

    /// A sentence on what is [left out](Self::left_out), if anything is.
    pub fn caveat(&self) -> Option<String> {
        let count = self.left_out;
        (count > 0)
            .then(|| format!("Not measured: {count} unreadable, or of no class of the tree."))
    }
}

impl fmt::Display for Measures<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.classes.iter().map(|name| printable(name)).collect();
        writeln!(out, "accuracy         {}", self.confusion.accuracy())?;
        if let (Some([positives, negatives]), [no, yes]) = (self.errors(), &names[..]) {
            writeln!(out, "false positives  {positives}: {no} taken for {yes}")?;
            writeln!(out, "false negatives  {negatives}: {yes} taken for {no}")?;
        }
        if let Some(roc) = &self.roc {
            writeln!(out, "area under ROC   {:.4}", roc.area())?;
        }
        self.caveat().iter().try_for_each(|caveat| writeln!(out, "{caveat}"))?;

        const CORNER: &str = "true \\ predicted";
        let digits = self.confusion.total().to_string().len();
        let widths: Vec<_> = names.iter().map(|name| name.chars().count().max(digits)).collect();
        let first = widths.iter().copied().fold(CORNER.len(), usize::max);
        write!(out, "\n{CORNER:first$}")?;
        names.iter().zip(&widths).try_for_each(|(name, &width)| write!(out, "  {name:>width$}"))?;
        let each_is_flagged = self.errors().is_none();
        writeln!(out, "{}", if each_is_flagged { "  false positives" } else { "" })?;
        for (class, (name, counts)) in names.iter().zip(&self.confusion.counts).enumerate() {
            write!(out, "{name:first$}")?;
            counts.iter().zip(&widths).try_for_each(|(n, &width)| write!(out, "  {n:>width$}"))?;
            if each_is_flagged {
                write!(out, "  {}", self.confusion.false_positives(class))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Serialize for Measures<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let errors = self.errors();
        let document = json!({
            "items": self.confusion.total(),
            "left_out": self.left_out,
            "accuracy": self.confusion.accuracy().share(),
            "false_positive_rate": errors.and_then(|[positives, _]| positives.share()),
            "false_negative_rate": errors.and_then(|[_, negatives]| negatives.share()),
            "roc_area": self.roc.as_ref().map(Roc::area),
            "classes": self.classes,
            "confusion": self.confusion.counts,
        });
        document.serialize(serializer)
    }
}
