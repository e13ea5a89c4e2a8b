//! Small logarithms in a group.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use crate::{Element, Group};

/// Logarithms from 0 to a bound, by baby steps and giant steps.
pub struct DiscreteLog {
    pub(crate) group: &'static Group,
    bound: u64,
    hasher: RandomState,
    /// From the hash of gⁱ to i, for every i under the stride.
    baby_steps: HashMap<u64, u64>,
    stride: u64,
    giant_step: Element,
}

impl DiscreteLog {
    pub fn up_to(bound: u64, group: &'static Group) -> Self {
        // A baby step only doubles, so it is far cheaper than a giant one.
        let stride = 4 * bound.isqrt() + 1;
        let (hasher, mut element) = (RandomState::new(), group.identity());
        let mut baby_steps = HashMap::with_capacity(stride as usize);
        for log in 0..stride {
            baby_steps.insert(hasher.hash_one(&element), log);
            element = group.multiply(&element, &group.generator());
        }
        Self { group, bound, hasher, baby_steps, stride, giant_step: group.inverse(&element) }
    }

    pub(crate) fn of(&self, mut element: Element) -> Option<u64> {
        for skipped in (0..=self.bound).step_by(self.stride as usize) {
            if let Some(&log) = self.baby_steps.get(&self.hasher.hash_one(&element))
                && self.group.generator_power(&log.into()) == element
            {
                return Some(skipped + log).filter(|&log| log <= self.bound);
            }
            element = self.group.multiply(&element, &self.giant_step);
        }
        None
    }
}
