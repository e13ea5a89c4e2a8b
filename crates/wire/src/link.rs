//! An ordered exchange of named messages with one peer.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;

use crate::frame::Frame;
use crate::inbox::Inbox;
use crate::outbox::Outbox;
use crate::run::Run;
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
        let channel = Arc::new(Channel {
            peer: peer.to_owned(),
            state: Mutex::default(),
            changed: Notify::new(),
            transport: OnceLock::new(),
        });
        channel.run().add(&channel);
        Link(Arc::new(CloseOnDrop(channel)))
    }

    pub(crate) fn channel(&self) -> &Arc<Channel> {
        &self.0.0
    }

    /// The name of the member at the other end.
    pub fn peer(&self) -> &str {
        &self.channel().peer
    }

    /// Queues a message and starts sending it. Never waits.
    pub fn send(&self, step: &'static str, payload: Bytes) -> Result<()> {
        let run = self.channel().enter(step);
        if let Some(error) = run.failure() {
            return Err(error);
        }
        tracing::trace!(peer = self.peer(), step, len = payload.len(), "send");
        let depth = run.depth.load(Relaxed).saturating_add(1);
        let framed_len = lock(&self.channel().state).outbox.push(step, depth, payload);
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

/// The state of a link, shared between its handles and its transport.
pub struct Channel {
    peer: String,
    state: Mutex<State>,
    changed: Notify,
    /// Moves as many frames as it can from `next_frame` to the peer, without waiting.
    transport: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
struct State {
    run: Arc<Run>,
    inbox: Inbox,
    outbox: Outbox,
    /// Nothing more will arrive.
    ended: bool,
}

impl State {
    fn is_over(&self) -> bool {
        self.ended || self.run.failure().is_some()
    }
}

impl Channel {
    pub fn attach(&self, transport: impl Fn() + Send + Sync + 'static) {
        assert!(self.transport.set(Box::new(transport)).is_ok(), "a link has one transport");
    }

    /// Shares the fate of `run` from now on.
    pub fn join(self: &Arc<Self>, run: &Arc<Run>) {
        run.add(self);
        let earlier = std::mem::replace(&mut lock(&self.state).run, run.clone());
        if let Some(error) = earlier.failure() {
            run.fail(error);
        } else if let Some(error) = run.failure() {
            self.abort(&error);
        }
    }

    pub fn peer(&self) -> &str {
        &self.peer
    }

    pub fn run(&self) -> Arc<Run> {
        lock(&self.state).run.clone()
    }

    /// Lets the peer send up to `window` bytes that the protocol has not asked for yet.
    pub fn widen(&self, window: u64) {
        lock(&self.state).inbox.widen(window);
        self.grant(0);
    }

    pub fn next_frame(&self, max_chunk: usize) -> Option<Frame> {
        let mut state = lock(&self.state);
        let frame = state.outbox.next_frame(max_chunk);
        if frame.is_some() && state.outbox.is_empty() {
            self.changed.notify_waiters();
        }
        frame
    }

    /// Takes in a frame from the peer, and says whether more may follow.
    pub fn receive(&self, frame: Frame) -> bool {
        let mut state = lock(&self.state);
        if state.ended {
            return false;
        }
        let opens_message = matches!(frame, Frame::Start(..));
        let stored = match frame {
            Frame::Start(head, chunk) => state.inbox.start(head, &chunk),
            Frame::More(chunk) => state.inbox.more(&chunk),
            Frame::Heartbeat => return true,
            Frame::Credit(credit) => {
                state.outbox.allow(credit);
                drop(state);
                self.pump();
                return true;
            }
            Frame::Abort(error) => {
                drop(state);
                self.run().fail(error);
                return false;
            }
            Frame::Close => return false,
        };
        if opens_message || state.inbox.has_whole() {
            self.changed.notify_waiters();
        }
        drop(state);
        stored.map_err(|what| self.reject(what)).is_ok()
    }

    pub fn send_urgent(&self, frame: Frame) {
        lock(&self.state).outbox.push_urgent(frame);
        self.pump();
    }

    pub fn abort(&self, error: &Error) {
        self.send_urgent(Frame::Abort(error.clone()));
        self.changed.notify_waiters();
    }

    pub fn close(&self) {
        // Another thread may have failed the run, and not have told this peer yet.
        if let Some(error) = self.run().failure() {
            self.abort(&error);
        }
        lock(&self.state).outbox.close();
        self.pump();
    }

    /// Called by the transport when nothing more will arrive.
    pub fn end(&self) {
        lock(&self.state).ended = true;
        self.changed.notify_waiters();
    }

    /// Whether this end has sent its last frame.
    pub fn has_closed(&self) -> bool {
        lock(&self.state).outbox.has_closed()
    }

    pub fn has_ended(&self) -> bool {
        lock(&self.state).ended
    }

    pub async fn ended(&self) {
        self.until(|state| state.ended.then_some(())).await;
    }

    /// Ends the session because the peer is gone, unless it has already failed.
    pub fn lose(&self, cause: impl Into<String>) -> Error {
        let (member, step) = (self.peer.clone(), self.step());
        self.run().fail(Error::Lost { member, step, cause: cause.into() })
    }

    pub fn reject(&self, what: String) -> Error {
        self.run().fail(self.misbehaved(what))
    }

    fn misbehaved(&self, what: String) -> Error {
        Error::Misbehaved { member: self.peer.clone(), step: self.step(), what }
    }

    fn step(&self) -> String {
        lock(&self.run().step).to_owned()
    }

    fn enter(&self, step: &'static str) -> Arc<Run> {
        let run = self.run();
        *lock(&run.step) = step;
        run
    }

    fn grant(&self, len: u64) {
        let credit = lock(&self.state).inbox.grant(len);
        if let Some(credit) = credit {
            self.send_urgent(Frame::Credit(credit));
        }
    }

    fn pump(&self) {
        if let Some(transport) = self.transport.get() {
            transport();
        }
    }

    async fn until<T>(&self, mut ready: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(value) = ready(&mut lock(&self.state)) {
                return value;
            }
            changed.await;
        }
    }
}
