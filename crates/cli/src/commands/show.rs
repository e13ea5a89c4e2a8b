//! `covigil show`: a tree for people to read.

use std::path::PathBuf;

use anyhow::Result;

use crate::classifier::{BucketNames, graphviz, read_tree, rules};
use crate::output::{self, OutFile};

#[derive(clap::Args)]
pub struct Show {
    /// The tree file
    #[arg(long, value_name = "FILE")]
    tree: PathBuf,
    /// Your own mail, whose words name the tree's buckets. What is printed then shows those words
    #[arg(long, value_name = "PATH", num_args = 1..)]
    input: Vec<PathBuf>,
    /// Print Graphviz's DOT language, as in: covigil show --tree tree.json --dot | dot -Tsvg
    #[arg(long, alias = "graphviz")]
    dot: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Show {
    pub fn run(self) -> Result<()> {
        let out = OutFile::reserve(self.out.as_deref())?;
        let model = read_tree(&self.tree)?;
        let names = BucketNames::new(&model, &self.input)?;
        let text = if self.dot { graphviz(&model, &names) } else { rules(&model, &names) };
        output::write_text(out, &text)
    }
}
