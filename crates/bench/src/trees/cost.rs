//! Time and traffic on synthetic rows, as one size grows at a time.

use anyhow::Result;
use covigil_wire::Stats;

use super::synthetic::{self, Size};
use super::{COST_COLUMNS, Consortium, cost_cells};
use crate::bench::Bench;
use crate::plot::{Axis, Plot};
use crate::table::{Table, figure};

/// The tree paper's case: one node, with about as many rows as its corpus has.
const PAPER: Size = Size { members: 20, columns: 20, rows: 6000 };
const PAPER_SECONDS: f64 = 20.0;
const ONE_NODE: &str = "--depth 1 --key-bits 2048";

pub fn run(bench: &Bench) -> Result<()> {
    sweep(bench, "members", [2, 5, 10, 20, 50, 100].map(|n| (n, Size { members: n, ..PAPER })))?;
    sweep(bench, "candidates", [20, 50, 200, 500].map(|n| (n, Size { columns: n, ..PAPER })))?;
    let table = Table::start(&[&["rows"], &COST_COLUMNS[..]].concat());
    for rows in [10_000, 100_000, 1_000_000, 2_000_000] {
        let cost = measure(bench, Size { members: 4, columns: 50, rows }, "shares", "--depth 8")?;
        table.row(&[vec![rows.to_string()], cost_cells(cost)].concat());
    }
    Ok(())
}

fn measure(bench: &Bench, size: Size, engine: &str, flags: &str) -> Result<Stats> {
    let scratch = bench.scratch()?;
    let (folder, inputs) = (scratch.path(), synthetic::deal(scratch.path(), size, 1)?);
    Consortium { bench, folder, inputs }.measure(engine, &format!("--label class {flags}"))
}

fn sweep(
    bench: &Bench,
    varied: &'static str,
    sizes: impl IntoIterator<Item = (usize, Size)>,
) -> Result<()> {
    let table = Table::start(&[
        varied,
        "shares set-up s",
        "online s",
        "MB",
        "elgamal set-up s",
        "online s",
        "MB",
    ]);
    let plot = |what, unit| {
        Plot::new(
            format!("{what} for one node, against {varied}"),
            Axis::Log(varied),
            Axis::Log(unit),
        )
    };
    let (mut time, mut traffic) = (plot("Time", "seconds, with set-up"), plot("Traffic", "MB"));
    for (count, size) in sizes {
        let mut cells = vec![count.to_string()];
        for engine in ["shares", "elgamal"] {
            let Stats { setup_s, online_s, bytes, .. } = measure(bench, size, engine, ONE_NODE)?;
            cells.extend([setup_s, online_s, bytes as f64 / 1e6].map(figure));
            time.add(engine, count as f64, setup_s + online_s);
            traffic.add(engine, count as f64, bytes as f64 / 1e6);
        }
        table.row(&cells);
    }
    time.add("published", 20.0, PAPER_SECONDS);
    bench.save(&format!("trees-time-{varied}"), &time)?;
    bench.save(&format!("trees-traffic-{varied}"), &traffic)
}
