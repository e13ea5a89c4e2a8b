//! `/metrics` for Prometheus, and `/health`.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::Shared;
use super::status::Status;

const MAX_REQUEST_BYTES: u64 = 16 << 10;
const MAX_CLIENTS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(5);

/// A member is unhealthy with more windows than this waiting for the pool.
const HEALTHY_BACKLOG: i64 = 2;

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|_| text.parse())
        .map_err(|_| "give a port, or an address and a port as in 0.0.0.0:9464")
}

pub async fn serve(address: SocketAddr, shared: Arc<Shared>) -> Result<()> {
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot serve metrics on {address}"))?;
    tracing::info!("serving /metrics and /health on {}", listener.local_addr()?);
    tokio::spawn(async move {
        let mut clients = JoinSet::new();
        loop {
            let accepted = listener.accept().await;
            while clients.try_join_next().is_some() {}
            // Idle clients must not keep a monitor out.
            if clients.len() >= MAX_CLIENTS {
                clients.shutdown().await;
            }
            match accepted {
                Ok((client, _)) => {
                    drop(clients.spawn(timeout(PATIENCE, answer(client, shared.clone()))))
                }
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    });
    Ok(())
}

async fn answer(mut client: TcpStream, shared: Arc<Shared>) -> std::io::Result<()> {
    let mut lines = BufReader::new((&mut client).take(MAX_REQUEST_BYTES)).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}
    let status = shared.status.borrow().clone();
    let (code, body) = match request.split([' ', '?']).nth(1) {
        Some("/metrics") => ("200 OK", metrics(&status)),
        Some("/health") if status.connected == 0 => {
            ("503 Service Unavailable", "not connected to the pair\n".into())
        }
        Some("/health") if backlog(&status) > HEALTHY_BACKLOG => {
            ("503 Service Unavailable", "catching up\n".into())
        }
        Some("/health") => ("200 OK", "ok\n".into()),
        _ => ("404 Not Found", "see /metrics or /health\n".into()),
    };
    let head = format!(
        "HTTP/1.1 {code}\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    client
        .write_all((head + if request.starts_with("HEAD ") { "" } else { &body }).as_bytes())
        .await
}

fn backlog(status: &Status) -> i64 {
    (status.sealed.end - status.wanted()).max(0)
}

/// A member's own alarms and events are left out: they are its secret.
fn metrics(status: &Status) -> String {
    let first = status.sealed.start;
    let metrics = [
        ("members_connected", "Members in the present session", status.connected as i64),
        ("sessions_total", "Sessions joined", status.sessions as i64),
        ("windows_sealed_total", "Windows read to their end", status.sealed.end - first),
        (
            "windows_reported_total",
            "Windows whose pooled result is out",
            (status.unreported - first).max(0),
        ),
        ("windows_waiting", "Windows that wait for the pool", backlog(status)),
        ("pooled_alarms_total", "Pooled alarms", status.pooled_alarms as i64),
        (
            "lines_unreadable_total",
            "Lines that could not be read",
            status.skipped.unreadable as i64,
        ),
        (
            "lines_untimely_total",
            "Lines too late or too early for a window",
            status.skipped.untimely as i64,
        ),
    ];
    let describe = |(name, help, value): (&str, &str, i64)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        format!(
            "# HELP covigil_{name} {help}\n# TYPE covigil_{name} {kind}\ncovigil_{name} {value}\n"
        )
    };
    metrics.map(describe).concat()
}
