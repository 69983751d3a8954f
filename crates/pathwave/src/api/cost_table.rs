//! Costs from many nodes to many.

use pathwave_model::graph::{Graph, NodeId};
use pathwave_model::{Cost, ModelError};

use super::engine::Engine;
use crate::runtime::gpu::{Gpu, block_on, on_gpu};
use crate::runtime::{Live, Runtime, Work};
use crate::solvers::COST_ROWS;
use crate::types::{GraphId, Result, SpaceId};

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
    ) -> Result<CostTable> {
        block_on(self.cost_table_async(id, starts, goals))
    }

    /// The [`async`](crate#async) form of [`cost_table`](Self::cost_table).
    pub async fn cost_table_async(
        &mut self,
        id: GraphId,
        starts: &[NodeId],
        goals: &[NodeId],
    ) -> Result<CostTable> {
        let live = self.world.graph(id)?;
        let n_nodes = live.space.n_nodes();
        if let Some(&NodeId(node)) = starts.iter().chain(goals).find(|node| node.0 >= n_nodes) {
            return Err(ModelError::UnknownNode { node, n_nodes }.into());
        }
        if goals.len() <= starts.len() + TREES_PER_REVERSAL {
            return Ok(CostTable {
                columns: cost_rows(&mut self.runtime, live, goals, starts).await?,
            });
        }
        let reversed = Live::new(SpaceId::unique(), live.space.reversed(), 0);
        let rows = cost_rows(&mut self.runtime, &reversed, starts, goals).await;
        self.runtime.forget(reversed.id);
        let rows = rows?;
        let column = |ix: usize| rows.iter().map(|row| row[ix]).collect();
        Ok(CostTable { columns: (0..goals.len()).map(column).collect() })
    }
}

/// For each of `goals`, the cost to it from each of `probes`, or `u32::MAX`.
async fn cost_rows(
    runtime: &mut Runtime<Gpu>,
    live: &Live<Graph>,
    goals: &[NodeId],
    probes: &[NodeId],
) -> Result<Vec<Vec<u32>>> {
    let (goals, work) =
        (Vec::from_iter(goals.chunks(1)), Work::of(goals.len(), live.space.n_nodes().into()));
    let on_gpu = on_gpu!(|cx| cx
        .index::<pathwave_core::ResidentGraph>()
        .await?
        .cost_rows(cx.backend, &goals, probes)
        .await?);
    let on_cpu = |cpu: &_| pathwave_cpu::graph::cost_rows(cpu, &live.space, &goals, probes);
    runtime.either(live, (&COST_ROWS, work), false, on_gpu, on_cpu).await
}
