//! The abstraction that [`Algorithm::Hpa`](crate::Algorithm::Hpa) searches.

use pathwave_cpu::Hierarchy;
use pathwave_model::Cell;
use pathwave_model::hpa::{ClusterSize, Lattice};

use super::engine::Engine;
use crate::runtime::gpu::{block_on, on_gpu};
use crate::runtime::{Concurrency, Side};
use crate::solvers::hpa;
use crate::types::{LayerId, Result, Settings};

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
    pub fn store_routes(&mut self, layer: LayerId, size: ClusterSize) -> Result<bool> {
        block_on(self.store_routes_async(layer, size))
    }

    /// The [`async`](crate#async) form of [`store_routes`](Self::store_routes).
    pub async fn store_routes_async(&mut self, layer: LayerId, size: ClusterSize) -> Result<bool> {
        let (live, settings) =
            (self.world.layer(layer)?, Settings { cluster_size: size, ..Settings::default() });
        live.space.check_no_links("HPA*")?;
        if self.runtime.side_for_building().await? == Side::Gpu
            && let (_, Some(mut cx)) = self.runtime.contexts(live, settings, Concurrency::Alone)
        {
            match on_gpu!(hpa::gpu::store_all(&mut cx).await?) {
                Ok(fit) => return Ok(fit),
                Err(error) => self.runtime.recover(error).await?,
            }
        }
        hpa::on_cpu(&mut self.runtime.on_cpu(live, settings), None).await
    }

    /// The abstract graph of a layer. It is worked out on the CPU, and equals the GPU's.
    ///
    /// # Errors
    /// If this engine has no such layer, or its host budget is too small.
    pub fn abstract_graph(&mut self, layer: LayerId, size: ClusterSize) -> Result<AbstractGraph> {
        let (live, settings) =
            (self.world.layer(layer)?, Settings { cluster_size: size, ..Settings::default() });
        let mut cx = self.runtime.on_cpu(live, settings);
        let (layer, hierarchy) = (cx.space(), block_on(cx.index::<Hierarchy>())?);
        hierarchy.build_clusters(cx.backend, layer);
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
