//! Putting rows that carry times, in any order and with gaps, into their slots.

use super::{MAX_SLOTS, MISSING, Stream, too_many_slots};
use crate::{Error, Result, quoted, time};

/// The times and lines of one stream's rows. Evenly spaced rows take no room.
#[derive(Default)]
pub(super) struct Stamps(Vec<Run>);

struct Run {
    time: i64,
    line: u64,
    time_step: i64,
    line_step: u32,
    rows: u32,
}

impl Run {
    fn at(&self, row: u32) -> (i64, u64) {
        let line = self.line + u64::from(self.line_step) * u64::from(row);
        (self.time + self.time_step * i64::from(row), line)
    }
}

impl Stamps {
    pub fn push(&mut self, time: i64, line: u64) {
        if let Some(run) = self.0.last_mut() {
            if run.rows == 1 {
                (run.time_step, run.line_step) = (time - run.time, (line - run.line) as u32);
            }
            if run.at(run.rows) == (time, line) {
                run.rows += 1;
                return;
            }
        }
        self.0.push(Run { time, line, time_step: 0, line_step: 0, rows: 1 });
    }

    fn iter(&self) -> impl Iterator<Item = (i64, u64)> {
        self.0.iter().flat_map(|run| (0..run.rows).map(|row| run.at(row)))
    }

    /// The shortest step between two times, with the lines of both.
    fn shortest_step(&self) -> Option<(i64, [u64; 2])> {
        fn shortest(sorted: impl Iterator<Item = (i64, u64)>) -> Option<(i64, [u64; 2])> {
            let steps = sorted.scan(None, |last, (time, line)| {
                let last = last.replace((time, line));
                Some(last.map(|(earlier, earlier_line)| (time - earlier, [earlier_line, line])))
            });
            steps.flatten().min()
        }
        if self.iter().is_sorted() {
            return shortest(self.iter());
        }
        let mut sorted: Vec<_> = self.iter().collect();
        sorted.sort_unstable();
        shortest(sorted.into_iter())
    }
}

/// Moves each stream's symbols from the order of its rows into slots, and returns their length.
pub(super) fn place(file: &str, streams: &mut [Stream], stamps: &[Stamps]) -> Result<Option<i64>> {
    let shortest = stamps.iter().filter_map(Stamps::shortest_step).min();
    let (slot, [first_line, second_line]) = shortest.unwrap_or((1, [0, 0]));
    if slot == 0 {
        let cause = format!("the row has the same stream and time as line {first_line}");
        return Err(Error::at_line(file, second_line, cause));
    }
    let mut total = 0;
    for (stream, stamps) in streams.iter_mut().zip(stamps) {
        let times = || stamps.iter().map(|(time, _)| time);
        let (Some(first), Some(last)) = (times().min(), times().max()) else { continue };
        let slots = ((last - first) / slot) as usize + 1;
        total += slots;
        if total > MAX_SLOTS {
            return Err(too_many_slots(file));
        }
        let mut placed = vec![MISSING; slots];
        for ((time, line), &symbol) in stamps.iter().zip(&stream.symbols) {
            if (time - first) % slot != 0 {
                let cause = format!(
                    "{} is not the start of a slot: stream {} starts at {}, and lines \
                     {first_line} and {second_line} are {slot} s apart",
                    time::format(time),
                    quoted(&stream.name),
                    time::format(first),
                );
                return Err(Error::at_line(file, line, cause));
            }
            placed[((time - first) / slot) as usize] = symbol;
        }
        (stream.start, stream.symbols) = (Some(first), placed);
    }
    Ok(shortest.map(|_| slot))
}
