//! Random oblivious transfers in both directions, kept in stock so that using them costs no round.

mod base;
mod extension;
mod transpose;

use std::cell::RefCell;
use std::ops::Range;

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
    chosen: Stock,
    offered: Stock,
    /// Public, and the same on both sides.
    hash_keys: Prg,
    used: usize,
}

/// The keys of one direction, oldest first.
#[derive(Default)]
struct Stock {
    keys: Vec<u128>,
    /// Those that are unused, and that both sides have.
    ready: Range<usize>,
}

impl Stock {
    fn take(&mut self, count: usize) -> Range<usize> {
        self.ready.start += count;
        self.ready.start - count..self.ready.start
    }

    /// Frees the room of the used keys, and says how many they were.
    fn drop_used(&mut self) -> usize {
        let used = self.keys.drain(..self.ready.start).len();
        self.ready = 0..self.ready.len();
        used
    }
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
        let (bits, chosen, offered) = Default::default();
        let state = State { chooser, offerer, bits, chosen, offered, hash_keys, used: 0 };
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
        let (chosen, offered) = (state.chosen.take(choosing), state.offered.take(offering));
        let offered_keys = &state.offered.keys[offered];
        let ots = RandomOts {
            bits: state.bits[chosen.clone()].to_vec(),
            chosen: pads(&for_chosen, &state.chosen.keys[chosen], 0, lanes),
            offered: [0, state.offerer.delta]
                .map(|offset| pads(&for_offered, offered_keys, offset, lanes)),
        };
        #[cfg(feature = "views")]
        covigil_views::pads(self.side, &[&ots.chosen, &ots.offered[0], &ots.offered[1]]);
        state.used += choosing + offering;
        Ok(ots)
    }

    /// The tiles to make in each direction, if either is short.
    fn shortage(&self, choosing: usize, offering: usize) -> Option<[usize; 2]> {
        let state = self.state.borrow();
        let spare = (state.used / 4).clamp(SPARE.0, SPARE.1);
        let needs = [(choosing, state.chosen.ready.len()), (offering, state.offered.ready.len())];
        (needs.iter().any(|(need, stock)| need > stock))
            .then(|| needs.map(|(need, stock)| (need + spare).saturating_sub(stock).div_ceil(TILE)))
    }

    async fn refill(&self, channel: &Channel, [choosing, offering]: [usize; 2]) -> Result<()> {
        let message = self.state.borrow_mut().extend(choosing);
        let reply = channel.exchange(EXTENSION, message, offering * TILE_BYTES).await?;
        let State { offerer, chosen, offered, .. } = &mut *self.state.borrow_mut();
        offered.drop_used();
        offered.keys.reserve(offering * TILE);
        reply.chunks(TILE_BYTES).for_each(|tile| offerer.extend(tile, &mut offered.keys));
        chosen.ready.end += choosing * TILE;
        offered.ready.end += offering * TILE;
        Ok(())
    }
}

impl State {
    /// Makes tiles to choose in, and returns their message.
    fn extend(&mut self, tiles: usize) -> Vec<u8> {
        self.bits.drain(..self.chosen.drop_used());
        self.chosen.keys.reserve(tiles * TILE);
        let mut message = Vec::with_capacity(tiles * TILE_BYTES);
        for _ in 0..tiles {
            self.chooser.extend(&mut self.chosen.keys, &mut self.bits, &mut message);
        }
        message
    }
}

fn pads(hash: &TweakableHash, keys: &[u128], offset: u128, lanes: usize) -> Vec<u128> {
    let mut pads = Vec::new();
    hash.expand(keys, offset, lanes, |position| position as u64, &mut pads);
    pads
}
