//! One side of the two members who compute on shares.

use std::cell::{RefCell, RefMut};
use std::ops::Range;

use covigil_crypto::{Group, Prg};
use covigil_wire::{Bytes, Error, Link, Result, Session};

use crate::channel::Channel;
use crate::ot::{RandomOts, Source};
use crate::packing::{join_bits, low, pack, pack_bits, packed_len, unpack};

/// Both sides call the same methods in the same order, on slices of the same lengths.
///
/// A number is shared as two words that add up to it modulo 2^width; the bits above the width
/// mean nothing. A bit is shared as two bytes, 0 or 1, whose XOR it is. Calls may run side by
/// side under `futures::join!` or `try_join!`, and then share their rounds.
pub struct Pair {
    side: usize,
    channel: Channel,
    pub(crate) ots: Source,
    prg: RefCell<Prg>,
}

impl Pair {
    /// Runs the base OTs between the session's first two members, who both call this.
    pub async fn new(session: &Session, key_bits: u32, mut prg: Prg) -> Result<Self> {
        let side = session.me();
        let group = Group::at_least(key_bits).map_err(|error| Error::Setup(error.to_string()))?;
        let channel = Channel::new(session.link(1 - side).clone());
        let ots = Source::new(&channel, side, group, &mut prg).await?;
        Ok(Self { side, channel, ots, prg: prg.into() })
    }

    /// 0 at the hub, 1 at the other.
    pub fn side(&self) -> usize {
        self.side
    }

    pub fn link(&self) -> &Link {
        &self.channel.link
    }

    /// This side's secret generator. Do not hold it across an `await`.
    pub fn prg(&self) -> RefMut<'_, Prg> {
        self.prg.borrow_mut()
    }

    /// This side's share of a public number or bit.
    pub fn constant<T: Default>(&self, value: T) -> T {
        if self.side == 0 { value } else { T::default() }
    }

    /// Sends `message`, and returns the `len` bytes that the other side sent at the same step.
    pub async fn exchange(
        &self,
        step: &'static str,
        message: Vec<u8>,
        len: usize,
    ) -> Result<Bytes> {
        self.channel.exchange(step, message, len).await
    }

    /// Reveals numbers to both sides. Clean them first.
    pub async fn open(&self, step: &'static str, shares: &[u128], width: u32) -> Result<Vec<u128>> {
        let reply =
            self.exchange(step, pack(shares, width), packed_len(shares.len(), width)).await?;
        let theirs = unpack(&reply, shares.len(), width);
        let sum = |(theirs, own): (u128, &u128)| low(own.wrapping_add(theirs), width);
        let values: Vec<u128> = theirs.zip(shares).map(sum).collect();
        #[cfg(feature = "views")]
        covigil_views::opened(self.side, step, values.iter().copied());
        Ok(values)
    }

    /// Reveals bits to both sides.
    pub async fn open_bits(&self, step: &'static str, shares: &[u8]) -> Result<Vec<bool>> {
        let reply = self.exchange(step, pack_bits(shares), shares.len().div_ceil(8)).await?;
        let bits = join_bits(shares, &reply);
        #[cfg(feature = "views")]
        covigil_views::opened(self.side, step, bits.iter().map(|&bit| bit.into()));
        Ok(bits)
    }

    /// Random OTs: how many to choose in, and how many to offer.
    pub(crate) async fn random_ots(
        &self,
        counts: (usize, usize),
        lanes: usize,
    ) -> Result<RandomOts> {
        self.ots.take(&self.channel, counts, lanes).await
    }

    /// Splits one-sided work evenly: the items that this side chooses in, and those it offers.
    pub fn halves(&self, count: usize) -> (Range<usize>, Range<usize>) {
        let (first, second) = (0..count / 2, count / 2..count);
        if self.side == 0 { (first, second) } else { (second, first) }
    }

    /// Puts the results for the two [`halves`](Self::halves) back in order.
    pub(crate) fn rejoin<T>(&self, chosen: Vec<T>, offered: Vec<T>) -> Vec<T> {
        let (mut first, second) =
            if self.side == 0 { (chosen, offered) } else { (offered, chosen) };
        first.extend(second);
        first
    }
}
