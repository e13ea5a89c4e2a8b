//! A tree while it grows.

use super::difference;
use crate::{Node, Rows, Test};

/// A tree whose root is node 0.
pub(super) struct Grown {
    pub(super) nodes: Vec<GrownNode>,
}

pub(super) struct GrownNode {
    pub(super) totals: Vec<u64>,
    /// This member's rows that end here.
    pub(super) rows: Vec<usize>,
    /// The candidate, and the nodes for yes and no.
    pub(super) split: Option<(usize, [usize; 2])>,
    pub(super) depth: usize,
}

impl Grown {
    pub(super) fn build<V>(&self, tests: &[Test], value: &impl Fn(usize) -> V) -> Node<V> {
        self.build_from(0, tests, value)
    }

    fn build_from<V>(&self, node: usize, tests: &[Test], value: &impl Fn(usize) -> V) -> Node<V> {
        let Some((candidate, sides)) = self.nodes[node].split else {
            return Node::leaf(value(node));
        };
        let [yes, no] = sides.map(|side| self.build_from(side, tests, value));
        Node::inner(value(node), tests[candidate].clone(), yes, no)
    }

    /// Returns the two new nodes.
    pub(super) fn split(
        &mut self,
        node: usize,
        candidate: usize,
        yes: &[u64],
        rows: &Rows,
    ) -> [usize; 2] {
        let sides = [self.nodes.len(), self.nodes.len() + 1];
        let parent = &mut self.nodes[node];
        parent.split = Some((candidate, sides));
        let (no, depth) = (difference(&parent.totals, yes), parent.depth + 1);
        let (passing, failing) =
            std::mem::take(&mut parent.rows).iter().partition(|&&row| rows.passes(row, candidate));
        for (totals, rows) in [(yes.to_vec(), passing), (no, failing)] {
            self.nodes.push(GrownNode { totals, rows, split: None, depth });
        }
        sides
    }
}
