//! The state of a link, shared between its handles and its transport.

use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use tokio::sync::Notify;

use crate::frame::Frame;
use crate::inbox::Inbox;
use crate::outbox::Outbox;
use crate::run::Run;
use crate::{Error, lock};

pub struct Channel {
    peer: String,
    /// At the hub's end, its name.
    hub: OnceLock<String>,
    state: Mutex<State>,
    changed: Notify,
    /// Moves as many frames as it can from `next_frame` to the peer, without waiting.
    transport: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
pub struct State {
    run: Arc<Run>,
    pub inbox: Inbox,
    pub outbox: Outbox,
    /// Nothing more will arrive.
    ended: bool,
}

impl State {
    pub fn is_over(&self) -> bool {
        self.ended || self.run.failure().is_some()
    }
}

impl Channel {
    pub fn new(peer: &str) -> Arc<Channel> {
        let channel = Arc::new(Channel {
            peer: peer.to_owned(),
            hub: OnceLock::new(),
            state: Mutex::default(),
            changed: Notify::new(),
            transport: OnceLock::new(),
        });
        channel.run().add(&channel);
        channel
    }

    pub fn attach(&self, transport: impl Fn() + Send + Sync + 'static) {
        assert!(self.transport.set(Box::new(transport)).is_ok(), "a link has one transport");
    }

    /// Makes this the hub's end. A peer that says it has lost the hub is then the one that is lost.
    pub fn belong_to_hub(&self, name: &str) {
        self.hub.get_or_init(|| name.into());
    }

    /// Queues a message, and returns the size of its frames.
    pub fn queue(&self, step: &'static str, depth: u32, payload: Bytes) -> u64 {
        lock(&self.state).outbox.push(step, depth, payload)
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
                match error {
                    Error::Lost { member, .. } if Some(&member) == self.hub.get() => {
                        self.lose(format!("it no longer hears {member}"))
                    }
                    error => self.run().fail(error),
                };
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

    pub fn misbehaved(&self, what: String) -> Error {
        Error::Misbehaved { member: self.peer.clone(), step: self.step(), what }
    }

    fn step(&self) -> String {
        lock(&self.run().step).to_owned()
    }

    pub fn enter(&self, step: &'static str) -> Arc<Run> {
        let run = self.run();
        *lock(&run.step) = step;
        run
    }

    pub fn grant(&self, len: u64) {
        let credit = lock(&self.state).inbox.grant(len);
        if let Some(credit) = credit {
            self.send_urgent(Frame::Credit(credit));
        }
    }

    pub fn pump(&self) {
        if let Some(transport) = self.transport.get() {
            transport();
        }
    }

    pub async fn until<T>(&self, mut ready: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(value) = ready(&mut lock(&self.state)) {
                return value;
            }
            changed.await;
        }
    }
}
