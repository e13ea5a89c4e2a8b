//! `covigil symbols` on generated logs of each format, in which every line is an event.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::net::Ipv4Addr;
use std::time::Instant;

use anyhow::{Result, ensure};
use covigil_ingest::time;

use super::events::START;
use crate::bench::{self, Bench};
use crate::table::{Table, figure};

const LINES: u32 = 2_000_000;
const LINES_A_SECOND: u32 = 100;

/// Each format's name, header and line. The letters after `$` stand for the parts that vary.
const FORMATS: [(&str, &str, &str); 8] = [
    (
        "sshd, classic syslog",
        "",
        "Jan  1 $C gate sshd[$N]: Failed password for invalid user admin from $A port 40022 ssh2",
    ),
    (
        "sshd, RFC 3339 syslog",
        "",
        "2023-01-01T$C.$N+00:00 gate sshd[$N]: Failed password for invalid user admin from $A port 40022 ssh2",
    ),
    (
        "journald JSON",
        "",
        r#"{"__REALTIME_TIMESTAMP":"$E000000","_HOSTNAME":"gate","PRIORITY":"6","_UID":"0","_TRANSPORT":"syslog","_SYSTEMD_UNIT":"ssh.service","SYSLOG_IDENTIFIER":"sshd","_PID":"$N","MESSAGE":"Failed password for root from $A port 40022 ssh2"}"#,
    ),
    (
        "Zeek conn, TSV",
        "#fields\tts\tuid\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tservice\tduration\torig_bytes\tresp_bytes\tconn_state\thistory\n",
        "$E.$N\tCq1x7a2bYp0dTe4Lk\t$A\t40022\t192.0.2.1\t22\ttcp\tssh\t1.503211\t1212\t1840\tSF\tShADadFf",
    ),
    (
        "Zeek conn, JSON",
        "",
        r#"{"ts":$E.$N,"uid":"Cq1x7a2bYp0dTe4Lk","id.orig_h":"$A","id.orig_p":40022,"id.resp_h":"192.0.2.1","id.resp_p":22,"proto":"tcp","service":"ssh","duration":1.503211,"orig_bytes":1212,"resp_bytes":1840,"conn_state":"SF","history":"ShADadFf"}"#,
    ),
    (
        "Suricata EVE",
        "",
        r#"{"timestamp":"2023-01-01T$C.000000+0000","flow_id":1$N,"event_type":"flow","src_ip":"$A","src_port":40022,"dest_ip":"192.0.2.1","dest_port":22,"proto":"TCP","flow":{"pkts_toserver":12,"pkts_toclient":10,"start":"2023-01-01T$C.$N+0000","state":"closed"}}"#,
    ),
    (
        "nfdump CSV",
        "ts,te,td,sa,da,sp,dp,pr,flg,fwd,stos,ipkt,ibyt,opkt,obyt,in,out,sas,das,nh,ismc,odmc,ra\n",
        "2023-01-01 $C,2023-01-01 $C,0.000,$A,192.0.2.1,40022,22,TCP,...AP.SF,0,0,12,1212,0,0,0,0,0,0,0.0.0.0,00:00:00:00:00:00,00:00:00:00:00:00,0.0.0.0",
    ),
    ("CSV of events", "time,source\n", "2023-01-01T$CZ,$A"),
];

pub fn run(bench: &Bench) -> Result<()> {
    let table = Table::start(&["Format", "Bytes a line", "Million lines a second"]);
    for (name, header, line) in FORMATS {
        let folder = bench.scratch()?;
        let path = folder.path().join("log");
        let mut out = BufWriter::new(File::create(&path)?);
        out.write_all(header.as_bytes())?;
        for number in 0..LINES {
            let second = START + i64::from(number / LINES_A_SECOND);
            let source = Ipv4Addr::from_bits(10 << 24 | number.wrapping_mul(2_654_435_761) >> 16);
            let line = line
                .replace("$C", &time::format(second)[11..19])
                .replace("$E", &second.to_string());
            writeln!(
                out,
                "{}",
                line.replace("$A", &source.to_string())
                    .replace("$N", &format!("{:06}", number % 999_983))
            )?;
        }
        out.into_inner()?.sync_all()?;
        let mut command = bench.program("covigil")?;
        command.args(
            "symbols --by source --from 2023-01-01 --to 2023-01-01T06:00Z --input".split(' '),
        );
        let started = Instant::now();
        let symbols = String::from_utf8(bench::run(command.arg(&path))?)?;
        let seconds = started.elapsed().as_secs_f64();
        let counted: u32 =
            symbols.lines().filter_map(|row| row.split(',').nth(2)?.parse::<u32>().ok()).sum();
        ensure!(counted == LINES, "{name}: counted {counted} of {LINES} events");
        let bytes = path.metadata()?.len() / u64::from(LINES);
        table.row(&[name.into(), bytes.to_string(), figure(f64::from(LINES) / seconds / 1e6)]);
    }
    Ok(())
}
