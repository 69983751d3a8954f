//! The engine's maps and layers, and what has lately changed in them.

use std::collections::{HashMap, VecDeque};

use pathwave_cpu::{Cpu, Hierarchy, Jumps, Landmarks};
use pathwave_model::{Guidance, Layer, Rect, apply_edits, jps};

use crate::method::Method;
use crate::planner::Experience;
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
    pub experience: Experience,
    tables: CpuTables,
    /// Where the layer changed, with the version that the change led away from; oldest first.
    changes: VecDeque<(MapVersion, Rect)>,
    /// The oldest version from which on all changes are remembered.
    horizon: MapVersion,
}

/// What the CPU backend has built on a layer, each when it was first needed.
#[derive(Debug, Default)]
struct CpuTables {
    hierarchy: Option<(ClusterSize, Hierarchy)>,
    jumps: Option<Jumps>,
    landmarks: Option<Landmarks>,
}

impl CpuTables {
    fn refresh(&mut self, layer: &Layer, changed: &[Rect]) {
        self.landmarks = None;
        self.jumps.take_if(|_| jps::check(layer).is_err());
        self.jumps.iter_mut().for_each(|jumps| jumps.refresh(layer, changed));
        self.hierarchy.iter_mut().for_each(|(_, hierarchy)| hierarchy.refresh(layer, changed));
    }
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

    /// Whether `method` would find its table built on the CPU.
    pub fn is_prepared(&self, method: Method) -> bool {
        let CpuTables { hierarchy, jumps, landmarks } = &self.tables;
        match method {
            Method::Hierarchy(size) => hierarchy.as_ref().is_some_and(|&(built, _)| built == size),
            Method::Jumps => jumps.is_some(),
            Method::Search(guidance) => guidance != Guidance::Landmarks || landmarks.is_some(),
        }
    }

    pub fn with_hierarchy(&mut self, size: ClusterSize) -> (&Layer, &mut Hierarchy) {
        let (layer, slot) = (&self.layer, &mut self.tables.hierarchy);
        slot.take_if(|&mut (built, _)| built != size);
        (layer, &mut slot.get_or_insert_with(|| (size, Hierarchy::new(layer, size))).1)
    }

    pub fn with_jumps(&mut self) -> (&Layer, &Jumps) {
        (&self.layer, self.tables.jumps.get_or_insert_with(|| Jumps::new(&self.layer)))
    }

    /// The layer, and its landmarks if `guidance` needs them.
    pub fn with_guide(&mut self, guidance: Guidance, cpu: &Cpu) -> (&Layer, Option<&Landmarks>) {
        let (layer, slot) = (&self.layer, &mut self.tables.landmarks);
        let is_needed = guidance == Guidance::Landmarks;
        (layer, is_needed.then(|| &*slot.get_or_insert_with(|| cpu.build_landmarks(layer))))
    }

    fn catch_up(&mut self, map: &Map, edited: &[Rect]) -> Vec<Rect> {
        let changed = self.layer.refresh(map, edited);
        if !changed.is_empty() {
            self.experience.note_edit();
            self.tables.refresh(&self.layer, &changed);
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
                experience: Experience::default(),
                tables: CpuTables::default(),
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
        mut on_change: impl FnMut(LayerId, &[Rect]),
    ) -> Result<MapVersion, Error> {
        let (map, version) = self.maps.get_mut(&id).ok_or(Error::UnknownMap(id))?;
        let edited = apply_edits(map, edits)?;
        *version = version.next();
        for (&layer, live) in self.layers.iter_mut().filter(|(_, live)| live.map == id) {
            let changed = live.catch_up(map, &edited);
            if !changed.is_empty() {
                on_change(layer, &changed);
            }
        }
        Ok(*version)
    }
}
