//! The many spellings of one class or category.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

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
