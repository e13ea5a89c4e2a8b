//! An engine with one leak at a time: the controls that the view tests must catch.
//!
//! Before each sum on shares it hands the terms to the key holder under encryption, and sends a
//! sealed table the other way. Without a flaw, neither shows anything.

use std::cell::RefCell;

use covigil_crypto::paillier::{Ciphertext, SecretKey};
use covigil_crypto::{Integer, Prg};
use covigil_hmm::engine::views::note_ciphertexts;
use covigil_hmm::engine::{Engine, Logs, Shares};
use covigil_hmm::{Secrecy, log_likelihoods};
use covigil_mpc::low;
use covigil_mpc::packing::{pack, unpack};
use covigil_views::Sample;
use covigil_wire::{Link, Result};

use super::{PARTY1, PARTY2, STEP};
use crate::world::{Job, Scoring, World};

pub const SEALED: &str = "the control's table";

const KEY_BITS: u32 = 128;
const MASK_BITS: u32 = 120;

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    None,
    /// The logsum that the paper cites: the terms of a sum are moved by the same offset.
    OneOffset,
    /// Each step masks its terms as the one before did.
    ReusesMask,
    /// Ciphertexts go back to the key holder with the randomness that she gave them.
    KeepsRandomness,
    /// An entry's pad is the XOR of its OT keys, not their hash.
    BarePads,
    /// Scores are opened as they are, however far below log zero.
    OpensImpossibleScores,
}

pub fn score(world: &World, flaw: Flaw, sample: &Sample) -> Vec<Option<f64>> {
    let format = world.format(Secrecy::None);
    // Only `party2` uses the secret half.
    let key = &SecretKey::generate(KEY_BITS, &mut Prg::from_seed([0; 16])).unwrap();
    world.at_every_member(sample.sessions(world.network()), async |session, own| {
        let me = session.me();
        let shares = Shares::new(session, &format, sample.prg(me, "engine")).await?;
        let (link, prg) = (session.link(1 - me), sample.prg(me, "flaw").into());
        let engine = Flawed { shares, flaw, sample, me, link, key, prg };
        if flaw == Flaw::OpensImpossibleScores {
            let scores = log_likelihoods(&engine, &world.model, own, &|_, _| {}).await?;
            engine.shares.open_steps(&scores, format.largest, STEP).await?;
        }
        Scoring(STEP).run(&engine, &world.model, own).await
    })
}

struct Flawed<'a> {
    shares: Shares<'a>,
    flaw: Flaw,
    sample: &'a Sample,
    me: usize,
    link: &'a Link,
    key: &'a SecretKey,
    prg: RefCell<Prg>,
}

impl Flawed<'_> {
    /// The two terms of each sum lie side by side.
    async fn hand_over(&self, terms: &[u128]) -> Result<()> {
        let (public, width) = (self.key.public(), self.shares.format().ring.width());
        let plain = terms.iter().map(|&term| Integer::from(low(term, width)));
        if self.me == PARTY2 {
            self.send(plain.map(|plain| self.key.encrypt(&plain, &mut self.prg.borrow_mut())))?;
            note_ciphertexts(self.key, &self.receive(terms.len()).await?, 1, MASK_BITS);
            return Ok(());
        }
        let masks = match self.flaw {
            Flaw::ReusesMask => self.sample.prg(PARTY1, "masks").blocks(terms.len()),
            _ => self.prg.borrow_mut().blocks(terms.len()),
        };
        let theirs = self.receive(terms.len()).await?;
        self.send(theirs.iter().zip(plain).enumerate().map(|(at, (theirs, own))| {
            let mask = masks[if self.flaw == Flaw::OneOffset { at / 2 } else { at }];
            let masked = public.add_plain(theirs, &(own + low(mask, MASK_BITS)));
            match self.flaw {
                Flaw::KeepsRandomness => masked,
                _ => public.rerandomise(&masked, &mut self.prg.borrow_mut()),
            }
        }))
    }

    fn send(&self, ciphertexts: impl Iterator<Item = Ciphertext>) -> Result<()> {
        let mut message = Vec::new();
        ciphertexts.for_each(|it| self.key.public().encode_ciphertext(&it, &mut message));
        self.link.send("the control's terms", message.into())
    }

    async fn receive(&self, count: usize) -> Result<Vec<Ciphertext>> {
        let (key, len) = (self.key.public(), self.key.public().ciphertext_len());
        let message = self.link.recv("the control's terms", count * len).await?;
        Ok(message.chunks(len).map(|bytes| key.decode_ciphertext(bytes).unwrap()).collect())
    }

    /// `party2` sends four masked multiples of its share, each sealed under two of four keys.
    async fn seal_table(&self, share: u128) -> Result<()> {
        if self.me == PARTY1 {
            let table = self.link.recv(SEALED, 4 * 4).await?;
            covigil_views::masked(PARTY1, SEALED, &[32], unpack(&table, 4, 32));
            return Ok(());
        }
        let keys = self.prg.borrow_mut().blocks(4);
        let mask = self.prg.borrow_mut().block();
        let table = [0, 1, 2, 3].map(|entry: usize| {
            let key = keys[entry % 2] ^ keys[2 + entry / 2];
            let hash = Prg::derive(&[&key.to_le_bytes(), &[entry as u8]]).block();
            mask.wrapping_sub(share >> entry) ^ if self.flaw == Flaw::BarePads { key } else { hash }
        });
        self.link.send(SEALED, pack(&table, 32).into())
    }
}

impl<'a> Engine for Flawed<'a> {
    type Logs = Shares<'a>;
    type Lanes = Vec<u128>;

    fn logs(&self) -> &Shares<'a> {
        &self.shares
    }

    async fn enter(&self, rows: Vec<Vec<u128>>) -> Result<Vec<Vec<u128>>> {
        self.shares.enter(rows).await
    }

    async fn leave(&self, rows: &[Vec<u128>]) -> Result<Vec<Vec<u128>>> {
        self.shares.leave(rows).await
    }

    fn multiply(&self, a: &Vec<u128>, b: &Vec<u128>) -> Vec<u128> {
        self.shares.multiply(a, b)
    }

    async fn add(&self, a: Vec<Vec<u128>>, b: Vec<Vec<u128>>) -> Result<Vec<Vec<u128>>> {
        let terms: Vec<_> =
            a.concat().into_iter().zip(b.concat()).flat_map(<[_; 2]>::from).collect();
        self.hand_over(&terms).await?;
        self.seal_table(terms[0]).await?;
        self.shares.add(a, b).await
    }
}
