//! The observations that this process holds.

/// The symbol of a slot with no observation.
pub const MISSING: u16 = u16::MAX;

/// One observer's windows. A member holds its own, and a dry run everyone's.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    /// The model's emission matrix, or this observer's own. Every symbol is one of its columns.
    pub emission: &'a [Vec<f64>],
    /// None is empty, and their lengths are the same for all observers.
    pub windows: &'a [&'a [u16]],
}

impl Observer<'_> {
    pub(crate) fn symbol(&self, window: usize, slot: usize) -> u16 {
        self.windows[window].get(slot).copied().unwrap_or(MISSING)
    }
}

pub(crate) fn lengths(observers: &[Observer<'_>]) -> Vec<usize> {
    observers[0].windows.iter().map(|window| window.len()).collect()
}

/// The logs of the emissions of the observers that this process holds.
pub(crate) struct Emissions<'a> {
    pub observers: &'a [Observer<'a>],
    /// By observer, symbol and state.
    logs: Vec<Vec<Vec<f64>>>,
}

impl<'a> Emissions<'a> {
    pub fn new(observers: &'a [Observer<'a>]) -> Self {
        let columns = |emission: &[Vec<f64>]| {
            let column = |symbol: usize| emission.iter().map(|row| row[symbol].ln()).collect();
            (0..emission[0].len()).map(column).collect()
        };
        Self {
            observers,
            logs: observers.iter().map(|observer| columns(observer.emission)).collect(),
        }
    }

    /// Adds each state's log emission in a slot to `sums`. Slots past the end are missing.
    pub fn add(&self, window: usize, slot: usize, sums: &mut [f64]) {
        for (observer, logs) in self.observers.iter().zip(&self.logs) {
            if let Some(logs) = logs.get(usize::from(observer.symbol(window, slot))) {
                sums.iter_mut().zip(logs).for_each(|(sum, log)| *sum += log);
            }
        }
    }
}
