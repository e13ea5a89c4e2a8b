//! How well predictions match known classes.

/// How often each class was taken for each class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confusion {
    /// Indexed by the true class, then by the predicted one.
    pub counts: Vec<Vec<u64>>,
}

impl Confusion {
    /// Counts pairs of a true and a predicted class.
    pub fn new(classes: usize, pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut counts = vec![vec![0; classes]; classes];
        pairs.into_iter().for_each(|(actual, predicted)| counts[actual][predicted] += 1);
        Self { counts }
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().flatten().sum()
    }

    /// The right predictions, out of all.
    pub fn accuracy(&self) -> Rate {
        let count = self.counts.iter().enumerate().map(|(class, row)| row[class]).sum();
        Rate { count, of: self.total() }
    }

    /// The rows taken for `class`, out of those of any other class.
    pub fn false_positives(&self, class: usize) -> Rate {
        let taken: u64 = self.counts.iter().map(|row| row[class]).sum();
        let of = self.total() - self.false_negatives(class).of;
        Rate { count: taken - self.counts[class][class], of }
    }

    /// The rows of `class` that were taken for another, out of all its rows.
    pub fn false_negatives(&self, class: usize) -> Rate {
        let of = self.counts[class].iter().sum();
        Rate { count: of - self.counts[class][class], of }
    }
}

/// So many out of so many.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub count: u64,
    pub of: u64,
}

impl Rate {
    /// `None` out of nothing.
    pub fn share(self) -> Option<f64> {
        (self.of > 0).then(|| self.count as f64 / self.of as f64)
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.share() {
            Some(share) => write!(out, "{:.2}% ({} of {})", 100.0 * share, self.count, self.of),
            None => out.write_str("not measured"),
        }
    }
}

/// The false- and true-positive rates at every threshold, from (0, 0) to (1, 1).
#[derive(Debug, Clone, PartialEq)]
pub struct Roc(pub Vec<(f64, f64)>);

impl Roc {
    /// From each row's score and whether it is positive. `None` unless there are rows of both kinds.
    pub fn new(mut scored: Vec<(f64, bool)>) -> Option<Self> {
        let count_positive = |rows: &[(f64, bool)]| rows.iter().filter(|row| row.1).count();
        let positives = count_positive(&scored);
        let negatives = scored.len() - positives;
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut points, mut flagged, mut right) = (vec![(0.0, 0.0)], 0, 0);
        for tied in scored.chunk_by(|a, b| a.0 == b.0) {
            flagged += tied.len();
            right += count_positive(tied);
            let wrong = flagged - right;
            points.push((wrong as f64 / negatives as f64, right as f64 / positives as f64));
        }
        (positives > 0 && negatives > 0).then_some(Self(points))
    }

    /// The area under the curve.
    pub fn area(&self) -> f64 {
        self.0.array_windows().map(|[a, b]| (b.0 - a.0) * (a.1 + b.1) / 2.0).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_count_the_right_cells() {
        let confusion = Confusion::new(3, [(0, 0), (0, 1), (1, 1), (1, 2), (2, 1), (2, 2), (2, 2)]);
        assert_eq!(confusion.accuracy(), Rate { count: 4, of: 7 });
        assert_eq!(confusion.false_positives(1), Rate { count: 2, of: 5 });
        assert_eq!(confusion.false_negatives(1), Rate { count: 1, of: 2 });
    }

    #[test]
    fn the_area_is_the_share_of_pairs_in_order_with_ties_as_half() {
        let scored = vec![(0.9, true), (0.5, true), (0.5, false), (0.1, false)];
        assert_eq!(Roc::new(scored).unwrap().area(), 3.5 / 4.0);
        assert_eq!(Roc::new(vec![(0.9, true)]), None);
    }
}
