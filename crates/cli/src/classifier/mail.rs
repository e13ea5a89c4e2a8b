//! Reading mail under a schema.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use covigil_ingest::mail::{self, MailFile, Message, for_each_word};
use covigil_ingest::{Error, quoted, text};
use covigil_tree::encode::WordEncoder;
use covigil_tree::schema::Words;
use covigil_tree::{Names, Rows, Schema};
use tracing::warn;

use super::not_a_class;

/// The buckets of a message's words, ascending.
pub fn buckets(encoder: &WordEncoder<'_>, text: &str) -> Vec<u16> {
    let mut present = [0_u64; 1 << 10];
    for_each_word(text, |word| {
        if let Some(bucket) = encoder.bucket(word) {
            present[usize::from(bucket / 64)] |= 1 << (bucket % 64);
        }
    });
    let mut buckets = Vec::new();
    for (first, mut bits) in (0..=u16::MAX).step_by(64).zip(present) {
        while bits != 0 {
            buckets.push(first + bits.trailing_zeros() as u16);
            bits &= bits - 1;
        }
    }
    buckets
}

/// Refuses a listed word that no message can have, such as `FREE` or `e-mail`.
pub(super) fn check_vocabulary(words: &Words) -> Result<()> {
    let Words::Vocabulary(words) = words else { return Ok(()) };
    for word in words {
        let mut occurs = false;
        for_each_word(word, |found| occurs |= found == word);
        ensure!(occurs, "{} is not one word of 2 to 40 lower-case letters or digits", quoted(word));
    }
    Ok(())
}

/// Calls `each` with the `digest` of every message that can be read. It reports the others and
/// returns them, and fails if there are only those.
pub fn read<'a, T: Send>(
    files: &'a [MailFile],
    digest: impl Fn(&str) -> T + Sync,
    mut each: impl FnMut(Message<'a, T>),
) -> Result<Vec<Error>> {
    const NAMED: usize = 10;
    let (mut total, mut unreadable) = (0, Vec::new());
    mail::read(files, digest, |message| {
        total += 1;
        match message {
            Ok(message) => each(message),
            Err(error) => unreadable.push(error),
        }
    });
    if unreadable.len() == total && total > 0 {
        bail!("no message could be read: {}", unreadable[0]);
    }
    unreadable.iter().take(NAMED).for_each(|error| warn!("{error}"));
    if !unreadable.is_empty() {
        warn!("{} of {total} messages could not be read and are left out", unreadable.len());
    }
    Ok(unreadable)
}

/// The class that a file's place gives it.
pub(super) fn class_of(file: &MailFile) -> Result<&str> {
    file.class.as_deref().ok_or_else(|| {
        let file = text::name(&file.path);
        anyhow!("{file} has no class; put mail in a folder for each, such as DIR/ham and DIR/spam")
    })
}

pub(super) fn load(schema: &Schema, words: &Words, input: &Path) -> Result<Rows> {
    let (files, classes) = (mail::list(input)?, Names::new(&schema.classes));
    for file in &files {
        let name = class_of(file)?;
        if classes.find(name).is_none() {
            bail!("{}: {}", text::name(&file.path), not_a_class(name, schema));
        }
    }
    let (mut rows, encoder) = (Rows::new(schema), words.encoder());
    let push = |message: Message<'_, Vec<u16>>| {
        let class = message.file.class.as_deref().and_then(|name| classes.find(name));
        rows.push(class.expect("checked above"), &message.digest);
    };
    read(&files, |text| buckets(&encoder, text), push)?;
    Ok(rows)
}
