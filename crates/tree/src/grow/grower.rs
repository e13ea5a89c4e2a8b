//! Growing one tree, many nodes at a time.

use super::grown::{Grown, GrownNode};
use super::objective::Objective;
use super::{Error, Result, Settings, difference, sum};
use crate::Rows;
use crate::engine::{Contest, Criterion, Engine};

/// The sums that are pooled at a time, about. It bounds the memory that a wide level takes.
pub(crate) const BATCH_SUMS: usize = 1 << 14;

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
