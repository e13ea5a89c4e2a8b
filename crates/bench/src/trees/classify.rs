//! The commands that need no network, on small and large inputs.

use std::fs;
use std::io::Write;

use anyhow::Result;

use super::{Consortium, mail};
use crate::bench::Bench;
use crate::table::{Table, figure};
use crate::usage::measure;

/// Each row's name, and the arguments of `covigil`.
const COMMANDS: [(&str, &str); 7] = [
    ("`schema`, Spambase 200 times", "schema --label 58 --input large.csv"),
    ("`predict`, Spambase", "predict --tree table.json --input small.csv"),
    ("`predict`, Spambase 200 times", "predict --tree table.json --input large.csv"),
    ("`predict`, one message", "predict --tree tree.json --input test/ham/4"),
    ("`predict`, SpamAssassin", "predict --tree tree.json --input"),
    ("`show`, SpamAssassin", "show --tree tree.json --input"),
    ("`report`, SpamAssassin", "report --tree tree.json --input"),
];

pub fn run(bench: &Bench) -> Result<()> {
    let scratch = mail::dealt(bench)?;
    let folder = scratch.path();
    let rows = fs::read(bench.data("tables/spambase.data")?)?;
    let mut large = fs::File::create(folder.join("large.csv"))?;
    (0..200).try_for_each(|_| large.write_all(&rows))?;
    fs::write(folder.join("small.csv"), rows)?;
    let inputs = vec!["small.csv".into(); 2];
    Consortium { bench, folder, inputs }.train("clear", "--boost 100 --label 58")?;
    fs::rename(folder.join("tree.json"), folder.join("table.json"))?;
    let members = Consortium { bench, folder, inputs: mail::folders(mail::MEMBERS) };
    members.train("clear", "--boost 100")?;

    let table = Table::start(&["With 100 boosted trees of depth 4", "Seconds", "Peak MB"]);
    for (name, arguments) in COMMANDS {
        let mut command = bench.program("covigil")?;
        command.current_dir(folder).args(arguments.split(' '));
        if arguments.ends_with("--input") {
            command.args(&members.inputs).arg("test");
        }
        let usage = measure(&mut command)?;
        table.row(&[name.into(), figure(usage.seconds), figure(usage.peak_megabytes)]);
    }
    Ok(())
}
