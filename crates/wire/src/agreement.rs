//! The opening of a session: who takes part, the run's id, and a secret for every two members.
//!
//! Each member signs a one-time Diffie-Hellman key together with the roster and its settings.
//! The hub relays these offers, and can neither swap one nor learn the secrets of others.

use covigil_crypto::{digest, os_random};
use ring::signature::{ED25519, UnparsedPublicKey};
use serde::{Deserialize, Serialize};
use x25519_dalek::{PublicKey, StaticSecret};

use crate::session::Agreement;
use crate::{Attendance, Link, Member, Membership, Result, Session, Settings, value};

/// A hundred notes must fit into one value.
const MAX_NOTE: usize = 8 << 10;

#[derive(Serialize, Deserialize)]
struct Roster {
    /// Indices into the consortium's members, rising.
    present: Vec<usize>,
    nonce: [u8; 32],
}

#[derive(Serialize, Deserialize)]
struct Offer {
    key: [u8; 32],
    note: Vec<u8>,
    signature: Vec<u8>,
}

/// What a member brings to every session.
pub struct Terms<'a> {
    pub membership: &'a Membership,
    pub settings: &'a Settings,
    pub attendance: Attendance,
    pub note: &'a dyn Fn() -> Vec<u8>,
}

/// The hub's side, with the consortium index and the link of each member who is there.
pub async fn convene(guests: Vec<(usize, Link)>, terms: &Terms<'_>) -> Result<Session> {
    let (indices, links): (Vec<_>, Vec<_>) = guests.into_iter().unzip();
    let roster = Roster { present: [vec![0], indices].concat(), nonce: os_random() };
    let session = Session::new(roster.members(terms), 0, links.clone());
    let agreement = async {
        links.iter().try_for_each(|link| link.send_value("roster", &roster))?;
        let (secret, offer) = offer(&roster, terms);
        let mut offers = vec![offer];
        for (link, member) in links.iter().zip(&session.members()[1..]) {
            let offer: Offer = link.recv_value("offer").await?;
            if !offer.is_valid(member, &roster, terms) {
                return Err(link.reject("its one-time key is not properly signed"));
            }
            offers.push(offer);
        }
        let all = value::encode(&offers);
        links.iter().try_for_each(|link| link.send("offers", all.clone()))?;
        Ok(settle(&roster, offers, &secret))
    };
    conclude(agreement.await, session).await
}

/// The side of any other member. Waits for as long as the hub does.
pub async fn attend(link: Link, terms: &Terms<'_>) -> Result<Session> {
    let roster: Roster = link.recv_value("roster").await?;
    let me = roster.place_of(terms).ok_or_else(|| link.reject("its roster is malformed"))?;
    let session = Session::new(roster.members(terms), me, vec![link.clone()]);
    let agreement = async {
        let (secret, offer) = offer(&roster, terms);
        link.send_value("offer", &offer)?;
        let offers: Vec<Offer> = link.recv_value("offers").await?;
        let members = session.members();
        let is_valid = offers.len() == members.len()
            && offers[me].key == offer.key
            && offers.iter().zip(members).all(|(offer, by)| offer.is_valid(by, &roster, terms));
        if !is_valid {
            return Err(link.reject("it relayed a one-time key that is not properly signed"));
        }
        Ok(settle(&roster, offers, &secret))
    };
    conclude(agreement.await, session).await
}

async fn conclude(agreement: Result<Agreement>, session: Session) -> Result<Session> {
    if agreement.is_err() {
        session.close().await;
    }
    Ok(session.agreed(agreement?))
}

impl Roster {
    fn members(&self, terms: &Terms<'_>) -> Vec<Member> {
        let all = terms.membership.consortium().members();
        self.present.iter().map(|&index| all[index].clone()).collect()
    }

    /// This member's index in the session, if the roster is one that it can accept.
    fn place_of(&self, terms: &Terms<'_>) -> Option<usize> {
        let count = terms.membership.consortium().members().len();
        let is_sound = self.present.starts_with(&[0, 1])
            && self.present.is_sorted_by(|a, b| a < b)
            && self.present.last() < Some(&count)
            && (self.present.len() == count || terms.attendance != Attendance::Everyone);
        let place = self.present.iter().position(|&index| index == terms.membership.index());
        place.filter(|_| is_sound)
    }
}

fn offer(roster: &Roster, terms: &Terms<'_>) -> (StaticSecret, Offer) {
    let secret = StaticSecret::from(os_random());
    let (key, note) = (PublicKey::from(&secret).to_bytes(), (terms.note)());
    assert!(note.len() <= MAX_NOTE, "a note holds at most {MAX_NOTE} bytes");
    let mut offer = Offer { key, note, signature: Vec::new() };
    offer.signature = terms.membership.identity().sign(&offer.statement(roster, terms));
    (secret, offer)
}

impl Offer {
    fn statement(&self, roster: &Roster, terms: &Terms<'_>) -> [u8; 32] {
        let (consortium, settings) = (terms.membership.consortium(), terms.settings);
        let context = value::encode(&(roster, consortium.digest(), settings.digest()));
        digest(&[b"covigil offer", &context, &self.key, &self.note])
    }

    fn is_valid(&self, member: &Member, roster: &Roster, terms: &Terms<'_>) -> bool {
        let key = UnparsedPublicKey::new(&ED25519, member.key.0);
        self.note.len() <= MAX_NOTE
            && key.verify(&self.statement(roster, terms), &self.signature).is_ok()
    }
}

fn settle(roster: &Roster, offers: Vec<Offer>, secret: &StaticSecret) -> Agreement {
    let run_id = digest(&[b"covigil run", &value::encode(&(roster, &offers))]);
    let secret_with = |offer: &Offer| {
        let shared = secret.diffie_hellman(&offer.key.into());
        digest(&[b"covigil pair", &run_id, shared.as_bytes()])
    };
    let secrets = offers.iter().map(secret_with).collect::<Vec<_>>().into();
    Agreement { run_id, secrets, notes: offers.into_iter().map(|offer| offer.note).collect() }
}
