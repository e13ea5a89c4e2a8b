//! An ordered exchange of named messages with one peer.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::channel::Channel;
use crate::value::{self, MAX_VALUE};
use crate::{Error, Result, lock};

/// A cheap handle to the link with one peer. The link closes when its last handle is dropped.
///
/// Messages arrive in the order they were sent, so only one future at a time should receive.
#[derive(Clone)]
pub struct Link(Arc<CloseOnDrop>);

struct CloseOnDrop(Arc<Channel>);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Link({})", self.peer())
    }
}

impl Link {
    pub(crate) fn new(peer: &str) -> Link {
        Link(Arc::new(CloseOnDrop(Channel::new(peer))))
    }

    pub(crate) fn channel(&self) -> &Arc<Channel> {
        &self.0.0
    }

    /// The name of the member at the other end.
    pub fn peer(&self) -> &str {
        self.channel().peer()
    }

    /// Queues a message and starts sending it. Never waits.
    pub fn send(&self, step: &'static str, payload: Bytes) -> Result<()> {
        let run = self.channel().enter(step);
        if let Some(error) = run.failure() {
            return Err(error);
        }
        tracing::trace!(peer = self.peer(), step, len = payload.len(), "send");
        let depth = run.depth.load(Relaxed).saturating_add(1);
        let framed_len = self.channel().queue(step, depth, payload);
        run.bytes_sent.fetch_add(framed_len, Relaxed);
        self.channel().pump();
        Ok(())
    }

    /// The next message, which must belong to `step` and have exactly `len` bytes.
    pub async fn recv(&self, step: &'static str, len: usize) -> Result<Bytes> {
        self.recv_within(step, len as u64..=len as u64).await
    }

    /// Sends a small value: at most 1 MiB, with integers at their full width.
    pub fn send_value<T: Serialize + ?Sized>(&self, step: &'static str, value: &T) -> Result<()> {
        self.send(step, value::encode(value))
    }

    pub async fn recv_value<T: DeserializeOwned>(&self, step: &'static str) -> Result<T> {
        let bytes = self.recv_within(step, 0..=MAX_VALUE as u64).await?;
        value::decode(&bytes).ok_or_else(|| self.reject("it sent a malformed value"))
    }

    /// Waits until the queued messages have left, which needs the peer to be receiving them.
    pub async fn flush(&self) -> Result<()> {
        let channel = self.channel();
        let flushed = channel.until(|state| match state.outbox.is_empty() {
            true => Some(true),
            false => state.is_over().then_some(false),
        });
        if flushed.await { Ok(()) } else { Err(channel.lose(LEFT_EARLY)) }
    }

    /// An error that blames the peer. Other members may be told `what`, so it holds no data.
    pub fn misbehaved(&self, what: impl Into<String>) -> Error {
        let error = self.channel().misbehaved(what.into());
        *lock(&self.channel().run().accusation) = Some(error.clone());
        error
    }

    /// Ends the session, blaming the peer.
    pub(crate) fn reject(&self, what: impl Into<String>) -> Error {
        self.channel().reject(what.into())
    }

    async fn recv_within(&self, step: &'static str, lens: RangeInclusive<u64>) -> Result<Bytes> {
        let channel = self.channel();
        let run = channel.enter(step);
        channel.grant(*lens.end());
        // What arrived before a failure is still delivered, so that every member fails at the
        // first message that it lacks, whatever the timing.
        let arrival = channel.until(|state| {
            if let Some(head) = state.inbox.peek() {
                if head.step != step {
                    return Some(Err(format!("it sent step \"{}\" instead", head.step())));
                }
                if !lens.contains(&head.len) {
                    let bound = if lens.start() == lens.end() { "" } else { "at most " };
                    let (sent, due) = (head.len, lens.end());
                    return Some(Err(format!("it sent {sent} bytes where {bound}{due} were due")));
                }
            }
            (state.inbox.has_whole() || state.is_over()).then(|| Ok(state.inbox.take()))
        });
        let message = arrival.await.map_err(|what| self.reject(what))?;
        let (head, payload) = message.ok_or_else(|| channel.lose(LEFT_EARLY))?;
        run.depth.fetch_max(head.depth, Relaxed);
        tracing::trace!(peer = self.peer(), step, len = payload.len(), "received");
        Ok(payload)
    }
}

const LEFT_EARLY: &str = "it left before the job was done";
