//! Drafting the columns of a table.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use covigil_ingest::is_missing;
use covigil_ingest::table::{Declared, Header, Table, position_of};
use covigil_tree::schema::{self, MAX_CANDIDATES};

use super::DraftOptions;
use super::classes::Classes;
use super::column::Survey;
use crate::classifier::some_of;

const DEFAULT_STEPS: u16 = 20;

pub fn draft(
    inputs: &[PathBuf],
    options: &DraftOptions,
    classes: &mut Classes,
) -> Result<schema::Table> {
    let (first, others) = inputs.split_first().context("there is no input")?;
    let mut table = open_first(first, options)?;
    let Some(label) = &options.label else {
        bail!("name the column that holds the class with --label; {}", columns_of(&table));
    };
    let label = named_by_user(&table, label)?;
    let positions = |names: &[String]| -> Result<Vec<_>> {
        let alike = names.iter().map(|name| match table.alike(name) {
            [] => named_by_user(&table, name).map(|position| vec![position]),
            positions => Ok(positions.to_vec()),
        });
        Ok(alike.collect::<Result<Vec<_>>>()?.concat())
    };
    let (ignored, categorical) = (positions(&options.ignore)?, positions(&options.categorical)?);
    ensure!(!ignored.contains(&label), "the label cannot be ignored");

    let (mut surveys, mut ignore) = (Vec::new(), Vec::new());
    for (position, column) in table.columns().iter().enumerate() {
        if ignored.contains(&position) {
            ignore.push(column.name.clone());
        } else if position != label && !column.name.is_empty() {
            surveys.push(Survey::new(column.name.clone(), categorical.contains(&position)));
        }
    }
    let label = table.columns()[label].name.clone();
    survey(&mut table, &label, &mut surveys, classes)?;
    let header = position_of(&label).map_or(Header::Including(&label), |_| Header::Absent);
    for input in others {
        survey(&mut Table::open(input, header)?, &label, &mut surveys, classes)?;
    }

    let (mut columns, mut tests) = (Vec::new(), 0);
    for survey in surveys {
        let name = survey.name.clone();
        match survey.finish(options.steps.unwrap_or(DEFAULT_STEPS).into())? {
            Some(column) => {
                tests += column.candidate_count();
                ensure!(
                    tests <= MAX_CANDIDATES,
                    "the columns up to {} give more tests than the limit of {MAX_CANDIDATES}; \
                     lower --steps, or --ignore some",
                    some_of([name])
                );
                columns.push(column);
            }
            None => ignore.push(name),
        }
    }
    ensure!(tests > 0, "{} has no column that a tree can use", table.name());
    ignore.sort();
    ignore.dedup();
    Ok(schema::Table { label, columns, ignore })
}

/// A label given by name shows where the header is; otherwise the first rows must.
fn open_first(input: &Path, options: &DraftOptions) -> Result<Table> {
    let is_name = |label: &&str| label.parse::<usize>().is_err() && position_of(label).is_none();
    let header = match (options.header, options.label.as_deref().filter(is_name)) {
        (Some(false), _) => Header::Absent,
        (_, Some(label)) => Header::Including(label),
        (Some(true), None) => Header::Present,
        (None, None) => Header::Guess,
    };
    Ok(Table::open(input, header)?)
}

fn named_by_user(table: &Table, name: &str) -> Result<usize> {
    let by_number = name.parse().ok().and_then(|number: usize| number.checked_sub(1));
    let position = table.find(name)?.or(by_number).or(position_of(name));
    position
        .filter(|&position| position < table.columns().len())
        .with_context(|| format!("there is no column {}; {}", some_of([name]), columns_of(table)))
}

fn columns_of(table: &Table) -> String {
    let names = table.columns().iter().map(|column| &column.name);
    format!("{} has {} columns: {}", table.name(), names.len(), some_of(names))
}

fn survey(
    table: &mut Table,
    label: &str,
    surveys: &mut [Survey],
    classes: &mut Classes,
) -> Result<()> {
    let find = |name: &str| {
        table
            .find(name)?
            .with_context(|| format!("{} has no column {}", table.name(), some_of([name])))
    };
    let label = find(label)?;
    let positions: Vec<_> = surveys.iter().map(|each| find(&each.name)).collect::<Result<_>>()?;
    if let Some(Declared::Categories(names)) = &table.columns()[label].declared {
        names.iter().try_for_each(|name| classes.add(name))?;
    }
    for (survey, &position) in surveys.iter_mut().zip(&positions) {
        survey.declare(table.columns()[position].declared.as_ref());
    }
    let numeric = surveys.iter().zip(&positions).filter(|(survey, _)| !survey.categorical);
    table.expect_numbers(&Vec::from_iter(numeric.map(|(_, &position)| position)));
    while table.advance()? {
        let class = table.text(label)?;
        // Of the ways to write "no value", these two also serve as "no attack".
        if is_missing(class.as_bytes()) && !matches!(class, "None" | "-") {
            bail!(table.error(label, "the class is missing"));
        }
        classes.add(class).map_err(|why| table.error(label, why))?;
        for (survey, &position) in surveys.iter_mut().zip(&positions) {
            survey.add(table, position)?;
        }
    }
    Ok(())
}
