//! From a row's values, or a message's words, to the hits that [`Rows`](crate::Rows) holds.

use foldhash::HashMap;

use crate::Names;
use crate::schema::{Column, Table, Values, Words};

/// Encodes one column. Each method gives the value's hit, or `None` if it passes no test.
#[derive(Debug)]
pub struct ColumnEncoder<'a> {
    pub column: &'a Column,
    first_candidate: usize,
    categories: Names,
}

/// A category that the schema does not list.
#[derive(Debug, PartialEq, Eq)]
pub struct Unlisted;

impl Table {
    /// An encoder for each column. Taken in this order, a row's hits ascend.
    pub fn encoders(&self) -> Vec<ColumnEncoder<'_>> {
        let mut next = 0;
        let encoder = |column| {
            let first_candidate = next;
            next += Column::candidate_count(column);
            let categories = match &column.values {
                Values::Categories { names, .. } => Names::new(names),
                Values::Cuts(_) => Names::new(&[]),
            };
            ColumnEncoder { column, first_candidate, categories }
        };
        self.columns.iter().map(encoder).collect()
    }
}

impl ColumnEncoder<'_> {
    pub fn missing(&self) -> Option<u16> {
        self.column.missing.then(|| (self.first_candidate + self.column.value_tests()) as u16)
    }

    /// NaN counts as missing.
    #[inline]
    pub fn number(&self, number: f64) -> Option<u16> {
        match &self.column.values {
            _ if number.is_nan() => self.missing(),
            // Most numbers in real tables are zero.
            Values::Cuts(cuts) if cuts.first().is_some_and(|&cut| number <= cut) => self.hit(0),
            Values::Cuts(cuts) => self.hit(cuts.partition_point(|&cut| cut < number)),
            Values::Categories { .. } => None,
        }
    }

    pub fn category(&self, name: &str) -> Result<Option<u16>, Unlisted> {
        self.categories.find(name).map(|index| self.hit(index)).ok_or(Unlisted)
    }

    #[inline]
    fn hit(&self, index: usize) -> Option<u16> {
        (index < self.column.value_tests()).then(|| (self.first_candidate + index) as u16)
    }
}

/// Gives each word its bucket.
#[derive(Debug)]
pub enum WordEncoder<'a> {
    Hashed(u32),
    Listed(HashMap<&'a str, u16>),
}

impl Words {
    pub fn encoder(&self) -> WordEncoder<'_> {
        match self {
            Self::Buckets(count) => WordEncoder::Hashed(*count as u32),
            Self::Vocabulary(words) => {
                WordEncoder::Listed(words.iter().map(String::as_str).zip(0..=u16::MAX).collect())
            }
        }
    }
}

impl WordEncoder<'_> {
    /// The bucket of a lower-case word; `None` for a word outside the vocabulary.
    pub fn bucket(&self, word: &str) -> Option<u16> {
        match self {
            Self::Hashed(count) => Some((crc32fast::hash(word.as_bytes()) % count) as u16),
            Self::Listed(words) => words.get(word).copied(),
        }
    }
}
