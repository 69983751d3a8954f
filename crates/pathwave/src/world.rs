//! The engine's maps and layers, and what has lately changed in them.

use std::collections::{HashMap, VecDeque};

use pathwave_cpu::Hierarchy;
use pathwave_model::{Layer, Rect, apply_edits};

use crate::{ClusterSize, Edit, Error, LayerId, Map, MapId, MapVersion, Profile};

/// A field that has missed more changes than this is repaired all over.
const MAX_REMEMBERED_RECTS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct World {
    maps: HashMap<MapId, (Map, MapVersion)>,
    layers: HashMap<LayerId, LiveLayer>,
}

#[derive(Debug)]
pub(crate) struct LiveLayer {
    map: MapId,
    pub layer: Layer,
    pub version: MapVersion,
    /// The CPU backend's abstraction, once HPA* has run there.
    hierarchy: Option<(ClusterSize, Hierarchy)>,
    /// Where the layer changed, with the version that the change led away from; oldest first.
    changes: VecDeque<(MapVersion, Rect)>,
    /// The oldest version from which on all changes are remembered.
    horizon: MapVersion,
}

impl LiveLayer {
    /// Where the layer has changed since `version`: everywhere, if that is no longer known.
    pub fn changes_since(&self, version: MapVersion) -> Vec<Rect> {
        if version < self.horizon {
            return vec![self.layer.extent().rect()];
        }
        let since = self.changes.iter().filter(|&&(from, _)| from >= version);
        since.map(|&(_, rect)| rect).collect()
    }

    pub fn has_hierarchy(&self, size: ClusterSize) -> bool {
        self.hierarchy.as_ref().is_some_and(|&(built, _)| built == size)
    }

    /// The layer and its abstraction on the CPU, which is begun now if need be.
    pub fn with_hierarchy(&mut self, size: ClusterSize) -> (&Layer, &mut Hierarchy) {
        self.hierarchy.take_if(|&mut (built, _)| built != size);
        let (_, hierarchy) =
            self.hierarchy.get_or_insert_with(|| (size, Hierarchy::new(&self.layer, size)));
        (&self.layer, hierarchy)
    }

    fn catch_up(&mut self, map: &Map, edited: &[Rect]) -> Vec<Rect> {
        let changed = self.layer.refresh(map, edited);
        if let Some((_, hierarchy)) = &mut self.hierarchy {
            hierarchy.refresh(&self.layer, &changed);
        }
        self.changes.extend(changed.iter().map(|&rect| (self.version, rect)));
        let n_forgotten = self.changes.len().saturating_sub(MAX_REMEMBERED_RECTS);
        if let Some((from, _)) = self.changes.drain(..n_forgotten).next_back() {
            self.horizon = from.next();
        }
        self.version = self.version.next();
        changed
    }
}

impl World {
    pub fn add_map(&mut self, map: Map) -> MapId {
        let id = MapId::unique();
        self.maps.insert(id, (map, MapVersion::FIRST));
        id
    }

    pub fn map(&self, id: MapId) -> Result<&(Map, MapVersion), Error> {
        self.maps.get(&id).ok_or(Error::UnknownMap(id))
    }

    /// Returns the map, and the layers that went with it.
    pub fn remove_map(&mut self, id: MapId) -> Result<(Map, Vec<LayerId>), Error> {
        let (map, _) = self.maps.remove(&id).ok_or(Error::UnknownMap(id))?;
        let layers = self.layers.extract_if(|_, live| live.map == id);
        Ok((map, layers.map(|(layer, _)| layer).collect()))
    }

    pub fn add_layer(&mut self, map: MapId, profile: Profile) -> Result<LayerId, Error> {
        let &(ref cells, version) = self.map(map)?;
        let (id, layer) = (LayerId::unique(), Layer::new(cells, profile));
        self.layers.insert(
            id,
            LiveLayer {
                map,
                layer,
                version,
                hierarchy: None,
                changes: VecDeque::new(),
                horizon: version,
            },
        );
        Ok(id)
    }

    pub fn live(&self, id: LayerId) -> Result<&LiveLayer, Error> {
        self.layers.get(&id).ok_or(Error::UnknownLayer(id))
    }

    pub fn live_mut(&mut self, id: LayerId) -> Result<&mut LiveLayer, Error> {
        self.layers.get_mut(&id).ok_or(Error::UnknownLayer(id))
    }

    pub fn layer(&self, id: LayerId) -> Result<&Layer, Error> {
        self.live(id).map(|live| &live.layer)
    }

    pub fn remove_layer(&mut self, id: LayerId) -> Result<(), Error> {
        self.layers.remove(&id).map(drop).ok_or(Error::UnknownLayer(id))
    }

    /// Makes `edits`, and tells `on_change` where each layer of the map has changed.
    pub fn edit(
        &mut self,
        id: MapId,
        edits: &[Edit],
        mut on_change: impl FnMut(LayerId, &Layer, &[Rect]),
    ) -> Result<MapVersion, Error> {
        let (map, version) = self.maps.get_mut(&id).ok_or(Error::UnknownMap(id))?;
        let edited = apply_edits(map, edits)?;
        *version = version.next();
        for (&layer, live) in self.layers.iter_mut().filter(|(_, live)| live.map == id) {
            let changed = live.catch_up(map, &edited);
            on_change(layer, &live.layer, &changed);
        }
        Ok(*version)
    }
}
