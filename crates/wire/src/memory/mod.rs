//! The in-memory twin of the network, for tests.
//!
//! It runs the same links and sessions as TLS does, but hands frames straight to the peer. It
//! needs no runtime: drive the members with any executor, on one thread or one each.

mod transcript;

use std::sync::{Arc, Mutex};

use covigil_crypto::{digest, os_random};

pub use self::transcript::{Message, Transcript};
use crate::channel::Channel;
use crate::frame::{Frame, Head};
use crate::session::Agreement;
use crate::{Link, Member, PublicKey, Role, Session, lock};

/// One session per role, in order, with fresh secrets. The first role is the hub's.
pub fn sessions(roles: &[Role]) -> Vec<Session> {
    Network::new(roles).sessions()
}

/// What becomes of a message that was tampered with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Deliver,
    Repeat,
    /// The link breaks instead.
    Cut,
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
        Network { roles: roles.to_vec(), seed: os_random(), taps: Vec::new() }
    }

    /// Makes the run id and the pairwise secrets repeatable.
    pub fn seed(self, seed: u64) -> Network {
        Network { seed: digest(&[b"seed", &seed.to_be_bytes()]), ..self }
    }

    pub fn record(self, transcript: &Transcript) -> Network {
        let transcript = transcript.clone();
        self.tamper(move |message| {
            transcript.push(message.clone());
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
            key: PublicKey(digest(&[b"key", name.as_bytes()])),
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
                digest(&[
                    b"secret",
                    &seed,
                    &me.min(other).to_be_bytes(),
                    &me.max(other).to_be_bytes(),
                ])
            };
            Session::new(members.clone(), me, links).agreed(Agreement {
                run_id: digest(&[b"run", &seed]),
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
                Fate::Repeat => [frame.clone(), frame].into_iter().for_each(deliver),
                Fate::Cut => {
                    [&sender, &receiver].iter().for_each(|end| end.end());
                    [&sender, &receiver].iter().for_each(|end| drop(end.lose("the link was cut")));
                }
            }
        }
    });
}
