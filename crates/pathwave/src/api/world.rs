//! The engine's maps, layers, overlays, graphs and meshes.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use pathwave_model::graph::Graph;
use pathwave_model::mesh::NavMesh;
use pathwave_model::{Layer, Map, ModelError, Overlay, Rect, Surface};

use crate::runtime::Live;
use crate::types::{Error, GraphId, LayerId, MapId, MapVersion, MeshId, Result, SpaceId};

#[derive(Debug, Default)]
pub(crate) struct World {
    pub maps: HashMap<MapId, (Map, MapVersion)>,
    pub layers: HashMap<LayerId, (MapId, Live<Layer>)>,
    /// For each layer that is an overlay, the one that it lies on, and what it adds.
    pub overlays: HashMap<LayerId, (LayerId, Overlay)>,
    pub graphs: HashMap<GraphId, Live<Graph>>,
    /// With the layer that each follows, if any. It then has the version that it was made from.
    pub meshes: HashMap<MeshId, (Option<LayerId>, Live<NavMesh>)>,
}

impl World {
    pub fn map(&self, id: MapId) -> Result<&(Map, MapVersion)> {
        self.maps.get(&id).ok_or(Error::UnknownMap(id))
    }

    pub fn layer(&self, id: LayerId) -> Result<&Live<Layer>> {
        self.layers.get(&id).map(|(_, live)| live).ok_or(Error::UnknownLayer(id))
    }

    /// A world with no more than one space, which later edits of this one leave as it is.
    pub fn with_only(&self, space: SpaceId) -> Self {
        fn only<K: Copy + Eq + Hash, V: Clone>(all: &HashMap<K, V>, key: K) -> HashMap<K, V> {
            all.get(&key).map(|value| (key, value.clone())).into_iter().collect()
        }
        let meshes = only(&self.meshes, MeshId(space));
        let layer = meshes.values().find_map(|(layer, _)| *layer).unwrap_or(LayerId(space));
        let (layers, graphs) = (only(&self.layers, layer), only(&self.graphs, GraphId(space)));
        Self { layers, graphs, meshes, ..Self::default() }
    }

    pub fn graph_version(&self, id: GraphId) -> Result<MapVersion> {
        Ok(MapVersion { map: MapId(id.0), number: self.graph(id)?.version })
    }

    pub fn version_of(&self, id: LayerId) -> Result<MapVersion> {
        let &(map, ref live) = self.layers.get(&id).ok_or(Error::UnknownLayer(id))?;
        Ok(MapVersion {
            map: if live.base.is_some() { MapId(id.0) } else { map },
            number: live.version,
        })
    }

    /// What the layer `id` is compiled from.
    pub fn surface(&self, id: LayerId) -> Result<Surface<'_>> {
        let &(map, _) = self.layers.get(&id).ok_or(Error::UnknownLayer(id))?;
        Ok(Surface { map: &self.map(map)?.0, overlay: self.overlays.get(&id).map(|(_, it)| it) })
    }

    /// Brings the layers of the map `id` up to date, after it has changed inside `edited`.
    pub fn refresh_layers(&mut self, id: MapId, edited: &[Rect]) {
        let map = &self.maps[&id].0;
        // A base that its overlays still held would have to be copied.
        self.layers
            .values_mut()
            .filter(|(owner, _)| *owner == id)
            .for_each(|(_, live)| live.base = None);
        for (layer, (_, live)) in self.layers.iter_mut().filter(|(_, (owner, _))| *owner == id) {
            let surface = Surface { map, overlay: self.overlays.get(layer).map(|(_, it)| it) };
            live.edit(|layer| layer.refresh(surface, edited));
        }
        let mut bases = HashMap::new();
        for (overlay, (base, _)) in &self.overlays {
            if self.layers[base].0 == id {
                let base =
                    bases.entry(base).or_insert_with(|| Arc::new(self.layers[base].1.clone()));
                self.layers.entry(*overlay).and_modify(|(_, live)| live.base = Some(base.clone()));
            }
        }
    }

    /// Removes the layers that `goes` picks by their ids and their maps, with their overlays, and returns
    /// all those.
    pub fn remove_layers(&mut self, goes: impl Fn(LayerId, MapId) -> bool) -> Vec<SpaceId> {
        let base_of = |id: LayerId| self.overlays.get(&id).map_or(id, |&(base, _)| base);
        let removed =
            self.layers.extract_if(|&id, &mut (map, _)| goes(id, map) || goes(base_of(id), map));
        let removed = Vec::from_iter(removed.map(|(id, _)| id.0));
        self.overlays.retain(|id, _| self.layers.contains_key(id));
        let is_orphan = |_: &_, (layer, _): &mut (Option<LayerId>, _)| {
            layer.is_some_and(|it| !self.layers.contains_key(&it))
        };
        self.meshes.extract_if(is_orphan).map(|(id, _)| id.0).chain(removed).collect()
    }

    /// The mesh, which is first made anew if its layer has changed.
    pub fn refresh_mesh(&mut self, id: MeshId) -> Result<&Live<NavMesh>> {
        let (layer, mesh) = self.meshes.get_mut(&id).ok_or(Error::UnknownMesh(id))?;
        if let Some((_, layer)) = layer.and_then(|it| self.layers.get(&it))
            && layer.version != mesh.version
        {
            mesh.replace(
                NavMesh::of_layer(&layer.space).map_err(ModelError::from)?,
                layer.version,
                (),
            );
        }
        Ok(mesh)
    }

    pub fn mesh_version(&self, id: MeshId) -> Result<MapVersion> {
        match self.meshes.get(&id).ok_or(Error::UnknownMesh(id))? {
            (Some(layer), _) => self.version_of(*layer),
            (None, live) => Ok(MapVersion { map: MapId(id.0), number: live.version }),
        }
    }

    pub fn graph(&self, id: GraphId) -> Result<&Live<Graph>> {
        self.graphs.get(&id).ok_or(Error::UnknownGraph(id))
    }
}
