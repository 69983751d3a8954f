use std::collections::HashMap;

use pathwave_model::Point;

use crate::shaders::slots::goal_sets::GOAL_SET;

/// The sets of goals of some queries, in the form that their kernel reads.
#[derive(Default)]
pub(crate) struct GoalSets {
    pub words: Vec<u32>,
    by_address: HashMap<usize, u32>,
}

impl GoalSets {
    /// The `goal` of a query to `goals`. Each set is spelt out once.
    pub fn add<T>(&mut self, goals: &[T], spell_out: impl FnOnce() -> Vec<u32>) -> Point {
        bytemuck::cast(*self.by_address.entry(goals.as_ptr().addr()).or_insert_with(|| {
            let offset = self.words.len() as u32;
            self.words.extend(spell_out());
            GOAL_SET + offset
        }))
    }
}
