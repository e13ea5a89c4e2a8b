//! A drawn tree.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use covigil_tree::predict::shares;
use covigil_tree::{Model, Trees};

use super::html::{Html, html, table};
use crate::classifier::{BucketNames, Worded, boosting_note};

const ROW: usize = 24;
const INDENT: usize = 52;
const BAR: f64 = 60.0;
/// The width of a character of the style sheet's monospace font, with a little to spare.
const CHARACTER: f64 = 7.3;
/// Longer text is cut, and shown whole under the pointer.
const MAX_CHARACTERS: usize = 70;

/// A browser is of no use for more.
const MAX_DRAWN_NODES: usize = 100_000;

pub fn section(model: &Model, names: &BucketNames) -> Result<Html> {
    let roots = if let Trees::Boosted(roots) = &model.trees { roots.len() } else { 1 };
    let nodes = roots + 2 * model.tests().len();
    ensure!(
        nodes <= MAX_DRAWN_NODES,
        "{nodes} nodes are more than the limit of {MAX_DRAWN_NODES} for a page; use `covigil show`"
    );
    Ok(drawn(model, names))
}

fn drawn(model: &Model, names: &BucketNames) -> Html {
    let trees = Worded::trees(model, names);
    let key = |(class, name)| {
        html!("<span class=\"key\"><i style=\"background: {}\"></i>{}</span> ", colour(class), name)
    };
    let keys: Html = model.schema.classes.iter().enumerate().map(key).collect();
    let Some(note) = boosting_note(model) else {
        let note = "Each bar shows the classes of the pooled rows that reach a node.";
        return html!("<h2>The tree</h2><p>{} {}</p>{}", keys, note, draw(&trees[0]));
    };
    let folded = |(number, tree): (usize, &Worded)| {
        let open = if number == 1 { " open" } else { "" };
        let summary = html!("<summary>Tree {}: {}</summary>", number, tree.text);
        html!("<details{}>{}{}</details>\n", open, summary, draw(tree))
    };
    html!(
        "<h2>The commonest tests</h2>{}<h2>The trees</h2><p>{} {}</p>{}",
        commonest_tests(&trees),
        keys,
        note,
        (1..).zip(&trees).map(folded).collect::<Html>()
    )
}

/// Blue, then red, then hues a golden angle apart.
fn colour(class: usize) -> String {
    match class {
        0 => "var(--calm)".into(),
        1 => "var(--alarm)".into(),
        _ => format!("hsl({} 50% 50%)", (class * 137 + 220) % 360),
    }
}

fn commonest_tests(trees: &[Worded]) -> Html {
    const SHOWN: usize = 15;
    let (mut uses, mut open) = (HashMap::<_, usize>::new(), Vec::from_iter(trees));
    while let Some(node) = open.pop() {
        if let Some(sides) = &node.sides {
            *uses.entry(&node.text).or_default() += 1;
            open.extend(sides.iter());
        }
    }
    let mut uses = Vec::from_iter(uses);
    uses.sort_unstable_by_key(|&(test, count)| (std::cmp::Reverse(count), test));
    let row = |&(test, count)| html!("<td class=\"text\">{}</td><td>{}</td>", test, count);
    table(["Test", "Nodes"], uses.iter().take(SHOWN).map(row))
}

/// Each node has a row of its own between its two sides, so no tree is wider than a page.
fn draw(root: &Worded) -> Html {
    let mut drawing = Drawing::default();
    drawing.place(root, 0);
    html!(
        "<div class=\"wide\"><svg class=\"tree\" role=\"img\" aria-label=\"decision tree\" \
         width=\"{:.0}\" height=\"{}\">\n{}{}</svg></div>\n",
        drawing.width + 2.0,
        drawing.rows * ROW,
        drawing.edges,
        drawing.nodes
    )
}

#[derive(Default)]
struct Drawing {
    edges: Html,
    nodes: Html,
    rows: usize,
    width: f64,
}

impl Drawing {
    /// Returns the height at which the node is drawn.
    fn place(&mut self, node: &Worded, depth: usize) -> usize {
        let yes = node.sides.as_ref().map(|sides| self.place(&sides[0], depth + 1));
        let (x, y) = (1 + depth * INDENT, self.rows * ROW + ROW / 2);
        self.rows += 1;
        self.node(node, x, y);
        let no = node.sides.as_ref().map(|sides| self.place(&sides[1], depth + 1));
        for (end, answer) in yes.into_iter().chain(no).zip(["yes", "no"]) {
            self.edges += html!(
                "<path class=\"edge\" d=\"M{} {}V{}H{}\"/>\
                 <text class=\"faint\" x=\"{}\" y=\"{}\">{}</text>\n",
                x + 14,
                y,
                end,
                x + INDENT,
                x + 22,
                end - 3,
                answer
            );
        }
        y
    }

    fn node(&mut self, node: &Worded, x: usize, y: usize) {
        let mut text: String = node.text.chars().take(MAX_CHARACTERS).collect();
        text += if text.len() < node.text.len() { "…" } else { "" };
        text += if node.sides.is_some() { "?" } else { "" };
        let cells: usize = text.chars().map(|c| if c < '\u{2e80}' { 1 } else { 2 }).sum();
        let width = 14.0 + CHARACTER * cells as f64;
        let tint = node.class.map(colour);
        let tint = tint.map(|c| format!("fill: {c}; fill-opacity: .22; stroke: {c}"));
        let mut right = width + 6.0;
        let mut bar = Html::default();
        if node.counts.iter().any(|&count| count > 0) {
            for (class, share) in shares(&node.counts).into_iter().enumerate() {
                if share > 0.0 {
                    bar += html!(
                        "<rect x=\"{:.1}\" y=\"-4\" width=\"{:.1}\" height=\"8\" fill=\"{}\"/>",
                        right,
                        BAR * share,
                        colour(class)
                    );
                    right += BAR * share;
                }
            }
        }
        self.nodes += html!(
            "<g transform=\"translate({} {})\"><title>{}</title>\
             <rect class=\"box\" y=\"-10\" width=\"{:.0}\" height=\"20\" rx=\"4\" style=\"{}\"/>\
             <text x=\"7\" y=\"4\">{}</text>{}</g>\n",
            x,
            y,
            node.text,
            width,
            tint.unwrap_or_default(),
            text,
            bar
        );
        self.width = self.width.max(x as f64 + right);
    }
}
