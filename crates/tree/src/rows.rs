//! A member's own rows, in the form in which they are counted.
//!
//! A row is its sorted list of *hits*: the candidates that it passes, except that of a numeric
//! column's tests only the lowest is listed, since it implies those above it. Counting is then one
//! histogram over the hits and a running sum along each numeric column.

use std::fmt;

use crate::schema::{Features, Schema, Values};

/// Labelled rows. They are secret, so `Debug` shows nothing of them.
#[derive(Clone)]
pub struct Rows {
    class_count: usize,
    implied: Implied,
    classes: Vec<u8>,
    /// Row `i` is `hits[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
    hits: Vec<u16>,
}

/// For each candidate, the lowest hit that implies it.
#[derive(Debug, Clone)]
pub(crate) struct Implied(Vec<u16>);

impl Implied {
    pub(crate) fn new(schema: &Schema) -> Self {
        let mut lowest = Self::by_itself(schema.candidate_count()).0;
        if let Features::Table(table) = &schema.features {
            let mut first = 0;
            for column in &table.columns {
                if let Values::Cuts(cuts) = &column.values {
                    lowest[first..first + cuts.len()].fill(first as u16);
                }
                first += column.candidate_count();
            }
        }
        Self(lowest)
    }

    fn by_itself(candidates: usize) -> Self {
        Self((0..candidates).map(|candidate| candidate as u16).collect())
    }

    pub(crate) fn lowest(&self, candidate: usize) -> usize {
        self.0[candidate].into()
    }

    fn passes(&self, hits: &[u16], candidate: usize) -> bool {
        let lowest = self.0[candidate];
        let next = hits.get(hits.partition_point(|&hit| hit < lowest));
        next.is_some_and(|&hit| usize::from(hit) <= candidate)
    }

    /// Turns a histogram of hits, `width` values a candidate, into sums over passing rows.
    fn accumulate(&self, sums: &mut [i64], width: usize) {
        for (candidate, &lowest) in self.0.iter().enumerate() {
            if usize::from(lowest) < candidate {
                for at in candidate * width..(candidate + 1) * width {
                    sums[at] += sums[at - width];
                }
            }
        }
    }
}

impl Rows {
    /// No rows yet, under a valid schema.
    pub fn new(schema: &Schema) -> Self {
        Self::empty(schema.classes.len(), Implied::new(schema))
    }

    fn empty(class_count: usize, implied: Implied) -> Self {
        Self { class_count, implied, classes: Vec::new(), bounds: vec![0], hits: Vec::new() }
    }

    /// Adds a row, given its strictly ascending hits. For mail these are its buckets.
    pub fn push(&mut self, class: usize, hits: &[u16]) {
        assert!(class < self.class_count, "the class is not in the schema");
        assert!(hits.is_sorted_by(|a, b| a < b), "hits must be strictly ascending");
        assert!(hits.last().is_none_or(|&hit| usize::from(hit) < self.candidate_count()));
        self.classes.push(class as u8);
        self.hits.extend_from_slice(hits);
        self.bounds.push(self.hits.len());
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// The number of classes in the schema.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The number of candidate tests.
    pub fn candidate_count(&self) -> usize {
        self.implied.0.len()
    }

    /// A row's class, as an index into the schema's classes.
    pub fn class(&self, row: usize) -> usize {
        self.classes[row].into()
    }

    /// A row's hits.
    pub fn hits(&self, row: usize) -> &[u16] {
        &self.hits[self.bounds[row]..self.bounds[row + 1]]
    }

    /// Whether a row answers yes to a candidate.
    pub fn passes(&self, row: usize, candidate: usize) -> bool {
        self.implied.passes(self.hits(row), candidate)
    }

    /// For each candidate, the sum of the weights of the given rows that pass it.
    pub fn yes_sums<const N: usize>(
        &self,
        weighted_rows: impl IntoIterator<Item = (usize, [i64; N])>,
    ) -> Vec<[i64; N]> {
        let mut sums = vec![[0; N]; self.candidate_count()];
        for (row, weights) in weighted_rows {
            for &hit in self.hits(row) {
                let sum = &mut sums[usize::from(hit)];
                *sum = std::array::from_fn(|k| sum[k] + weights[k]);
            }
        }
        self.implied.accumulate(sums.as_flattened_mut(), N);
        sums
    }

    /// How many of the given rows pass each candidate, at `candidate * class_count + class`.
    pub fn yes_counts(&self, rows: impl IntoIterator<Item = usize>) -> Vec<i64> {
        let mut counts = vec![0; self.candidate_count() * self.class_count];
        for row in rows {
            let class = self.class(row);
            for &hit in self.hits(row) {
                counts[usize::from(hit) * self.class_count + class] += 1;
            }
        }
        self.implied.accumulate(&mut counts, self.class_count);
        counts
    }

    /// The same mail with only the buckets in `kept`, which must ascend. Candidate `i` of the
    /// result is bucket `kept[i]`.
    pub fn restrict(&self, kept: &[usize]) -> Self {
        let mut renumbered = vec![None; self.candidate_count()];
        for (index, &bucket) in kept.iter().enumerate() {
            assert_eq!(usize::from(self.implied.0[bucket]), bucket, "cuts cannot be screened");
            renumbered[bucket] = Some(index as u16);
        }
        let mut restricted = Self::empty(self.class_count, Implied::by_itself(kept.len()));
        let mut hits = Vec::new();
        for row in 0..self.len() {
            hits.clear();
            hits.extend(self.hits(row).iter().filter_map(|&hit| renumbered[usize::from(hit)]));
            restricted.push(self.class(row), &hits);
        }
        restricted
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Rows(redacted)")
    }
}
