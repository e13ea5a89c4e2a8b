//! Which hashed buckets a tree may test.

use covigil_tree::grow::Settings;

use crate::boosting::boosted;
use crate::support::{Data, Private, Row, settings};

/// How much a test lowers the rows' number times their Gini impurity.
fn gain(rows: &[&Row], bucket: usize) -> f64 {
    let impurity = |rows: &[&Row]| {
        let positive = rows.iter().filter(|row| row.class == 1).count() as f64;
        2.0 * positive * (1.0 - positive / rows.len() as f64)
    };
    let (yes, no): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.answers[bucket]);
    impurity(rows) - impurity(&yes) - impurity(&no)
}

#[test]
fn no_dropped_bucket_gains_a_sixteenth_more_than_a_kept_one() {
    let data = Data::random(4, 2, 300, 2000, 2).hashed();
    for keep in [1, 7, 100] {
        let kept = data.clear(&Settings { keep, ..settings(1, 1) }).unwrap().screened.unwrap();
        assert_eq!(kept.len(), keep);
        let gain = |bucket| gain(&data.pooled(), bucket);
        let worst_kept = kept.iter().map(|&bucket| gain(bucket)).fold(f64::MAX, f64::min);
        let dropped = (0..300).filter(|bucket| !kept.contains(bucket));
        assert!(dropped.map(gain).fold(0.0, f64::max) < worst_kept * 17.0 / 16.0);
    }
}

/// Bucket 0 is one holder's, 1 has five messages at two holders, 2 has five and four, and 3 is
/// in nearly all.
pub fn with_private_words(holders: usize) -> Data {
    let row = |holder: usize, index: usize| Row {
        class: usize::from(index < 9),
        answers: [[9, 0, 0], [5, 5, 0], [5, 4, 4], [19, 20, 20]]
            .map(|messages| index < messages[holder])
            .into(),
    };
    let held = |holder| (0..20).map(|index| row(holder, index)).collect();
    Data::new(2, 4, (0..holders).map(held).collect()).hashed()
}

#[test]
fn among_three_holders_a_bucket_needs_two_supporters() {
    let kept = |holders| with_private_words(holders).clear(&settings(2, 2)).unwrap().screened;
    assert_eq!(kept(2), Some(vec![0, 1, 2]));
    assert_eq!(kept(3), Some(vec![1]));
}

#[test]
fn with_no_bucket_left_the_tree_is_a_leaf() {
    let trained = with_private_words(3).clear(&settings(2, 25)).unwrap();
    assert_eq!((trained.screened, trained.tree.tests().len()), (Some(Vec::new()), 0));
}

#[test]
fn shares_keep_the_same_buckets() {
    let keeping = |keep| Settings { keep, ..settings(2, 2) };
    let cases = [
        (with_private_words(3), keeping(4)),
        (with_private_words(3), settings(2, 25)),
        (Data::random(1, 2, 3, 1, 2), keeping(1)),
        (Data::random(2, 2, 60, 8, 2), keeping(20)),
        (Data::random(3, 3, 200, 500, 3), keeping(17)),
        (Data::random(4, 2, 40, 50_000, 2), keeping(1)),
        (Data::random(5, 4, 8300, 70, 3), keeping(300)),
        (Data::random(6, 2, 100, 900, 3), Settings { keep: 9, ..boosted(2, 2, 5) }),
    ];
    for (data, settings) in cases {
        let data = data.hashed();
        assert_eq!(data.private(Private::Shares, &settings), data.clear(&settings));
    }
}
