//! Messages waiting to be sent, cut into frames as the receiver's credit allows.

use std::collections::VecDeque;

use bytes::Bytes;

use crate::frame::{Frame, Head};
use crate::inbox::{FIRST_CREDIT, HEAD_COST};

pub struct Outbox {
    /// Frames that overtake the messages: credit, heartbeats and an abort.
    urgent: VecDeque<Frame>,
    /// Each message's head, until that has gone, and what remains of its payload.
    messages: VecDeque<(Option<Head>, Bytes)>,
    sequence: u32,
    spent: u64,
    credit: u64,
    closing: bool,
    closed: bool,
}

impl Default for Outbox {
    fn default() -> Self {
        Self {
            urgent: VecDeque::new(),
            messages: VecDeque::new(),
            sequence: 0,
            spent: 0,
            credit: FIRST_CREDIT,
            closing: false,
            closed: false,
        }
    }
}

impl Outbox {
    /// Queues a message, and returns the size of its frames.
    pub fn push(&mut self, step: &'static str, depth: u32, payload: Bytes) -> u64 {
        assert!(step.len() <= 255, "a step's name is at most 255 bytes");
        let len = payload.len() as u64;
        let head = Head { sequence: self.sequence, depth, len, step: step.into() };
        let framed_len = head.framed_len();
        self.sequence = self.sequence.wrapping_add(1);
        self.messages.push_back((Some(head), payload));
        framed_len
    }

    pub fn push_urgent(&mut self, frame: Frame) {
        if frame != Frame::Heartbeat || self.urgent.is_empty() {
            self.urgent.push_back(frame);
        }
    }

    pub fn allow(&mut self, credit: u64) {
        self.credit = self.credit.max(credit);
    }

    /// Ends the connection once the queued messages have gone.
    pub fn close(&mut self) {
        self.closing = true;
    }

    pub fn has_closed(&self) -> bool {
        self.closed
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    pub fn next_frame(&mut self, max_chunk: usize) -> Option<Frame> {
        if self.closed {
            return None;
        }
        let frame = (self.urgent.pop_front())
            .or_else(|| self.next_chunk(max_chunk))
            .or_else(|| (self.closing && self.is_empty()).then_some(Frame::Close))?;
        self.closed = matches!(frame, Frame::Abort(_) | Frame::Close);
        Some(frame)
    }

    fn next_chunk(&mut self, max_chunk: usize) -> Option<Frame> {
        let (head, rest) = self.messages.front_mut()?;
        let len = rest.len().min(max_chunk);
        let cost = len as u64 + if head.is_some() { HEAD_COST } else { 0 };
        if self.spent + cost > self.credit {
            return None;
        }
        self.spent += cost;
        let (head, chunk) = (head.take(), rest.split_to(len));
        if rest.is_empty() {
            self.messages.pop_front();
        }
        Some(match head {
            Some(head) => Frame::Start(head, chunk),
            None => Frame::More(chunk),
        })
    }
}
