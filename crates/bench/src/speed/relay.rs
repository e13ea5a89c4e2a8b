//! A link with a 20 ms round trip and 1 Gbit/s each way, on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

const ONE_WAY: Duration = Duration::from_millis(10);
const BYTES_PER_SECOND: f64 = 125e6;

/// Returns the address to dial instead of `hub`. The relay lasts as long as this program.
pub fn relay(hub: SocketAddr) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            // If the hub is not up yet, the member dials again.
            if let Ok(far) = TcpStream::connect(hub) {
                let _ = carry(&near, &far).and(carry(&far, &near));
            }
        }
    });
    Ok(address)
}

fn carry(from: &TcpStream, to: &TcpStream) -> Result<()> {
    let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
    to.set_nodelay(true)?;
    let (sender, chunks) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        let (mut buffer, mut sent) = (vec![0; 1 << 16], Instant::now());
        while let Ok(len @ 1..) = from.read(&mut buffer) {
            sent =
                sent.max(Instant::now()) + Duration::from_secs_f64(len as f64 / BYTES_PER_SECOND);
            if sender.send((sent + ONE_WAY, buffer[..len].to_vec())).is_err() {
                return;
            }
        }
    });
    thread::spawn(move || {
        let _ = chunks.iter().try_for_each(|(due, chunk)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&chunk)
        });
        let _ = to.shutdown(Shutdown::Write);
    });
    Ok(())
}
