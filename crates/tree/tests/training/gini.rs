//! Single trees against a recursive reference that works row by row.

use covigil_crypto::Integer;
use covigil_tree::grow::{Error, MAX_ROWS, Settings};
use covigil_tree::{Node, Test, Trees};

use crate::boosting::boosted;
use crate::support::{Data, Private, Row, settings};

fn class_counts(rows: &[&Row], classes: usize) -> Vec<u64> {
    (0..classes).map(|class| rows.iter().filter(|row| row.class == class).count() as u64).collect()
}

/// The sum over the sides of their size times their Gini impurity, as a fraction.
fn impurity(sides: &[&[&Row]], classes: usize) -> (Integer, Integer) {
    sides.iter().fold((0.into(), 1.into()), |(numerator, denominator), side| {
        let size = side.len() as u64;
        let unlike: u64 = class_counts(side, classes).iter().map(|c| c * (size - c)).sum();
        (numerator * size + &denominator * unlike, denominator * size)
    })
}

fn reference(rows: &[&Row], classes: usize, settings: Settings) -> Node<Vec<u64>> {
    let (mut least, mut best) = (impurity(&[rows], classes), None);
    for bucket in (0..rows[0].answers.len()).filter(|_| settings.depth > 0) {
        let (yes, no): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.answers[bucket]);
        let after = impurity(&[&yes, &no], classes);
        if yes.len().min(no.len()) as u64 >= settings.min_leaf
            && after.0.clone() * &least.1 < least.0.clone() * &after.1
        {
            (least, best) = (after, Some((bucket, yes, no)));
        }
    }
    let counts = class_counts(rows, classes);
    let Some((bucket, yes, no)) = best else { return Node::leaf(counts) };
    let below = Settings { depth: settings.depth - 1, ..settings };
    let [yes, no] = [yes, no].map(|side| reference(&side, classes, below));
    Node::inner(counts, Test::Bucket { bucket }, yes, no)
}

fn expected(data: &Data, settings: Settings) -> Trees {
    Trees::Single(reference(&data.pooled(), data.schema.classes.len(), settings))
}

/// Few rows and tests, so that ties, tiny nodes, absent classes and empty holders abound.
fn small_case(seed: u64) -> (Data, Settings) {
    let pick = |options: &[usize]| options[seed as usize % options.len()];
    let (classes, tests) = (pick(&[2, 2, 3, 5]), pick(&[1, 2, 6, 9, 17]));
    let data =
        Data::random(seed, classes, tests, pick(&[1, 2, 7, 16, 33, 64, 300]), pick(&[2, 3, 4]));
    (data, settings(pick(&[1, 3, 64]), 1 + seed / 7 % 3 * 2))
}

#[test]
fn every_node_is_a_best_split_in_the_clear() {
    for (data, settings) in (0..420).map(small_case) {
        assert_eq!(data.clear(&settings).unwrap().tree.trees, expected(&data, settings));
    }
}

#[test]
fn every_node_is_a_best_split_under_elgamal() {
    for (data, settings) in [0, 5, 11, 18, 46].map(small_case) {
        let trained = data.private(Private::ElGamal, &settings).unwrap();
        assert_eq!(trained.tree.trees, expected(&data, settings));
    }
}

#[test]
fn every_node_is_a_best_split_on_shares() {
    for (data, settings) in (0..28).map(|case| small_case(11 * case)) {
        let trained = data.private(Private::Shares, &settings).unwrap();
        assert_eq!(trained.tree.trees, expected(&data, settings));
    }
}

/// The widths are tightest where a test is perfect and halves the rows. Its rivals miss by one.
#[test]
fn the_most_rows_stay_exact() {
    for classes in [2, 4] {
        let row = |index: usize| {
            let class = index % classes;
            let even = class.is_multiple_of(2);
            let answers = vec![even && index > 0, !even || index == 0, even];
            Row { class, answers }
        };
        let all: Vec<_> = (0..MAX_ROWS as usize).map(row).collect();
        let data = Data::new(classes, 3, vec![all, Vec::new()]);
        let trained = data.private(Private::Shares, &settings(1, 1)).unwrap();
        assert_eq!(trained.tree.tests(), [&Test::Bucket { bucket: 2 }]);
        if classes == 2 {
            let (data, settings) = (data.hashed(), Settings { keep: 2, ..boosted(1, 1, 1) });
            assert_eq!(data.private(Private::Shares, &settings), data.clear(&settings));
        }
    }
}

#[test]
fn levels_wider_than_a_batch_grow_the_same() {
    let (data, settings) = (Data::random(1, 3, 8000, 120, 2), settings(6, 1));
    assert_eq!(data.clear(&settings).unwrap().tree.trees, expected(&data, settings));
}

#[test]
fn no_rows_and_too_many_are_refused() {
    let row = Row { class: 0, answers: Vec::new() };
    let half = vec![row; MAX_ROWS as usize / 2 + 1];
    for (rows, refusal) in [(Vec::new(), Error::NoRows), (half, Error::TooManyRows)] {
        let data = Data::new(2, 1, vec![rows; 2]);
        assert_eq!(data.clear(&settings(1, 1)), Err(refusal.clone()));
        for engine in [Private::ElGamal, Private::Shares] {
            assert_eq!(data.private(engine, &settings(1, 1)), Err(refusal.clone()));
        }
    }
}

/// Each test has many copies, so ties span the blocks that the pair works on.
pub fn wider_than_a_block(classes: usize, tests: usize) -> Data {
    let mut holders = Data::random(9, classes, 6, 60, 2).holders;
    for row in holders.iter_mut().flatten() {
        let distinct = std::mem::take(&mut row.answers);
        row.answers = (0..tests).map(|test| distinct[5 - test * 6 / tests]).collect();
    }
    Data::new(classes, tests, holders)
}

#[test]
fn nodes_wider_than_a_block_grow_the_same() {
    let (data, settings) = (wider_than_a_block(64, 1400), settings(2, 1));
    let trained = data.private(Private::Shares, &settings).unwrap();
    assert_eq!(trained.tree.trees, expected(&data, settings));
}
