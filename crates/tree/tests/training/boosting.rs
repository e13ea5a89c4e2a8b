//! Boosted trees against the same formulas in floating point, row by row.

use covigil_tree::grow::{Boost, Settings};
use covigil_tree::{Node, Test, Trees};

use crate::gini::wider_than_a_block;
use crate::support::{Data, Private, Row, settings};

const RATE: f64 = 0.3;

pub fn boosted(rounds: usize, depth: usize, min_leaf: u64) -> Settings {
    Settings { boost: Some(Boost { rounds, learning_rate: RATE }), ..settings(depth, min_leaf) }
}

/// A row and its log-odds so far.
type Scored<'a> = (&'a Row, f64);

/// The residuals' sum, and the curvatures' plus λ.
fn gradients(rows: &[Scored]) -> (f64, f64) {
    rows.iter().fold((0.0, 1.0), |(residual, curvature), (row, log_odds)| {
        let probability = 1.0 / (1.0 + (-log_odds).exp());
        (residual + row.class as f64 - probability, curvature + probability * (1.0 - probability))
    })
}

fn score(rows: &[Scored]) -> f64 {
    let (residual, curvature) = gradients(rows);
    residual * residual / curvature
}

/// Checks a subtree, and returns its rows with their new log-odds.
fn check<'a>(node: &Node<f64>, rows: Vec<Scored<'a>>, settings: Settings) -> Vec<Scored<'a>> {
    let sides = |bucket: usize| -> (Vec<Scored>, Vec<Scored>) {
        rows.iter().partition(|(row, _)| row.answers[bucket])
    };
    let split_score = |bucket| {
        let (yes, no) = sides(bucket);
        let allowed = settings.depth > 0 && yes.len().min(no.len()) as u64 >= settings.min_leaf;
        if allowed { score(&yes) + score(&no) } else { f64::NEG_INFINITY }
    };
    let best = (0..rows[0].0.answers.len()).map(split_score).fold(score(&rows), f64::max);
    let near_best = |score: f64| assert!(score >= best * 0.999 - 0.01, "{score} against {best}");
    let Some(split) = &node.split else {
        near_best(score(&rows));
        let (residual, curvature) = gradients(&rows);
        let step = (residual / curvature).clamp(-8.0, 8.0 - 1.0 / 32.0);
        assert!((node.value / RATE - step).abs() < 1.0 / 64.0 + 1e-3, "{} for {step}", node.value);
        return rows.into_iter().map(|(row, log_odds)| (row, log_odds + node.value)).collect();
    };
    let Test::Bucket { bucket } = split.test else { panic!("not one of the candidates") };
    near_best(split_score(bucket));
    let ((yes, no), below) = (sides(bucket), Settings { depth: settings.depth - 1, ..settings });
    [check(&split.yes, yes, below), check(&split.no, no, below)].concat()
}

#[test]
fn tests_are_best_and_leaves_are_rounded_newton_steps() {
    for (seed, rows, min_leaf) in [(1, 12, 1), (2, 300, 10), (3, 5000, 1)] {
        let (data, settings) = (Data::random(seed, 2, 10, rows, 2), boosted(12, 4, min_leaf));
        let Trees::Boosted(trees) = data.clear(&settings).unwrap().tree.trees else { panic!() };
        assert_eq!(trees.len(), 12);
        let start = data.pooled().into_iter().map(|row| (row, 0.0)).collect();
        trees.iter().fold(start, |rows, tree| check(tree, rows, settings));
    }
}

#[test]
fn more_than_two_classes_are_refused() {
    let refusal = Data::random(1, 3, 2, 20, 2).clear(&boosted(1, 1, 1)).unwrap_err();
    assert_eq!(refusal.to_string(), "--boost needs exactly two classes, and the schema has 3");
}

#[test]
fn shares_give_the_same_trees() {
    for (rows, min_leaf, holders) in [(1, 1, 2), (12, 1, 2), (300, 10, 3), (70_000, 1, 2)] {
        let (data, settings) = (Data::random(5, 2, 7, rows, holders), boosted(5, 3, min_leaf));
        assert_eq!(data.private(Private::Shares, &settings), data.clear(&settings));
    }
    let (data, settings) = (wider_than_a_block(2, 8300), boosted(1, 1, 1));
    assert_eq!(data.private(Private::Shares, &settings), data.clear(&settings));
}
