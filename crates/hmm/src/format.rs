//! What follows from a job's public settings: how wide its numbers are, or that it is refused.

use covigil_mpc::{LogRing, MAX_PRECISION, bit_length};

use crate::engine::Packing;
use crate::{Extent, Kind, Model, Secrecy, Settings};

/// The negated log of the smallest positive `f64`. Training keeps parameters at or above it.
pub(crate) const FLOOR: f64 = 745.0;

/// How far log zero lies under anything that matters, in nats.
const MARGIN: f64 = 64.0;

/// Bits kept beyond 1/L, so that the errors of a thousand steps stay near it.
const GUARD_BITS: u32 = 5;

/// A job's masks and local roundings fail with a probability under 2 to the minus this.
pub(crate) const STATISTICAL_BITS: u32 = 40;

/// The largest L.
pub const MAX_SCALE: u64 = 1 << (MAX_PRECISION - GUARD_BITS);

/// Why a job is not started.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the job could overflow: --scale must be between 1 and {MAX_SCALE}")]
    Scale,
    #[error("the job could overflow: {0} slots in a row are too many for this model and --scale")]
    Overflow(usize),
    #[error("the job could overflow: --score-step is too fine or too coarse for these scores")]
    Step,
    #[error(
        "a key of {bits} bits is too small: one masked value of this job needs {needed}; \
         use more --key-bits, a smaller --scale or shorter streams"
    )]
    KeyTooSmall { bits: u32, needed: u32 },
    #[error("a stream of {slots} slots is too long: with this model the limit is {limit}")]
    TooLong { slots: usize, limit: usize },
}

/// A job's number format. Every member derives the same one.
pub struct Format {
    pub settings: Settings,
    pub(crate) extent: Extent,
    pub(crate) secrecy: Secrecy,
    /// The bits to which one unbiased step is kept.
    pub(crate) precision: u32,
    pub ring: LogRing,
    pub(crate) packing: Option<Packing>,
    /// Whether a probability of zero can arise.
    pub has_zeros: bool,
    /// The log of a probability that is not zero is above −`reach`, and that of zero is below.
    pub reach: f64,
    /// Log zero is −`zero`. The ring holds as many of them as can ever be multiplied together.
    zero: f64,
    /// No log that the job meets, nor a public one compared with it, lies beyond ± this.
    pub largest: f64,
}

impl Format {
    pub fn new(
        settings: Settings,
        model: &Model,
        secrecy: Secrecy,
        extent: Extent,
    ) -> Result<Self, Refusal> {
        if !(1..=MAX_SCALE).contains(&settings.scale) {
            return Err(Refusal::Scale);
        }
        let moves = || model.transition.iter().flatten().chain(&model.start);
        let emissions = || model.emission.iter().flatten();
        let has_zeros =
            secrecy == Secrecy::Emissions || moves().chain(emissions()).any(|&p| p == 0.0);
        let (per_move, per_emission) = match secrecy {
            Secrecy::None => (steepest(moves()), steepest(emissions())),
            Secrecy::Emissions => (steepest(moves()), FLOOR),
            Secrecy::Parameters => (FLOOR, FLOOR),
        };
        let observers = settings.observers as f64;
        let per_slot = per_move + observers * per_emission;
        // Windows are padded, to at most twice the longest.
        let slots = extent.longest as f64;
        let reach = slots * (per_slot + per_move) + MARGIN;
        let mut zero = reach + FLOOR + MARGIN;
        let zeros = if has_zeros { 2.0 * slots * (2.0 + observers) } else { 0.0 };
        let mut largest = (zeros + 3.0) * zero;
        if secrecy == Secrecy::Parameters {
            // The test for convergence adds up all streams.
            largest = largest.max(extent.total as f64 * per_slot);
        }
        // Without zeros any state follows any other, so the terms of a sum stay close together.
        let mut gap = if has_zeros { 2.0 * largest } else { 3.0 * per_slot + 2.0 * MARGIN };
        if secrecy == Secrecy::Parameters && !has_zeros {
            // Then log zero only blanks out the symbols that were not seen.
            zero = gap + FLOOR;
            gap += zero + FLOOR;
        }
        let precision = bit_length(u128::from(settings.scale - 1)).max(10) + GUARD_BITS;
        // Observers who see the same symbol round its log the same way.
        let roundings = extent.longest * settings.observers.div_ceil(2);
        // A curve's error at one point leans one way, so on a constant stream it would pile up.
        let curves = (precision + bit_length(extent.longest as u128 >> 13)).min(MAX_PRECISION);
        let ring = LogRing::new(curves, largest, roundings)
            .ok_or(Refusal::Overflow(extent.longest))?
            .with_gap(gap);
        let masks = 4 * extent.total as u128 * (model.state_count() as u128).pow(3);
        let packing = (settings.kind == Kind::Paillier)
            .then(|| Packing::new(&settings, ring.width(), masks))
            .transpose()?;
        Ok(Self {
            settings,
            extent,
            secrecy,
            precision,
            ring,
            packing,
            has_zeros,
            reach,
            zero,
            largest,
        })
    }

    /// The finest step to which a log is opened: 1/L.
    pub fn finest_step(&self) -> f64 {
        1.0 / self.settings.scale as f64
    }

    /// Refuses to round logs within ±`largest` to multiples of `step` unless that is exact.
    pub fn check_rounding(&self, largest: f64, step: f64) -> Result<(), Refusal> {
        match (self.ring.can_round(largest, step), self.ring.can_round(largest, 1.0)) {
            (true, _) => Ok(()),
            (false, true) => Err(Refusal::Step),
            (false, false) => Err(Refusal::Overflow(self.extent.longest)),
        }
    }

    pub(crate) fn encode(&self, log: f64) -> u128 {
        self.ring.encode(log.max(-self.zero))
    }
}

/// The most nats that one of these probabilities can cost, short of zero.
fn steepest<'a>(probabilities: impl Iterator<Item = &'a f64>) -> f64 {
    -probabilities.filter(|&&p| p > 0.0).fold(1.0, |least, &p| p.min(least)).ln()
}
