//! A stretch of network between members and their hub, which can cut, freeze and corrupt.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use super::eventually;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Connections close, and so do new ones.
    Cut,
    /// Connections stay open, and nothing moves.
    Freeze,
    /// Two bits are flipped.
    Corrupt,
}

/// Members reach it with `--connect`.
pub struct Relay {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    carried: u64,
    /// Strikes once that many bytes have passed, both ways together.
    fault: Option<(u64, Fault)>,
    has_struck: bool,
    sockets: Vec<TcpStream>,
    is_dropped: bool,
}

impl Relay {
    pub fn new(hub: SocketAddr) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Relay { address: listener.local_addr().unwrap(), shared: Arc::default() };
        let shared = relay.shared.clone();
        thread::spawn(move || {
            let is_wanted = |_: &TcpStream| !shared.state.lock().unwrap().is_dropped;
            for near in listener.incoming().flatten().take_while(is_wanted) {
                if let Ok(far) = TcpStream::connect(hub) {
                    shared.carry(&near, &far);
                    shared.carry(&far, &near);
                }
            }
        });
        relay
    }

    pub fn carried(&self) -> u64 {
        self.shared.state.lock().unwrap().carried
    }

    pub fn strike(&self, fault: Fault) {
        self.strike_after(0, fault);
    }

    /// Lets a total of exactly `bytes` through first.
    pub fn strike_after(&self, bytes: u64, fault: Fault) {
        self.shared.set_fault(Some((bytes, fault)));
    }

    pub fn has_struck(&self) -> bool {
        self.shared.state.lock().unwrap().has_struck
    }

    #[track_caller]
    pub fn wait_until_struck(&self) {
        eventually("the fault", || self.has_struck().then_some(()));
    }

    pub fn mend(&self) {
        self.shared.set_fault(None);
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.shared.state.lock().unwrap().is_dropped = true;
        self.strike(Fault::Cut);
        let _ = TcpStream::connect(self.address);
    }
}

impl State {
    fn cut(&mut self) {
        self.sockets.drain(..).for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
    }
}

impl Shared {
    fn set_fault(&self, fault: Option<(u64, Fault)>) {
        let mut state = self.state.lock().unwrap();
        state.fault = fault;
        if matches!(fault, Some((after, Fault::Cut)) if after <= state.carried) {
            state.cut();
        }
        self.changed.notify_all();
    }

    fn carry(self: &Arc<Self>, from: &TcpStream, to: &TcpStream) {
        let [mut from, mut to, kept] = [from, to, to].map(|socket| socket.try_clone().unwrap());
        let _ = to.set_nodelay(true);
        self.state.lock().unwrap().sockets.push(kept);
        let shared = self.clone();
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                let len = from.read(&mut buffer).unwrap_or(0);
                if shared.pass(&mut buffer[..len], &mut to).is_none() {
                    break;
                }
            }
            let _ = to.shutdown(Shutdown::Write);
        });
    }

    /// An empty chunk is the end of the stream, which a freeze holds back too.
    fn pass(&self, mut rest: &mut [u8], to: &mut TcpStream) -> Option<()> {
        loop {
            let len = self.admit(rest).filter(|&len| len > 0)?;
            to.write_all(&rest[..len]).ok()?;
            rest = &mut rest[len..];
            if rest.is_empty() {
                return Some(());
            }
        }
    }

    /// How much of `chunk` may pass now.
    fn admit(&self, chunk: &mut [u8]) -> Option<usize> {
        let mut state = self.state.lock().unwrap();
        while let Some((_, fault)) = state.fault.filter(|&(after, _)| after <= state.carried) {
            state.has_struck = true;
            match fault {
                Fault::Freeze => state = self.changed.wait(state).unwrap(),
                Fault::Cut => {
                    state.cut();
                    return None;
                }
                Fault::Corrupt => {
                    // Two, since TLS ignores some single bytes of a record's header.
                    chunk.iter_mut().take(2).for_each(|byte| *byte ^= 1);
                    state.fault = None;
                }
            }
        }
        let room = state.fault.map_or(u64::MAX, |(after, _)| after - state.carried);
        let len = room.min(chunk.len() as u64);
        state.carried += len;
        Some(len as usize)
    }
}
