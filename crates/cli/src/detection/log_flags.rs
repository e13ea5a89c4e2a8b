//! The flags that say how logs become symbols.

use anyhow::{Result, anyhow, ensure};
use covigil_ingest::logs::{Columns, Filter, Networks, Options, Year};
use covigil_ingest::slots::{Buckets, Layout};
use covigil_ingest::symbols::MAX_STREAMS;
use covigil_ingest::time::{TimeZone, Times};

use super::slotting::Slotting;
use crate::duration::whole_seconds;
use crate::input_settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum By {
    /// Hash source addresses into --buckets streams
    Source,
    /// One stream for everything
    None,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Logs", about = None, long_about = None)]
pub struct LogFlags {
    /// The length of a slot
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = slot_seconds)]
    slot: i64,
    /// When the first slot starts, as in 2024-01-31T00:00:00Z. It gives syslog's times their year
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// When the last slot ends
    #[arg(long, value_name = "TIME")]
    to: Option<String>,
    /// The zone of times that name none, such as Europe/Berlin or +01:00
    #[arg(long, value_name = "ZONE", default_value = "UTC", value_parser = zone)]
    #[arg(allow_hyphen_values = true)]
    timezone: TimeZone,
    /// What a stream is [default: none for `symbols`, else source]
    #[arg(long, value_enum, ignore_case = true)]
    by: Option<By>,
    /// The number of streams under --by source
    #[arg(long, value_name = "N", default_value_t = 1024)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MAX_STREAMS as i64))]
    buckets: u32,
    /// The members' common key for that hash. Whoever knows it can choose whose stream to share
    #[arg(long, value_name = "TEXT", default_value = "covigil")]
    hash_key: String,
    /// A slot's symbol is how many of these its count or value reaches
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', default_value = "1,2,4,8,16")]
    #[arg(allow_hyphen_values = true)]
    edges: Vec<f64>,
    /// Count only connections to these ports
    #[arg(long, value_name = "PORT,...", value_delimiter = ',')]
    port: Vec<u16>,
    /// Count only connections of this protocol, such as tcp
    #[arg(long, value_name = "NAME")]
    protocol: Option<String>,
    /// Count only connections to these addresses or networks
    #[arg(long, value_name = "NETWORK,...")]
    destination: Option<Networks>,
    /// The kind of Suricata event that counts
    #[arg(long, value_name = "TYPE", default_value = "flow")]
    event_type: String,
    /// A table's column of times
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// A table's column of source addresses
    #[arg(long, value_name = "NAME")]
    source_column: Option<String>,
    /// A table's column of event counts. A slot with no row has count 0
    #[arg(long, value_name = "NAME", conflicts_with_all = ["value_column", "count_rows"])]
    count_column: Option<String>,
    /// A table's column of measurements, summed per slot. A slot with no row is missing
    #[arg(long, value_name = "NAME", conflicts_with = "count_rows")]
    value_column: Option<String>,
    /// Count each row of a table as one event
    #[arg(long)]
    count_rows: bool,
}

fn slot_seconds(text: &str) -> Result<i64, &'static str> {
    Some(whole_seconds(text)?).filter(|&seconds| seconds > 0).ok_or("a slot lasts a second or more")
}

fn zone(text: &str) -> Result<TimeZone, &'static str> {
    let parsed = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text);
    parsed.map_err(|_| "give a zone's name, such as Europe/Berlin, or an offset such as +01:00")
}

impl LogFlags {
    pub fn check(&self, by_default: By) -> Result<Slotting> {
        let time = |flag: &str, text: &Option<String>| {
            let parse = |text: &str| Times::new(self.timezone.clone()).parse(text.as_bytes());
            text.as_deref().map(parse).transpose().map_err(|why| anyhow!("{flag}: {why}"))
        };
        let (from, to) = (time("--from", &self.from)?, time("--to", &self.to)?);
        ensure!(from.zip(to).is_none_or(|(from, to)| from < to), "--to must be later than --from");
        ensure!(
            self.edges.iter().all(|edge| edge.is_finite()) && self.edges.is_sorted_by(|a, b| a < b),
            "--edges must be numbers that rise, as in 1,2,4"
        );
        let most = covigil_hmm::MAX_SYMBOLS - 1;
        ensure!(self.edges.len() <= most, "--edges takes at most {most} numbers");
        let by_source = self.by.unwrap_or(by_default) == By::Source;
        let options = Options {
            zone: self.timezone.clone(),
            year: Year::within(from, to),
            filter: Filter {
                ports: self.port.clone(),
                protocol: self.protocol.clone(),
                destinations: self.destination.clone(),
            },
            columns: Columns {
                time: self.time_column.clone(),
                source: self.source_column.clone(),
                count: self.count_column.clone(),
                value: self.value_column.clone(),
                count_rows: self.count_rows,
            },
            event_type: self.event_type.to_lowercase(),
            needs_source: by_source,
        };
        let layout = Layout {
            origin: from.unwrap_or(0),
            slot_seconds: self.slot,
            edges: self.edges.clone(),
            buckets: by_source.then(|| Buckets::new(self.buckets, &self.hash_key)),
        };
        let hash_key = by_source.then(|| input_settings::digest([&*self.hash_key]));
        Ok(Slotting { options, layout, hash_key, from, to })
    }
}
