//! The engine's maps, layers, overlays and graphs.

use std::collections::HashMap;
use std::sync::Arc;

use pathwave_model::graph::Graph;
use pathwave_model::{Layer, Map, Overlay, Rect, Surface};

use crate::runtime::Live;
use crate::types::{Error, GraphId, LayerId, MapId, MapVersion, Result};

#[derive(Debug, Default)]
pub(crate) struct World {
    pub maps: HashMap<MapId, (Map, MapVersion)>,
    pub layers: HashMap<LayerId, (MapId, Live<Layer>)>,
    /// For each layer that is an overlay, the one that it lies on, and what it adds.
    pub overlays: HashMap<LayerId, (LayerId, Overlay)>,
    pub graphs: HashMap<GraphId, Live<Graph>>,
}

impl World {
    pub fn map(&self, id: MapId) -> Result<&(Map, MapVersion)> {
        self.maps.get(&id).ok_or(Error::UnknownMap(id))
    }

    pub fn layer(&self, id: LayerId) -> Result<&Live<Layer>> {
        self.layers.get(&id).map(|(_, live)| live).ok_or(Error::UnknownLayer(id))
    }

    /// A world with no more than the layer `id`, which later edits of this one leave as it is.
    pub fn with_only(&self, id: LayerId) -> Self {
        let layers = self.layers.get(&id).map(|layer| (id, layer.clone())).into_iter().collect();
        Self { layers, ..Self::default() }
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
    pub fn remove_layers(&mut self, goes: impl Fn(LayerId, MapId) -> bool) -> Vec<LayerId> {
        let base_of = |id: LayerId| self.overlays.get(&id).map_or(id, |&(base, _)| base);
        let removed =
            self.layers.extract_if(|&id, &mut (map, _)| goes(id, map) || goes(base_of(id), map));
        let removed = Vec::from_iter(removed.map(|(id, _)| id));
        self.overlays.retain(|id, _| self.layers.contains_key(id));
        removed
    }

    pub fn graph(&self, id: GraphId) -> Result<&Live<Graph>> {
        self.graphs.get(&id).ok_or(Error::UnknownGraph(id))
    }
}
