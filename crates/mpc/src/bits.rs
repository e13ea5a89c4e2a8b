//! Logic on shared bits.

use covigil_wire::Result;

use crate::Pair;
use crate::packing::{Writer, packed_len, spread, word_at};

/// The most index bits of [`Pair::two_bit_lookup`]: 64 entries fill one 128-bit pad.
pub(crate) const MAX_INDEX_BITS: u32 = 6;

/// The low bit of every two-bit entry.
const EACH_ENTRY: u128 = u128::MAX / 3;

/// For each bit of an index, the entries whose index has it.
const WITH_BIT: [u128; MAX_INDEX_BITS as usize] = {
    let (mut masks, mut bit) = ([0; _], 0);
    while bit < masks.len() {
        masks[bit] = !(u128::MAX / ((1 << (2 << bit)) + 1));
        bit += 1;
    }
    masks
};

impl Pair {
    pub fn not(&self, bits: &[u8]) -> Vec<u8> {
        bits.iter().map(|bit| bit ^ self.constant(1)).collect()
    }

    pub async fn and(&self, a: &[u8], b: &[u8]) -> Result<Vec<u8>> {
        self.and_each(a, b, 1).await
    }

    pub async fn or(&self, a: &[u8], b: &[u8]) -> Result<Vec<u8>> {
        Ok(self.not(&self.and(&self.not(a), &self.not(b)).await?))
    }

    /// The AND of a bit of `a` with each of the low `lanes` bits, at most 7, of a byte of `b`.
    pub(crate) async fn and_each(&self, a: &[u8], b: &[u8], lanes: u32) -> Result<Vec<u8>> {
        const FLIP: u8 = 7;
        assert_eq!(a.len(), b.len());
        let used = (1 << lanes) - 1;
        let ots = self.random_ots((a.len(), a.len()), 1).await?;
        let [zeros, ones] = &ots.offered;
        let message = (0..a.len()).map(|at| {
            (b[at] ^ (zeros[at] ^ ones[at]) as u8) & used | (a[at] ^ ots.bits[at]) << FLIP
        });
        let reply = self.exchange("and", message.collect(), a.len()).await?;
        let share = |at: usize| {
            let chosen = ots.chosen[at] as u8 ^ reply[at] & ots.bits[at].wrapping_neg();
            let offered = zeros[at] as u8 ^ b[at] & (a[at] ^ reply[at] >> FLIP).wrapping_neg();
            (chosen ^ offered) & used
        };
        Ok((0..a.len()).map(share).collect())
    }

    /// Replaces each bit with the AND of its run of `run` bits up to and including it.
    pub(crate) async fn prefix_and(&self, bits: &mut [u8], run: usize) -> Result<()> {
        for span in (0..).map(|level| 1 << level).take_while(|&span| span < run) {
            // The upper half of each block takes in the last bit of the lower half.
            let upper: Vec<usize> = (0..bits.len()).filter(|at| (at % run) & span != 0).collect();
            let below: Vec<u8> = upper.iter().map(|at| bits[at - at % run % span - 1]).collect();
            let own: Vec<u8> = upper.iter().map(|&at| bits[at]).collect();
            let joined = self.and(&below, &own).await?;
            upper.into_iter().zip(joined).for_each(|(at, bit)| bits[at] = bit);
        }
        Ok(())
    }

    /// Shares of the two bits that `function` gives for the sum of the two sides' digits, which
    /// have `digit_bits` bits each. Two flights.
    pub(crate) async fn two_bit_lookup(
        &self,
        digits: &[u8],
        digit_bits: u32,
        function: impl Fn(u8) -> u8,
    ) -> Result<Vec<u8>> {
        let (entries, bits) = (1u8 << digit_bits, digit_bits as usize);
        let table_of = |entry: &dyn Fn(u8) -> u8| -> u128 {
            (0..entries).map(|index| u128::from(entry(index)) << (2 * index)).sum()
        };
        // This side's digit slides a window along the function's values.
        let (lower, upper) = (table_of(&function), table_of(&|sum| function(entries + sum)));
        let table =
            |own: u8| lower >> (2 * own) | upper.unbounded_shl(2 * u32::from(entries - own));
        let tables: Vec<u128> = (0..entries).map(table).collect();
        let (choosing, offering) = self.halves(digits.len());
        let (choosing, offering) = (&digits[choosing], &digits[offering]);
        let ots = self.random_ots((choosing.len() * bits, offering.len() * bits), 1).await?;
        let flips = choosing
            .iter()
            .zip(ots.bits.chunks(bits))
            .map(|(digit, random)| digit ^ random.iter().rev().fold(0, |all, bit| all << 1 | bit));
        let flips = self.exchange("digit choice", flips.collect(), offering.len()).await?;

        // An OT's pad is a random function of the entry, and each entry takes one from every OT.
        let width = 2 * u32::from(entries);
        let mut masks = vec![0; offering.len()];
        self.prg().fill_bytes(&mut masks);
        let mut writer = Writer::new(offering.len() * width as usize);
        let pads = ots.offered[0].chunks(bits).zip(ots.offered[1].chunks(bits));
        for (((&digit, mask), flip), (zeros, ones)) in
            offering.iter().zip(&mut masks).zip(&flips).zip(pads)
        {
            *mask &= 3;
            let mut table = tables[usize::from(digit)] ^ (EACH_ENTRY * u128::from(*mask));
            for (bit, ((zero, one), with_bit)) in zeros.iter().zip(ones).zip(&WITH_BIT).enumerate()
            {
                table ^= zero ^ (zero ^ one) & (with_bit ^ spread(flip >> bit & 1));
            }
            writer.put(table, width);
        }
        let len = packed_len(choosing.len(), width);
        let reply = self.exchange("digit table", writer.finish(), len).await?;
        #[cfg(feature = "views")]
        self.note_digit_tables(&reply, digit_bits, &ots.chosen);
        let chosen =
            choosing.iter().zip(ots.chosen.chunks(bits)).enumerate().map(|(at, (digit, pads))| {
                let table = word_at(&reply, at * width as usize, width);
                (pads.iter().fold(table, |table, pad| table ^ pad) >> (2 * digit)) as u8 & 3
            });
        Ok(self.rejoin(chosen.collect(), masks))
    }
}
