//! The default engine: the server and the first org hold shares of the sums, and open only results.

mod fractions;
mod gini;
mod newton;
mod screening;
mod tournament;

use covigil_crypto::Prg;
use covigil_mpc::packing::{pack, packed_len, unpack};
use covigil_mpc::{Pair, Pool, bit_length};
use covigil_wire::Session;

use self::tournament::Heat;
use super::{Contest, Criterion, Engine, Screening};
use crate::grow::{BATCH_SUMS, Error, Result};

/// The sums that the pair works on at a time, which bounds its memory.
const BLOCK_SUMS: usize = 2 * BATCH_SUMS;

pub struct Shares<'a> {
    session: &'a Session,
    pool: Pool<'a>,
    /// `None` at the other orgs, whose held values are all zero.
    pair: Option<Pair>,
}

impl<'a> Shares<'a> {
    /// All members call this.
    pub async fn new(session: &'a Session, key_bits: u32, prg: Prg) -> Result<Self> {
        let pool = Pool::new(session).await?;
        let pair = match session.me() {
            0 | 1 => Some(Pair::new(session, key_bits, prg).await?),
            _ => None,
        };
        Ok(Self { session, pool, pair })
    }

    /// Opens the `count` numbers that the pair computes, and passes them on to the other orgs.
    /// Nothing else is ever opened.
    async fn release(
        &self,
        step: &'static str,
        (count, width): (usize, u32),
        compute: impl AsyncFnOnce(&Pair) -> covigil_wire::Result<Vec<u128>>,
    ) -> Result<Vec<u128>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let Some(pair) = &self.pair else {
            let bytes = self.session.link(0).recv(step, packed_len(count, width)).await?;
            return Ok(unpack(&bytes, count, width).collect());
        };
        let opened = pair.open(step, &compute(pair).await?, width).await?;
        self.session.announce(step, pack(&opened, width))?;
        Ok(opened)
    }
}

impl Engine for Shares<'_> {
    fn holders(&self) -> usize {
        self.session.members().len() - 1
    }

    async fn pool(&mut self, own: Vec<u64>, _most: u64) -> Result<Vec<u64>> {
        Ok(match self.pool.sum("masked sums", widen(own.iter().copied()), u64::BITS).await? {
            Some(shares) => shares.into_iter().map(|share| share as u64).collect(),
            None => vec![0; own.len()],
        })
    }

    fn constant(&self, value: u64) -> u64 {
        self.pair.as_ref().map_or(0, |pair| pair.constant(value))
    }

    async fn open(&mut self, held: &[u64]) -> Result<Vec<u64>> {
        let shares = async |_: &Pair| Ok(widen(held.iter().copied()));
        let opened = self.release("class counts", (held.len(), u64::BITS), shares).await?;
        Ok(opened.into_iter().map(|count| count as u64).collect())
    }

    async fn open_signs(&mut self, held: &[u64]) -> Result<Vec<bool>> {
        let signs = async |pair: &Pair| {
            Ok(widen(pair.is_negative(&widen(held.iter().copied()), u64::BITS).await?))
        };
        let opened = self.release("signs", (held.len(), 1), signs).await?;
        Ok(opened.into_iter().map(|sign| sign == 1).collect())
    }

    async fn best(
        &mut self,
        criterion: Criterion,
        contests: &[Contest],
        min_leaf: u64,
    ) -> Result<Vec<Option<usize>>> {
        let candidates = contests[0].sides().len();
        let places = async |pair: &Pair| {
            let size = (BLOCK_SUMS / contests.len() / contests[0].totals.len()).max(1);
            let mut leaders = None;
            for first_candidate in (0..candidates).step_by(size) {
                let heat = Heat { first_candidate, leaders: leaders.as_deref() };
                let block: Vec<_> =
                    contests.iter().map(|it| it.block(first_candidate, size)).collect();
                leaders = Some(match criterion {
                    Criterion::Gini => gini::winners(pair, heat, &block, min_leaf).await?,
                    Criterion::Newton => newton::winners(pair, heat, &block, min_leaf).await?,
                });
            }
            Ok(leaders.into_iter().flatten().map(|[_, _, place]| place).collect())
        };
        let shape = (contests.len(), bit_length(candidates as u128));
        let winner = |place: u128| match place as usize {
            place if place <= candidates => Ok(place.checked_sub(1)),
            _ => Err(Error::Inconsistent),
        };
        self.release("winners", shape, places).await?.into_iter().map(winner).collect()
    }

    async fn screen(&mut self, screening: &Screening) -> Result<Vec<usize>> {
        let buckets = screening.root.sides().len();
        let flags = async |pair: &Pair| Ok(widen(screening::kept(pair, screening).await?));
        let kept = self.release("screened buckets", (buckets, 1), flags).await?;
        Ok((0..buckets).filter(|&bucket| kept[bucket] == 1).collect())
    }
}

fn widen(values: impl IntoIterator<Item = impl Into<u128>>) -> Vec<u128> {
    values.into_iter().map(Into::into).collect()
}
