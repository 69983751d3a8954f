//! The abstraction that [`Algorithm::Hpa`](crate::Algorithm::Hpa) searches.

use std::time::Duration;

use pathwave_model::hpa::Lattice;

use crate::{Cell, ClusterSize, Engine, Error, LayerId};

/// The clusters and entrances of a layer, for drawing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AbstractGraph {
    /// Clusters meet on the columns and rows that are multiples of this.
    pub pitch: u32,
    /// The cells where a path may pass from one cluster to another, in reading order.
    pub entrances: Vec<Cell>,
    /// From one entrance of a cluster to another. Those that could as well go by a third are left out.
    pub arcs: Vec<(Cell, Cell)>,
}

impl Engine {
    /// Stores the routes between all pairs of a layer's entrances, so that HPA* needs no search,
    /// and returns whether there was room for them. An edit drops them.
    ///
    /// Without this, the routes to a goal are stored once enough requests have asked for them.
    /// What is stored never changes an answer.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn store_routes(&mut self, layer: LayerId, size: ClusterSize) -> Result<bool, Error> {
        let live = self.world.live_mut(layer)?;
        let on_gpu = self
            .selector
            .try_gpu(|| Duration::MAX, |gpu| gpu.store_routes(layer, &live.layer, size))?;
        Ok(on_gpu.unwrap_or_else(|| self.cpu.store_routes(live.with_hierarchy(size))))
    }

    /// The abstract graph of a layer. It is worked out on the CPU, and equals the GPU's.
    ///
    /// # Errors
    /// If this engine has no such layer.
    pub fn abstract_graph(
        &mut self,
        layer: LayerId,
        size: ClusterSize,
    ) -> Result<AbstractGraph, Error> {
        let (layer, hierarchy) = self.world.live_mut(layer)?.with_hierarchy(size);
        self.cpu.build_clusters(layer, hierarchy);
        Ok(AbstractGraph {
            pitch: Lattice::new(layer.extent(), size).pitch,
            entrances: hierarchy.entrances().into_iter().map(|point| point.cell()).collect(),
            arcs: hierarchy
                .arcs(layer)
                .into_iter()
                .map(|[from, to]| (from.cell(), to.cell()))
                .collect(),
        })
    }
}
