//! Messages put together from frames, and the credit that bounds how much of them is held.
//!
//! A sender may run one window ahead of the message that the protocol has asked for. So the
//! socket can always be read, and heartbeats and aborts never queue behind unwanted data.

use std::collections::VecDeque;

use bytes::Bytes;

use crate::frame::Head;

/// The window of a new link, which both ends know without being told.
pub const FIRST_CREDIT: u64 = 4 << 20;
/// Charged for each message beside its payload, so that empty ones are bounded too.
pub const HEAD_COST: u64 = 128;

pub struct Inbox {
    messages: VecDeque<(Head, Vec<u8>)>,
    sequence: u32,
    received: u64,
    taken: u64,
    granted: u64,
    window: u64,
}

impl Default for Inbox {
    fn default() -> Self {
        Self {
            messages: VecDeque::new(),
            sequence: 0,
            received: 0,
            taken: 0,
            granted: FIRST_CREDIT,
            window: FIRST_CREDIT,
        }
    }
}

impl Inbox {
    pub fn widen(&mut self, window: u64) {
        self.window = self.window.max(window);
    }

    /// The credit to announce, if any is due, now that the protocol wants `len` bytes.
    pub fn grant(&mut self, len: u64) -> Option<u64> {
        let credit = self.taken + len + self.window;
        (credit >= self.granted + self.window / 4).then(|| {
            self.granted = credit;
            credit
        })
    }

    pub fn start(&mut self, head: Head, chunk: &[u8]) -> Result<(), String> {
        if self.messages.back().is_some_and(|message| !is_whole(message)) {
            return Err("it began a message before finishing the last".into());
        }
        if head.sequence != self.sequence {
            let (got, due) = (head.sequence, self.sequence);
            return Err(format!("it sent message {got} when message {due} was due"));
        }
        self.sequence = self.sequence.wrapping_add(1);
        self.received += HEAD_COST;
        // The length is the peer's word, so it reserves no more than the peer may send.
        let room = head.len.min(self.granted.saturating_sub(self.received));
        self.messages.push_back((head, Vec::with_capacity(room as usize)));
        self.more(chunk)
    }

    pub fn more(&mut self, chunk: &[u8]) -> Result<(), String> {
        self.received += chunk.len() as u64;
        if self.received > self.granted {
            return Err("it sent more than it had credit for".into());
        }
        match self.messages.back_mut() {
            Some((head, body)) if (body.len() + chunk.len()) as u64 <= head.len => {
                body.extend_from_slice(chunk);
                Ok(())
            }
            _ => Err("it sent more than it had announced".into()),
        }
    }

    /// The head of the next message, which may still be arriving.
    pub fn peek(&self) -> Option<&Head> {
        self.messages.front().map(|(head, _)| head)
    }

    pub fn has_whole(&self) -> bool {
        self.messages.front().is_some_and(is_whole)
    }

    pub fn take(&mut self) -> Option<(Head, Bytes)> {
        let (head, body) = self.messages.pop_front_if(|message| is_whole(message))?;
        self.taken += HEAD_COST + head.len;
        Some((head, body.into()))
    }
}

fn is_whole((head, body): &(Head, Vec<u8>)) -> bool {
    body.len() as u64 == head.len
}
