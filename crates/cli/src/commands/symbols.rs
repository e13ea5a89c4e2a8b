//! `covigil symbols`: a log as a symbols file.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use covigil_ingest::slots::{Layout, Tallies};
use covigil_ingest::symbols::MAX_SLOTS;
use covigil_ingest::{Lines, time};

use crate::detection::log_flags::{By, LogFlags};
use crate::output::{self, OutFile};

#[derive(clap::Args)]
pub struct Symbols {
    /// sshd's syslog lines, journald JSON, a Zeek conn or ssh log, nfdump CSV, Suricata EVE, or
    /// CSV with a column of times. Plain or gzip; - is standard input
    #[arg(long, value_name = "PATH")]
    input: PathBuf,
    /// Write the symbols to this file, whole or not at all
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    logs: LogFlags,
}

impl Symbols {
    pub fn run(self) -> Result<()> {
        let slotting = self.logs.check(By::None)?;
        let out = OutFile::reserve(self.out.as_deref())?;
        let tallies = slotting.tally(&self.input, Lines::open(&self.input)?, 1, false)?;
        let (layout, (first, last)) = (&slotting.layout, tallies.reading.span);
        let slots = layout.slot_of(slotting.from.unwrap_or(first))
            ..slotting.extent(1).end.unwrap_or(layout.slot_of(last) + 1);
        ensure!(!slots.is_empty(), "no slot lies between the log and --from or --to; give both");
        let names = layout.stream_names();
        ensure!(
            (slots.end - slots.start) * names.len() as i64 <= MAX_SLOTS as i64,
            "{} stream(s) from {} to {} would be over {MAX_SLOTS} rows; narrow --from and --to, \
             or give the log itself to `watch`",
            names.len(),
            time::format(layout.time_of(slots.start)),
            time::format(layout.time_of(slots.end)),
        );
        output::write(out, |out| write_rows(out, layout, &names, slots, &tallies))
    }
}

fn write_rows(
    out: &mut dyn io::Write,
    layout: &Layout,
    names: &[String],
    slots: Range<i64>,
    tallies: &Tallies,
) -> io::Result<()> {
    let ending = |total: Option<f64>| match total {
        Some(total) => format!(",{total},{}\n", layout.symbol(total)),
        None => ",,\n".into(),
    };
    let (uneventful, mut rows) = (ending(tallies.rest()), Vec::new());
    writeln!(out, "time,stream,count,symbol")?;
    for slot in slots {
        let time = time::format(layout.time_of(slot)) + ",";
        let totals = tallies.windows.get(&slot).into_iter().flat_map(|tally| tally.totals());
        let mut totals: Vec<_> = totals.map(|(_, stream, total)| (stream, ending(total))).collect();
        totals.sort_unstable();
        let mut totals = totals.iter().peekable();
        rows.clear();
        for (name, stream) in names.iter().zip(0..) {
            let ending =
                totals.next_if(|total| total.0 == stream).map_or(&uneventful, |total| &total.1);
            [&time, name, ending].iter().for_each(|part| rows.extend_from_slice(part.as_bytes()));
        }
        out.write_all(&rows)?;
    }
    Ok(())
}
