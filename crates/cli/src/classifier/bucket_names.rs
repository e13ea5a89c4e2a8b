//! Naming a tree's buckets by the words that a member's own mail has in them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use covigil_ingest::mail::for_each_word;
use covigil_tree::schema::Features;
use covigil_tree::{Model, Test};

use super::mail;

/// The words that a member's own mail has in the buckets that a tree tests, commonest first.
#[derive(Default)]
pub struct BucketNames(HashMap<usize, Vec<String>>);

impl BucketNames {
    pub fn of(&self, bucket: usize) -> Option<&[String]> {
        self.0.get(&bucket).map(Vec::as_slice)
    }

    /// Reads the mail at `inputs`. The names stay on this machine.
    pub fn new(model: &Model, inputs: &[PathBuf]) -> Result<Self> {
        let words = match &model.schema.features {
            _ if inputs.is_empty() => return Ok(Self::default()),
            Features::Mail(words) => words,
            Features::Table(_) => bail!("this tree is for tables, so it has no buckets to name"),
        };
        let (encoder, mut tested) = (words.encoder(), vec![false; model.schema.candidate_count()]);
        for test in model.tests() {
            if let Test::Bucket { bucket } = test {
                tested[*bucket] = true;
            }
        }
        let tested_words = |text: &str| {
            let mut found = HashSet::new();
            for_each_word(text, |word| {
                let bucket = encoder.bucket(word).map(usize::from);
                found.extend(bucket.filter(|&at| tested[at]).map(|at| (at, word.to_owned())));
            });
            found
        };
        let mut messages = HashMap::<_, u64>::new();
        for input in inputs {
            mail::read(&covigil_ingest::mail::list(input)?, tested_words, |message| {
                message.digest.into_iter().for_each(|word| *messages.entry(word).or_default() += 1);
            })?;
        }
        Ok(Self::from_counts(messages))
    }

    /// A word that is far rarer than another in its bucket is not what the tree asks about.
    fn from_counts(messages: HashMap<(usize, String), u64>) -> Self {
        const MOST: usize = 3;
        const RARER_BY: u64 = 4;
        let mut counted: Vec<_> = messages.into_iter().collect();
        counted.sort_unstable_by(|(a, of_a), (b, of_b)| (a.0, of_b, &a.1).cmp(&(b.0, of_a, &b.1)));
        let buckets = counted.chunk_by(|(a, _), (b, _)| a.0 == b.0).map(|words| {
            let ((bucket, _), most) = words[0];
            let common = words.iter().take(MOST).filter(|(_, count)| RARER_BY * count >= most);
            (bucket, common.map(|((_, word), _)| word.clone()).collect())
        });
        Self(buckets.collect())
    }
}
