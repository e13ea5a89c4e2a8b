//! [`Threshold::calibrate`] on shares.
//!
//! Each threshold is found by bisection. A step opens only whether too many windows would alarm,
//! which the threshold itself tells.

use std::ops::Range;

use covigil_mpc::{Pair, total};
use covigil_wire::Result;

use super::threshold::STEP;
use super::{Panel, SharedMeasures, Threshold};
use crate::engine::Shares;

/// Wide enough for any count of windows, and a sign.
const COUNT_WIDTH: u32 = 40;

impl Panel<'_> {
    /// The lowest threshold that at most `alarms` of the windows in `history` exceed.
    pub async fn calibrate(&self, history: &[SharedMeasures], alarms: u64) -> Result<Threshold> {
        let (breadth, steps): (Option<u32>, i64) = match self.seat.shares() {
            Some(shares) => self.search(shares, history, alarms).await?,
            None => self.session.link(0).recv_value("threshold").await?,
        };
        for observer in self.session.outer_links() {
            observer.send_value("threshold", &(breadth, steps))?;
        }
        Ok(Threshold { evidence: steps as f64 * STEP, breadth })
    }

    async fn search(
        &self,
        shares: &Shares<'_>,
        history: &[SharedMeasures],
        alarms: u64,
    ) -> Result<(Option<u32>, i64)> {
        let (pair, slices) = (&shares.pair, history.len());
        let (mut breadth, mut broad) = (None, Vec::new());
        if self.detector.has_counts {
            let is_broad = async |slice: usize, above| {
                self.is_broad(shares, &history[slice], above as u32).await
            };
            let found =
                lowest(pair, 0..self.broadest().into(), alarms / 2, slices, is_broad).await?;
            for slice in 0..slices {
                broad.push(is_broad(slice, found).await?);
            }
            breadth = Some(found as u32);
        }
        let is_alarming = async |slice: usize, steps| {
            let has_evidence =
                self.has_evidence(shares, &history[slice], steps as f64 * STEP).await?;
            match broad.get(slice) {
                Some(broad) => pair.or(&has_evidence, broad).await,
                None => Ok(has_evidence),
            }
        };
        let furthest = (self.format.reach / STEP) as i64;
        Ok((breadth, lowest(pair, -furthest..furthest, alarms, slices, is_alarming).await?))
    }
}

/// The first of `levels`, or else their end, at which `alarming` sets at most `budget` bits in
/// all of the slices together.
async fn lowest(
    pair: &Pair,
    mut levels: Range<i64>,
    budget: u64,
    slices: usize,
    alarming: impl AsyncFn(usize, i64) -> Result<Vec<u8>>,
) -> Result<i64> {
    while !levels.is_empty() {
        let level = levels.start + (levels.end - levels.start) / 2;
        let mut spare = pair.constant(u128::from(budget));
        for slice in 0..slices {
            let alarms = pair.to_numbers(&alarming(slice, level).await?, COUNT_WIDTH).await?;
            spare = spare.wrapping_sub(total(&alarms));
        }
        let is_over = pair.is_negative(&[spare], COUNT_WIDTH).await?;
        match pair.open_bits("over budget", &is_over).await?[0] {
            true => levels.start = level + 1,
            false => levels.end = level,
        }
    }
    Ok(levels.start)
}
