//! Delimited files with a column of times: nfdump's flows, and series of counts or values.

use super::network::Flow;
use super::{Amount, Options, Record};
use crate::delimited::column_key;
use crate::missing::is_missing_number;
use crate::time::Times;
use crate::{Delimited, Error, Lines, Numbers, Result, number, quoted};

const TIME: &[&str] = &[
    "timestamp",
    "@timestamp",
    "time_stamp",
    "datetime",
    "date_time",
    "ts",
    "firstseen",
    "time",
    "date",
];
const COUNT: &[&str] = &["count", "counts", "events", "attempts"];
const VALUE: &[&str] = &["value"];
const SOURCE: &[&str] =
    &["sa", "srcaddr", "source", "source_ip", "src", "src_ip", "id.orig_h", "address", "ip"];
const DESTINATION: &[&str] =
    &["da", "dstaddr", "destination", "dst", "dst_ip", "dest_ip", "id.resp_h"];
const PORT: &[&str] = &["dp", "dstport", "dst_port", "dest_port", "id.resp_p", "port"];
const PROTOCOL: &[&str] = &["pr", "proto", "protocol"];

/// Which columns to use, where their names do not tell.
#[derive(Debug, Clone, Default)]
pub struct Columns {
    pub time: Option<String>,
    pub source: Option<String>,
    /// Events in the row. A slot with no row had none.
    pub count: Option<String>,
    /// A measurement. A slot with no row is missing.
    pub value: Option<String>,
    /// Each row is one event, whatever its columns.
    pub count_rows: bool,
}

impl Columns {
    pub(super) fn is_header(&self, keys: &[String]) -> bool {
        match &self.time {
            Some(name) => keys.contains(&column_key(name)),
            None => keys.iter().any(|key| TIME.contains(&key.as_str())),
        }
    }
}

type Kind = fn(f64) -> Amount;

pub(super) struct Table {
    rows: Delimited,
    times: Times,
    /// The date, where it has a column apart from the time of day.
    date: Option<usize>,
    time: usize,
    /// Whether the user named the column of times.
    is_time_chosen: bool,
    amount: Option<(usize, Kind)>,
    /// Columns that could be the amount under a name that is not known.
    unexplained: Vec<usize>,
    source: Option<usize>,
    destination: Option<usize>,
    port: Option<usize>,
    protocol: Option<usize>,
}

impl Table {
    pub fn new(lines: Lines, times: Times, options: &Options) -> Result<Self> {
        let columns = &options.columns;
        let rows =
            Delimited::with_header(lines, "a column of times", |keys| columns.is_header(keys))?;
        let refusal = |cause: String| Error::at_line(rows.name(), rows.header_line(), cause);
        let find = |chosen: &Option<String>, usual: &[&str]| match chosen {
            None => usual.iter().find_map(|name| rows.column(name).transpose()).transpose(),
            Some(name) => (rows.column(name)?.map(Some))
                .ok_or_else(|| refusal(format!("no column is called {}", quoted(name)))),
        };
        let time = find(&columns.time, TIME)?.expect("the header has it");
        let count = find(&columns.count, if columns.value.is_some() { &[] } else { COUNT })?;
        let amount = match (count, find(&columns.value, VALUE)?) {
            _ if columns.count_rows => None,
            (Some(column), _) => Some((column, Amount::Count as Kind)),
            (None, value) => value.map(|column| (column, Amount::Value as Kind)),
        };
        let needs_source = options.needs_source || columns.source.is_some();
        let source = find(&columns.source, SOURCE)?;
        if needs_source && source.is_none() {
            let fix = "name it with --source-column, or use --by none";
            return Err(refusal(format!("no column holds source addresses; {fix}")));
        }
        let (destination, port) = (find(&None, DESTINATION)?, find(&None, PORT)?);
        let protocol = find(&None, PROTOCOL)?;
        if let Some(why) =
            options.filter.unanswerable(port.is_some(), protocol.is_some(), destination.is_some())
        {
            return Err(refusal(why));
        }
        let is_flows = source.is_some() && destination.is_some();
        let is_explained = amount.is_some() || is_flows || columns.count_rows;
        let is_index = |key: &str| key.is_empty() || key == "index" || key.starts_with("unnamed:");
        let unexplained = (0..rows.keys().len())
            .filter(|&column| !is_explained && !is_index(&rows.keys()[column]))
            .filter(|&column| ![Some(time), port, protocol].contains(&Some(column)))
            .collect();
        let date = rows.column("date")?.filter(|&date| date != time);
        let source = source.filter(|_| needs_source);
        Ok(Self {
            rows,
            times,
            date,
            time,
            is_time_chosen: columns.time.is_some(),
            amount,
            unexplained,
            source,
            destination,
            port,
            protocol,
        })
    }

    pub fn has_values(&self) -> bool {
        self.amount.is_some_and(|(_, kind)| matches!(kind(0.0), Amount::Value(_)))
    }

    pub fn next_record(&mut self, options: &Options) -> Result<Option<Record>> {
        if !self.advance()? {
            return Ok(None);
        }
        let time = self.time().map_err(|why| self.rows.error(why))?;
        let amount = self.amount()?;
        let cell = |column: Option<usize>| column.map(|column| self.rows.row().cell(column));
        let flow = Flow {
            source: cell(self.source),
            destination: cell(self.destination),
            port: cell(self.port).and_then(number::bare),
            protocol: cell(self.protocol),
        };
        options.filter.record(time, &flow, amount).map(Some).map_err(|why| self.rows.error(why))
    }

    /// Moves to the next row that is not part of nfdump's closing remarks.
    fn advance(&mut self) -> Result<bool> {
        loop {
            let advanced = self.rows.advance();
            let first = self.rows.row().cell(0);
            if first == b"Summary" {
                self.rows.advance_ragged()?;
                self.rows.advance_ragged()?;
            } else if !first.eq_ignore_ascii_case(b"No matching flows") {
                return advanced;
            }
        }
    }

    fn time(&mut self) -> std::result::Result<i64, String> {
        let (row, time) = (self.rows.row(), self.rows.row().cell(self.time));
        let is_bare_date = time.len() <= "2024-01-31".len() && !time.iter().all(u8::is_ascii_digit);
        if is_bare_date
            && !self.is_time_chosen
            && !is_time_of_day(time)
            && let Some(column) = row.cells().position(is_time_of_day)
        {
            return Err(format!(
                "column {} seems to hold the time of day; name it, or else the column of dates, \
                 with --time-column",
                quoted(&self.rows.keys()[column])
            ));
        }
        match self.date.filter(|_| is_time_of_day(time)) {
            Some(date) => self.times.parse(&[row.cell(date), time].join(&b' ')),
            None => self.times.parse(time),
        }
    }

    fn amount(&mut self) -> Result<Amount> {
        let Some((column, amount)) = self.amount else {
            let is_number = |&&column: &&usize| Numbers::is_number(self.rows.row().cell(column));
            if let Some(&column) = self.unexplained.iter().find(is_number) {
                return Err(self.rows.error(format!(
                    "column {} holds numbers; use it with --count-column or --value-column, or \
                     give --count-rows to count each row as one event",
                    quoted(&self.rows.keys()[column])
                )));
            }
            self.unexplained.retain(|&column| is_missing_number(self.rows.row().cell(column)));
            return Ok(Amount::Count(1.0));
        };
        if is_missing_number(self.rows.row().cell(column)) {
            return Ok(Amount::Unknown);
        }
        match self.rows.number(column)?.filter(|number| number.is_finite()).map(amount) {
            Some(Amount::Count(..0.0)) => Err(self.rows.error("a count cannot be negative")),
            Some(amount) => Ok(amount),
            None => Err(self.rows.error("the number is not finite")),
        }
    }
}

fn is_time_of_day(cell: &[u8]) -> bool {
    matches!(
        cell,
        [b'0'..=b'9', b':', b'0'..=b'5', ..] | [b'0'..=b'2', b'0'..=b'9', b':', b'0'..=b'5', ..]
    )
}
