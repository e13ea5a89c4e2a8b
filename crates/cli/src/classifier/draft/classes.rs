//! The classes of a draft, and which of two is the positive one.

use anyhow::{Context, Result, ensure};
use covigil_ingest::symbols::compare_names;
use covigil_tree::encode::Names;
use covigil_tree::schema::MAX_CLASSES;

use super::DraftOptions;
use crate::classifier::some_of;

/// Names of the class that one does not flag, which therefore comes first.
const HARMLESS: [&str; 12] = [
    "ham",
    "inbox",
    "normal",
    "benign",
    "good",
    "clean",
    "legit",
    "legitimate",
    "safe",
    "ok",
    "none",
    "-",
];

/// The classes met so far, one spelling of each.
#[derive(Default)]
pub struct Classes(Vec<String>);

impl Classes {
    pub fn add(&mut self, name: &str) -> Result<()> {
        if !self.0.iter().any(|known| known == name) && self.position(name).is_none() {
            ensure!(self.0.len() < MAX_CLASSES, "there are over {MAX_CLASSES} classes");
            self.0.push(name.into());
        }
        Ok(())
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    fn position(&self, name: &str) -> Option<usize> {
        let name = Names::loose(name);
        self.0.iter().position(|known| Names::loose(known) == name)
    }

    /// The classes in an order that says nothing of the order of the rows.
    pub fn finish(mut self, options: &DraftOptions) -> Result<Vec<String>> {
        options.classes.iter().try_for_each(|name| self.add(name.trim()))?;
        ensure!(
            self.0.len() >= 2,
            "a tree needs two classes or more, and the input has {}; name the others with --classes",
            if self.0.is_empty() { "none".into() } else { format!("only {}", some_of(&self.0)) }
        );
        self.0.sort_by(|a, b| compare_names(&Names::loose(a), &Names::loose(b)));
        self.0.sort_by_key(|name| !HARMLESS.contains(&name.to_lowercase().as_str()));
        if let Some(positive) = &options.positive {
            let position = self.position(positive).filter(|_| self.0.len() == 2);
            let position = position.with_context(|| {
                format!("--positive must be one of two classes, which are {}", some_of(&self.0))
            })?;
            self.0.swap(position, 1);
        }
        Ok(self.0)
    }
}
