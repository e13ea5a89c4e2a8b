//! `tree`: a decision tree, or boosted trees, on everyone's rows.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context as _, Result, ensure};
use covigil_crypto::Prg;
use covigil_tree::engine::{self, Clear, ElGamal, Shares};
use covigil_tree::grow::{self, Boost, MAX_ROWS, Trained, train};
use covigil_tree::{Rows, Schema};
use covigil_wire::{Endpoint, Role, Session, Settings};

use crate::classifier::{BucketNames, DraftOptions, draft_schema, load_rows, read_schema, rules};
use crate::job::{Context, Engine, Job};
use crate::output::Report;

const BOOSTED_DEPTH: usize = 4;

#[derive(clap::Args)]
pub struct Tree {
    /// The agreed schema, from `covigil schema`. `covigil local` drafts one if this is absent
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The most tests between the root and a leaf [default: 8, or 4 with --boost]
    #[arg(long, value_name = "TESTS")]
    depth: Option<usize>,
    /// The fewest pooled rows on either side of a test
    #[arg(long, value_name = "ROWS", default_value_t = grow::Settings::default().min_leaf)]
    min_leaf: u64,
    /// Mail: how many word buckets pass the secret screening
    #[arg(long, value_name = "BUCKETS", default_value_t = grow::Settings::default().keep)]
    keep: usize,
    /// Train this many gradient-boosted trees on two classes, and open no counts
    #[arg(long, value_name = "ROUNDS")]
    boost: Option<usize>,
    /// How much of each boosted tree's step is taken
    #[arg(long, value_name = "RATE", default_value_t = 0.3, requires = "boost")]
    learning_rate: f64,
    #[command(flatten)]
    draft: DraftOptions,
}

pub struct Input {
    schema: Schema,
    /// The server has none.
    rows: Option<Rows>,
}

impl Tree {
    fn growing(&self) -> grow::Settings {
        let boost = self.boost.map(|rounds| Boost { rounds, learning_rate: self.learning_rate });
        let usual = if boost.is_some() { BOOSTED_DEPTH } else { grow::Settings::default().depth };
        let depth = self.depth.unwrap_or(usual);
        grow::Settings { depth, min_leaf: self.min_leaf, keep: self.keep, boost }
    }

    fn check(&self, cx: &Context, schema: &Schema) -> Result<()> {
        self.growing().check(schema)?;
        if cx.engine == Engine::Elgamal {
            <ElGamal as engine::Engine>::check(schema, &self.growing())?;
        }
        Ok(())
    }

    fn refuse_drafting(&self) -> Result<()> {
        ensure!(
            self.draft == DraftOptions::default(),
            "flags such as --label and --vocabulary draft a schema, so they do not go with \
             --schema; give them to `covigil schema`"
        );
        Ok(())
    }

    async fn train(
        &self,
        cx: &Context,
        mut engine: impl engine::Engine,
        schema: &Schema,
        own: &[Rows],
    ) -> grow::Result<Trained> {
        let trained = train(&mut engine, schema, own, &self.growing(), cx.progress()).await?;
        if cx.reports && trained.screened.as_ref().is_some_and(Vec::is_empty) {
            tracing::warn!(
                "no word passed the screening: a word must split off --min-leaf messages and, \
                 among three or more members, be in five messages at each of two"
            );
        }
        Ok(trained)
    }
}

impl Job for Tree {
    const HUB: Role = Role::Server;
    type Input = Input;

    fn prepare_local(&self, cx: &Context, scratch: &Path) -> Result<Vec<OsString>> {
        ensure!(!cx.inputs.is_empty(), "tree needs the members' data: give one --input for each");
        if let Some(path) = &self.schema {
            self.refuse_drafting()?;
            return self.check(cx, &read_schema(path)?).map(|()| Vec::new());
        }
        let (schema, path) = (draft_schema(&cx.inputs, &self.draft)?, scratch.join("schema.json"));
        self.check(cx, &schema)?;
        fs::write(&path, serde_json::to_vec(&schema)?).context("cannot store the schema")?;
        Ok(vec!["--schema".into(), path.into()])
    }

    fn load(&self, cx: &Context) -> Result<Input> {
        let path = self.schema.as_deref().context(
            "tree needs the schema that all members agreed on: draft it with `covigil schema`, \
             and give it with --schema",
        )?;
        if !cx.is_local {
            self.refuse_drafting()?;
        }
        let schema = read_schema(path)?;
        self.check(cx, &schema)?;
        if cx.role == Role::Server {
            return Ok(Input { schema, rows: None });
        }
        let rows = load_rows(&schema, cx.input()?)?;
        let input = covigil_ingest::text::name(cx.input()?);
        ensure!(
            rows.len() as u64 <= MAX_ROWS,
            "{input} has more rows than the limit of {MAX_ROWS}"
        );
        Ok(Input { schema, rows: Some(rows) })
    }

    fn settings(&self, input: &Input, settings: &mut Settings) {
        let grow::Settings { depth, min_leaf, keep, boost } = self.growing();
        settings.set_digest("--schema", &input.schema).set("--depth", depth);
        settings.set("--min-leaf", min_leaf).set("--keep", keep);
        settings.set("--boost", boost.map_or(0, |boost| boost.rounds));
        settings.set("--learning-rate", self.learning_rate);
    }

    async fn run(&self, cx: &Context, input: Input, endpoint: &Endpoint) -> Result<()> {
        let (schema, own) = (&input.schema, input.rows.as_slice());
        let training = async |session: &Session| {
            if cx.engine == Engine::Elgamal {
                let engine = ElGamal::new(session, cx.key_bits, Prg::from_os()).await?;
                session.end_setup();
                return self.train(cx, engine, schema, own).await;
            }
            let engine = Shares::new(session, cx.key_bits, Prg::from_os()).await?;
            session.end_setup();
            self.train(cx, engine, schema, own).await
        };
        // These errors hold no data, and a member that is a step behind should learn the cause.
        let protocol = async |session: &Session| {
            Ok(training(session).await.inspect_err(|error| session.abort(error.to_string()))?)
        };
        let (trained, stats) = cx.together(endpoint, protocol).await?;
        cx.report(&trained, stats)
    }

    fn run_clear(&self, cx: &Context, inputs: Vec<Input>) -> Result<()> {
        let schema = inputs[0].schema.clone();
        let own: Vec<_> = inputs.into_iter().filter_map(|input| input.rows).collect();
        let training = self.train(cx, Clear { holders: own.len() }, &schema, &own);
        cx.report(&covigil_wire::block_on(training)?, cx.clear_stats())
    }
}

impl Report for Trained {
    fn table(&self, out: &mut dyn io::Write) -> io::Result<()> {
        out.write_all(rules(&self.tree, &BucketNames::default()).as_bytes())
    }

    fn file(&self) -> Option<String> {
        Some(self.tree.to_json())
    }
}
