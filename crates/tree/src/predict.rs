//! Classifying rows with a trained model.

use std::collections::HashMap;

use crate::format::FormatError;
use crate::model::{Model, Node, Trees};
use crate::rows::Implied;
use crate::schema::Test;

/// A model laid out for classifying many rows.
#[derive(Debug)]
pub struct Predictor {
    implied: Implied,
    steps: Vec<Step>,
    roots: Vec<usize>,
    boosted: bool,
}

#[derive(Debug)]
enum Step {
    Ask {
        candidate: usize,
        yes: usize,
        no: usize,
    },
    /// Each class's probability, or a boosted leaf's one value.
    Leaf(Vec<f64>),
}

/// A test in a form that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Equals(&'a str, Option<&'a str>),
    AtMost(&'a str, u64),
    Bucket(usize),
}

impl<'a> From<&'a Test> for Key<'a> {
    fn from(test: &'a Test) -> Self {
        match test {
            Test::Equals { column, equals } => Self::Equals(column, equals.as_deref()),
            Test::AtMost { column, at_most } => Self::AtMost(column, at_most.to_bits()),
            Test::Bucket { bucket } => Self::Bucket(*bucket),
        }
    }
}

impl Predictor {
    /// Fails if a test is not one of the schema's candidates.
    pub fn new(model: &Model) -> Result<Self, FormatError> {
        let tests = model.schema.candidates();
        let candidates = tests.iter().map(Key::from).zip(0..).collect();
        let mut steps = Vec::new();
        let roots = match &model.trees {
            Trees::Single(root) => vec![lay_out(root, &candidates, &|c| shares(c), &mut steps)?],
            Trees::Boosted(roots) => roots
                .iter()
                .map(|root| lay_out(root, &candidates, &|&value| vec![value], &mut steps))
                .collect::<Result<_, _>>()?,
        };
        let boosted = matches!(model.trees, Trees::Boosted(_));
        Ok(Self { implied: Implied::new(&model.schema), steps, roots, boosted })
    }

    /// Each class's probability for the row with these hits.
    pub fn probabilities(&self, hits: &[u16]) -> Vec<f64> {
        if !self.boosted {
            return self.leaf(self.roots[0], hits).to_vec();
        }
        let log_odds: f64 = self.roots.iter().map(|&root| self.leaf(root, hits)[0]).sum();
        vec![1.0 / (1.0 + log_odds.exp()), 1.0 / (1.0 + (-log_odds).exp())]
    }

    fn leaf(&self, mut step: usize, hits: &[u16]) -> &[f64] {
        loop {
            match &self.steps[step] {
                Step::Leaf(values) => return values,
                &Step::Ask { candidate, yes, no } => {
                    step = if self.implied.passes(hits, candidate) { yes } else { no };
                }
            }
        }
    }
}

/// The position of the largest probability or count; the first of equals.
pub fn likeliest<T: PartialOrd>(values: &[T]) -> usize {
    (0..values.len()).fold(0, |best, class| if values[class] > values[best] { class } else { best })
}

/// Each class's share of the rows; equal shares of no rows.
pub fn shares(counts: &[u64]) -> Vec<f64> {
    match counts.iter().sum::<u64>() {
        0 => vec![1.0 / counts.len() as f64; counts.len()],
        total => counts.iter().map(|&count| count as f64 / total as f64).collect(),
    }
}

fn lay_out<V>(
    node: &Node<V>,
    candidates: &HashMap<Key<'_>, usize>,
    leaf: &impl Fn(&V) -> Vec<f64>,
    steps: &mut Vec<Step>,
) -> Result<usize, FormatError> {
    let step = match &node.split {
        None => Step::Leaf(leaf(&node.value)),
        Some(split) => Step::Ask {
            candidate: *candidates.get(&Key::from(&split.test)).ok_or_else(|| {
                let test = serde_json::json!(split.test);
                FormatError(format!("the test {test} does not follow from the tree's schema"))
            })?,
            yes: lay_out(&split.yes, candidates, leaf, steps)?,
            no: lay_out(&split.no, candidates, leaf, steps)?,
        },
    };
    steps.push(step);
    Ok(steps.len() - 1)
}
