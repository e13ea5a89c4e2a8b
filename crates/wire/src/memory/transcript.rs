//! A record of the messages on a network.

use std::sync::{Arc, Mutex};

use bytes::Bytes;

use crate::lock;

/// A message on its way between two members, who are given by their indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    pub step: String,
    pub payload: Bytes,
}

/// Every message sent on a network.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<Vec<Message>>>);

impl Transcript {
    pub(super) fn push(&self, message: Message) {
        lock(&self.0).push(message);
    }

    /// In the order they were sent.
    pub fn messages(&self) -> Vec<Message> {
        lock(&self.0).clone()
    }

    /// By receiver, then in the order sent, so that scheduling does not show.
    pub fn sent_by(&self, member: usize) -> Vec<Message> {
        self.select(|message| message.from == member)
    }

    /// By sender, then in the order sent.
    pub fn received_by(&self, member: usize) -> Vec<Message> {
        self.select(|message| message.to == member)
    }

    /// All that must not depend on a secret: each message's sender, receiver, step and size.
    pub fn shape(&self) -> Vec<(usize, usize, String, usize)> {
        let messages = self.select(|_| true).into_iter();
        messages.map(|m| (m.from, m.to, m.step, m.payload.len())).collect()
    }

    fn select(&self, wanted: impl Fn(&Message) -> bool) -> Vec<Message> {
        let mut messages: Vec<_> = lock(&self.0).iter().filter(|m| wanted(m)).cloned().collect();
        messages.sort_by_key(|message| (message.from, message.to));
        messages
    }
}
