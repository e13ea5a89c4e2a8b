//! A trained classifier: one tree with class counts, or boosted trees with leaf values.

mod file;

use serde::{Deserialize, Serialize};

use self::file::TreeFile;
use crate::schema::{Schema, Test};

/// The most tests between a root and a leaf.
pub const MAX_DEPTH: usize = 64;

/// A trained classifier, with all that prediction needs. It serialises as the tree file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "TreeFile", into = "TreeFile")]
pub struct Model {
    pub schema: Schema,
    pub trees: Trees,
}

/// What was grown.
#[derive(Debug, Clone, PartialEq)]
pub enum Trees {
    /// Every node holds its pooled rows per class, in the schema's order.
    Single(Node<Vec<u64>>),
    /// The values of the leaves that a row reaches add up to the log-odds of the second class,
    /// so they include the learning rate. An inner node's value is unused and not stored.
    Boosted(Vec<Node<f64>>),
}

/// A node, and the tree below it.
#[derive(Debug, Clone, PartialEq)]
pub struct Node<V> {
    pub value: V,
    /// `None` at a leaf.
    pub split: Option<Box<Split<V>>>,
}

/// An inner node's test and its two sides.
#[derive(Debug, Clone, PartialEq)]
pub struct Split<V> {
    pub test: Test,
    pub yes: Node<V>,
    pub no: Node<V>,
}

impl<V> Node<V> {
    pub fn leaf(value: V) -> Self {
        Self { value, split: None }
    }

    pub fn inner(value: V, test: Test, yes: Self, no: Self) -> Self {
        Self { value, split: Some(Box::new(Split { test, yes, no })) }
    }

    /// The most tests between this node and a leaf.
    pub fn depth(&self) -> usize {
        self.split.as_ref().map_or(0, |split| 1 + split.yes.depth().max(split.no.depth()))
    }

    fn collect_tests<'a>(&'a self, tests: &mut Vec<&'a Test>) {
        if let Some(split) = &self.split {
            tests.push(&split.test);
            split.yes.collect_tests(tests);
            split.no.collect_tests(tests);
        }
    }
}

impl Model {
    /// The test of every inner node.
    pub fn tests(&self) -> Vec<&Test> {
        let mut tests = Vec::new();
        match &self.trees {
            Trees::Single(root) => root.collect_tests(&mut tests),
            Trees::Boosted(roots) => roots.iter().for_each(|root| root.collect_tests(&mut tests)),
        }
        tests
    }
}
