//! A tree's tests and leaves in words, for rules, graphs and reports alike.

use covigil_tree::predict::{likeliest, shares};
use covigil_tree::schema::{Features, Words};
use covigil_tree::{Model, Node, Test, Trees};

use super::{BucketNames, printable};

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
        Test::Bucket { bucket } => match (&model.schema.features, names.of(*bucket)) {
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
