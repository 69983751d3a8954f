use std::time::Duration;

use pathwave_cpu::Cpu;
use pathwave_model::{Guidance, PathsWriter};

use crate::by_hierarchy::TripBuffers;
use crate::ids::EngineId;
use crate::selector::Selector;
use crate::world::World;
use crate::{
    Algorithm, Cell, Edit, EngineBuilder, Error, LayerId, Map, MapId, MapVersion, Options, Paths,
    Profile, Report, Request, routing,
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
        let (options, compiled) = (options.into(), self.world.layer(layer)?);
        if options.algorithm == Algorithm::Hpa {
            return self.prepare_hierarchy(layer, options.cluster_size);
        }
        self.selector.try_gpu(|| Duration::MAX, |gpu| gpu.prepare(layer, compiled)).map(drop)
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
        let report = match options.algorithm {
            Algorithm::Auto | Algorithm::AStar => {
                self.search(layer, requests, Guidance::Distance, &options, paths)
            }
            Algorithm::Dijkstra => self.search(layer, requests, Guidance::Blind, &options, paths),
            Algorithm::Hpa => self.solve_by_hierarchy(layer, requests, &options, paths),
            Algorithm::Field | Algorithm::Diffusion => {
                self.solve_by_fields(layer, requests, &options, paths)
            }
        };
        report.inspect_err(|_| *paths = Paths::new())
    }

    /// Replaces the answers to the requests at `request_ixs`, if there are any, with those of A*.
    pub(crate) fn answer_exactly(
        &mut self,
        layer: LayerId,
        requests: &[Request],
        request_ixs: &[usize],
        paths: &mut Paths,
    ) -> Result<Option<Report>, Error> {
        if request_ixs.is_empty() {
            return Ok(None);
        }
        let again: Vec<_> = request_ixs.iter().map(|&ix| requests[ix].clone()).collect();
        let mut exact = Paths::new();
        let report =
            self.search(layer, &again, Guidance::Distance, &Options::default(), &mut exact)?;
        PathsWriter::resume(paths).scatter(request_ixs.iter().copied(), &exact);
        Ok(Some(report))
    }

    fn search(
        &mut self,
        id: LayerId,
        requests: &[Request],
        guidance: Guidance,
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<Report, Error> {
        let layer = self.world.layer(id)?;
        let n_threads = self.cpu.n_threads();
        let on_gpu = self.selector.try_gpu(
            || routing::gpu_saving(layer, requests, guidance, n_threads),
            |gpu| gpu.reporting(|gpu| gpu.solve(id, layer, requests, guidance, options, paths)),
        )?;
        Ok(on_gpu.unwrap_or_else(|| {
            let batch = pathwave_cpu::Batch { layer, requests, guidance };
            let stats =
                self.cpu.solve(&batch, paths, |n_answered| options.report_progress(n_answered));
            Report::on_cpu(n_threads, stats.expansions)
        }))
    }
}
