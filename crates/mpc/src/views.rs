//! What the privacy tests need from inside the protocols. No release build has this.

use crate::Pair;
use crate::packing::word_at;

/// A study takes hundreds of sessions, and no input goes into base OTs. So while a test records,
/// these keys stand in for them.
pub fn base_keys() -> Option<[Vec<u128>; 2]> {
    covigil_views::is_recording().then(|| [(0..128).collect(), (128..256).collect()])
}

impl Pair {
    /// The sealed `entries` of a transfer's tables, and the `chosen` ones unsealed.
    pub(crate) fn note_tables(
        &self,
        sealed: &[u8],
        entries: usize,
        widths: &[u32],
        chosen: &[u128],
    ) {
        let mut end = 0;
        let words = widths.iter().cycle().take(entries * widths.len()).map(|&width| {
            end += width as usize;
            word_at(sealed, end - width as usize, width)
        });
        covigil_views::masked(self.side(), "sealed entries", widths, words);
        covigil_views::masked(self.side(), "chosen entries", widths, chosen.iter().copied());
    }

    /// Every entry of a digit look-up's tables, less the `pads` that this side holds.
    pub(crate) fn note_digit_tables(&self, sealed: &[u8], digit_bits: u32, pads: &[u128]) {
        let width = 2 << digit_bits;
        let entries = pads.chunks(digit_bits as usize).enumerate().flat_map(|(at, pads)| {
            let sealed = word_at(sealed, at * width as usize, width);
            let table = pads.iter().fold(sealed, |table, pad| table ^ pad);
            (0..width).step_by(2).map(move |position| table >> position)
        });
        covigil_views::masked(self.side(), "digit entries", &[2], entries);
    }
}
