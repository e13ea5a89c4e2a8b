//! Cut points for a numeric column that give away none of its values.
//!
//! The cuts depend only on whether the numbers are whole, and on their range rounded outwards to
//! the 1-2-5 grid: ..., 0.5, 1, 2, 5, 10, 20, ...

/// The grid's decades. Numbers beyond them share the outermost interval.
const DECADES: std::ops::RangeInclusive<i32> = -12..=18;

/// What a draft needs to know of a column's finite numbers.
#[derive(Debug, Clone)]
pub struct Extent {
    lowest: f64,
    highest: f64,
    nearest_zero: f64,
    all_whole: bool,
}

impl Default for Extent {
    fn default() -> Self {
        let far = f64::INFINITY;
        Self { lowest: far, highest: -far, nearest_zero: far, all_whole: true }
    }
}

impl Extent {
    /// Takes a number into account; infinities and NaN change nothing.
    pub fn add(&mut self, number: f64) {
        if number.is_finite() {
            self.lowest = self.lowest.min(number);
            self.highest = self.highest.max(number);
            self.all_whole &= number == number as i64 as f64;
            if number != 0.0 {
                self.nearest_zero = self.nearest_zero.min(number.abs());
            }
        }
    }

    /// The grid points in the rounded range, and up to `steps` even steps across it, which part
    /// numbers such as 3 and 4 that the grid does not. There is always at least one cut.
    pub fn cuts(&self, steps: usize) -> Vec<f64> {
        let positive: Vec<_> = grid_steps().map(|(digit, decade)| decimal(digit, decade)).collect();
        let negative = positive.iter().rev().map(|point| -point);
        let grid: Vec<_> = negative.chain([0.0]).chain(positive.iter().copied()).collect();
        let below = |number| grid[grid.partition_point(|&point| point <= number).max(1) - 1];
        let above = |number: f64| -below(-number);
        if self.lowest > self.highest {
            return vec![0.0];
        }
        let (low, high) = (below(self.lowest), above(self.highest));
        let nearest_zero = below(self.nearest_zero);
        let mut cuts = grid.clone();
        cuts.retain(|&cut| cut == 0.0 || cut.abs() >= nearest_zero);
        let step = grid_steps().find(|&(digit, decade)| {
            (decade >= 0 || !self.all_whole) && decimal(digit, decade) * steps as f64 >= high - low
        });
        if let Some((digit, decade)) = step.filter(|_| low < high) {
            let index = |end: f64| (end / decimal(digit, decade)).round() as i64;
            cuts.extend((index(low)..=index(high)).map(|n| decimal(n * digit, decade)));
        }
        cuts.retain(|&cut| cut == low || (low..high).contains(&cut));
        cuts.push(low);
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        cuts
    }

    /// Whether the numbers differ, and yet none of `cuts` falls between them.
    pub fn is_unsplit_by(&self, cuts: &[f64]) -> bool {
        let range = self.lowest..self.highest;
        !range.is_empty() && !cuts.iter().any(|cut| range.contains(cut))
    }
}

fn grid_steps() -> impl Iterator<Item = (i64, i32)> {
    DECADES.flat_map(|decade| [1, 2, 5].map(|digit| (digit, decade)))
}

/// The float that reading the decimal gives, so that a value typed as a cut equals it.
fn decimal(digits: i64, decade: i32) -> f64 {
    let power = 10_u64.pow(decade.unsigned_abs()) as f64;
    if decade < 0 { digits as f64 / power } else { digits as f64 * power }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(numbers: &[f64], steps: usize) -> Vec<f64> {
        let mut extent = Extent::default();
        numbers.iter().for_each(|&number| extent.add(number));
        extent.cuts(steps)
    }

    #[test]
    fn covers_the_rounded_range() {
        assert_eq!(cuts(&[0.0, 0.3, 7.0], 0), [0.0, 0.2, 0.5, 1.0, 2.0, 5.0]);
        assert_eq!(cuts(&[0.21, 0.45], 3), [0.2, 0.3, 0.4]);
        assert_eq!(cuts(&[0.0, 1.0], 20), [0.0]);
        assert_eq!(cuts(&[-1.0, 1.0, f64::INFINITY], 20), [-1.0, 0.0]);
        assert_eq!(cuts(&[3.0, 4.0], 20), [2.0, 3.0, 4.0]);
        assert_eq!(cuts(&[f64::NAN], 20), [0.0]);
        assert_eq!(cuts(&[1e300], 20), [5e18]);
    }

    #[test]
    fn numbers_with_the_same_rounded_range_give_the_same_cuts() {
        assert_eq!(cuts(&[-31.0, 7.0, 2345.0], 20), cuts(&[-49.0, 9.0, 77.0, 4999.0], 20));
    }
}
