//! What the logs of network monitors have in common: one record a connection, and filters.

use super::source::address;
use super::{Amount, Networks, Record, Source};

/// Which connections count. The default takes all.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Destination ports.
    pub ports: Vec<u16>,
    /// Such as `tcp`.
    pub protocol: Option<String>,
    pub destinations: Option<Networks>,
}

/// The fields of a record, as its log spells them. `None` is a field that the log does not have.
#[derive(Default)]
pub(super) struct Flow<'a> {
    pub source: Option<&'a [u8]>,
    pub destination: Option<&'a [u8]>,
    pub port: Option<f64>,
    pub protocol: Option<&'a [u8]>,
}

impl Filter {
    /// The flag of a filter in use that needs a field which a log lacks.
    pub(super) fn unanswerable(
        &self,
        port: bool,
        protocol: bool,
        destination: bool,
    ) -> Option<String> {
        let (_, flag, field) = [
            (!port && !self.ports.is_empty(), "--port", "destination port"),
            (!protocol && self.protocol.is_some(), "--protocol", "protocol"),
            (!destination && self.destinations.is_some(), "--destination", "destination"),
        ]
        .into_iter()
        .find(|(lacks, ..)| *lacks)?;
        Some(format!("{flag} cannot apply, because this log does not name the {field}"))
    }

    pub(super) fn record(&self, time: i64, flow: &Flow, amount: Amount) -> Result<Record, String> {
        if !self.admits(flow) {
            return Ok(Record::uneventful(time));
        }
        let parse = |text| Source::parse(text).ok_or("the source is not an address");
        Ok(Record { time, source: flow.source.map(parse).transpose()?, amount })
    }

    fn admits(&self, flow: &Flow) -> bool {
        let is_protocol = |wanted: &String| {
            flow.protocol.is_some_and(|named| {
                protocol(named).eq_ignore_ascii_case(protocol(wanted.as_bytes()))
            })
        };
        let is_destination = |wanted: &Networks| {
            flow.destination.and_then(address).is_some_and(|address| wanted.contains(address))
        };
        (self.ports.is_empty() || self.ports.iter().any(|&port| Some(port.into()) == flow.port))
            && self.protocol.as_ref().is_none_or(is_protocol)
            && self.destinations.as_ref().is_none_or(is_destination)
    }
}

fn protocol(name_or_number: &[u8]) -> &[u8] {
    match name_or_number {
        b"1" => b"icmp",
        b"6" => b"tcp",
        b"17" => b"udp",
        name => name,
    }
}

/// The failed attempts of a row in Zeek's `ssh.log`. Zeek guesses from packet sizes and often
/// cannot tell, so every connection but a successful one counts at least once.
pub(super) fn failed_logins(succeeded: bool, attempts: Option<f64>) -> Amount {
    let attempts = attempts.unwrap_or(0.0).max(1.0);
    match attempts - f64::from(succeeded) {
        0.0 => Amount::Nothing,
        failed => Amount::Count(failed),
    }
}
