//! Products on shares, from correlated OTs.

use covigil_wire::Result;

use crate::packing::{Writer, bit_at, low, negate_if, pack_bits, spread, word_at};
use crate::{Pair, add, subtract};

/// How the OTs of one item of [`Pair::correlate`] add up.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    /// The width of the sums.
    pub width: u32,
    /// One for each OT, below `width`: its term counts 2^shift times, so fewer bits are sent.
    pub shifts: &'a [u32],
    /// How many numbers each choice multiplies.
    pub lanes: usize,
}

impl Pair {
    /// Shares of Σ choice·offer·2^shift for each item and lane, in one flight. This side's
    /// `choices` (by item and OT) meet the other's `offers` (by item, OT and lane), and its
    /// `offers` the other's `choices`. Returns the shares for the former, then for the latter.
    pub async fn correlate(
        &self,
        step: &'static str,
        Terms { width, shifts, lanes }: Terms<'_>,
        choices: &[u8],
        offers: &[u128],
    ) -> Result<(Vec<u128>, Vec<u128>)> {
        let counts = (choices.len(), offers.len() / lanes);
        let items = (counts.0 / shifts.len(), counts.1 / shifts.len());
        let item_bits = lanes * shifts.iter().map(|shift| (width - shift) as usize).sum::<usize>();
        let ots = self.random_ots(counts, lanes).await?;
        let [zeros, ones] = &ots.offered;
        let flips: Vec<u8> = choices.iter().zip(&ots.bits).map(|(c, random)| c ^ random).collect();

        // The offers go out as if the random choices were the real ones. A flip then turns shares
        // of r·x into shares of x − r·x.
        let mut writer = Writer::new(items.1 * item_bits + counts.0 + 8);
        for_each_term(items.1, shifts, lanes, |_, _, at, shift| {
            writer.put(offers[at].wrapping_add(zeros[at]).wrapping_sub(ones[at]), width - shift);
        });
        let mut message = writer.finish();
        message.extend(pack_bits(&flips));
        let fixes_len = (items.0 * item_bits).div_ceil(8);
        let reply = self.exchange(step, message, fixes_len + counts.1.div_ceil(8)).await?;
        let their_flips = &reply[fixes_len..];

        let (mut chosen, mut position) = (vec![0u128; items.0 * lanes], 0);
        for_each_term(items.0, shifts, lanes, |sum, ot, at, shift| {
            let fix = word_at(&reply, position, width - shift) & spread(ots.bits[ot]);
            position += (width - shift) as usize;
            let term = negate_if(flips[ot], ots.chosen[at].wrapping_add(fix));
            chosen[sum] = chosen[sum].wrapping_add(term << shift);
        });
        let mut offered = vec![0u128; items.1 * lanes];
        for_each_term(items.1, shifts, lanes, |sum, ot, at, shift| {
            let flip = bit_at(their_flips, ot);
            let term = (offers[at] & spread(flip)).wrapping_sub(negate_if(flip, zeros[at]));
            offered[sum] = offered[sum].wrapping_add(term << shift);
        });
        Ok((chosen, offered))
    }

    /// Each value times its bit. If there are several values for each bit, they lie side by side.
    pub async fn select(&self, bits: &[u8], values: &[u128], width: u32) -> Result<Vec<u128>> {
        let Some(lanes) = lanes(values.len(), bits.len()) else { return Ok(Vec::new()) };
        let each = || {
            values.chunks(lanes).zip(bits).flat_map(|(x, &bit)| x.iter().map(move |&x| (x, bit)))
        };
        let mut offers = Vec::with_capacity(values.len());
        each().for_each(|(x, bit)| offers.push(negate_if(bit, x)));
        let terms = Terms { width, shifts: &[0], lanes };
        let (mut sums, offered) = self.correlate("select", terms, bits, &offers).await?;
        each().enumerate().for_each(|(at, (x, bit))| {
            sums[at] = sums[at].wrapping_add(offered[at]).wrapping_add(x & spread(bit));
        });
        Ok(sums)
    }

    /// `yes` where the bit is set, else `no`. Several values for one bit lie side by side.
    pub async fn either(
        &self,
        bits: &[u8],
        yes: &[u128],
        no: &[u128],
        width: u32,
    ) -> Result<Vec<u128>> {
        Ok(add(no, &self.select(bits, &subtract(yes, no), width).await?))
    }

    /// Each of `narrow` times its values of `wide`, which lie side by side. `narrow` is shared
    /// at `narrow_width` with its top bit clear, unless that is the full width.
    pub async fn multiply(
        &self,
        (narrow, narrow_width): (&[u128], u32),
        wide: &[u128],
        width: u32,
    ) -> Result<Vec<u128>> {
        let Some(lanes) = lanes(wide.len(), narrow.len()) else { return Ok(Vec::new()) };
        let shifts: Vec<u32> = (0..narrow_width).collect();
        let mut choices = Vec::with_capacity(narrow.len() * shifts.len());
        let mut offers = Vec::with_capacity(wide.len() * shifts.len());
        let mut products = Vec::with_capacity(wide.len());
        for (&a, wide) in narrow.iter().zip(wide.chunks(lanes)) {
            // The shares wrap if either top bit is set. This side takes its own case into its
            // share, and the other's by giving that side's top bit a negative weight.
            let top = (a >> (narrow_width - 1)) as u8 & 1;
            choices.extend(shifts.iter().map(|bit| (a >> bit) as u8 & 1));
            (1..narrow_width).for_each(|_| offers.extend_from_slice(wide));
            offers.extend(wide.iter().map(|&x| negate_if(top ^ 1, x)));
            let own = crate::signed(a, narrow_width) as u128;
            products.extend(wide.iter().map(|x| x.wrapping_mul(own)));
        }
        let terms = Terms { width, shifts: &shifts, lanes };
        let (chosen, offered) = self.correlate("multiply", terms, &choices, &offers).await?;
        Ok(add(&add(&chosen, &offered), &products))
    }

    /// Shared bits as shared numbers.
    pub async fn to_numbers(&self, bits: &[u8], width: u32) -> Result<Vec<u128>> {
        let both = self.both_set(bits, width).await?;
        Ok(bits
            .iter()
            .zip(both)
            .map(|(&bit, both)| u128::from(bit).wrapping_sub(both << 1))
            .collect())
    }

    /// Moves numbers whose top bit is clear from the width `from` to the larger width `to`.
    pub async fn extend(&self, shares: &[u128], from: u32, to: u32) -> Result<Vec<u128>> {
        let tops: Vec<u8> = shares.iter().map(|share| (share >> (from - 1)) as u8 & 1).collect();
        let both = self.both_set(&tops, to - from).await?;
        let extended = shares.iter().zip(tops).zip(both).map(|((&share, top), both)| {
            low(share, from).wrapping_sub(u128::from(top).wrapping_sub(both) << from)
        });
        Ok(extended.collect())
    }

    /// Shares of the product of this side's bit and the other side's.
    async fn both_set(&self, own: &[u8], width: u32) -> Result<Vec<u128>> {
        let (choosing, offering) = self.halves(own.len());
        let offers: Vec<u128> = own[offering].iter().map(|&bit| bit.into()).collect();
        let terms = Terms { width, shifts: &[0], lanes: 1 };
        let (chosen, offered) =
            self.correlate("bit product", terms, &own[choosing], &offers).await?;
        Ok(self.rejoin(chosen, offered))
    }
}

fn lanes(values: usize, items: usize) -> Option<usize> {
    assert!(values.is_multiple_of(items), "every item has the same number of values");
    (values > 0).then(|| values / items)
}

/// Visits each lane of each OT with the index of its sum, of its OT and of itself, and its shift.
#[inline(always)]
fn for_each_term(
    items: usize,
    shifts: &[u32],
    lanes: usize,
    mut visit: impl FnMut(usize, usize, usize, u32),
) {
    for item in 0..items {
        for (&shift, ot) in shifts.iter().zip(item * shifts.len()..) {
            if lanes == 1 && shift == 0 {
                // The commonest case, in which the compiler can drop the shifts.
                visit(item, ot, ot, 0);
            } else {
                (0..lanes)
                    .for_each(|lane| visit(item * lanes + lane, ot, ot * lanes + lane, shift));
            }
        }
    }
}
