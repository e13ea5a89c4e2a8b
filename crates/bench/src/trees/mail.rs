//! The tree paper's experiment: the SpamAssassin corpus, dealt among 20 members.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{COST_COLUMNS, Consortium, cost_cells, member_of};
use crate::bench::{self, Bench};
use crate::plot::{Axis, Plot};
use crate::table::{Table, percent};

pub const MEMBERS: usize = 20;
const MODELS: [(&str, &str); 2] =
    [("one tree, depth 8", "--depth 8"), ("100 boosted, depth 4", "--boost 100 --depth 4")];

pub fn run(bench: &Bench) -> Result<()> {
    let scratch = dealt(bench)?;
    let first = |members| Consortium { bench, folder: scratch.path(), inputs: folders(members) };

    let qualities = ["accuracy", "false positives", "accuracy alone", "false positives alone"];
    let table = Table::start(&[&["SpamAssassin"], &qualities[..], &COST_COLUMNS].concat());
    let title = "Accuracy as members join, each with 242 messages";
    let mut plot = Plot::new(title, Axis::Linear("members"), Axis::Linear("accuracy, %"));
    for (model, flags) in MODELS {
        let everyone = first(MEMBERS);
        let alone = everyone.alone(flags, "nothing", "test")?;
        plot.add(model, 1.0, 100.0 * alone.accuracy);
        for members in [2, 5, 10] {
            first(members).train("clear", flags)?;
            plot.add(model, members as f64, 100.0 * everyone.quality("test")?.accuracy);
        }
        let (cost, pooled) = (everyone.measure("shares", flags)?, everyone.quality("test")?);
        plot.add(model, MEMBERS as f64, 100.0 * pooled.accuracy);
        let rates = [pooled, alone].map(|it| [it.accuracy, it.false_positives].map(percent));
        table.row(&[vec![model.into()], rates.concat(), cost_cells(cost)].concat());
    }
    bench.save("trees-accuracy", &plot)
}

/// The corpus, unpacked and dealt.
pub fn dealt(bench: &Bench) -> Result<tempfile::TempDir> {
    let (scratch, archive) = (bench.scratch()?, bench.data("mail/spamassassin.tar.xz")?);
    bench::run(Command::new("tar").arg("-xf").arg(archive).current_dir(&scratch))?;
    deal(scratch.path())?;
    Ok(scratch)
}

pub fn folders(members: usize) -> Vec<String> {
    (0..members).map(|member| format!("org{member}")).collect()
}

/// Moves the messages, in the order of their paths, to `test` and `org0`, `org1` and so on.
fn deal(folder: &Path) -> Result<()> {
    let mut messages = Vec::new();
    for part in fs::read_dir(folder.join("spamassassin"))? {
        let part = part?;
        let class =
            if part.file_name().to_string_lossy().starts_with("spam") { "spam" } else { "ham" };
        for message in fs::read_dir(part.path())? {
            messages.push((message?.path(), class));
        }
    }
    messages.sort();
    for (index, (message, class)) in messages.into_iter().enumerate() {
        let owner = member_of(index, MEMBERS).map_or("test".into(), |org| format!("org{org}"));
        let target = folder.join(owner).join(class);
        fs::create_dir_all(&target)?;
        fs::rename(message, target.join(index.to_string()))?;
    }
    Ok(fs::create_dir_all(folder.join("nothing/ham"))?)
}
