//! Counting failed attempts in sshd's messages, each once however often it is told.

mod message;

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::RandomState;

use self::message::{Report, Telling, repeated, report};
use super::Source;

/// Recent connections remembered at least. Twice as many are never exceeded.
const REMEMBERED: usize = 1 << 16;

/// After this many seconds of silence, the same process id is another connection.
const LONGEST_PAUSE: u64 = 600;

/// Whether a program of this name is part of OpenSSH's server.
pub(super) fn is_sshd(program: &[u8]) -> bool {
    let name = program.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
    matches!(name, b"sshd" | b"sshd-session" | b"sshd-auth")
}

#[derive(Clone, Copy, Default)]
struct Connection {
    time: i64,
    port: Option<u16>,
    told: [u32; 4],
}

/// A connection's attempts are the most that any one way of telling has counted.
#[derive(Default)]
pub(super) struct Attempts {
    hasher: RandomState,
    recent: HashMap<u64, Connection>,
    older: HashMap<u64, Connection>,
    /// When `recent` was begun.
    since: i64,
    last: Option<(u64, Report)>,
}

impl Attempts {
    /// The source and number of the attempts that `message` is the first to tell of.
    pub fn count(
        &mut self,
        time: i64,
        host: &[u8],
        pid: &[u8],
        message: &[u8],
    ) -> Option<(Option<Source>, u32)> {
        let (times, message) = repeated(message).unwrap_or((1, message));
        self.last = report(message.trim_ascii_end())
            .map(|report| (self.hasher.hash_one((host, pid, report.source)), report));
        self.repeat(time, times)
    }

    /// As [`Attempts::count`], for the last message again.
    pub fn repeat(&mut self, time: i64, times: u32) -> Option<(Option<Source>, u32)> {
        let (key, report) = self.last?;
        // Forgetting in good time keeps the maps in the processor's cache.
        if self.recent.len() >= REMEMBERED || time > self.since + LONGEST_PAUSE as i64 {
            std::mem::swap(&mut self.older, &mut self.recent);
            self.recent.clear();
            self.since = time;
        }
        let older = &self.older;
        let known =
            self.recent.entry(key).or_insert_with(|| older.get(&key).copied().unwrap_or_default());
        let way = report.telling as usize;
        // A connection has one port, and names its user once.
        if known.time.abs_diff(time) > LONGEST_PAUSE
            || known.port.zip(report.port).is_some_and(|(known, told)| known != told)
            || (report.telling == Telling::InvalidUser && known.told[way] > 0)
        {
            *known = Connection::default();
        }
        let before = known.told.into_iter().max()?;
        known.told[way] = match report.telling {
            Telling::GaveUp => 1,
            _ => known.told[way].saturating_add(times),
        };
        (known.time, known.port) = (time, report.port.or(known.port));
        (known.told[way] > before).then(|| (report.source, known.told[way] - before))
    }

    /// Notes that another program wrote the last line.
    pub fn interrupt(&mut self) {
        self.last = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The attempts in one process's messages, all of which must come from 192.0.2.1.
    fn attempts(messages: &[&str]) -> u32 {
        let mut attempts = Attempts::default();
        let mut count =
            |message: &str| attempts.count(1_000_000, b"host", b"7", message.as_bytes());
        let counted = messages.iter().filter_map(|message| count(message));
        let checked =
            counted.inspect(|(source, _)| assert_eq!(*source, Source::parse(b"192.0.2.1")));
        checked.map(|(_, count)| count).sum()
    }

    #[test]
    fn an_attempt_counts_once_however_often_it_is_told() {
        let mut messages = vec![
            "Invalid user bob from 192.0.2.1 port 5",
            "input_userauth_request: invalid user bob [preauth]",
            "pam_unix(sshd:auth): authentication failure; logname= uid=0 rhost=192.0.2.1",
            "error: PAM: Authentication failure for illegal user bob from 192.0.2.1",
            "Failed keyboard-interactive/pam for invalid user bob from 192.0.2.1 port 5 ssh2",
            "error: maximum authentication attempts exceeded for invalid user bob from 192.0.2.1 \
             port 5 ssh2 [preauth]",
            "Connection closed by invalid user bob 192.0.2.1 port 5 [preauth]",
        ];
        assert_eq!(attempts(&messages), 1);
        messages.reverse();
        assert_eq!(attempts(&messages), 1);
        messages.push(
            "message repeated 4 times: [ Failed password for invalid user bob from 192.0.2.1 port \
             5 ssh2]",
        );
        assert_eq!(attempts(&messages), 5);
    }

    #[test]
    fn a_server_that_takes_only_keys_tells_of_attempts_as_it_closes() {
        for message in [
            "Connection closed by authenticating user root 192.0.2.1 port 5 [preauth]",
            "Connection reset by authenticating user root 192.0.2.1 port 5 [preauth]",
            "Disconnected from authenticating user root 192.0.2.1 port 5 [preauth]",
            "Disconnecting authenticating user root 192.0.2.1 port 5: Change of username or \
             service not allowed: (root,ssh-connection) -> (x 6.6.6.6 port 6: ,ssh) [preauth]",
            "User root from 192.0.2.1 not allowed because not listed in AllowUsers",
        ] {
            assert_eq!(attempts(&[message]), 1, "{message}");
            assert_eq!(
                attempts(&["Failed password for root from 192.0.2.1 port 5 ssh2", message]),
                1
            );
        }
    }

    #[test]
    fn a_reused_process_id_is_another_connection() {
        assert_eq!(
            attempts(&["Invalid user a from 192.0.2.1", "Invalid user b from 192.0.2.1"]),
            2
        );
        let on_two_ports = [
            "Invalid user a from 192.0.2.1 port 5",
            "Failed none for b from 192.0.2.1 port 6 ssh2",
        ];
        assert_eq!(attempts(&on_two_ports), 2);
    }

    #[test]
    fn the_client_cannot_change_the_count_or_the_source() {
        for name in [
            "",
            "x from 6.6.6.6",
            "x from 6.6.6.6 port 6 ssh2",
            "x 6.6.6.6 port 6 [preauth]",
            "message repeated 99 times: [ Failed password for x from 6.6.6.6 port 6 ssh2]",
            "x from 6.6.6.6 port 6 ssh2: RSA",
        ] {
            let messages = [
                format!("Invalid user {name} from 192.0.2.1 port 5"),
                format!("input_userauth_request: invalid user {name} [preauth]"),
                format!("Failed password for invalid user {name} from 192.0.2.1 port 5 ssh2"),
                format!("Received disconnect from 192.0.2.1 port 5:11: Invalid user {name}"),
                format!("Disconnected from invalid user {name} 192.0.2.1 port 5 [preauth]"),
            ];
            assert_eq!(attempts(&messages.each_ref().map(String::as_str)), 1, "{name}");
        }
        let certificate = "Failed publickey for root from 192.0.2.1 port 5 ssh2: RSA-CERT \
                           SHA256:x ID x from 6.6.6.6 port 6 ssh2: (serial 0) CA RSA SHA256:y";
        assert_eq!(attempts(&[certificate]), 1);
    }

    #[test]
    fn logins_and_scans_are_no_attempts() {
        let messages = [
            "Accepted password for bob from 192.0.2.1 port 5 ssh2",
            "Disconnected from user bob 192.0.2.1 port 5",
            "Connection closed by 192.0.2.1 port 5 [preauth]",
            "Failed to release session: Interrupted for now",
            "User child is on pid 8",
        ];
        assert_eq!(attempts(&messages), 0);
    }
}
