use pathwave_model::{Damage, Edit, Layer, Map, OwnedPath, Path, Profile, apply_edits};

use super::world::World;
use crate::runtime::gpu::Gpu;
use crate::runtime::{Live, Runtime};
use crate::types::{EngineId, Error, LayerId, MapId, MapVersion, Result, SpaceId};

/// Holds maps and their layers, and answers batches of requests on them.
///
/// All its layers share one GPU memory budget and one pool of threads.
#[derive(Debug)]
pub struct Engine {
    pub(crate) id: EngineId,
    pub(crate) world: World,
    pub(crate) runtime: Runtime<Gpu>,
    /// A renderer that lends its device wants to bind the fields, so they are made there.
    pub(crate) has_lent_device: bool,
}

impl Engine {
    /// What last went wrong on the GPU and made the CPU take over, if anything has.
    pub fn gpu_fault(&self) -> Option<&Error> {
        self.runtime.fault.as_ref()
    }

    /// Takes a map, which any number of layers can then share.
    pub fn add_map(&mut self, map: Map) -> MapId {
        let id = MapId(SpaceId::unique());
        self.world.maps.insert(id, (map, MapVersion { map: id, number: 0 }));
        id
    }

    /// The map that `id` names.
    ///
    /// # Errors
    /// If this engine has no such map.
    pub fn map(&self, id: MapId) -> Result<&Map> {
        self.world.map(id).map(|(map, _)| map)
    }

    /// The version that a map is at now.
    ///
    /// # Errors
    /// If this engine has no such map.
    pub fn map_version(&self, id: MapId) -> Result<MapVersion> {
        self.world.map(id).map(|&(_, version)| version)
    }

    /// The version that a layer is at now: that of its map, or for an overlay its own.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn layer_version(&self, id: LayerId) -> Result<MapVersion> {
        self.world.version_of(id)
    }

    /// Changes a map and all its layers, around the edits only, and returns its new version.
    ///
    /// Fields stay as they were until they are [repaired](Self::repair_field).
    ///
    /// # Errors
    /// If this engine has no such map, or an edit names a cell off it or ground that it cannot hold.
    /// Nothing is then changed.
    pub fn edit_map(&mut self, id: MapId, edits: &[Edit]) -> Result<MapVersion> {
        let (map, version) = self.world.maps.get_mut(&id).ok_or(Error::UnknownMap(id))?;
        let edited = apply_edits(map, edits)?;
        version.number += 1;
        let version = *version;
        self.world.refresh_layers(id, &edited);
        for (_, live) in self.world.layers.values().filter(|(owner, _)| *owner == id) {
            self.runtime.catch_up(live);
        }
        Ok(version)
    }

    /// The indices of those of `paths` that the layer's unit can no longer follow, given that it
    /// could at `version`. A path that has only become costlier is not broken.
    ///
    /// Only the lines near an edit are walked, so this is cheap enough for every frame.
    ///
    /// # Errors
    /// If this engine has no such layer, or `version` is not [one of its own](Self::layer_version).
    pub fn broken_paths<'a>(
        &self,
        layer: LayerId,
        version: MapVersion,
        paths: impl IntoIterator<Item = Path<'a>>,
    ) -> Result<Vec<usize>> {
        if self.world.version_of(layer)?.map != version.map {
            return Err(Error::ForeignVersion);
        }
        let live = self.world.layer(layer)?;
        let damage = Damage::new(&live.space, &live.changes_since(version.number));
        Ok(paths
            .into_iter()
            .enumerate()
            .filter(|&(_, path)| damage.breaks(path))
            .map(|(ix, _)| ix)
            .collect())
    }

    /// Whether the layer's unit can no longer follow what is left of `path`. That takes a look at each
    /// cell ahead, but no version, so it also suits a path that was saved.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn is_cut(&self, layer: LayerId, path: &OwnedPath) -> Result<bool> {
        Ok(path.is_cut(&self.world.layer(layer)?.space))
    }

    /// Removes a map and all its layers, and hands the map back.
    ///
    /// # Errors
    /// If this engine has no such map.
    pub fn remove_map(&mut self, id: MapId) -> Result<Map> {
        let (map, _) = self.world.maps.remove(&id).ok_or(Error::UnknownMap(id))?;
        for space in self.world.remove_layers(|_, owner| owner == id) {
            self.runtime.forget(space);
        }
        Ok(map)
    }

    /// Compiles `map` for one kind of unit.
    ///
    /// # Errors
    /// If this engine has no such map, or the map has wide weights and the profile gives its two
    /// terrains other weights than the default, or inflates them beyond its scale. Also if the map has
    /// hexagons, and the profile a larger unit or inflation.
    pub fn add_layer(&mut self, map: MapId, profile: Profile) -> Result<LayerId> {
        let ((cells, version), id) = (self.world.map(map)?, SpaceId::unique());
        profile.check(cells)?;
        let live =
            Live::new(id, Layer::new_on(&self.runtime.cpu.threads, cells, profile), version.number);
        self.world.layers.insert(LayerId(id), (map, live));
        Ok(LayerId(id))
    }

    /// Frees a layer and any overlays on it, on the GPU too.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn remove_layer(&mut self, id: LayerId) -> Result<()> {
        self.world.layer(id)?;
        for space in self.world.remove_layers(|layer, _| layer == id) {
            self.runtime.forget(space);
        }
        Ok(())
    }
}
