//! Random oblivious transfers in both directions, kept in stock so that using them costs no round.

mod base;
mod extension;
mod transpose;

use std::cell::RefCell;

use covigil_crypto::{Group, Prg, TweakableHash};
use covigil_wire::Result;

use self::extension::{Chooser, Offerer, SEALED_BYTES, TILE, TILE_BYTES};
use crate::channel::Channel;

const SEEDS: &str = "OT seeds";
const EXTENSION: &str = "OT extension";

/// A refill makes spare OTs in proportion to the job so far, within these bounds.
const SPARE: (usize, usize) = (2 * TILE, 16 * TILE);

/// Random OTs, each of several 128-bit lanes, in both directions.
pub struct RandomOts {
    /// The random choice in each OT that this side chooses in.
    pub bits: Vec<u8>,
    /// The lanes that those choices picked.
    pub chosen: Vec<u128>,
    /// The lanes for choice 0 and for choice 1 of each OT that this side offers.
    pub offered: [Vec<u128>; 2],
}

pub struct Source {
    side: usize,
    state: RefCell<State>,
}

struct State {
    chooser: Chooser,
    offerer: Offerer,
    bits: Vec<u8>,
    chosen_keys: Vec<u128>,
    offered_keys: Vec<u128>,
    /// Public, and the same on both sides.
    hash_keys: Prg,
    used: usize,
}

impl Source {
    /// Runs 128 base OTs. Those for the other direction come from their extension.
    pub async fn new(channel: &Channel, side: usize, group: &Group, prg: &mut Prg) -> Result<Self> {
        let link = &channel.link;
        let nonce = prg.block().to_le_bytes();
        let theirs = channel.exchange("OT nonce", nonce.to_vec(), nonce.len()).await?;
        let nonces = if side == 0 { [&nonce, &*theirs] } else { [&*theirs, &nonce] };
        let mut hash_keys = Prg::derive(&[b"covigil hash keys", nonces[0], nonces[1]]);
        let hash = TweakableHash::new(hash_keys.block());
        let (mut keys, mut bits) = (Vec::new(), Vec::new());
        let (chooser, offerer) = if side == 0 {
            let (mut chooser, sealed) = Chooser::new(&base::offer(channel, group, prg).await?, prg);
            let mut tile = Vec::new();
            chooser.extend(&mut keys, &mut bits, &mut tile);
            link.send(SEEDS, sealed.into())?;
            link.send(EXTENSION, tile.into())?;
            let choices = bits[..128].iter().rev().fold(0, |all, &bit| all << 1 | u128::from(bit));
            let sealed = link.recv(SEEDS, SEALED_BYTES).await?;
            (chooser, Offerer::new(!choices, &pads(&hash, &keys[..128], 0, 1), &sealed))
        } else {
            let delta = prg.block();
            let picked = base::choose(channel, group, !delta, prg).await?;
            let mut offerer = Offerer::new(delta, &picked, &link.recv(SEEDS, SEALED_BYTES).await?);
            offerer.extend(&link.recv(EXTENSION, TILE_BYTES).await?, &mut keys);
            let both = [0, delta].map(|offset| pads(&hash, &keys[..128], offset, 1));
            let (chooser, sealed) = Chooser::new(&both, prg);
            link.send(SEEDS, sealed.into())?;
            (chooser, offerer)
        };
        let (bits, chosen_keys, offered_keys) = Default::default();
        let state = State { chooser, offerer, bits, chosen_keys, offered_keys, hash_keys, used: 0 };
        Ok(Self { side, state: state.into() })
    }

    /// Fresh hashes: for the OTs that this side chooses in, and for those that it offers.
    pub fn hashes(&self) -> [TweakableHash; 2] {
        let mut keys = [(); 2].map(|()| self.state.borrow_mut().hash_keys.block());
        keys.rotate_left(self.side);
        keys.map(TweakableHash::new)
    }

    pub async fn take(
        &self,
        channel: &Channel,
        (choosing, offering): (usize, usize),
        lanes: usize,
    ) -> Result<RandomOts> {
        // A protocol running beside this one may take what a refill brought.
        while let Some(tiles) = self.shortage(choosing, offering) {
            self.refill(channel, tiles).await?;
        }
        let [for_chosen, for_offered] = self.hashes();
        let state = &mut *self.state.borrow_mut();
        let kept = (state.bits.len() - choosing, state.offered_keys.len() - offering);
        let offered_keys = &state.offered_keys[kept.1..];
        let ots = RandomOts {
            bits: state.bits.split_off(kept.0),
            chosen: pads(&for_chosen, &state.chosen_keys[kept.0..], 0, lanes),
            offered: [0, state.offerer.delta]
                .map(|offset| pads(&for_offered, offered_keys, offset, lanes)),
        };
        #[cfg(feature = "views")]
        covigil_views::pads(self.side, &[&ots.chosen, &ots.offered[0], &ots.offered[1]]);
        state.chosen_keys.truncate(kept.0);
        state.offered_keys.truncate(kept.1);
        state.used += choosing + offering;
        Ok(ots)
    }

    /// The tiles to make in each direction, if either is short.
    fn shortage(&self, choosing: usize, offering: usize) -> Option<[usize; 2]> {
        let state = self.state.borrow();
        let spare = (state.used / 4).clamp(SPARE.0, SPARE.1);
        let needs = [(choosing, state.bits.len()), (offering, state.offered_keys.len())];
        (needs.iter().any(|(need, stock)| need > stock))
            .then(|| needs.map(|(need, stock)| (need + spare).saturating_sub(stock).div_ceil(TILE)))
    }

    async fn refill(&self, channel: &Channel, [choosing, offering]: [usize; 2]) -> Result<()> {
        let mut keys = Vec::with_capacity(choosing * TILE + self.state.borrow().bits.len());
        let mut bits = Vec::with_capacity(keys.capacity());
        let mut message = Vec::with_capacity(choosing * TILE_BYTES);
        for _ in 0..choosing {
            self.state.borrow_mut().chooser.extend(&mut keys, &mut bits, &mut message);
        }
        let reply = channel.exchange(EXTENSION, message, offering * TILE_BYTES).await?;
        // Only now do both sides have the new OTs, so only now do they enter the stock.
        let state = &mut *self.state.borrow_mut();
        keys.append(&mut state.chosen_keys);
        bits.append(&mut state.bits);
        (state.chosen_keys, state.bits) = (keys, bits);
        let mut keys = Vec::with_capacity(offering * TILE + state.offered_keys.len());
        reply.chunks(TILE_BYTES).for_each(|tile| state.offerer.extend(tile, &mut keys));
        keys.append(&mut state.offered_keys);
        state.offered_keys = keys;
        Ok(())
    }
}

fn pads(hash: &TweakableHash, keys: &[u128], offset: u128, lanes: usize) -> Vec<u128> {
    let mut pads = Vec::new();
    hash.expand(keys, offset, lanes, |position| position as u64, &mut pads);
    pads
}
