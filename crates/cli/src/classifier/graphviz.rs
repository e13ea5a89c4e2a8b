//! A tree in Graphviz's DOT language.

use covigil_tree::Model;

use super::{BucketNames, Worded};

/// One graph, with a cluster for each boosted tree.
pub fn graphviz(model: &Model, names: &BucketNames) -> String {
    let mut out = String::from("digraph tree {\n  node [shape=box];\n");
    let (trees, mut nodes) = (Worded::trees(model, names), 0);
    for (number, tree) in (1..).zip(&trees) {
        if trees.len() > 1 {
            out += &format!("  subgraph cluster_{number} {{\n  label=\"tree {number}\";\n");
        }
        write(tree, &mut nodes, &mut out);
        if trees.len() > 1 {
            out += "  }\n";
        }
    }
    out + "}\n"
}

/// Returns the node's number.
fn write(node: &Worded, nodes: &mut usize, out: &mut String) -> usize {
    *nodes += 1;
    let id = *nodes;
    // Graphviz reads both backslash escapes and HTML entities in a label.
    let label = node.text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let style = if node.sides.is_none() { ", style=rounded" } else { "" };
    *out += &format!("  n{id} [label=\"{label}\"{style}];\n");
    for (side, answer) in node.sides.iter().flat_map(|sides| sides.iter()).zip(["yes", "no"]) {
        let child = write(side, nodes, out);
        *out += &format!("  n{id} -> n{child} [label=\"{answer}\"];\n");
    }
    id
}
