//! `covigil predict`: classifying with a trained tree.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use covigil_ingest::printable;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::classifier::{Classified, Item, Measures, Threshold, read_tree};
use crate::output::{Output, Report};

#[derive(clap::Args)]
pub struct Predict {
    /// The tree file
    #[arg(long, value_name = "FILE")]
    tree: PathBuf,
    /// Tables or mail: files, folders, or - for standard input
    #[arg(long, value_name = "PATH", num_args = 1.., default_value = "-")]
    input: Vec<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
    /// Print only how well the tree does, and no line for each item
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    output: Output,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let sink = self.output.open()?;
        let model = read_tree(&self.tree)?;
        let classified = Classified::new(&model, &self.input, self.threshold)?;
        let classes = &model.schema.classes;
        let measures =
            if self.summary { Some(classified.measured()?) } else { classified.measures() };
        sink.report(&Predictions { classes, classified, measures, summary: self.summary })
    }
}

struct Predictions<'a> {
    classes: &'a [String],
    classified: Classified<'a>,
    measures: Option<Measures<'a>>,
    summary: bool,
}

impl Report for Predictions<'_> {
    fn table(&self, out: &mut dyn Write) -> io::Result<()> {
        if !self.summary {
            let classes: Vec<_> = self.classes.iter().map(|name| printable(name)).collect();
            let width = classes.iter().map(|name| name.chars().count()).fold(5, usize::max);
            let classes: Vec<_> = classes.iter().map(|name| format!("{name:width$}")).collect();
            writeln!(out, "{:width$}  probability  item", "class")?;
            for each in &self.classified.predictions {
                let class = &classes[usize::from(each.class)];
                let ten_thousandths = (each.probability * 1e4).round() as u32;
                let (whole, fraction) = (ten_thousandths / 10_000, ten_thousandths % 10_000);
                writeln!(out, "{class}       {whole}.{fraction:04}  {}", each.item)?;
            }
        }
        let gap = if self.summary { "" } else { "\n" };
        self.measures.iter().try_for_each(|measures| write!(out, "{gap}{measures}"))
    }
}

impl Serialize for Predictions<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut document = serializer.serialize_map(None)?;
        if !self.summary {
            document.serialize_entry("predictions", &Each(self))?;
        }
        if let Some(measures) = &self.measures {
            document.serialize_entry("evaluation", measures)?;
        }
        let unreadable = self.classified.unreadable.iter().map(
            |error| json!({"file": error.file, "line": error.line, "cause": error.cause.to_string()}),
        );
        document.serialize_entry("unreadable", &unreadable.collect::<Vec<_>>())?;
        document.end()
    }
}

/// The predictions with their classes named, without a copy of them all.
struct Each<'a>(&'a Predictions<'a>);

impl Serialize for Each<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Named<'a> {
            item: &'a Item,
            class: &'a str,
            probability: f64,
        }
        serializer.collect_seq(self.0.classified.predictions.iter().map(|each| Named {
            item: &each.item,
            class: &self.0.classes[usize::from(each.class)],
            probability: each.probability,
        }))
    }
}
