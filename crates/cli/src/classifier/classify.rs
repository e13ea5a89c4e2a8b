//! Classifying a member's own tables or mail, and measuring that where their classes are known.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use covigil_ingest::{Error, text};
use covigil_tree::evaluate::{Confusion, Roc};
use covigil_tree::predict::likeliest;
use covigil_tree::schema::{self, Features, Words};
use covigil_tree::{Model, Names, Predictor, Test};
use serde::Serialize;

use super::table::{Label, Purpose, TableRows};
use super::{Measures, mail, some_of};

/// When to flag an item.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct Threshold {
    /// Of two classes, choose the second where its probability is above this [default: 0.5]
    #[arg(long, value_name = "0..1", value_parser = probability)]
    threshold: Option<f64>,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=1.0).contains(number));
    number.ok_or("it must be a number from 0 to 1, such as 0.9")
}

/// What was classified.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Item {
    /// A row of the only table, from 1.
    Row(u64),
    /// A file's path, with `#` and a position from 1 if it holds several items.
    Path(Box<str>),
}

/// The answer for one row or message. Classes are positions in the schema's list.
#[derive(Debug)]
pub struct Prediction {
    pub item: Item,
    pub class: u8,
    /// Of `class`.
    pub probability: f64,
    /// The probability of the second class.
    score: f64,
    actual: Option<u8>,
}

/// The answers for all inputs so far.
pub struct Classified<'a> {
    model: &'a Model,
    predictor: Predictor,
    threshold: Option<f64>,
    pub predictions: Vec<Prediction>,
    pub unreadable: Vec<Error>,
}

impl<'a> Classified<'a> {
    /// Classifies files, folders or `-`.
    pub fn new(
        model: &'a Model,
        inputs: &[impl AsRef<Path>],
        Threshold { threshold }: Threshold,
    ) -> Result<Self> {
        let classes = &model.schema.classes;
        ensure!(
            threshold.is_none() || classes.len() == 2,
            "--threshold needs a tree with two classes, and this has {}",
            some_of(classes)
        );
        let mut classified = Self {
            model,
            predictor: Predictor::new(model)?,
            threshold,
            predictions: Vec::new(),
            unreadable: Vec::new(),
        };
        let mut files = Vec::new();
        for input in inputs.iter().map(AsRef::as_ref) {
            let found = covigil_ingest::mail::list(input)?;
            ensure!(!found.is_empty(), "there are no files in {}", input.display());
            files.extend(found);
        }
        match &model.schema.features {
            Features::Mail(words) => classified.add_mail(words, &files)?,
            Features::Table(layout) => {
                let by_path = inputs.len() > 1 || inputs.iter().any(|each| each.as_ref().is_dir());
                for file in files {
                    classified.add_table(layout, &file.path, by_path)?;
                }
            }
        }
        Ok(classified)
    }

    fn add_table(&mut self, layout: &schema::Table, path: &Path, by_path: bool) -> Result<()> {
        let tested: HashSet<_> = self.model.tests().into_iter().filter_map(Test::column).collect();
        let mut encoders = layout.encoders();
        encoders.retain(|encoder| tested.contains(encoder.column.name.as_str()));
        let mut rows =
            TableRows::open(&self.model.schema, layout, &encoders, path, Purpose::Predicting)?;
        let (mut hits, mut number) = (Vec::new(), 0);
        while rows.next(&mut hits)? {
            number += 1;
            let named = || Item::Path(format!("{}#{number}", text::name(path)).into());
            self.add(if by_path { named() } else { Item::Row(number) }, &hits, rows.label()?);
        }
        Ok(())
    }

    fn add_mail(&mut self, words: &Words, files: &[covigil_ingest::mail::MailFile]) -> Result<()> {
        let (encoder, classes) = (words.encoder(), Names::new(&self.model.schema.classes));
        self.unreadable = mail::read(
            files,
            |text| mail::buckets(&encoder, text),
            |message| {
                let label = message.file.class.as_deref().map_or(Label::Missing, |name| {
                    classes.find(name).map_or(Label::Unknown(name), Label::Class)
                });
                self.add(Item::Path(message.name().into()), &message.digest, label);
            },
        )?;
        Ok(())
    }

    fn add(&mut self, item: Item, hits: &[u16], label: Label<'_>) {
        let probabilities = self.predictor.probabilities(hits);
        let score = probabilities[1];
        let class = match self.threshold {
            Some(threshold) => usize::from(score > threshold),
            None => likeliest(&probabilities),
        };
        let actual = if let Label::Class(actual) = label { Some(actual as u8) } else { None };
        let probability = probabilities[class];
        self.predictions.push(Prediction { item, class: class as u8, probability, score, actual });
    }

    /// `None` if no item has one of the tree's classes.
    pub fn measures(&self) -> Option<Measures<'a>> {
        let classes = &self.model.schema.classes;
        let known = || self.predictions.iter().filter_map(|each| Some((each.actual?, each)));
        let pairs = known().map(|(actual, each)| (actual.into(), each.class.into()));
        let confusion = Confusion::new(classes.len(), pairs);
        let scored = known().map(|(actual, each)| (each.score, actual == 1));
        let roc = (classes.len() == 2).then(|| Roc::new(scored.collect())).flatten();
        let left_out = (self.predictions.len() + self.unreadable.len()) as u64 - confusion.total();
        (confusion.total() > 0).then_some(Measures { classes, confusion, roc, left_out })
    }

    /// As [`Classified::measures`], where the user has asked for them.
    pub fn measured(&self) -> Result<Measures<'a>> {
        let schema = &self.model.schema;
        let place = match &schema.features {
            Features::Table(layout) => format!("a column {}", some_of([&layout.label])),
            Features::Mail(_) => "a folder for each class".into(),
        };
        self.measures().with_context(|| {
            format!("to measure the tree, the input needs {place}: {}", some_of(&schema.classes))
        })
    }
}

impl fmt::Display for Item {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(number) => number.fmt(out),
            Self::Path(path) => super::printable(path).fmt(out),
        }
    }
}
