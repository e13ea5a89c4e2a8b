//! The in-memory twin of the network, for tests.
//!
//! It runs the same links and sessions as TLS does, but hands frames straight to the peer. It
//! needs no runtime: drive the members with any executor, on one thread or one each.

use std::sync::{Arc, Mutex};

use bytes::Bytes;

use crate::frame::{Frame, Head};
use crate::link::Channel;
use crate::session::Agreement;
use crate::{Link, Member, PublicKey, Role, Session, digest, lock, random};

/// One session per role, in order, with fresh secrets. The first role is the hub's.
pub fn sessions(roles: &[Role]) -> Vec<Session> {
    Network::new(roles).sessions()
}

/// A message on its way between two members, who are given by their indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    pub step: String,
    pub payload: Bytes,
}

/// What becomes of a message that was tampered with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Deliver,
    Drop,
    Repeat,
    /// The link breaks instead.
    Cut,
}

/// Every message sent on a network.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<Vec<Message>>>);

impl Transcript {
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

type Tap = Box<dyn FnMut(&mut Message) -> Fate + Send>;

/// Builds sessions that are seeded, recorded or tampered with.
pub struct Network {
    roles: Vec<Role>,
    seed: [u8; 32],
    taps: Vec<Tap>,
}

impl Network {
    pub fn new(roles: &[Role]) -> Network {
        assert!(roles.len() >= 2 && roles[0].is_hub(), "a hub comes first, then the others");
        Network { roles: roles.to_vec(), seed: random(), taps: Vec::new() }
    }

    /// Makes the run id and the pairwise secrets repeatable.
    pub fn seed(self, seed: u64) -> Network {
        Network { seed: digest("seed", &[&seed.to_be_bytes()]), ..self }
    }

    pub fn record(self, transcript: &Transcript) -> Network {
        let transcript = transcript.clone();
        self.tamper(move |message| {
            lock(&transcript.0).push(message.clone());
            Fate::Deliver
        })
    }

    /// Shows `tap` each message as it is sent. It may change the step and the payload.
    pub fn tamper(mut self, tap: impl FnMut(&mut Message) -> Fate + Send + 'static) -> Network {
        self.taps.push(Box::new(tap));
        self
    }

    pub fn sessions(self) -> Vec<Session> {
        let Network { roles, seed, taps } = self;
        let member = |(name, &role): (String, &Role)| Member {
            key: PublicKey(digest("key", &[name.as_bytes()])),
            name,
            role,
        };
        let members: Vec<_> =
            Role::default_names(&roles).into_iter().zip(&roles).map(member).collect();
        let taps = Arc::new(Mutex::new(taps));
        let mut links = vec![Vec::new(); members.len()];
        for spoke in 1..members.len() {
            let (down, up) = (Link::new(&members[spoke].name), Link::new(&members[0].name));
            connect(down.channel(), up.channel(), (0, spoke), taps.clone());
            connect(up.channel(), down.channel(), (spoke, 0), taps.clone());
            // Credit without end: one member may run to its end before another starts.
            [&down, &up].iter().for_each(|link| link.channel().widen(1 << 60));
            links[0].push(down);
            links[spoke].push(up);
        }
        let session = |(me, links): (usize, Vec<Link>)| {
            let secret = |other: usize| {
                digest(
                    "secret",
                    &[&seed, &me.min(other).to_be_bytes(), &me.max(other).to_be_bytes()],
                )
            };
            Session::new(members.clone(), me, links).agreed(Agreement {
                run_id: digest("run", &[&seed]),
                secrets: (0..members.len()).map(secret).collect::<Vec<_>>().into(),
                notes: vec![Vec::new(); members.len()],
            })
        };
        links.into_iter().enumerate().map(session).collect()
    }
}

/// Carries one direction of a link.
fn connect(
    sender: &Arc<Channel>,
    receiver: &Arc<Channel>,
    (from, to): (usize, usize),
    taps: Arc<Mutex<Vec<Tap>>>,
) {
    let ends = (Arc::downgrade(sender), Arc::downgrade(receiver));
    sender.attach(move || {
        let (Some(sender), Some(receiver)) = (ends.0.upgrade(), ends.1.upgrade()) else { return };
        let deliver = |frame| {
            if !receiver.receive(frame) {
                receiver.end();
                sender.end();
            }
        };
        while let Some(frame) = sender.next_frame(usize::MAX) {
            let Frame::Start(head, payload) = frame else {
                deliver(frame);
                continue;
            };
            let mut message = Message { from, to, step: head.step(), payload };
            let mut fates = lock(&taps).iter_mut().map(|tap| tap(&mut message)).collect::<Vec<_>>();
            fates.retain(|&fate| fate != Fate::Deliver);
            let head =
                Head { step: message.step.into(), len: message.payload.len() as u64, ..head };
            let frame = Frame::Start(head, message.payload);
            match fates.first().unwrap_or(&Fate::Deliver) {
                Fate::Deliver => deliver(frame),
                Fate::Drop => {}
                Fate::Repeat => [frame.clone(), frame].into_iter().for_each(deliver),
                Fate::Cut => {
                    [&sender, &receiver].iter().for_each(|end| end.end());
                    [&sender, &receiver].iter().for_each(|end| drop(end.lose("the link was cut")));
                }
            }
        }
    });
}
