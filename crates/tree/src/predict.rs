//! Classifying rows with a trained model.

use covigil_wire::stored::Invalid;
use foldhash::HashMap;

use crate::model::{Model, Node, Trees};
use crate::rows::Implied;
use crate::schema::Test;

/// A model laid out for classifying many rows.
///
/// Tests that imply each other, the cuts of one column, share a *slot*. A row fills the slots from
/// its hits once; each test is then one comparison, and a walk down a tree takes no branch.
#[derive(Debug, Default)]
pub struct Predictor {
    /// Each candidate's slot. Slot 0 takes the hits that no test looks at.
    slots: Vec<u32>,
    slot_count: usize,
    steps: Vec<Step>,
    /// Each tree's first step and depth.
    roots: Vec<(u32, usize)>,
    /// At each leaf, every class's probability, or a boosted tree's one value.
    values: Vec<Box<[f64]>>,
    boosted: bool,
}

/// A leaf leads to itself.
#[derive(Debug, Default)]
struct Step {
    slot: u32,
    candidate: u32,
    /// For no and for yes.
    next: [u32; 2],
}

/// A test in a form that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Equals(&'a str, Option<&'a str>),
    AtMost(&'a str, u64),
    Bucket(usize),
}

impl<'a> From<&'a Test> for Key<'a> {
    fn from(test: &'a Test) -> Self {
        match test {
            Test::Equals { column, equals } => Self::Equals(column, equals.as_deref()),
            Test::AtMost { column, at_most } => Self::AtMost(column, at_most.to_bits()),
            Test::Bucket { bucket } => Self::Bucket(*bucket),
        }
    }
}

impl Predictor {
    /// Fails if a test is not one of the schema's candidates.
    pub fn new(model: &Model) -> Result<Self, Invalid> {
        let tests = model.schema.candidates();
        let candidates = tests.iter().map(Key::from).zip(0..).collect();
        let mut predictor = Self::default();
        match &model.trees {
            Trees::Single(root) => predictor.add_tree(root, &candidates, &|c| shares(c))?,
            Trees::Boosted(roots) => {
                predictor.boosted = true;
                for root in roots {
                    predictor.add_tree(root, &candidates, &|&value| vec![value])?;
                }
            }
        }
        predictor.assign_slots(&Implied::new(&model.schema), tests.len());
        Ok(predictor)
    }

    fn add_tree<V>(
        &mut self,
        root: &Node<V>,
        candidates: &HashMap<Key<'_>, u32>,
        leaf: &impl Fn(&V) -> Vec<f64>,
    ) -> Result<(), Invalid> {
        let first = self.add_node(root, candidates, leaf)?;
        self.roots.push((first, root.depth()));
        Ok(())
    }

    fn add_node<V>(
        &mut self,
        node: &Node<V>,
        candidates: &HashMap<Key<'_>, u32>,
        leaf: &impl Fn(&V) -> Vec<f64>,
    ) -> Result<u32, Invalid> {
        let (candidate, next, values) = match &node.split {
            None => (0, [self.steps.len() as u32; 2], leaf(&node.value)),
            Some(split) => {
                let candidate = *candidates.get(&Key::from(&split.test)).ok_or_else(|| {
                    let test = serde_json::json!(split.test);
                    Invalid(format!("the test {test} does not follow from the tree's schema"))
                })?;
                let no = self.add_node(&split.no, candidates, leaf)?;
                (candidate, [no, self.add_node(&split.yes, candidates, leaf)?], Vec::new())
            }
        };
        self.steps.push(Step { slot: 0, candidate, next });
        self.values.push(values.into());
        Ok(self.steps.len() as u32 - 1)
    }

    fn assign_slots(&mut self, implied: &Implied, candidates: usize) {
        let mut by_lowest = vec![0; candidates];
        self.slot_count = 1;
        for step in &mut self.steps {
            let slot = &mut by_lowest[implied.lowest(step.candidate as usize)];
            if *slot == 0 {
                *slot = self.slot_count as u32;
                self.slot_count += 1;
            }
            step.slot = *slot;
        }
        self.slots = (0..candidates).map(|each| by_lowest[implied.lowest(each)]).collect();
    }

    /// Each class's probability for the row with these hits.
    pub fn probabilities(&self, hits: &[u16]) -> Vec<f64> {
        let mut filled = vec![u32::MAX; self.slot_count];
        for &hit in hits {
            filled[self.slots[usize::from(hit)] as usize] = hit.into();
        }
        let leaf = |&(first, depth): &(u32, usize)| {
            let last = (0..depth).fold(first, |at, _| {
                let step = &self.steps[at as usize];
                step.next[usize::from(filled[step.slot as usize] <= step.candidate)]
            });
            &self.values[last as usize]
        };
        if !self.boosted {
            return leaf(&self.roots[0]).to_vec();
        }
        let log_odds: f64 = self.roots.iter().map(|root| leaf(root)[0]).sum();
        vec![1.0 / (1.0 + log_odds.exp()), 1.0 / (1.0 + (-log_odds).exp())]
    }
}

/// The position of the largest probability or count; the first of equals.
pub fn likeliest<T: PartialOrd>(values: &[T]) -> usize {
    (0..values.len()).fold(0, |best, class| if values[class] > values[best] { class } else { best })
}

/// Each class's share of the rows; equal shares of no rows.
pub fn shares(counts: &[u64]) -> Vec<f64> {
    match counts.iter().sum::<u64>() {
        0 => vec![1.0 / counts.len() as f64; counts.len()],
        total => counts.iter().map(|&count| count as f64 / total as f64).collect(),
    }
}
