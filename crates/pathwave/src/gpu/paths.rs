//! Searches on the GPU. Each builds the table that it needs, unless that is there.

use pathwave_core::{Batch, Gpu, GpuError, ResidentJumps, Routing};
use pathwave_model::hpa::Lattice;
use pathwave_model::{Ground, Guidance, Layer, PathsWriter, Query, Segment};

use super::GpuBackend;
use super::residents::{Need, Resident};
use crate::method::Method;
use crate::{ClusterSize, Error, LayerId, Options, Paths, Request};

impl GpuBackend {
    /// Copies `layer` to the GPU, and builds the table for `method`.
    pub fn prepare(&mut self, id: LayerId, layer: &Layer, method: Method) -> Result<(), Error> {
        match method {
            Method::Hierarchy(size) => self.with_hierarchy(id, layer, size, |_, _| Ok(())),
            Method::Jumps => self.with_jumps(id, layer, |_, _| Ok(())),
            Method::Search(Guidance::Landmarks) => {
                self.with_room_for(id, layer, Need::Search, |gpu, resident| {
                    resident.add_landmarks(gpu, layer)
                })
            }
            Method::Search(_) => self.with_room_for(id, layer, Need::Search, |_, _| Ok(())),
        }?;
        self.gpu.wait_until_idle().map_err(super::convert)
    }

    /// Whether `method` would find its table built.
    pub fn is_prepared(&self, id: LayerId, method: Method) -> bool {
        self.residents.get(&id).is_some_and(|resident| match method {
            Method::Hierarchy(_) => resident.hierarchy.is_some(),
            Method::Jumps => resident.jumps.is_some(),
            Method::Search(guidance) => {
                guidance != Guidance::Landmarks || resident.landmarks.is_some()
            }
        })
    }

    /// Whether the table of `method` would leave room for its searches.
    pub fn has_room_for(&self, layer: &Layer, method: Method) -> bool {
        match method {
            Method::LANDMARKS => self.gpu.has_room_for_landmarks(layer),
            Method::Jumps => self.gpu.has_room_for_jumps(layer.extent()),
            _ => true,
        }
    }

    pub fn solve(
        &mut self,
        id: LayerId,
        layer: &Layer,
        requests: &[Request],
        guidance: Guidance,
        options: &Options<'_>,
        paths: &mut Paths,
    ) -> Result<(), Error> {
        let mut may_use_landmarks = guidance == Guidance::Landmarks;
        self.with_room_for(id, layer, Need::Search, |gpu, resident| {
            // If a search finds no room beside the landmarks, the next try goes without.
            if std::mem::take(&mut may_use_landmarks) {
                resident.add_landmarks(gpu, layer)?;
            }
            let landmarks = resident.landmarks.as_ref().filter(|_| guidance == Guidance::Landmarks);
            let batch = Batch { layer, resident: &resident.layer, requests, guidance, landmarks };
            gpu.solve(&batch, paths, |n_answered| options.report_progress(n_answered)).map(drop)
        })
    }

    pub fn jump(
        &mut self,
        id: LayerId,
        layer: &Layer,
        queries: &[Query],
        writer: &mut PathsWriter<'_>,
        progress: &dyn Fn(usize),
    ) -> Result<(), Error> {
        self.with_jumps(id, layer, |gpu, jumps| gpu.jump((layer, jumps), queries, writer, progress))
    }

    pub fn store_routes(
        &mut self,
        id: LayerId,
        layer: &Layer,
        size: ClusterSize,
    ) -> Result<bool, Error> {
        self.with_hierarchy(id, layer, size, Gpu::store_routes)
    }

    pub fn route(
        &mut self,
        id: LayerId,
        layer: &Layer,
        queries: &[Query],
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
        progress: &dyn Fn(usize),
    ) -> Result<(), Error> {
        self.with_hierarchy(id, layer, options.cluster_size, |gpu, routing| {
            if options.pass_length.is_none() {
                gpu.store_popular_routes(routing, queries)?;
            }
            gpu.route(routing, queries, options.refinement, writer, progress)
        })
    }

    pub fn look(
        &mut self,
        id: LayerId,
        layer: &Layer,
        segments: &[Segment],
    ) -> Result<Vec<Option<Ground>>, Error> {
        self.with_room_for(id, layer, Need::Bytes(Gpu::BYTES_FOR_SIGHT), |gpu, resident| {
            gpu.look((layer, &resident.layer), segments)
        })
    }

    fn with_jumps<T>(
        &mut self,
        id: LayerId,
        layer: &Layer,
        mut work: impl FnMut(&mut Gpu, &mut ResidentJumps) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        let need = Need::Bytes(Gpu::bytes_for_jumps(layer.extent()));
        self.with_room_for(id, layer, need, |gpu, resident| {
            let jumps = match &mut resident.jumps {
                Some(built) => built,
                none => none.insert(gpu.build_jumps(layer, &resident.layer)?),
            };
            work(gpu, jumps)
        })
    }

    fn with_hierarchy<T>(
        &mut self,
        id: LayerId,
        layer: &Layer,
        size: ClusterSize,
        mut work: impl FnMut(&mut Gpu, &mut Routing<'_>) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        self.with_room_for(
            id,
            layer,
            Need::Hierarchy(size),
            |gpu, Resident { layer: resident, hierarchy, .. }| {
                hierarchy.take_if(|built| built.lattice() != Lattice::new(layer.extent(), size));
                let hierarchy = match hierarchy {
                    Some(built) => built,
                    None => hierarchy.insert(gpu.build_hierarchy(layer, resident, size)?),
                };
                work(gpu, &mut Routing { layer, resident, hierarchy })
            },
        )
    }
}

impl Resident {
    /// Without the room for landmarks, the searches are plain A*, and find the same paths.
    fn add_landmarks(&mut self, gpu: &mut Gpu, layer: &Layer) -> Result<(), GpuError> {
        if self.landmarks.is_none() && gpu.has_room_for_landmarks(layer) {
            self.landmarks = Some(gpu.build_landmarks(layer, &self.layer)?);
        } else if self.landmarks.is_none() {
            log::info!("searching without landmarks: the GPU budget has no room for them");
        }
        Ok(())
    }
}
