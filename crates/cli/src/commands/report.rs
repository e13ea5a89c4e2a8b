//! `covigil report`: one self-contained page of pictures.

use std::path::{Path, PathBuf};

use anyhow::Result;
use covigil_tree::schema::Features;

use crate::classifier::wording::BucketNames;
use crate::classifier::{Classified, Threshold, read_tree};
use crate::output::{self, OutFile};
use crate::report::{self, Html};

#[derive(Debug, clap::Args)]
pub struct Report {
    /// Draw this tree; with --input, also its confusion matrix and ROC curve
    #[arg(long, value_name = "FILE")]
    tree: Option<PathBuf>,
    /// Your own data. The page then shows counts and words from it
    #[arg(long, value_name = "PATH", num_args = 1..)]
    input: Vec<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
    /// Write the page to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let out = self.out.as_deref().map(OutFile::reserve).transpose()?;
        let page = report::page("Classifier", self.classifier(self.tree.as_deref().unwrap())?);
        output::write_text(out, &page)
    }

    fn classifier(&self, tree: &Path) -> Result<Html> {
        let model = read_tree(tree)?;
        let mut body = Html::default();
        if !self.input.is_empty() {
            let measures = Classified::new(&model, &self.input, self.threshold)?.measured()?;
            body += report::evaluation::section(&measures);
        }
        let is_mail = matches!(model.schema.features, Features::Mail(_));
        let names = BucketNames::new(&model, if is_mail { &self.input[..] } else { &[] })?;
        body += report::tree::section(&model, &names);
        Ok(body)
    }
}
