use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Names a map that was added to an [`Engine`](crate::Engine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapId(pub(crate) SpaceId);

/// Names a layer: a map as one kind of unit sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LayerId(pub(crate) SpaceId);

/// Names a graph that was added to an [`Engine`](crate::Engine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GraphId(pub(crate) SpaceId);

/// Names a navigation mesh of an [`Engine`](crate::Engine), or the mesh of a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(crate) SpaceId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EngineId(pub SpaceId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SpaceId(u64);

impl SpaceId {
    /// All engines count together, so that one never mistakes another's id for its own.
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

impl fmt::Debug for SpaceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A state of a map. Each call of [`Engine::edit_map`](crate::Engine::edit_map) makes a later one.
///
/// Versions compare by the number of those calls, so copies of a map in lockstep have equal ones.
/// An [overlay](crate::Engine::add_overlay) has versions of its own, which count its edits too. So has
/// a graph or a mesh.
#[derive(Clone, Copy, Eq)]
pub struct MapVersion {
    pub(crate) map: MapId,
    pub(crate) number: u64,
}

impl PartialEq for MapVersion {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl PartialOrd for MapVersion {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for MapVersion {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl Hash for MapVersion {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl fmt::Debug for MapVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MapVersion").field(&self.number).finish()
    }
}
