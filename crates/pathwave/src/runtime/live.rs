//! A space with its version, and what has lately changed in it.

use std::collections::VecDeque;
use std::sync::Arc;

use pathwave_model::Space;

use crate::types::SpaceId;

/// Whatever has missed more changes than this is redone all over.
const MAX_CHANGES: usize = 4096;

#[derive(Debug)]
pub(crate) struct Live<S: Space> {
    pub id: SpaceId,
    /// Threads that still search an older version keep it.
    pub space: Arc<S>,
    pub version: u64,
    /// Each with the version that it led away from, oldest first.
    changes: VecDeque<(u64, S::Change)>,
    /// The oldest version from which on all changes are remembered.
    horizon: u64,
}

impl<S: Space> Live<S> {
    pub fn new(id: SpaceId, space: S, version: u64) -> Self {
        Self { id, space: Arc::new(space), version, changes: VecDeque::new(), horizon: version }
    }

    pub fn changes_since(&self, version: u64) -> Vec<S::Change> {
        let first = self.changes.partition_point(|&(from, _)| from < version);
        let changes = || self.changes.range(first..).map(|&(_, change)| change).collect();
        self.space.cover((version >= self.horizon).then(changes))
    }

    /// Makes the next version with `edit`, which returns what it has changed.
    pub fn edit(&mut self, edit: impl FnOnce(&mut S) -> Vec<S::Change>)
    where
        S: Clone,
    {
        let changes = edit(Arc::make_mut(&mut self.space));
        self.changes.extend(changes.into_iter().map(|change| (self.version, change)));
        let n_forgotten = self.changes.len().saturating_sub(MAX_CHANGES);
        if let Some((from, _)) = self.changes.drain(..n_forgotten).next_back() {
            self.horizon = from + 1;
        }
        self.version += 1;
    }
}
