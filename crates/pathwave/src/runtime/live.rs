//! A space with its version, and what has lately changed in it.

use std::collections::VecDeque;
use std::sync::Arc;

use pathwave_model::Space;

use crate::types::SpaceId;

/// Whatever has missed more changes than this is redone all over.
const MAX_CHANGES: usize = 4096;

#[derive(Clone, Copy, Debug)]
struct Noted<C> {
    change: C,
    /// The version that it led away from.
    from: u64,
    touched_before: f64,
}

#[derive(Debug)]
pub(crate) struct Live<S: Space> {
    pub id: SpaceId,
    /// Threads that still search an older version keep it.
    pub space: Arc<S>,
    pub version: u64,
    /// The oldest version whose lower bounds on costs are known to hold still.
    pub bounds_since: u64,
    /// For an overlay, the space that it lies on, as that is now. No move costs more there.
    pub base: Option<Arc<Self>>,
    /// Oldest first.
    changes: VecDeque<Noted<S::Change>>,
    /// The oldest version from which on all changes are remembered.
    horizon: u64,
    /// The sum of the [shares](Space::share_touched) of all changes so far.
    touched: f64,
}

impl<S: Space> Clone for Live<S> {
    fn clone(&self) -> Self {
        Self {
            space: self.space.clone(),
            base: self.base.clone(),
            changes: self.changes.clone(),
            ..*self
        }
    }
}

impl<S: Space> Live<S> {
    pub fn new(id: SpaceId, space: S, version: u64) -> Self {
        Self {
            id,
            space: Arc::new(space),
            version,
            bounds_since: version,
            base: None,
            changes: VecDeque::new(),
            horizon: version,
            touched: 0.0,
        }
    }

    pub fn changes_since(&self, version: u64) -> Vec<S::Change> {
        let changes = || self.noted_since(version).map(|noted| noted.change).collect();
        self.space.cover((version >= self.horizon).then(changes))
    }

    /// The share of the space that edits since `version` bear on, if there have been any. It can exceed 1.
    pub fn touched_since(&self, version: u64) -> Option<f64> {
        if version < self.horizon {
            return Some(f64::INFINITY);
        }
        self.noted_since(version).next().map(|first| self.touched - first.touched_before)
    }

    fn noted_since(&self, version: u64) -> impl Iterator<Item = &Noted<S::Change>> {
        self.changes.range(self.changes.partition_point(|noted| noted.from < version)..)
    }

    /// Makes `space` the later `version`, which differs by `change`.
    pub fn replace(&mut self, space: S, version: u64, change: S::Change)
    where
        S: Clone,
    {
        self.edit(|old| {
            *old = space;
            vec![change]
        });
        (self.version, self.bounds_since) = (version, version);
    }

    /// Makes the next version with `edit`, which returns what it has changed.
    pub fn edit(&mut self, edit: impl FnOnce(&mut S) -> Vec<S::Change>)
    where
        S: Clone,
    {
        let changes = edit(Arc::make_mut(&mut self.space));
        if !self.space.keeps_bounds(&changes) {
            self.bounds_since = self.version + 1;
        }
        for change in changes {
            self.changes.push_back(Noted {
                change,
                from: self.version,
                touched_before: self.touched,
            });
            self.touched += self.space.share_touched(change);
        }
        let n_forgotten = self.changes.len().saturating_sub(MAX_CHANGES);
        if let Some(Noted { from, .. }) = self.changes.drain(..n_forgotten).next_back() {
            self.horizon = from + 1;
        }
        self.version += 1;
    }
}
