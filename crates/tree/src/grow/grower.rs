//! Growing one tree, many nodes at a time.

use super::{Error, Gradients, Result, Settings, sum};
use crate::engine::{Contest, Criterion, Engine};
use crate::{Node, Rows, Test};

/// The sums that are pooled at a time, about. It bounds the memory that a wide level takes.
pub(crate) const BATCH_SUMS: usize = 1 << 14;

/// What is summed over a node's rows.
pub(super) enum Objective {
    /// Rows per class. A node's totals are public.
    Gini,
    /// Each row's gradients. A node's totals stay as the engine holds them.
    Newton(Vec<Gradients<i64>>),
}

impl Objective {
    pub(super) fn totals(&self, rows: &Rows) -> Vec<u64> {
        match self {
            Self::Gini => {
                let mut counts = vec![0; rows.class_count()];
                (0..rows.len()).for_each(|row| counts[rows.class(row)] += 1);
                counts
            }
            Self::Newton(all) => (0..Gradients::<i64>::LEN)
                .map(|field| all.iter().map(|row| row.to_array()[field]).sum::<i64>() as u64)
                .collect(),
        }
    }

    /// For each candidate, the totals of those of `chosen` that pass it.
    pub(super) fn yes_sums(&self, rows: &Rows, chosen: &[usize]) -> Vec<u64> {
        let chosen = chosen.iter().copied();
        let sums = match self {
            Self::Gini => rows.yes_counts(chosen),
            Self::Newton(all) => {
                rows.yes_sums(chosen.map(|row| (row, all[row].to_array()))).into_flattened()
            }
        };
        sums.into_iter().map(|sum| sum as u64).collect()
    }

    fn criterion(&self) -> Criterion {
        match self {
            Self::Gini => Criterion::Gini,
            Self::Newton(_) => Criterion::Newton,
        }
    }
}

/// A tree whose root is node 0.
pub(super) struct Grown {
    pub(super) nodes: Vec<GrownNode>,
}

pub(super) struct GrownNode {
    pub(super) totals: Vec<u64>,
    /// This member's rows that end here.
    pub(super) rows: Vec<usize>,
    /// The candidate, and the nodes for yes and no.
    pub(super) split: Option<(usize, [usize; 2])>,
    depth: usize,
}

impl Grown {
    pub(super) fn build<V>(&self, tests: &[Test], value: &impl Fn(usize) -> V) -> Node<V> {
        self.build_from(0, tests, value)
    }

    fn build_from<V>(&self, node: usize, tests: &[Test], value: &impl Fn(usize) -> V) -> Node<V> {
        let Some((candidate, sides)) = self.nodes[node].split else {
            return Node::leaf(value(node));
        };
        let [yes, no] = sides.map(|side| self.build_from(side, tests, value));
        Node::inner(value(node), tests[candidate].clone(), yes, no)
    }

    /// Returns the two new nodes.
    fn split(&mut self, node: usize, candidate: usize, yes: &[u64], rows: &Rows) -> [usize; 2] {
        let sides = [self.nodes.len(), self.nodes.len() + 1];
        let parent = &mut self.nodes[node];
        parent.split = Some((candidate, sides));
        let (no, depth) = (difference(&parent.totals, yes), parent.depth + 1);
        let (passing, failing) =
            std::mem::take(&mut parent.rows).iter().partition(|&&row| rows.passes(row, candidate));
        for (totals, rows) in [(yes.to_vec(), passing), (no, failing)] {
            self.nodes.push(GrownNode { totals, rows, split: None, depth });
        }
        sides
    }
}

/// A node that awaits its sums. Its sibling's then follow from their parent's.
struct Pending {
    node: usize,
    sibling: Option<(usize, Vec<u64>)>,
}

pub(super) struct Grower<'a, E> {
    pub(super) engine: &'a mut E,
    pub(super) rows: &'a Rows,
    pub(super) settings: &'a Settings,
    pub(super) progress: &'a dyn Fn(u64, u64),
    pub(super) trees_grown: usize,
}

impl<E: Engine> Grower<'_, E> {
    pub(super) async fn grow(&mut self, objective: &Objective, totals: Vec<u64>) -> Result<Grown> {
        let (criterion, width) = (objective.criterion(), totals.len());
        let batch = (BATCH_SUMS / width / self.rows.candidate_count().max(1)).max(1);
        let root =
            GrownNode { totals, rows: (0..self.rows.len()).collect(), split: None, depth: 0 };
        let mut tree = Grown { nodes: vec![root] };
        let mut pending = Vec::from_iter(self.plan(criterion, &tree, &[0], Vec::new()));
        while !pending.is_empty() {
            // The newest go first, so that few parents' sums are kept waiting.
            let taken = pending.split_off(pending.len().saturating_sub(batch));
            let (nodes, contests) = self.pool(objective, &tree, taken).await?;
            let winners = self.engine.best(criterion, &contests, self.settings.min_leaf).await?;
            let won: Vec<_> = (nodes.into_iter().zip(contests).zip(winners))
                .filter_map(|((node, contest), winner)| Some((node, contest, winner?)))
                .collect();
            let mut yes: Vec<_> = won
                .iter()
                .flat_map(|(_, contest, winner)| contest.side(*winner))
                .copied()
                .collect();
            if criterion == Criterion::Gini {
                yes = self.engine.open(&yes).await?;
            }
            for ((node, contest, winner), yes) in won.into_iter().zip(yes.chunks(width)) {
                let fits = || yes.iter().zip(&contest.totals).all(|(part, whole)| part <= whole);
                if criterion == Criterion::Gini && !fits() {
                    return Err(Error::Inconsistent);
                }
                let sides = tree.split(node, winner, yes, self.rows);
                pending.extend(self.plan(criterion, &tree, &sides, contest.yes));
            }
            self.report_progress(&tree, &pending);
        }
        self.trees_grown += 1;
        Ok(tree)
    }

    /// Takes what is left to be full subtrees.
    fn report_progress(&self, tree: &Grown, pending: &[Pending]) {
        const PARTS: f64 = 1000.0;
        let share = |pending: &Pending| {
            let nodes = if pending.sibling.is_some() { 2.0 } else { 1.0 };
            let depth = tree.nodes[pending.node].depth as i32;
            nodes * (0.5f64.powi(depth) - 0.5f64.powi(self.settings.depth as i32))
        };
        let done = (self.trees_grown + 1) as f64 - pending.iter().map(share).sum::<f64>();
        let trees = self.settings.boost.map_or(1, |boost| boost.rounds) as f64;
        (self.progress)((done * PARTS) as u64, (trees * PARTS) as u64);
    }

    /// What to pool for those of `siblings` that may still be split.
    fn plan(
        &self,
        criterion: Criterion,
        tree: &Grown,
        siblings: &[usize],
        parent_sums: Vec<u64>,
    ) -> Option<Pending> {
        let size = |node: usize| sum(&tree.nodes[node].totals);
        let mixed = |node: usize| !tree.nodes[node].totals.contains(&size(node));
        let mut open = siblings.to_vec();
        open.retain(|&node| tree.nodes[node].depth < self.settings.depth);
        if criterion == Criterion::Gini {
            open.retain(|&node| mixed(node) && size(node) >= 2 * self.settings.min_leaf);
            open.sort_by_key(|&node| size(node));
        }
        let node = *open.first().filter(|_| self.rows.candidate_count() > 0)?;
        Some(Pending { node, sibling: open.get(1).map(|&sibling| (sibling, parent_sums)) })
    }

    async fn pool(
        &mut self,
        objective: &Objective,
        tree: &Grown,
        taken: Vec<Pending>,
    ) -> Result<(Vec<usize>, Vec<Contest>)> {
        let counted = taken.iter().map(|pending| &tree.nodes[pending.node]);
        let own: Vec<_> =
            counted.clone().map(|node| objective.yes_sums(self.rows, &node.rows)).collect();
        let most = match objective {
            Objective::Gini => counted.flat_map(|node| &node.totals).copied().max().unwrap_or(0),
            Objective::Newton(_) => u64::MAX,
        };
        let pooled = self.engine.pool(own.concat(), most).await?;
        let mut tables = Vec::new();
        for (Pending { node, sibling }, yes) in taken.into_iter().zip(pooled.chunks(own[0].len())) {
            tables.push((node, yes.to_vec()));
            tables.extend(sibling.map(|(sibling, parent)| (sibling, difference(&parent, yes))));
        }
        let contest = |node: usize, yes| Contest { totals: tree.nodes[node].totals.clone(), yes };
        Ok(tables.into_iter().map(|(node, yes)| (node, contest(node, yes))).unzip())
    }
}

fn difference(whole: &[u64], part: &[u64]) -> Vec<u64> {
    whole.iter().zip(part).map(|(whole, part)| whole.wrapping_sub(*part)).collect()
}
