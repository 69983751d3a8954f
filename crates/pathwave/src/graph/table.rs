//! Costs from many nodes to many.

use pathwave_cpu::Cpu;
use pathwave_model::ModelError;
use pathwave_model::graph::Guide;

use crate::selector::Selector;
use crate::{Cost, Engine, Error, Graph, GraphId, NodeId, Report, routing};

/// Turning a graph round takes about as long as this many trees.
const TREES_PER_REVERSAL: usize = 16;

/// The cheapest cost from each of some starts to each of some goals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CostTable {
    /// For each goal, the cost from each start.
    columns: Vec<Vec<u32>>,
}

impl CostTable {
    /// The cost from the start to the goal at these indices. `None` if there is no route, it costs
    /// more than [`Cost::MAX`], or an index is out of range.
    pub fn get(&self, start_ix: usize, goal_ix: usize) -> Option<Cost> {
        Some(Cost(*self.columns.get(goal_ix)?.get(start_ix)?)).filter(|&cost| cost <= Cost::MAX)
    }
}

impl Engine {
    /// The cost from each of `starts` to each of `goals`, by one search for each of whichever are fewer.
    ///
    /// # Errors
    /// If the graph has no such node, and otherwise as for [`solve_graph`](Self::solve_graph).
    pub fn cost_table(
        &mut self,
        id: GraphId,
        starts: &[NodeId],
        goals: &[NodeId],
    ) -> Result<CostTable, Error> {
        let graph = &self.graphs.get(&id).ok_or(Error::UnknownGraph(id))?.graph;
        let n_nodes = graph.n_nodes();
        if let Some(&NodeId(node)) = starts.iter().chain(goals).find(|node| node.0 >= n_nodes) {
            return Err(ModelError::UnknownNode { node, n_nodes }.into());
        }
        if goals.len() <= starts.len() + TREES_PER_REVERSAL {
            let (columns, _) =
                cost_rows((&mut self.selector, &self.cpu), (id, graph), goals, starts)?;
            return Ok(CostTable { columns });
        }
        let reversed = self.add_graph(graph.reversed());
        let turned = self.cost_table(reversed, goals, starts);
        self.remove_graph(reversed)?;
        let rows = turned?.columns;
        Ok(CostTable {
            columns: (0..goals.len()).map(|ix| rows.iter().map(|row| row[ix]).collect()).collect(),
        })
    }
}

/// For each of `goals`, the cost to it from each of `probes`, or `u32::MAX`.
pub(super) fn cost_rows(
    (selector, cpu): (&mut Selector, &Cpu),
    (id, graph): (GraphId, &Graph),
    goals: &[NodeId],
    probes: &[NodeId],
) -> Result<(Vec<Vec<u32>>, Report), Error> {
    let mut rows = Vec::new();
    let on_gpu = selector.try_gpu(
        || routing::gpu_saving_on_graph((graph, Guide::Blind), 2 * goals.len(), cpu.n_threads()),
        |gpu| {
            cpu.install(|| {
                gpu.reporting(|gpu| gpu.cost_rows(id, graph, goals, probes).map(|made| rows = made))
            })
        },
    )?;
    Ok(match on_gpu {
        Some(report) => (rows, report),
        None => (cpu.cost_rows(graph, goals, probes), Report::on_cpu(cpu.n_threads(), 0)),
    })
}
