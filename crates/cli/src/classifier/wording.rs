//! A tree's tests and leaves in words, for rules, graphs and reports alike.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use covigil_ingest::mail::for_each_word;
use covigil_tree::predict::{likeliest, shares};
use covigil_tree::schema::{Features, Words};
use covigil_tree::{Model, Node, Test, Trees};

use super::{mail, printable};

/// A tree in which every node is a line of text.
pub struct Worded {
    /// The question of an inner node, or the answer of a leaf.
    pub text: String,
    /// The node's pooled rows per class, if the tree has them.
    pub counts: Vec<u64>,
    /// The class that a leaf speaks for.
    pub class: Option<usize>,
    /// The sides for yes and no.
    pub sides: Option<Box<[Worded; 2]>>,
}

/// The words that a member's own mail has in the buckets that a tree tests, commonest first.
#[derive(Default)]
pub struct BucketNames(HashMap<usize, Vec<String>>);

impl BucketNames {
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

impl Worded {
    /// Each tree of a model.
    pub fn trees(model: &Model, names: &BucketNames) -> Vec<Self> {
        let question = |test: &Test| question(model, names, test);
        let class_name = |class: usize| printable(&model.schema.classes[class]);
        let counted = |counts: &Vec<u64>| {
            let (class, rows) = (likeliest(counts), counts.iter().sum::<u64>());
            let share = 100.0 * shares(counts)[class];
            (format!("{} ({share:.1}% of {rows})", class_name(class)), class)
        };
        let valued = |&value: &f64| (format!("{value:+.4}"), usize::from(value > 0.0));
        match &model.trees {
            Trees::Single(root) => vec![Self::new(root, &question, &counted, &Vec::clone)],
            Trees::Boosted(roots) => {
                roots.iter().map(|root| Self::new(root, &question, &valued, &|_| vec![])).collect()
            }
        }
    }

    fn new<V>(
        node: &Node<V>,
        question: &impl Fn(&Test) -> String,
        answer: &impl Fn(&V) -> (String, usize),
        counts_of: &impl Fn(&V) -> Vec<u64>,
    ) -> Self {
        let counts = counts_of(&node.value);
        let Some(split) = &node.split else {
            let (text, class) = answer(&node.value);
            return Self { text, counts, class: Some(class), sides: None };
        };
        let sides =
            [&split.yes, &split.no].map(|side| Self::new(side, question, answer, counts_of));
        Self { text: question(&split.test), counts, class: None, sides: Some(Box::new(sides)) }
    }
}

fn question(model: &Model, names: &BucketNames, test: &Test) -> String {
    match test {
        Test::Equals { column, equals: Some(name) } => format!("{} is {name:?}", printable(column)),
        Test::Equals { column, equals: None } => format!("{} is missing", printable(column)),
        Test::AtMost { column, at_most } => format!("{} <= {at_most}", printable(column)),
        Test::Bucket { bucket } => match (&model.schema.features, names.0.get(bucket)) {
            (Features::Mail(Words::Vocabulary(words)), _) => format!("has {:?}", words[*bucket]),
            (_, Some(words)) => format!("has \"{}\" (bucket {bucket})", words.join("\" or \"")),
            (_, None) => format!("has a word of bucket {bucket}"),
        },
    }
}

/// What a boosted model's leaves mean.
pub fn boosting_note(model: &Model) -> Option<String> {
    let Trees::Boosted(trees) = &model.trees else { return None };
    let (count, class) = (trees.len(), printable(&model.schema.classes[1]));
    Some(format!("The leaves of {count} trees add up to the log-odds of {class}."))
}
