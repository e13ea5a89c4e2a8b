//! One-out-of-many OT: a side picks one entry of a table that the other side makes.

use covigil_crypto::TweakableHash;
use covigil_wire::Result;

use crate::Pair;
use crate::packing::{Writer, bit_at, bit_length, low, pack_bits, word_at};

/// Entries padded at a time: few enough to stay in the first-level cache.
const STRIDE: usize = 256;

/// Choices made ahead of their tables, in both directions. [`Pair::transfer`] uses them in order.
///
/// An entry's pad is the hash of the XOR of one OT key for each bit of its index, tweaked by its
/// table and its place. Without that hash, the pads of four entries would cancel.
pub struct Picks {
    entries: usize,
    index_bits: usize,
    indices: Vec<u16>,
    chosen_keys: Vec<u128>,
    /// For each index bit of each table to offer, the keys of 0 and of 1.
    offered_keys: Vec<[u128; 2]>,
    hashes: [TweakableHash; 2],
    used: (usize, usize),
}

impl Pair {
    /// Picks one of `entries` entries for each of `indices`, while the other side makes
    /// `offering` picks. One flight.
    pub async fn pick(&self, entries: usize, indices: Vec<u16>, offering: usize) -> Result<Picks> {
        let index_bits = bit_length(entries as u128 - 1).max(1) as usize;
        let counts = (indices.len() * index_bits, offering * index_bits);
        let mut ots = self.random_ots(counts, 1).await?;
        for (flips, index) in ots.bits.chunks_mut(index_bits).zip(&indices) {
            flips.iter_mut().enumerate().for_each(|(bit, flip)| *flip ^= (index >> bit) as u8 & 1);
        }
        let flips = self.exchange("pick", pack_bits(&ots.bits), counts.1.div_ceil(8)).await?;
        let offered_keys = (0..counts.1).map(|ot| {
            let flip = usize::from(bit_at(&flips, ot));
            [ots.offered[flip][ot], ots.offered[flip ^ 1][ot]]
        });
        let chosen_keys =
            ots.chosen.chunks(index_bits).map(|keys| keys.iter().fold(0, |a, b| a ^ b));
        Ok(Picks {
            entries,
            index_bits,
            indices,
            chosen_keys: chosen_keys.collect(),
            offered_keys: offered_keys.collect(),
            hashes: self.ots.hashes(),
            used: (0, 0),
        })
    }

    /// Receives this side's next `choosing` picks and offers its next `offering` tables, in one
    /// flight. An entry has one word for each of `widths`. `fill` writes a table, given its
    /// number in this call, entry after entry.
    pub async fn transfer(
        &self,
        picks: &mut Picks,
        (choosing, offering): (usize, usize),
        widths: &[u32],
        mut fill: impl FnMut(usize, &mut [u128]),
    ) -> Result<Vec<u128>> {
        let Picks { entries, index_bits, used, .. } = *picks;
        picks.used = (used.0 + choosing, used.1 + offering);
        let [for_chosen, for_offered] = &picks.hashes;
        let entry_bits = widths.iter().sum::<u32>() as usize;
        let mut writer = Writer::new(offering * entries * entry_bits);
        let mut table = vec![0; entries * widths.len()];
        let (mut keys, mut pads) = (Vec::new(), Vec::new());
        let at_a_time = (STRIDE / entries).max(1);
        let offered_keys = &picks.offered_keys[used.1 * index_bits..][..offering * index_bits];
        for (stride, first) in
            offered_keys.chunks(at_a_time * index_bits).zip((0..).step_by(at_a_time))
        {
            keys.clear();
            stride.chunks(index_bits).for_each(|bit_keys| entry_keys(bit_keys, entries, &mut keys));
            pads.clear();
            let tweak = |at| ((used.1 + first) * entries + at) as u64;
            for_offered.expand(&keys, 0, widths.len(), tweak, &mut pads);
            for (pads, number) in pads.chunks(table.len()).zip(first..) {
                fill(number, &mut table);
                for ((word, pad), &width) in table.iter().zip(pads).zip(widths.iter().cycle()) {
                    writer.put(word ^ pad, width);
                }
            }
        }
        let len = (choosing * entries * entry_bits).div_ceil(8);
        let reply = self.exchange("table", writer.finish(), len).await?;

        let place = |at: usize| at * entries + usize::from(picks.indices[used.0 + at]);
        let tweak = |at| (used.0 * entries + place(at)) as u64;
        let mut chosen = Vec::new();
        for_chosen.expand(
            &picks.chosen_keys[used.0..][..choosing],
            0,
            widths.len(),
            tweak,
            &mut chosen,
        );
        for (at, entry) in chosen.chunks_mut(widths.len()).enumerate() {
            let mut position = place(at) * entry_bits;
            for (word, &width) in entry.iter_mut().zip(widths) {
                *word = low(*word, width) ^ word_at(&reply, position, width);
                position += width as usize;
            }
        }
        #[cfg(feature = "views")]
        self.note_tables(&reply, choosing * entries, widths, &chosen);
        Ok(chosen)
    }

    /// Shares of a public table's entry at each shared index. The table's length is a power of
    /// two, at most 2^16, and indices are shared modulo that length.
    pub async fn lookup(&self, indices: &[u128], table: &[u128], width: u32) -> Result<Vec<u128>> {
        assert!(table.len().is_power_of_two() && table.len() <= 1 << 16);
        let reduced = |index: &u128| *index as usize % table.len();
        let (choosing, offering) = self.halves(indices.len());
        let (choosing, offering) = (&indices[choosing], &indices[offering]);
        let picked = choosing.iter().map(|index| reduced(index) as u16).collect();
        let mut picks = self.pick(table.len(), picked, offering.len()).await?;
        let masks = self.prg().blocks(offering.len());
        let fill = |at: usize, entries: &mut [u128]| {
            let rotated = table.iter().cycle().skip(reduced(&offering[at]));
            entries
                .iter_mut()
                .zip(rotated)
                .for_each(|(entry, x)| *entry = x.wrapping_sub(masks[at]));
        };
        let counts = (choosing.len(), offering.len());
        let chosen = self.transfer(&mut picks, counts, &[width], fill).await?;
        Ok(self.rejoin(chosen, masks))
    }
}

/// Appends each entry's key.
fn entry_keys(bit_keys: &[[u128; 2]], entries: usize, keys: &mut Vec<u128>) {
    let start = keys.len();
    keys.resize(start + entries, bit_keys.iter().fold(0, |key, [zero, _]| key ^ zero));
    for (bit, [zero, one]) in bit_keys.iter().enumerate() {
        let (without, with) = keys[start..].split_at_mut(1 << bit);
        with.iter_mut().zip(without).for_each(|(with, without)| *with = *without ^ zero ^ one);
    }
}
