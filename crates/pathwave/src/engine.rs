use std::time::Duration;

use pathwave_cpu::Cpu;
use pathwave_model::{Guidance, jumps};

use crate::by_trips::TripBuffers;
use crate::ids::EngineId;
use crate::method::Method;
use crate::selector::Selector;
use crate::world::World;
use crate::{
    Algorithm, Cell, Edit, EngineBuilder, Error, LayerId, Map, MapId, MapVersion, Options, Paths,
    Profile, Report, Request,
};

/// Holds maps and their layers, and answers batches of requests on them.
///
/// All its layers share one GPU memory budget and one pool of threads.
#[derive(Debug)]
pub struct Engine {
    pub(crate) id: EngineId,
    pub(crate) world: World,
    pub(crate) cpu: Cpu,
    pub(crate) selector: Selector,
    pub(crate) trip_buffers: TripBuffers,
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
            cpu: Cpu::new(settings.threads).map_err(|error| Error::Threads(error.to_string()))?,
            selector: Selector::new(settings.backend, settings.gpu_memory)?,
            trip_buffers: TripBuffers::default(),
        })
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
        self.world.edit(id, edits, |id, layer, changed| {
            if let Some(gpu) = self.selector.open_gpu() {
                gpu.refresh(id, layer, changed);
            }
        })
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

    /// Gets `layer` ready for batches with `options` now, for instance behind a loading screen: opens
    /// the GPU, copies the layer to it, and builds what the algorithm needs.
    ///
    /// Otherwise that happens in the first batch that needs it.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn prepare<'a>(
        &mut self,
        layer: LayerId,
        options: impl Into<Options<'a>>,
    ) -> Result<(), Error> {
        let method = self.method_for(layer, &options.into())?.unwrap_or(Method::A_STAR);
        let live = self.world.live_mut(layer)?;
        let on_gpu = self
            .selector
            .try_gpu(|| Duration::MAX, |gpu| gpu.prepare(layer, &live.layer, method))?;
        match method {
            _ if on_gpu.is_some() => {}
            Method::Search(guidance) => _ = live.with_guide(guidance, &self.cpu),
            Method::Jumps => _ = live.with_jumps(),
            Method::Hierarchy(size) => {
                let (layer, hierarchy) = live.with_hierarchy(size);
                self.cpu.build_clusters(layer, hierarchy);
            }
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

    /// Answers each of `requests`, in order, with a status and the path that goes with it.
    ///
    /// # Errors
    /// If this engine has no such layer. With [`Backend::Gpu`](crate::Backend::Gpu), also if the
    /// memory budget is too small for one search, or the GPU fails. The automatic backend then
    /// logs a warning and uses the CPU.
    pub fn solve(&mut self, layer: LayerId, requests: &[Request]) -> Result<Paths, Error> {
        let mut paths = Paths::new();
        self.solve_into(layer, requests, Options::default(), &mut paths)?;
        Ok(paths)
    }

    /// Like [`solve`](Self::solve), but takes options, reuses the memory of `paths`, and reports
    /// on the work.
    ///
    /// ```
    /// # use pathwave::*;
    /// # let mut engine = Engine::new()?;
    /// # let map = engine.add_map(Map::from_fn(8, 8, |_| Terrain::OPEN)?);
    /// # let layer = engine.add_layer(map, Profile::default())?;
    /// let mut paths = Paths::new();
    /// let requests = [Request::new((0, 0), (7, 0)), Request::new((0, 0), (8, 0))];
    /// let report = engine.solve_into(layer, &requests, Algorithm::Dijkstra, &mut paths)?;
    /// println!("{} expansions on {}", report.expansions, report.device);
    ///
    /// let statuses: Vec<Status> = paths.iter().map(|path| path.status()).collect();
    /// assert_eq!(statuses, [Status::Found, Status::OutOfBounds]);
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`solve`](Self::solve). `paths` is then left empty.
    pub fn solve_into<'a>(
        &mut self,
        layer: LayerId,
        requests: &[Request],
        options: impl Into<Options<'a>>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let options = options.into();
        let report = self.method_for(layer, &options).and_then(|method| match method {
            Some(method) => self.solve_by(method, layer, requests, &options, paths),
            None => self.solve_by_fields(layer, requests, &options, paths),
        });
        report.inspect_err(|_| *paths = Paths::new())
    }

    pub(crate) fn solve_by(
        &mut self,
        method: Method,
        layer: LayerId,
        requests: &[Request],
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        match method {
            Method::Search(guidance) => {
                self.selector.open_gpu().into_iter().for_each(|gpu| gpu.release_slots());
                self.search(layer, requests, guidance, options, paths)
            }
            Method::Jumps | Method::Hierarchy(_) => {
                self.solve_by_trips(method, layer, requests, options, paths)
            }
        }
    }

    /// The method that `options` name, or `None` if they name fields.
    fn method_for(&self, layer: LayerId, options: &Options<'_>) -> Result<Option<Method>, Error> {
        Ok(Some(match options.algorithm {
            Algorithm::Auto | Algorithm::AStar => Method::A_STAR,
            Algorithm::Dijkstra => Method::Search(Guidance::Blind),
            Algorithm::Landmarks => Method::LANDMARKS,
            Algorithm::Jps => jumps::check(self.world.layer(layer)?).map(|()| Method::Jumps)?,
            Algorithm::Hpa => Method::Hierarchy(options.cluster_size),
            Algorithm::Field | Algorithm::Diffusion => return Ok(None),
        }))
    }
}
