//! Classifying a member's own tables or mail, and measuring that where their classes are known.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use covigil_ingest::{Error, text};
use covigil_tree::encode::Names;
use covigil_tree::evaluate::{Confusion, Roc};
use covigil_tree::predict::likeliest;
use covigil_tree::schema::{self, Features, Words};
use covigil_tree::{Model, Predictor, Test};
use serde::Serialize;

use super::table::{Label, TableRows, Unseen};
use super::{mail, some_of};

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
    pub actual: Option<u8>,
}

/// The answers for all inputs so far.
pub struct Classified<'a> {
    model: &'a Model,
    predictor: Predictor,
    threshold: Option<f64>,
    pub predictions: Vec<Prediction>,
    /// How many items have a class that the tree does not know.
    pub unknown_classes: u64,
    pub unreadable: Vec<Error>,
}

impl<'a> Classified<'a> {
    /// Classifies files, folders or `-`. With a `threshold`, an item is of the second class if its
    /// probability of that is higher.
    pub fn new(
        model: &'a Model,
        inputs: &[impl AsRef<Path>],
        threshold: Option<f64>,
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
            unknown_classes: 0,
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
        let mut rows = TableRows::open(&self.model.schema, layout, &encoders, path)?;
        let (mut hits, mut number) = (Vec::new(), 0);
        while rows.next(&mut hits, Unseen::FailsEveryTest)? {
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
        self.unknown_classes += u64::from(matches!(label, Label::Unknown(_)));
        let actual = if let Label::Class(actual) = label { Some(actual as u8) } else { None };
        let probability = probabilities[class];
        self.predictions.push(Prediction { item, class: class as u8, probability, score, actual });
    }

    /// `None` if no item's class is known.
    pub fn confusion(&self) -> Option<Confusion> {
        let known = self.predictions.iter().filter_map(|each| Some((each.actual?, each.class)));
        let pairs = known.map(|(actual, class)| (actual.into(), class.into()));
        let confusion = Confusion::new(self.model.schema.classes.len(), pairs);
        (confusion.total() > 0).then_some(confusion)
    }

    /// `None` unless the tree has two classes, and there are items of both.
    pub fn roc(&self) -> Option<Roc> {
        let known =
            self.predictions.iter().filter_map(|each| Some((each.score, each.actual? == 1)));
        (self.model.schema.classes.len() == 2).then(|| Roc::new(known.collect()))?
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
