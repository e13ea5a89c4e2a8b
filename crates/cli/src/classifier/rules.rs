//! A tree as nested rules.

use covigil_tree::Model;

use super::{BucketNames, Worded, boosting_note};

/// The tree for people.
pub fn rules(model: &Model, names: &BucketNames) -> String {
    let note = boosting_note(model);
    let mut out = note.as_ref().map(|note| format!("{note}\n")).unwrap_or_default();
    for (number, tree) in (1..).zip(Worded::trees(model, names)) {
        if note.is_some() {
            out += &format!("\ntree {number}:\n");
        }
        write(&tree, usize::from(note.is_some()), &mut out);
    }
    out
}

/// A chain of no-sides stays at one depth, as `else if`.
fn write(mut node: &Worded, depth: usize, out: &mut String) {
    let indent = "  ".repeat(depth);
    let mut opening = "if";
    while let Some([yes, no]) = node.sides.as_deref() {
        *out += &format!("{indent}{opening} {}:", node.text);
        if yes.sides.is_none() {
            *out += &format!(" {}\n", yes.text);
        } else {
            out.push('\n');
            write(yes, depth + 1, out);
        }
        (node, opening) = (no, "else if");
    }
    let opening = if opening == "if" { "always" } else { "else" };
    *out += &format!("{indent}{opening}: {}\n", node.text);
}
