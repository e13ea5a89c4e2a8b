//! An observer outside the pair. It goes through the same algorithm holding nothing, adds its
//! observations to the pool, and hears what is opened.

use covigil_mpc::packing::unpack_bools;
use covigil_mpc::{Pool, bit_length};
use covigil_wire::{Bytes, Result, Session};

use super::{Log, Logs};
use crate::Format;

pub(super) const EMISSIONS: &str = "pooled emissions";
pub(super) const COUNTS: &str = "pooled counts";
pub(super) const RESULT: &str = "result";

/// The width at which a count of observers has its top bit clear.
pub(super) fn count_width(format: &Format) -> u32 {
    bit_length(format.settings.observers as u128) + 1
}

pub struct Bystander<'a> {
    session: &'a Session,
    format: &'a Format,
    pool: Pool<'a>,
}

impl<'a> Bystander<'a> {
    pub async fn new(session: &'a Session, format: &'a Format) -> Result<Self> {
        Ok(Self { session, format, pool: Pool::new(session).await? })
    }

    async fn hear(&self, len: usize) -> Result<Bytes> {
        self.session.link(0).recv(RESULT, len).await
    }
}

impl Log for () {
    fn times(self, (): ()) {}

    fn over(self, (): ()) {}
}

impl Logs for Bystander<'_> {
    type Log = ();
    type Bit = ();
    type Count = ();

    fn format(&self) -> &Format {
        self.format
    }

    fn constant(&self, _: f64) {}

    async fn pool(&self, own: Vec<f64>) -> Result<Vec<()>> {
        let words = own.iter().map(|&log| self.format.encode(log)).collect();
        self.pool.sum(EMISSIONS, words, self.format.ring.width()).await?;
        Ok(vec![(); own.len()])
    }

    async fn plus(&self, a: &[()], _: &[()]) -> Result<Vec<()>> {
        Ok(a.to_vec())
    }

    async fn totals(&self, groups: Vec<Vec<()>>) -> Result<Vec<()>> {
        Ok(vec![(); groups.len()])
    }

    async fn less(&self, a: &[()], _: &[()]) -> Result<Vec<()>> {
        Ok(a.to_vec())
    }

    async fn select(&self, _: &[()], yes: &[()], _: &[()]) -> Result<Vec<()>> {
        Ok(yes.to_vec())
    }

    async fn pool_counts(&self, own: Vec<u32>) -> Result<Vec<()>> {
        let words = own.iter().map(|&count| count.into()).collect();
        self.pool.sum(COUNTS, words, count_width(self.format)).await?;
        Ok(vec![(); own.len()])
    }

    async fn logs_of(&self, counts: &[()]) -> Result<Vec<()>> {
        Ok(counts.to_vec())
    }

    async fn powers(&self, _: &[()], bases: &[()]) -> Result<Vec<()>> {
        Ok(bases.to_vec())
    }

    fn state(&self, _: usize) {}

    async fn open_states(&self, states: &[()]) -> Result<Vec<u8>> {
        Ok(self.hear(states.len()).await?.to_vec())
    }

    async fn open_bits(&self, bits: &[()]) -> Result<Vec<bool>> {
        Ok(unpack_bools(&self.hear(bits.len().div_ceil(8)).await?, bits.len()))
    }

    async fn open_steps(&self, logs: &[()], _: f64, _: f64) -> Result<Vec<i64>> {
        let steps = self.hear(8 * logs.len()).await?;
        Ok(steps.as_chunks().0.iter().map(|&bytes| i64::from_le_bytes(bytes)).collect())
    }
}
