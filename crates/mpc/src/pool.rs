//! Sums over all members that end as shares at the pair.

use std::cell::RefCell;

use covigil_crypto::{Prg, os_random};
use covigil_wire::{Result, Session};

use crate::packing::{pack, packed_len, unpack};

/// Words masked at a time: few enough to stay in the first-level cache.
const STRIDE: usize = 1024;

/// Every member outside the pair masks its words and sends them to the hub. It shares one mask
/// with each other such member, and these cancel in the sum, so even a colluding pair sees only
/// totals. It shares one more with the pair's second member, whose share that becomes.
pub struct Pool<'a> {
    session: &'a Session,
    /// A generator in common with each other member but the hub, and whether to subtract it.
    masks: RefCell<Vec<(Prg, bool)>>,
}

impl<'a> Pool<'a> {
    /// All members call this.
    pub async fn new(session: &'a Session) -> Result<Self> {
        let (me, members) = (session.me(), session.members().len());
        let mut masks = Vec::new();
        if members > 2 {
            // A second pool in one session must not repeat the masks of the first.
            let nonce = (me == 0).then(|| os_random::<16>().to_vec().into());
            let nonce = session.broadcast("pool nonce", nonce, 16).await?;
            masks.extend((1..members).filter(|&other| me != 0 && other != me).map(|other| {
                (Prg::derive(&[b"covigil pool", &session.secret_with(other), &nonce]), me < other)
            }));
        }
        Ok(Self { session, masks: masks.into() })
    }

    /// Adds up every member's `words` modulo 2^`width`. The pair gets its shares of the sums,
    /// and the others nothing. Not for use beside another protocol under `join!`.
    pub async fn sum(
        &self,
        step: &'static str,
        mut words: Vec<u128>,
        width: u32,
    ) -> Result<Option<Vec<u128>>> {
        self.mask(&mut words, width);
        match self.session.me() {
            0 => {
                for link in self.session.outer_links() {
                    let count = words.len();
                    let theirs = link.recv(step, packed_len(count, width)).await?;
                    #[cfg(feature = "views")]
                    covigil_views::masked(0, step, &[width], unpack(&theirs, count, width));
                    let theirs = unpack(&theirs, count, width);
                    words.iter_mut().zip(theirs).for_each(|(sum, x)| *sum = sum.wrapping_add(x));
                }
                Ok(Some(words))
            }
            1 => Ok(Some(words)),
            _ => {
                // Waiting for the last message to leave keeps a fast member's memory flat.
                let hub = self.session.link(0);
                hub.flush().await?;
                hub.send(step, pack(&words, width).into())?;
                Ok(None)
            }
        }
    }

    fn mask(&self, words: &mut [u128], width: u32) {
        match width {
            ..=32 => self.mask_as(words, u32::wrapping_add, u32::wrapping_sub),
            33..=64 => self.mask_as(words, u64::wrapping_add, u64::wrapping_sub),
            _ => self.mask_as(words, u128::wrapping_add, u128::wrapping_sub),
        }
    }

    /// Draws the masks as `Limb`s, since the work grows with the square of the members.
    fn mask_as<Limb: bytemuck::Pod + Into<u128>>(
        &self,
        words: &mut [u128],
        add: impl Fn(Limb, Limb) -> Limb,
        subtract: impl Fn(Limb, Limb) -> Limb,
    ) {
        let generators = &mut *self.masks.borrow_mut();
        if generators.is_empty() {
            return;
        }
        let mut blocks = vec![0u128; (words.len().min(STRIDE) * size_of::<Limb>()).div_ceil(16)];
        for words in words.chunks_mut(STRIDE) {
            let mut sums = vec![Limb::zeroed(); words.len()];
            for (generator, negative) in generators.iter_mut() {
                generator.fill(&mut blocks);
                let masks = sums.iter_mut().zip(bytemuck::cast_slice::<_, Limb>(&blocks));
                if *negative {
                    masks.for_each(|(sum, &mask)| *sum = subtract(*sum, mask));
                } else {
                    masks.for_each(|(sum, &mask)| *sum = add(*sum, mask));
                }
            }
            words
                .iter_mut()
                .zip(sums)
                .for_each(|(word, sum)| *word = word.wrapping_add(sum.into()));
        }
    }
}
