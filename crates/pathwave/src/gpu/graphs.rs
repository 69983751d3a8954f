//! Searches on graphs on the GPU.

use std::collections::hash_map::Entry;

use pathwave_core::{Gpu, GpuError, ResidentGraph};
use pathwave_model::PathsWriter;
use pathwave_model::graph::{GraphQuery, Guide};

use super::{GpuBackend, convert};
use crate::{Error, Graph, GraphId, NodeId};

impl GpuBackend {
    pub fn prepare_graph(&mut self, id: GraphId, graph: &Graph) -> Result<(), Error> {
        self.with_graph(id, graph, |gpu, _| gpu.wait_until_idle())
    }

    pub fn forget_graph(&mut self, id: GraphId) {
        self.graphs.remove(&id);
    }

    pub fn search_graph(
        &mut self,
        id: GraphId,
        (graph, guide): (&Graph, Guide<'_>),
        queries: &[GraphQuery],
        writer: &mut PathsWriter<'_>,
        progress: &dyn Fn(usize),
    ) -> Result<(), Error> {
        self.with_graph(id, graph, |gpu, resident| {
            gpu.search_graph((resident, guide), queries, writer, progress)
        })
    }

    pub fn cost_rows(
        &mut self,
        id: GraphId,
        graph: &Graph,
        goals: &[NodeId],
        probes: &[NodeId],
    ) -> Result<Vec<Vec<u32>>, Error> {
        self.with_graph(id, graph, |gpu, resident| gpu.cost_rows(resident, goals, probes))
    }

    /// Runs `work` with `graph` on the GPU. If the budget is too small, all else makes way.
    fn with_graph<T>(
        &mut self,
        id: GraphId,
        graph: &Graph,
        mut work: impl FnMut(&mut Gpu, &mut ResidentGraph) -> Result<T, GpuError>,
    ) -> Result<T, Error> {
        loop {
            let resident = match self.graphs.entry(id) {
                Entry::Occupied(entry) => Ok(entry.into_mut()),
                Entry::Vacant(entry) => self.gpu.upload_graph(graph).map(|it| entry.insert(it)),
            };
            let result = resident.and_then(|resident| work(&mut self.gpu, resident));
            let is_short = matches!(result, Err(GpuError::BudgetTooSmall { .. }));
            if !is_short
                || self.residents.drain().count()
                    + self.graphs.extract_if(|&other, _| other != id).count()
                    == 0
            {
                return result.map_err(convert);
            }
        }
    }
}
