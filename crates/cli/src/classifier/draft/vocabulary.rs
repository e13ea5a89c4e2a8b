//! An agreed list of words.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use covigil_ingest::mail::for_each_word;
use covigil_ingest::text;
use covigil_tree::schema::MAX_CANDIDATES;

/// The words of a file, split and folded as those of mail are. `#` starts a comment.
pub fn read(path: &Path) -> Result<Vec<String>> {
    let (mut words, mut seen) = (Vec::new(), BTreeSet::new());
    for line in text::read_document(path)?.split(['\n', '\r']) {
        for_each_word(line.split_once('#').map_or(line, |(before, _)| before), |word| {
            if words.len() <= MAX_CANDIDATES && seen.insert(word.to_owned()) {
                words.push(word.to_owned());
            }
        });
    }
    ensure!(
        (1..=MAX_CANDIDATES).contains(&words.len()),
        "{}: a vocabulary has 1 to {MAX_CANDIDATES} words of two letters or more",
        text::name(path)
    );
    Ok(words)
}
