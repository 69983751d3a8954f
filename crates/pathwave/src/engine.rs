use std::collections::HashMap;

use pathwave_cpu::Cpu;
use pathwave_model::Damage;

use crate::by_queries::QueryBuffers;
use crate::graph::{LiveGraph, Sorting};
use crate::ids::{EngineId, GraphId};
use crate::selector::Selector;
use crate::world::World;
use crate::{Cell, Edit, EngineBuilder, Error, LayerId, Map, MapId, MapVersion, Path, Profile};

/// Holds maps and their layers, and answers batches of requests on them.
///
/// All its layers share one GPU memory budget and one pool of threads.
#[derive(Debug)]
pub struct Engine {
    pub(crate) id: EngineId,
    pub(crate) world: World,
    pub(crate) graphs: HashMap<GraphId, LiveGraph>,
    pub(crate) cpu: Cpu,
    pub(crate) selector: Selector,
    pub(crate) query_buffers: QueryBuffers,
    pub(crate) graph_sorting: Sorting,
}

impl Engine {
    /// An engine that chooses its own backend, within 256 MiB of GPU memory.
    ///
    /// # Errors
    /// If its threads cannot be started.
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// An engine with settings of your own.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    pub(crate) fn start(settings: &EngineBuilder) -> Result<Self, Error> {
        Ok(Self {
            id: EngineId::unique(),
            world: World::default(),
            graphs: HashMap::new(),
            cpu: Cpu::new(settings.threads).map_err(|error| Error::Threads(error.to_string()))?,
            selector: Selector::new(settings)?,
            query_buffers: QueryBuffers::default(),
            graph_sorting: Sorting::default(),
        })
    }

    /// What last went wrong on the GPU and made the CPU take over, if anything has.
    pub fn gpu_fault(&self) -> Option<&Error> {
        self.selector.last_fault()
    }

    /// Takes a map, which any number of layers can then share.
    pub fn add_map(&mut self, map: Map) -> MapId {
        self.world.add_map(map)
    }

    /// The map that `id` names.
    ///
    /// # Errors
    /// If this engine has no such map.
    pub fn map(&self, id: MapId) -> Result<&Map, Error> {
        self.world.map(id).map(|(map, _)| map)
    }

    /// The version that a map is at now.
    ///
    /// # Errors
    /// If this engine has no such map.
    pub fn map_version(&self, id: MapId) -> Result<MapVersion, Error> {
        self.world.map(id).map(|&(_, version)| version)
    }

    /// Changes a map and all its layers, around the edits only, and returns its new version.
    ///
    /// Fields stay as they were until they are [repaired](Self::repair_field).
    ///
    /// # Errors
    /// If this engine has no such map, or an edit names a cell off it. Nothing is then changed.
    pub fn edit_map(&mut self, id: MapId, edits: &[Edit]) -> Result<MapVersion, Error> {
        self.world.edit(id, edits, |id, changed| {
            if let Some(gpu) = self.selector.open_gpu() {
                gpu.note_edit(id, changed);
            }
        })
    }

    /// The indices of those of `paths` that the layer's unit can no longer follow, given that it
    /// could at `version`. A path that has only become dearer is not broken.
    ///
    /// Only the lines near an edit are walked, so this is cheap enough for every frame.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn broken_paths<'a>(
        &self,
        layer: LayerId,
        version: MapVersion,
        paths: impl IntoIterator<Item = Path<'a>>,
    ) -> Result<Vec<usize>, Error> {
        let live = self.world.live(layer)?;
        let damage = Damage::new(&live.layer, &live.changes_since(version));
        Ok(paths
            .into_iter()
            .enumerate()
            .filter(|&(_, path)| damage.breaks(path))
            .map(|(ix, _)| ix)
            .collect())
    }

    /// Removes a map and all its layers, and hands the map back.
    ///
    /// # Errors
    /// If this engine has no such map.
    pub fn remove_map(&mut self, id: MapId) -> Result<Map, Error> {
        let (map, layers) = self.world.remove_map(id)?;
        if let Some(gpu) = self.selector.open_gpu() {
            layers.into_iter().for_each(|layer| gpu.forget(layer));
        }
        Ok(map)
    }

    /// Compiles `map` for one kind of unit.
    ///
    /// # Errors
    /// If this engine has no such map.
    pub fn add_layer(&mut self, map: MapId, profile: Profile) -> Result<LayerId, Error> {
        self.world.add_layer(map, profile)
    }

    /// Frees a layer, on the GPU too.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn remove_layer(&mut self, id: LayerId) -> Result<(), Error> {
        self.world.remove_layer(id)?;
        if let Some(gpu) = self.selector.open_gpu() {
            gpu.forget(id);
        }
        Ok(())
    }

    /// Whether the layer's unit can stand on `cell`.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn fits(&self, layer: LayerId, cell: impl Into<Cell>) -> Result<bool, Error> {
        let layer = self.world.layer(layer)?;
        Ok(layer.extent().point(cell.into()).is_some_and(|point| layer.fits(point)))
    }

    /// The cell nearest to `cell` where the layer's unit fits, or `None` if it fits nowhere.
    ///
    /// Nearness is straight-line distance, and of equally near cells the first in reading order
    /// wins. `cell` may be off the map.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn nearest_fit(
        &self,
        layer: LayerId,
        cell: impl Into<Cell>,
    ) -> Result<Option<Cell>, Error> {
        Ok(self.world.layer(layer)?.nearest_fit(cell.into()))
    }
}
