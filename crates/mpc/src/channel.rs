//! The pair's link, shared among protocols that run side by side.

use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;

use covigil_wire::{Bytes, Link, Result};
use tokio::sync::watch;

/// Both sides run the same code and take their replies in the order that they sent, so protocols
/// under `futures::join!` interleave alike on both, whatever the network's timing.
pub struct Channel {
    pub link: Link,
    tickets: Cell<u64>,
    turn: watch::Sender<u64>,
}

impl Channel {
    pub fn new(link: Link) -> Self {
        Self { link, tickets: Cell::new(0), turn: watch::Sender::new(0) }
    }

    /// Sends `message` and returns the `len` bytes that the other side sent at the same step.
    pub async fn exchange(
        &self,
        step: &'static str,
        message: Vec<u8>,
        len: usize,
    ) -> Result<Bytes> {
        if !message.is_empty() {
            self.link.send(step, message.into())?;
        }
        let ticket = self.tickets.replace(self.tickets.get() + 1);
        // A reply that is already here must not let this protocol overtake its siblings.
        yield_once().await;
        drop(self.turn.subscribe().wait_for(|&turn| turn == ticket).await);
        let reply = if len == 0 { Ok(Bytes::new()) } else { self.link.recv(step, len).await };
        self.turn.send_replace(ticket + 1);
        reply
    }
}

async fn yield_once() {
    let mut yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
