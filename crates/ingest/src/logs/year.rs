//! How a classic time stamp, which names no year, gets one.

use crate::time;

const DAY: i64 = 86_400;
const YEAR: i64 = 365 * DAY + DAY / 4;

/// The year that puts a line nearest to a time, but never after the log was written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Year {
    /// `None` takes the latest year that can be.
    near: Option<i64>,
    /// Whether each line after the first lies near the one before it.
    moves_on: bool,
    /// `None` for a log that may be growing.
    written: Option<i64>,
}

impl Year {
    pub fn around(time: i64) -> Self {
        Self { near: Some(time), ..Self::default() }
    }

    /// The first line lies near `time`, and the log may run for years.
    pub fn onward(time: i64) -> Self {
        Self { moves_on: true, ..Self::around(time) }
    }

    /// For a log that is read for the slots between `from` and `to`.
    pub fn within(from: Option<i64>, to: Option<i64>) -> Self {
        match (from, to) {
            (Some(from), Some(to)) if to - from <= YEAR => Self::around(from.midpoint(to)),
            (Some(from), _) => Self::onward(from),
            (None, Some(to)) => Self::around(to - YEAR / 4),
            (None, None) => Self::default(),
        }
    }

    /// For a log whose last line is no later than about `time`.
    pub fn written_by(self, time: Option<i64>) -> Self {
        Self { written: time, ..self }
    }

    pub(super) fn of(self, month: i8, day: i8) -> i64 {
        let latest = self.written.unwrap_or_else(time::now) + 2 * DAY;
        let bound = self.near.map_or(latest, |near| latest.min(near + YEAR / 2));
        let days_into_year = i64::from(month - 1) * 3044 / 100 + i64::from(day - 1);
        1970 + (bound - days_into_year * DAY).div_euclid(YEAR)
    }

    /// Takes note of a line's time. A stray date that had to go a year back takes no others along.
    pub(super) fn pass(&mut self, time: i64) {
        if self.moves_on && self.near.is_none_or(|near| time > near - YEAR / 2) {
            self.near = Some(time);
        }
    }
}
