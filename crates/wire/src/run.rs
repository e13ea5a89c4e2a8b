//! What the links of one member share during a session: its fate and its counters.

use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use tokio::sync::Notify;

use crate::channel::Channel;
use crate::{Error, lock};

#[derive(Default)]
pub struct Run {
    channels: Mutex<Vec<Weak<Channel>>>,
    failure: OnceLock<Error>,
    failed: Notify,
    /// The last misbehaviour that a protocol made an error of.
    pub accusation: Mutex<Option<Error>>,
    /// The step of the last message sent or asked for.
    pub step: Mutex<&'static str>,
    /// A Lamport clock: the greatest depth among the messages taken so far.
    pub depth: AtomicU32,
    pub bytes_sent: AtomicU64,
}

impl Run {
    pub fn add(&self, channel: &Arc<Channel>) {
        lock(&self.channels).push(Arc::downgrade(channel));
    }

    pub fn failure(&self) -> Option<Error> {
        self.failure.get().cloned()
    }

    /// Ends the run and tells every peer. The first failure is the cause, and is returned.
    pub fn fail(&self, error: Error) -> Error {
        if self.failure.set(error.clone()).is_ok() {
            let channels = lock(&self.channels).clone();
            channels.iter().filter_map(Weak::upgrade).for_each(|channel| channel.abort(&error));
            self.failed.notify_waiters();
        }
        self.failure().unwrap_or(error)
    }

    pub async fn failed(&self) -> Error {
        loop {
            let failed = self.failed.notified();
            if let Some(error) = self.failure() {
                return error;
            }
            failed.await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Link;
    use crate::frame::Frame;

    #[test]
    fn a_link_closed_while_another_thread_fails_the_run_still_gives_the_cause() {
        let (link, error) = (Link::new("peer"), Error::Absent("someone".into()));
        // The first half of `fail`.
        link.channel().run().failure.set(error.clone()).unwrap();
        link.channel().close();
        assert_eq!(link.channel().next_frame(1), Some(Frame::Abort(error)));
    }

    #[test]
    fn a_hub_that_is_not_heard_blames_that_link_and_not_itself() {
        for (named, blamed) in [("server", "org1"), ("org2", "org2")] {
            let link = Link::new("org1");
            link.channel().belong_to_hub("server");
            let lost =
                Error::Lost { member: named.into(), step: String::new(), cause: "silent".into() };
            link.channel().receive(Frame::Abort(lost));
            assert_eq!(link.channel().run().failure().unwrap().culprit(), Some(blamed));
        }
    }
}
