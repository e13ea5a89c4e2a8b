//! Logs of one JSON object a line: journald's, Zeek's and Suricata's.

use std::borrow::Cow;

use super::network::{Flow, failed_logins};
use super::scalar::Scalar;
use super::sshd::{Attempts, is_sshd};
use super::{Amount, Options, Record};
use crate::time::Times;

#[derive(Default, serde::Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Fields<'a> {
    #[serde(rename = "__REALTIME_TIMESTAMP")]
    journal_time: Scalar<'a>,
    #[serde(rename = "SYSLOG_IDENTIFIER")]
    identifier: Scalar<'a>,
    #[serde(rename = "_COMM")]
    command: Scalar<'a>,
    #[serde(rename = "_HOSTNAME")]
    host: Scalar<'a>,
    #[serde(rename = "_PID")]
    pid: Scalar<'a>,
    #[serde(rename = "MESSAGE")]
    message: Scalar<'a>,

    ts: Scalar<'a>,
    #[serde(rename = "id.orig_h", alias = "id_orig_h", alias = "src_ip")]
    source: Scalar<'a>,
    #[serde(rename = "id.resp_h", alias = "id_resp_h", alias = "dest_ip")]
    destination: Scalar<'a>,
    #[serde(rename = "id.resp_p", alias = "id_resp_p", alias = "dest_port")]
    port: Scalar<'a>,
    proto: Scalar<'a>,
    auth_success: Option<bool>,
    auth_attempts: Option<f64>,

    timestamp: Scalar<'a>,
    event_type: Scalar<'a>,
    flow: FlowTimes<'a>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct FlowTimes<'a> {
    start: Scalar<'a>,
}

impl<'a> Fields<'a> {
    pub fn parse(line: &'a str) -> Result<Self, String> {
        serde_json::from_str(line)
            .map_err(|error| format!("the JSON is broken at column {}", error.column()))
    }
}

/// Checking a whole line at once is faster than checking each string in it.
pub(super) fn as_text(line: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from)
}

/// Reads one file's lines, in order.
pub(super) struct Json {
    times: Times,
    /// Whether a line was of a kind that can be an event.
    pub has_relevant: bool,
}

impl Json {
    pub fn new(times: Times) -> Self {
        Self { times, has_relevant: false }
    }

    pub fn record(
        &mut self,
        fields: &Fields,
        options: &Options,
        attempts: &mut Attempts,
    ) -> Result<Record, String> {
        if fields.journal_time.text().is_some() {
            if let Some(why) = options.filter.unanswerable(false, false, false) {
                return Err(why);
            }
            return self.journald(fields, attempts);
        }
        let mut flow = Flow {
            source: fields.source.text(),
            destination: fields.destination.text(),
            port: fields.port.number(),
            protocol: fields.proto.text(),
        };
        let mut amount = Amount::Count(1.0);
        let time = match fields.event_type.text() {
            Some(kind) if kind != options.event_type.as_bytes() => {
                return self.time(&fields.timestamp).map(Record::uneventful);
            }
            // A flow is logged when it ends or times out, long after it happened.
            Some(b"flow") => &fields.flow.start,
            Some(_) => &fields.timestamp,
            None if flow.source.is_none() => {
                return Err(
                    "the JSON is not journald's, Suricata's, or Zeek's of a connection".into()
                );
            }
            None => &fields.ts,
        };
        if fields.auth_attempts.is_some() || fields.auth_success.is_some() {
            amount = failed_logins(fields.auth_success == Some(true), fields.auth_attempts);
            flow.protocol = Some(b"tcp");
        }
        let record = options.filter.record(self.time(time)?, &flow, amount)?;
        self.has_relevant = true;
        Ok(record)
    }

    fn journald(&mut self, fields: &Fields, attempts: &mut Attempts) -> Result<Record, String> {
        let time = self.time(&fields.journal_time)?;
        let [host, pid, message] = [&fields.host, &fields.pid, &fields.message]
            .map(|field| field.text().unwrap_or_default());
        if !fields.identifier.text().or(fields.command.text()).is_some_and(is_sshd) {
            return Ok(Record::uneventful(time));
        }
        self.has_relevant = true;
        Ok(Record::of_attempts(time, attempts.count(time, host, pid, message)))
    }

    fn time(&mut self, field: &Scalar) -> Result<i64, String> {
        match field {
            Scalar::Number(seconds @ 1e8..1e10) => Ok(*seconds as i64),
            Scalar::Number(number) => self.times.parse_stamp(number.to_string().as_bytes()),
            Scalar::Text(text) => self.times.parse_stamp(text),
            Scalar::Absent => Err("the line has no time".into()),
        }
    }
}
