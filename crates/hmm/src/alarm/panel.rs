//! The tests on shares, as one member takes part in them.

use covigil_crypto::Prg;
use covigil_mpc::{Pool, bit_length};
use covigil_wire::{Result, Session};

use super::detector::BREADTH_CAP;
use super::threshold::TIE;
use super::{Detector, Threshold};
use crate::Format;
use crate::engine::{Logs, Seat, Shares};

/// All members call the same methods in the same order, on equally many windows.
pub struct Panel<'a> {
    pub(super) session: &'a Session,
    pub(super) detector: &'a Detector,
    pub(super) format: &'a Format,
    pool: Pool<'a>,
    pub(super) seat: Seat<'a>,
}

/// This member's shares of some windows' measures. Outside the pair there are none.
#[derive(Default)]
pub struct SharedMeasures {
    /// Zero where the window is impossible.
    pub(super) evidence: Vec<u128>,
    breadth: Vec<u16>,
    /// Empty if the model rules nothing out.
    impossible: Vec<u8>,
}

impl<'a> Panel<'a> {
    pub async fn new(session: &'a Session, detector: &'a Detector, prg: Prg) -> Result<Self> {
        let (pool, format) = (Pool::new(session).await?, &detector.shared);
        let seat = Seat::new(session, format, prg).await?;
        Ok(Self { session, detector, format, pool, seat })
    }

    /// Measures the windows that lie end to end in every member's `symbols`.
    pub async fn measure(&self, symbols: &[u16]) -> Result<SharedMeasures> {
        let windows = [symbols.chunks(self.detector.window).collect::<Vec<_>>()];
        let mut measures = SharedMeasures::default();
        if self.detector.has_counts {
            let own = windows[0]
                .iter()
                .map(|window| self.detector.volume(window).min(BREADTH_CAP).into());
            let sums = self.pool.sum("pooled breadth", own.collect(), self.breadth_width()).await?;
            measures.breadth.extend(sums.into_iter().flatten().map(|share| share as u16));
        }
        let quiet;
        (measures.evidence, quiet) = match &self.seat {
            Seat::Shares(engine) => self.detector.evidence(&**engine, &windows).await?,
            Seat::Paillier(engine) => self.detector.evidence(&**engine, &windows).await?,
            Seat::Bystander(engine) => {
                return self.detector.evidence(engine, &windows).await.map(|_| measures);
            }
        };
        if let Some(shares) = self.seat.shares().filter(|_| self.format.has_zeros) {
            measures.impossible = shares.impossible(&quiet).await?;
            let none = vec![shares.constant(0.0); quiet.len()];
            measures.evidence =
                shares.select(&measures.impossible, &none, &measures.evidence).await?;
        }
        Ok(measures)
    }

    /// This member's shares of the windows' verdicts. Only `party1` needs the threshold.
    pub async fn judge(&self, symbols: &[u16], threshold: Option<Threshold>) -> Result<Vec<u8>> {
        assert!(threshold.is_some() || self.session.me() != 0);
        let measures = self.measure(symbols).await?;
        let Some(shares) = self.seat.shares() else { return Ok(Vec::new()) };
        let Threshold { evidence, breadth } =
            threshold.unwrap_or(Threshold { evidence: 0.0, breadth: None });
        let mut alarms = self.has_evidence(shares, &measures, evidence).await?;
        if self.detector.has_counts {
            let broad = self.is_broad(shares, &measures, breadth.unwrap_or(u32::MAX)).await?;
            alarms = shares.pair.or(&alarms, &broad).await?;
        }
        if self.format.has_zeros {
            alarms = shares.pair.or(&alarms, &measures.impossible).await?;
        }
        Ok(alarms)
    }

    pub(super) async fn has_evidence(
        &self,
        shares: &Shares<'_>,
        measures: &SharedMeasures,
        above: f64,
    ) -> Result<Vec<u8>> {
        let bound = shares.constant((above + TIE).clamp(-self.format.reach, self.format.reach));
        shares.less(&vec![bound; measures.evidence.len()], &measures.evidence).await
    }

    pub(super) async fn is_broad(
        &self,
        shares: &Shares<'_>,
        measures: &SharedMeasures,
        above: u32,
    ) -> Result<Vec<u8>> {
        let bound = shares.pair.constant(u128::from(above.min(self.broadest())));
        let spare: Vec<_> =
            measures.breadth.iter().map(|&share| bound.wrapping_sub(share.into())).collect();
        shares.pair.is_negative(&spare, self.breadth_width()).await
    }

    pub(super) fn broadest(&self) -> u32 {
        BREADTH_CAP * self.session.members().len() as u32
    }

    fn breadth_width(&self) -> u32 {
        bit_length(self.broadest().into()) + 1
    }
}
