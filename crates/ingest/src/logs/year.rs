//! How a classic time stamp, which names no year, gets one.

const DAY: i64 = 86_400;
const YEAR: i64 = 365 * DAY + DAY / 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Year {
    /// The last one that is not in the future.
    Recent,
    /// The one that puts it nearest to this time.
    Around(i64),
    /// The first line is the nearest to this time, and each next line to the one before.
    Onward(i64),
}

impl Year {
    /// For a log whose last line was written at about `time`.
    pub fn until(time: i64) -> Self {
        Self::Around(time + 2 * DAY - YEAR / 2)
    }

    /// For a log that is read for the slots between `from` and `to`, if either is known.
    pub fn within(from: Option<i64>, to: Option<i64>) -> Option<Self> {
        match (from, to) {
            (Some(from), Some(to)) if to - from <= YEAR => Some(Self::Around(from.midpoint(to))),
            (Some(from), _) => Some(Self::Onward(from)),
            (None, to) => to.map(|to| Self::Around(to - YEAR / 4)),
        }
    }
}

/// The year that puts a day nearest to the time `near`.
pub(super) fn nearest(near: i64, month: i8, day: i8) -> i64 {
    let days_into_year = i64::from(month - 1) * 3044 / 100 + i64::from(day - 1);
    1970 + (near + YEAR / 2 - days_into_year * DAY).div_euclid(YEAR)
}
