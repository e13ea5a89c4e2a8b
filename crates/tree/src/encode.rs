//! From a row's values, or a message's words, to the hits that [`Rows`](crate::Rows) holds.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::schema::{Column, Table, Values, Words};

/// Finds a value in a list of names, also where a spreadsheet has respelled it: `TRUE` for
/// `true`, `1.0` for `1`, a letter and its accent as two characters, or with a full stop.
#[derive(Debug)]
pub struct Names {
    exact: HashMap<String, usize>,
    /// `None` where two names share a loose form.
    loose: HashMap<String, Option<usize>>,
}

impl Names {
    pub fn new(names: &[String]) -> Self {
        let mut loose = HashMap::default();
        for (index, name) in names.iter().enumerate() {
            loose.entry(Self::loose(name)).and_modify(|found| *found = None).or_insert(Some(index));
        }
        Self { exact: names.iter().cloned().zip(0..).collect(), loose }
    }

    /// The position of `name` in the list.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| *self.loose.get(&Self::loose(name))?)
    }

    /// Of counted spellings, the commonest of each name. They are sorted by name, whole numbers
    /// first, so their order says nothing of the counts.
    pub fn commonest<'a>(counted: impl IntoIterator<Item = (&'a str, u64)>) -> Vec<String> {
        let key = |(name, count)| {
            let loose = Self::loose(name);
            (loose.parse().unwrap_or(i64::MAX), loose, std::cmp::Reverse(count), name)
        };
        let mut spellings: Vec<_> = counted.into_iter().map(key).collect();
        spellings.sort_unstable();
        spellings.dedup_by(|a, b| a.1 == b.1);
        spellings.into_iter().map(|(.., name)| name.into()).collect()
    }

    /// What all spellings of a name have in common.
    pub fn loose(name: &str) -> String {
        let name: String = name.nfkc().collect();
        let name = name.strip_suffix('.').unwrap_or(&name);
        let whole = name.split_once(['.', ',']).filter(|(whole, fraction)| {
            whole.parse::<i64>().is_ok() && matches!(*fraction, "0" | "00")
        });
        whole.map_or(name, |(whole, _)| whole).to_lowercase()
    }
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_are_one_name() {
        let counted = [("TCP", 1), ("tcp", 5), ("10", 1), ("9,0", 1), ("9", 2), ("Zürich", 1)];
        let names = Names::commonest(counted);
        assert_eq!(names, ["9", "10", "tcp", "Zürich"]);
        let found =
            ["9.0", "Tcp.", "ｔｃｐ", "zu\u{308}rich", "9.5"].map(|n| Names::new(&names).find(n));
        assert_eq!(found, [Some(0), Some(2), Some(2), Some(3), None]);
    }
}
