//! Squares of narrow numbers, at half the cost of a product.

use covigil_wire::Result;
use futures::try_join;

use crate::packing::{signed, spread};
use crate::{Pair, Terms, add};

impl Pair {
    /// The squares, at `width`, of numbers from −2^(w−2) to under 2^(w−2) that are shared at the
    /// narrow width w. `width` exceeds w + 1. One flight.
    pub async fn square(&self, (shares, narrow): (&[u128], u32), width: u32) -> Result<Vec<u128>> {
        // Raised by this, a number has its top bit clear. It is then a + b + 2^w·s·t, where a and
        // b are the shares read as signed, and s and t their top bits.
        let raise = 1u128 << (narrow - 2);
        let read = |share: &u128| {
            let raised = share.wrapping_add(self.constant(raise));
            (signed(raised, narrow) as u128, (raised >> (narrow - 1)) as u8 & 1)
        };
        let (choosing, offering) = self.halves(shares.len());
        let choosing: Vec<_> = shares[choosing].iter().map(read).collect();
        // The offering side takes the raise back out of its b.
        let lowered = |(b, t): (u128, u8)| (b.wrapping_sub(raise), t);
        let offering: Vec<_> = shares[offering].iter().map(read).map(lowered).collect();

        // The bits of a pick 2·a·b, and its top bit also s·t·(2^(w+1)·b + 2^2w).
        let shifts: Vec<u32> = (1..=narrow).collect();
        let mut choices = Vec::with_capacity(choosing.len() * shifts.len());
        for (a, _) in &choosing {
            choices.extend((0..narrow).map(|bit| (a >> bit) as u8 & 1));
        }
        let mut offers = Vec::with_capacity(offering.len() * shifts.len());
        for &(b, t) in &offering {
            offers.extend(std::iter::repeat_n(b, shifts.len() - 1));
            offers.push(((b << 1).wrapping_add(1 << narrow) & spread(t)).wrapping_sub(b));
        }
        // The other way round, t picks s·t·2^(w+1)·a.
        let tops: Vec<_> = offering.iter().map(|&(_, t)| t).collect();
        let wraps: Vec<_> = choosing.iter().map(|&(a, s)| a & spread(s)).collect();

        let (terms, last) = (Terms { width, shifts: &shifts, lanes: 1 }, [narrow + 1]);
        let ((at_chooser, at_offerer), (wrap_at_offerer, wrap_at_chooser)) = try_join!(
            self.correlate("square", terms, &choices, &offers),
            self.correlate("square", Terms { shifts: &last, ..terms }, &tops, &wraps),
        )?;
        let total = |own: &[(u128, u8)], cross: &[u128], wrap: &[u128]| {
            let squares: Vec<_> = own.iter().map(|(x, _)| x.wrapping_mul(*x)).collect();
            add(&add(cross, wrap), &squares)
        };
        Ok(self.rejoin(
            total(&choosing, &at_chooser, &wrap_at_chooser),
            total(&offering, &at_offerer, &wrap_at_offerer),
        ))
    }

    /// A multiple of 2^`shift` over that power, at a width that much smaller. It is local.
    pub fn divide_exactly(&self, share: u128, shift: u32) -> u128 {
        share.wrapping_add(self.constant((1 << shift) - 1)) >> shift
    }
}
