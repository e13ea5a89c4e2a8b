//! The tree file.

use std::collections::BTreeMap;

use covigil_wire::require;
use covigil_wire::stored::{self, Invalid, Version};
use serde::{Deserialize, Serialize};

use super::{MAX_DEPTH, Model, Node, Trees};
use crate::predict::Predictor;
use crate::schema::{Schema, Test};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TreeFile {
    #[serde(default)]
    format: Version<1>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<NodeFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trees: Option<Vec<NodeFile>>,
    schema: Schema,
}

impl Model {
    /// Parses and checks a tree file.
    pub fn from_json(text: &str) -> Result<Self, Invalid> {
        stored::from_json(text)
    }

    /// The tree file. A large one is not indented, which would make it too large to read back.
    pub fn to_json(&self) -> String {
        let is_small = self.tests().len() < 10_000;
        let json = if is_small { serde_json::to_string_pretty } else { serde_json::to_string };
        json(self).expect("a tree is plain data") + "\n"
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NodeFile {
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<BTreeMap<String, u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<Box<Test>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    yes: Option<Box<NodeFile>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    no: Option<Box<NodeFile>>,
}

impl NodeFile {
    fn write<V>(node: Node<V>, with_value: &impl Fn(&Node<V>) -> Self) -> Self {
        let file = with_value(&node);
        let Some(split) = node.split else { return file };
        let side = |node| Some(Box::new(Self::write(node, with_value)));
        Self { test: Some(Box::new(split.test)), yes: side(split.yes), no: side(split.no), ..file }
    }

    fn read<V>(
        self,
        depth: usize,
        value_of: &impl Fn(&Self) -> Result<V, Invalid>,
    ) -> Result<Node<V>, Invalid> {
        require!(depth <= MAX_DEPTH, "the tree is deeper than the limit of {MAX_DEPTH}");
        let value = value_of(&self)?;
        let side = |node: Box<Self>| node.read(depth + 1, value_of);
        match (self.test, self.yes, self.no) {
            (None, None, None) => Ok(Node::leaf(value)),
            (Some(test), Some(yes), Some(no)) => {
                Ok(Node::inner(value, *test, side(yes)?, side(no)?))
            }
            _ => Err("a node has all of \"test\", \"yes\" and \"no\", or none".into()),
        }
    }

    fn class_counts(&self, classes: &[String]) -> Result<Vec<u64>, Invalid> {
        let counts = self.counts.as_ref().ok_or("a node has no \"counts\"")?;
        for (class, &count) in counts {
            require!(classes.contains(class), "the class {class:?} is not in the schema");
            require!(count < 1 << 53, "the count {count} is too large");
        }
        Ok(classes.iter().map(|class| counts.get(class).copied().unwrap_or(0)).collect())
    }

    fn leaf_value(&self) -> Result<f64, Invalid> {
        let value = if self.test.is_some() { Some(0.0) } else { self.value };
        let value = value.ok_or("a boosted leaf has no \"value\"")?;
        require!((-1e100..1e100).contains(&value), "the leaf value {value:e} is too large");
        Ok(value)
    }
}

impl From<Model> for TreeFile {
    fn from(Model { schema, trees }: Model) -> Self {
        let with_counts = |node: &Node<Vec<u64>>| NodeFile {
            counts: Some(schema.classes.iter().cloned().zip(node.value.clone()).collect()),
            ..NodeFile::default()
        };
        let with_value = |node: &Node<f64>| NodeFile {
            value: node.split.is_none().then_some(node.value),
            ..NodeFile::default()
        };
        let (root, trees) = match trees {
            Trees::Single(root) => (Some(NodeFile::write(root, &with_counts)), None),
            Trees::Boosted(roots) => {
                let trees = roots.into_iter().map(|root| NodeFile::write(root, &with_value));
                (None, Some(trees.collect()))
            }
        };
        Self { format: Version, root, trees, schema }
    }
}

impl TryFrom<TreeFile> for Model {
    type Error = Invalid;

    fn try_from(TreeFile { root, trees, schema, .. }: TreeFile) -> Result<Self, Invalid> {
        let trees = match (root, trees) {
            (Some(root), None) => {
                Trees::Single(root.read(0, &|node| node.class_counts(&schema.classes))?)
            }
            (None, Some(roots)) => {
                require!(schema.classes.len() == 2, "boosted trees need exactly two classes");
                let roots = roots.into_iter().map(|root| root.read(0, &NodeFile::leaf_value));
                Trees::Boosted(roots.collect::<Result<_, _>>()?)
            }
            _ => return Err("a tree file has either \"root\" or \"trees\"".into()),
        };
        let model = Self { schema, trees };
        Predictor::new(&model)?;
        Ok(model)
    }
}
