//! The classes of a draft, and which of two is the positive one.

use anyhow::{Context, Result, ensure};
use covigil_tree::Names;
use covigil_tree::schema::{MAX_CLASSES, MAX_NAME_BYTES};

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

/// How often each spelling of a class has been met.
#[derive(Default)]
pub struct Classes(foldhash::HashMap<String, u64>);

impl Classes {
    pub fn add(&mut self, name: &str) -> Result<()> {
        if let Some(count) = self.0.get_mut(name) {
            *count += 1;
            return Ok(());
        }
        ensure!(
            self.0.len() < MAX_CLASSES,
            "there are more classes than the limit of {MAX_CLASSES}"
        );
        ensure!(name.len() <= MAX_NAME_BYTES, "the class is longer than {MAX_NAME_BYTES} bytes");
        self.0.insert(name.into(), 1);
        Ok(())
    }

    pub fn names(&self) -> Vec<String> {
        Names::commonest(self.0.iter().map(|(name, &count)| (name.as_str(), count)))
    }

    /// The classes in the schema's order.
    pub fn finish(mut self, options: &DraftOptions) -> Result<Vec<String>> {
        options.classes.iter().try_for_each(|name| self.add(name.trim()))?;
        let mut names = self.names();
        ensure!(
            names.len() >= 2,
            "a tree needs two classes or more, and the input has {}; name the others with --classes",
            if names.is_empty() { "none".into() } else { format!("only {}", some_of(&names)) }
        );
        names.sort_by_key(|name| !HARMLESS.contains(&Names::loose(name).as_str()));
        if let Some(positive) = &options.positive {
            let position = Names::new(&names).find(positive).filter(|_| names.len() == 2);
            let position = position.with_context(|| {
                format!("--positive must be one of two classes, which are {}", some_of(&names))
            })?;
            names.swap(position, 1);
        }
        Ok(names)
    }
}
