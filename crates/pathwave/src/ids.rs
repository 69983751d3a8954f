use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Names a map that was added to an [`Engine`](crate::Engine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapId(u64);

/// Names a layer: a map as one kind of unit sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerId(u64);

/// Names a graph that was added to an [`Engine`](crate::Engine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GraphId(u64);

/// A state of a map. Each call of [`Engine::edit_map`](crate::Engine::edit_map) makes a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MapVersion(u64);

impl MapVersion {
    pub(crate) const FIRST: Self = Self(0);

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EngineId(u64);

impl EngineId {
    pub fn unique() -> Self {
        Self(next_number())
    }
}

impl MapId {
    pub(crate) fn unique() -> Self {
        Self(next_number())
    }
}

impl GraphId {
    pub(crate) fn unique() -> Self {
        Self(next_number())
    }
}

impl LayerId {
    pub(crate) fn unique() -> Self {
        Self(next_number())
    }
}

/// All engines count together, so that one never mistakes another's id for its own.
fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}
