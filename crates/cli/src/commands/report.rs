//! `covigil report`: one self-contained page of pictures.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use covigil_tree::schema::Features;

use crate::classifier::{BucketNames, Classified, Threshold, read_tree};
use crate::model_flags::read_model;
use crate::output::{self, OutFile};
use crate::report::{self, Html};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("subject").required(true).multiple(true)))]
pub struct Report {
    /// Draw this tree; with --input, also its confusion matrix and ROC curve
    #[arg(long, value_name = "FILE", group = "subject", conflicts_with_all = ["model", "result"])]
    tree: Option<PathBuf>,
    /// Draw the states of this model: a file, or ssh or paper
    #[arg(long, value_name = "MODEL", group = "subject")]
    model: Option<PathBuf>,
    /// Draw a timeline of what score or watch printed with --json, or of watch's --alarms
    #[arg(long, value_name = "FILE", group = "subject")]
    result: Option<PathBuf>,
    /// Your own labelled tables or mail for a tree, or symbols file for a result. The page then
    /// shows counts and words from it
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
        let out = OutFile::reserve(self.out.as_deref())?;
        let (title, mut body) = match (&self.tree, &self.result) {
            (Some(tree), _) => ("Classifier", self.classifier(tree)?),
            (None, Some(result)) => {
                ensure!(self.input.len() <= 1, "a result takes one --input: your own symbols file");
                report::timeline::section(result, self.input.first().map(PathBuf::as_path))?
            }
            (None, None) => {
                ensure!(self.input.is_empty(), "--input goes with --tree or --result");
                ("Model", Html::default())
            }
        };
        if let Some(model) = &self.model {
            body += report::model::section(&read_model(model)?);
        }
        output::write_text(out, &report::page(title, body))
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
        body += report::tree::section(&model, &names)?;
        Ok(body)
    }
}
