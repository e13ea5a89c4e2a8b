//! Logs of every format.

use covigil_ingest::logs::{Amount, Options, Reading, Year};

use super::{fuzz, lines};

const SAMPLES: [&str; 8] = [
    "Dec 31 23:59:59 h sshd[7]: Invalid user a from 192.0.2.1 port 5\n\
     Jan  1 00:00:00 h sshd[7]: Failed password for invalid user a from 192.0.2.1 port 5 ssh2\n\
     Jan  1 00:00:02 h sshd[7]: message repeated 2 times: [ Failed password for invalid user a \
     from 192.0.2.1 port 5 ssh2]\nJan  1 00:00:03 h last message repeated 2 times\n\
     Jan  1 00:00:04 h sshd[7]: Connection closed by invalid user a 192.0.2.1 port 5 [preauth]\n",
    "2024-01-31T14:05:00.5+01:00 h sshd[8]: Failed publickey for a from 2001:db8::1 port 5 ssh2\n\
     <38>1 2024-01-31T13:05:00Z h sshd 9 - [a b=\"c\"] Disconnected from authenticating user a \
     192.0.2.1 port 5 [preauth]\n",
    r#"{"__REALTIME_TIMESTAMP":"1706706300123456","_PID":"7","SYSLOG_IDENTIFIER":"sshd","MESSAGE":"Invalid user a from 192.0.2.1 port 5"}
{"__REALTIME_TIMESTAMP":"1706706301123456","SYSLOG_IDENTIFIER":"sshd","MESSAGE":[73,255]}"#,
    "#separator \\x09\n#fields\tts\tid.orig_h\tid.resp_p\tauth_success\tauth_attempts\n\
     1706706300.5\t192.0.2.1\t22\tT\t3\n1706706301.5\t192.0.2.1\t22\t-\t0\n#close\t2024\n",
    r#"{"ts":1706706300.5,"id.orig_h":"192.0.2.1","id.resp_p":22,"auth_attempts":2}"#,
    r#"{"timestamp":"2024-01-31T14:20:00.1+0100","event_type":"flow","src_ip":"192.0.2.1","dest_port":22,"flow":{"start":"2024-01-31T14:05:00.3+0100"}}"#,
    "ts,te,sa,da,dp,pr\n2024-01-31 13:05:00,2024-01-31 13:09:00,  192.0.2.1,198.51.100.1,22,TCP\n\
     Summary\nflows,bytes,packets\n2,80,10\n",
    "Report\n\ndate;time;count\n31.01.2024;13:05;1,0\n31.01.2024;13:06;\n",
];

#[test]
fn logs() {
    let options = Options { year: Year::around(1_704_067_200), ..Options::default() };
    fuzz(8000, &SAMPLES, |case| {
        let reading = Reading::of(lines(case), &options, |record| {
            assert!(covigil_ingest::time::format(record.time).ends_with('Z'));
            assert!(
                !matches!(record.amount, Amount::Count(count) if count < 0.0 || count.is_nan())
            );
        });
        reading.is_ok_and(|reading| reading.unreadable.is_none())
    });
}
