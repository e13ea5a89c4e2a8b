//! One of the pair, holding additive shares of logs.

use covigil_crypto::Prg;
use covigil_mpc::packing::pack_bools;
use covigil_mpc::{Pair, Pool, add, bit_length, in_slices, subtract};
use covigil_wire::{Result, Session};

use super::bystander::{COUNTS, EMISSIONS, RESULT, count_width};
use super::{Log, Logs};
use crate::batch::Pieces;
use crate::scaled::Scaled;
use crate::{Format, MAX_STATES};

/// Items compared or multiplied at a time, which bounds memory.
const AT_ONCE: usize = 1 << 14;

pub struct Shares<'a> {
    session: &'a Session,
    format: &'a Format,
    pool: Pool<'a>,
    pub(crate) pair: Pair,
}

impl<'a> Shares<'a> {
    pub async fn new(session: &'a Session, format: &'a Format, prg: Prg) -> Result<Self> {
        let pool = Pool::new(session).await?;
        let pair = Pair::new(session, format.settings.key_bits, prg).await?;
        Ok(Self { session, format, pool, pair })
    }

    fn width(&self) -> u32 {
        self.format.ring.width()
    }
}

impl Log for u128 {
    fn times(self, other: u128) -> u128 {
        self.wrapping_add(other)
    }

    fn over(self, other: u128) -> u128 {
        self.wrapping_sub(other)
    }
}

impl Logs for Shares<'_> {
    type Log = u128;
    type Bit = u8;
    type Count = u128;

    fn format(&self) -> &Format {
        self.format
    }

    fn constant(&self, log: f64) -> u128 {
        self.pair.constant(self.format.encode(log))
    }

    async fn pool(&self, own: Vec<f64>) -> Result<Vec<u128>> {
        let words = own.into_iter().map(|log| self.format.encode(log)).collect();
        Ok(self.pool.sum(EMISSIONS, words, self.width()).await?.unwrap_or_default())
    }

    async fn plus(&self, a: &[u128], b: &[u128]) -> Result<Vec<u128>> {
        Ok(add(b, &self.format.ring.softplus(&self.pair, &subtract(a, b)).await?))
    }

    async fn totals(&self, groups: Vec<Vec<u128>>) -> Result<Vec<u128>> {
        self.format.ring.totals(&self.pair, groups).await
    }

    async fn less(&self, a: &[u128], b: &[u128]) -> Result<Vec<u8>> {
        let leads = subtract(a, b);
        in_slices(a.len(), AT_ONCE, async |slice| {
            self.pair.is_negative(&leads[slice], self.width()).await
        })
        .await
    }

    async fn select(&self, bits: &[u8], yes: &[u128], no: &[u128]) -> Result<Vec<u128>> {
        self.pair.either(bits, yes, no, self.width()).await
    }

    async fn pool_counts(&self, own: Vec<u32>) -> Result<Vec<u128>> {
        let words = own.into_iter().map(u128::from).collect();
        Ok(self.pool.sum(COUNTS, words, count_width(self.format)).await?.unwrap_or_default())
    }

    async fn logs_of(&self, counts: &[u128]) -> Result<Vec<u128>> {
        let entries = 1u32 << bit_length(self.format.settings.observers as u128);
        let table: Vec<u128> =
            (0..entries).map(|n| self.format.encode(f64::from(n).ln())).collect();
        let look_up = async |slice| self.pair.lookup(&counts[slice], &table, self.width()).await;
        in_slices(counts.len(), AT_ONCE, look_up).await
    }

    async fn powers(&self, counts: &[u128], bases: &[u128]) -> Result<Vec<u128>> {
        let lanes = bases.len() / counts.len();
        in_slices(counts.len(), (4 * AT_ONCE).div_ceil(lanes), async |slice| {
            let bases = &bases[slice.start * lanes..slice.end * lanes];
            self.pair
                .multiply((&counts[slice], count_width(self.format)), bases, self.width())
                .await
        })
        .await
    }

    fn state(&self, state: usize) -> u128 {
        self.pair.constant(state as u128)
    }

    async fn open_states(&self, states: &[u128]) -> Result<Vec<u8>> {
        let states = self.pair.open("open states", states, MAX_STATES.ilog2()).await?;
        let states: Vec<u8> = states.into_iter().map(|state| state as u8).collect();
        self.session.announce(RESULT, states.clone())?;
        Ok(states)
    }

    async fn open_bits(&self, bits: &[u8]) -> Result<Vec<bool>> {
        let bits = self.pair.open_bits("open bits", bits).await?;
        self.session.announce(RESULT, pack_bools(&bits))?;
        Ok(bits)
    }

    async fn open_steps(&self, logs: &[u128], largest: f64, step: f64) -> Result<Vec<i64>> {
        let steps = self.format.ring.open_rounded(&self.pair, logs, largest, step).await?;
        self.session.announce(
            RESULT,
            steps.iter().flat_map(|steps| steps.to_le_bytes()).collect::<Vec<_>>(),
        )?;
        Ok(steps)
    }

    async fn scaled(&self, form: &Scaled, pieces: &Pieces<'_>) -> Result<Option<Vec<Vec<u128>>>> {
        form.forward(&self.pair, &self.format.ring, pieces).await.map(Some)
    }
}
