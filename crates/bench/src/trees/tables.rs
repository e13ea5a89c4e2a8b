//! Three public tables, each dealt among five members.

use std::fs;
use std::path::Path;

use anyhow::Result;
use covigil_ingest::table::{Header, Table as Reader};

use super::{COST_COLUMNS, Consortium, cost_cells, member_of};
use crate::bench::Bench;
use crate::table::{Table, percent};

const MEMBERS: usize = 5;
/// Each set's name and file. The last column is the class.
const SETS: [(&str, &str); 3] = [
    ("Phishing", "tables/phishing-websites.arff"),
    ("Spambase", "tables/spambase.data"),
    ("NSL-KDD", "tables/KDDTrain+_20Percent.arff.gz"),
];
const MODELS: [(&str, &str); 2] = [("one tree", ""), ("30 boosted", "--boost 30")];

pub fn run(bench: &Bench, keep: Option<&Path>) -> Result<()> {
    let scratch = bench.scratch()?;
    let table =
        Table::start(&[&["Table", "accuracy", "accuracy alone"], &COST_COLUMNS[..]].concat());
    for (name, file) in SETS {
        let folder = &keep.unwrap_or(scratch.path()).join(name);
        let inputs: Vec<_> = (0..MEMBERS).map(|member| format!("org{member}.csv")).collect();
        let label = deal(&bench.data(file)?, folder, &inputs)?;
        let consortium = Consortium { bench, folder, inputs };
        for (model, flags) in MODELS {
            let flags = format!("--header yes --label {label} {flags}");
            let alone = consortium.alone(&flags, "nothing.csv", "test.csv")?;
            let cost = consortium.measure("shares", &flags)?;
            let accuracies =
                [consortium.quality("test.csv")?, alone].map(|it| percent(it.accuracy));
            table.row(
                &[vec![format!("{name}, {model}")], accuracies.into(), cost_cells(cost)].concat(),
            );
        }
    }
    Ok(())
}

/// Writes the members' files, `train.csv` with all their rows, `test.csv` and an empty
/// `nothing.csv`. Returns the name of the class's column.
fn deal(source: &Path, folder: &Path, inputs: &[String]) -> Result<String> {
    let mut reader = Reader::open(source, Header::Guess)?;
    let mut header: Vec<_> = reader.columns().iter().map(|column| column.name.clone()).collect();
    fs::create_dir_all(folder)?;
    let create = |name: &str| -> Result<_> {
        let mut writer = csv::Writer::from_path(folder.join(name))?;
        writer.write_record(&header)?;
        Ok(writer)
    };
    let mut members = inputs.iter().map(|input| create(input)).collect::<Result<Vec<_>>>()?;
    let (mut train, mut test) = (create("train.csv")?, create("test.csv")?);
    create("nothing.csv")?.flush()?;
    let mut index = 0;
    while reader.advance()? {
        let cells = (0..header.len()).map(|column| reader.cell(column));
        match member_of(index, inputs.len()) {
            Some(member) => {
                members[member].write_record(cells.clone())?;
                train.write_record(cells)?;
            }
            None => test.write_record(cells)?,
        }
        index += 1;
    }
    members.iter_mut().chain([&mut train, &mut test]).try_for_each(csv::Writer::flush)?;
    Ok(header.pop().unwrap_or_default())
}
