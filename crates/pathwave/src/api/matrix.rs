//! Costs from many places to many: from labels, by a request for each pair, or by a whole search for each
//! place on one side.

use bytemuck::Zeroable;
use pathwave_cpu::{Cpu, field};
use pathwave_model::graph::{Graph, GraphRequest, NodeId};
use pathwave_model::mesh::{MeshPaths, MeshPoint, MeshRequest};
use pathwave_model::{
    Cell, Cost, FieldPlan, FieldSample, FieldSpec, Goals, Layer, ModelError, Paths, Point, Query,
    Request, Space, UNREACHED, yield_now,
};

use super::engine::Engine;
use crate::runtime::gpu::{Gpu, block_on, on_gpu};
use crate::runtime::{Live, Method, Role, Runtime, Sample, Table, Work, spread};
use crate::solvers::labels::{Kind, Labels};
use crate::solvers::{self, COST_ROWS, ON_GRAPHS, settings_on_graphs, table_for};
use crate::types::{Algorithm, GraphId, LayerId, MeshId, Options, Result, Settings, SpaceId};

/// Turning a graph round takes about as long as this many trees.
const TREES_PER_REVERSAL: usize = 16;
/// Labels give about this many costs in the time of a whole route.
const COSTS_PER_ROUTE: f64 = 8.0;
const REQUESTS_PER_BATCH: usize = 1 << 18;
/// Each thread searches about this many nodes before the caller may cancel.
const NODES_PER_POLL: u32 = 1 << 21;

/// The cheapest cost from each of some starts to each of some goals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CostTable {
    /// For each goal, the cost from each start.
    columns: Vec<Vec<u32>>,
}

impl CostTable {
    /// The cost from the start to the goal at these indices. `None` if there is no path, it costs
    /// more than [`Cost::MAX`], or an index is out of range.
    pub fn get(&self, start_ix: usize, goal_ix: usize) -> Option<Cost> {
        Some(Cost(*self.columns.get(goal_ix)?.get(start_ix)?)).filter(|&cost| cost <= Cost::MAX)
    }

    /// From the cost to each of `n_goals` for each start.
    fn from_rows(rows: &[Vec<u32>], n_goals: usize) -> Self {
        let column = |ix: usize| rows.iter().map(|row| row[ix]).collect();
        Self { columns: (0..n_goals).map(column).collect() }
    }
}

impl Engine {
    /// The cost from each of `starts` to each of `goals`, as [`solve_into`](Self::solve_into) gives it
    /// with `options`. A cell that is off the map, or where the unit does not fit, has no costs.
    ///
    /// [`Algorithm::Auto`] reads labels, searches for each pair, or makes a field for each start or
    /// for each goal, whichever is fastest. Progress is not reported.
    ///
    /// ```
    /// # use pathwave::*;
    /// # let mut engine = Engine::new()?;
    /// # let map = engine.add_map(Map::from_fn(8, 8, |_| Terrain::OPEN)?);
    /// # let layer = engine.add_layer(map, Profile::default())?;
    /// let (robots, task) = ([Cell::new(0, 0), Cell::new(6, 6)], Cell::new(7, 5));
    /// let costs = engine.cost_matrix(layer, &robots, &[task], Algorithm::Auto)?;
    /// assert!(costs.get(1, 0) < costs.get(0, 0));
    /// let path = engine.solve(layer, &[Request::new(robots[1], task)])?;
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn cost_matrix<'a>(
        &mut self,
        layer: LayerId,
        starts: &[Cell],
        goals: &[Cell],
        options: impl Into<Options<'a>>,
    ) -> Result<CostTable> {
        block_on(self.cost_matrix_async(layer, starts, goals, options))
    }

    /// The [`async`](crate#async) form of [`cost_matrix`](Self::cost_matrix).
    pub async fn cost_matrix_async<'a>(
        &mut self,
        layer: LayerId,
        starts: &[Cell],
        goals: &[Cell],
        options: impl Into<Options<'a>>,
    ) -> Result<CostTable> {
        let options = options.into();
        if options.settings.is_smoothed {
            return self.smoothed_costs(layer, starts, goals, options).await;
        }
        let (live, runtime) = (self.world.layer(layer)?, &mut self.runtime);
        let (layer, settings) = (&*live.space, options.settings);
        let (table, mut algorithm) = (table_for(layer, settings)?, settings.algorithm);
        let typical = some_pairs(layer, starts, goals);
        if algorithm == Algorithm::Auto && !typical.is_empty() {
            let no_sets = Goals::default();
            let mut sample = Sample::new(&typical, &no_sets, Role::Search);
            sample.n_queries = starts.len() as f64 * goals.len() as f64;
            let fields = (
                solvers::fields_on(layer),
                Work::of(starts.len().min(goals.len()), solvers::field::cells(layer)),
            );
            match runtime.faster_than(table, live, settings, &sample, fields).await {
                Some(fastest) => algorithm = fastest,
                None => match from_fields(runtime, live, starts, goals).await {
                    // A search needs less room than a field.
                    Err(error) if error.is_lack_of_room() => {}
                    outcome => return outcome,
                },
            }
        }
        if algorithm == Algorithm::Labels && !layer.has_links() {
            let place = |cell| layer.standing(cell);
            if let Some(table) =
                from_labels(runtime, live, settings, [starts, goals], place).await?
            {
                return Ok(table);
            }
        }
        from_requests(runtime, table, live, options, [starts, goals], Request::new).await
    }

    /// Each of these takes a whole path.
    async fn smoothed_costs(
        &mut self,
        layer: LayerId,
        starts: &[Cell],
        goals: &[Cell],
        options: Options<'_>,
    ) -> Result<CostTable> {
        let (mut columns, mut paths) = (Vec::new(), Paths::new());
        for &goal in goals {
            let requests = Vec::from_iter(starts.iter().map(|&start| Request::new(start, goal)));
            self.solve_into_async(layer, &requests, options.without_progress(), &mut paths).await?;
            columns
                .push(paths.iter().map(|path| path.cost().map_or(UNREACHED, |it| it.0)).collect());
        }
        Ok(CostTable { columns })
    }

    /// The cost from each of `starts` to each of `goals`. It is read from
    /// [labels](Algorithm::Labels) if they are there or repay their build, and otherwise takes one search
    /// for each of whichever are fewer.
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
        self.graph_cost_matrix_async(id, starts, goals, Algorithm::Auto).await
    }

    /// Like [`cost_table`](Self::cost_table), but takes options. A named algorithm other than labels
    /// answers a request for each pair.
    ///
    /// # Errors
    /// As for `cost_table`.
    pub fn graph_cost_matrix<'a>(
        &mut self,
        id: GraphId,
        starts: &[NodeId],
        goals: &[NodeId],
        options: impl Into<Options<'a>>,
    ) -> Result<CostTable> {
        block_on(self.graph_cost_matrix_async(id, starts, goals, options))
    }

    /// The [`async`](crate#async) form of [`graph_cost_matrix`](Self::graph_cost_matrix).
    pub async fn graph_cost_matrix_async<'a>(
        &mut self,
        id: GraphId,
        starts: &[NodeId],
        goals: &[NodeId],
        options: impl Into<Options<'a>>,
    ) -> Result<CostTable> {
        let (live, runtime, options) = (self.world.graph(id)?, &mut self.runtime, options.into());
        let (n_nodes, ends) = (live.space.n_nodes(), [starts, goals]);
        if let Some(&NodeId(node)) = starts.iter().chain(goals).find(|node| node.0 >= n_nodes) {
            return Err(ModelError::UnknownNode { node, n_nodes }.into());
        }
        if let Some(node) = starts.iter().chain(goals).find(|&&it| live.space.is_removed(it)) {
            return Err(ModelError::RemovedNode(node.0).into());
        }
        let settings = settings_on_graphs(options.settings)?;
        let place = |node: NodeId| Some(bytemuck::cast(node));
        let by_labels = Options::from(Algorithm::Labels).first_turns(0);
        let (typical, no_sets) = ([Query::zeroed()], Goals::default());
        let mut sample = Sample::new(&typical, &no_sets, Role::Search);
        sample.n_queries = starts.len() as f64 * goals.len() as f64 / COSTS_PER_ROUTE;
        let trees = (&COST_ROWS, Work::of(starts.len().min(goals.len()), n_nodes.into()));
        let is_auto = settings.algorithm == Algorithm::Auto;
        let takes_trees = is_auto
            && (starts.is_empty()
                || runtime
                    .faster_than(ON_GRAPHS, live, by_labels.settings, &sample, trees)
                    .await
                    .is_none());
        if !takes_trees {
            let options = if is_auto { by_labels } else { options };
            if options.settings.algorithm == Algorithm::Labels
                && let Some(table) = from_labels(runtime, live, settings, ends, place).await?
            {
                return Ok(table);
            }
            match from_requests(runtime, ON_GRAPHS, live, options, ends, GraphRequest::new).await {
                Err(error) if is_auto && error.is_lack_of_room() => {}
                outcome => return outcome,
            }
        }
        if goals.len() <= starts.len() + TREES_PER_REVERSAL {
            return Ok(CostTable { columns: cost_rows(runtime, live, goals, starts).await? });
        }
        let reversed = Live::new(SpaceId::unique(), live.space.reversed(), 0);
        let rows = cost_rows(runtime, &reversed, starts, goals).await;
        runtime.forget(reversed.id);
        Ok(CostTable::from_rows(&rows?, goals.len()))
    }

    /// The length of the shortest path from each of `starts` to each of `goals`, start by start. It is
    /// infinite where there is none. Each takes a request.
    ///
    /// # Errors
    /// As for [`solve_mesh_into`](Self::solve_mesh_into).
    pub fn length_matrix<'a>(
        &mut self,
        id: MeshId,
        starts: &[MeshPoint],
        goals: &[MeshPoint],
        options: impl Into<Options<'a>>,
    ) -> Result<Vec<f64>> {
        block_on(self.length_matrix_async(id, starts, goals, options))
    }

    /// The [`async`](crate#async) form of [`length_matrix`](Self::length_matrix).
    pub async fn length_matrix_async<'a>(
        &mut self,
        id: MeshId,
        starts: &[MeshPoint],
        goals: &[MeshPoint],
        options: impl Into<Options<'a>>,
    ) -> Result<Vec<f64>> {
        let options = options.into().first_turns(0).without_progress();
        let (mut lengths, mut paths) = (Vec::new(), MeshPaths::new());
        self.solve_mesh_into_async(id, &[], options, &mut paths).await?;
        for starts in starts.chunks(REQUESTS_PER_BATCH.div_ceil(goals.len().max(1))) {
            let mut requests = Vec::new();
            for &start in starts {
                requests.extend(goals.iter().map(|&goal| MeshRequest::new(start, goal)));
            }
            self.solve_mesh_into_async(id, &requests, options, &mut paths).await?;
            lengths.extend(paths.iter().map(|path| path.length().unwrap_or(f64::INFINITY)));
        }
        Ok(lengths)
    }
}

/// From the CPU's labels, which give a whole table faster than the GPU's give a cost for each pair.
/// `None` if they may not be used, or do not fit.
async fn from_labels<S: Kind, End: Copy>(
    runtime: &mut Runtime<Gpu>,
    live: &Live<S>,
    settings: Settings,
    ends: [&[End]; 2],
    place: impl Fn(End) -> Option<Point>,
) -> Result<Option<CostTable>>
where
    Labels: Method<S>,
{
    Labels.check(&live.space)?;
    if !runtime.may_use_cpu() {
        return Ok(None);
    }
    runtime.catch_up(live);
    let mut cx = runtime.on_cpu(live, settings);
    let labels = match cx.index::<pathwave_cpu::Labels<S::Tie>>().await {
        Err(error) if error.is_lack_of_room() => return Ok(None),
        outcome => outcome?,
    };
    let [starts, goals] = ends.map(|ends| Vec::from_iter(ends.iter().map(|&end| place(end))));
    cx.offload(move |cpu, _| Some(CostTable { columns: labels.costs(cpu, &starts, &goals) })).await
}

async fn from_requests<S: Space, End: Copy>(
    runtime: &mut Runtime<Gpu>,
    solvers: Table<S, Gpu>,
    live: &Live<S>,
    options: Options<'_>,
    [starts, goals]: [&[End]; 2],
    request: impl Fn(End, End) -> S::Request,
) -> Result<CostTable> {
    let options = options.first_turns(0).without_progress();
    let (mut columns, mut requests, mut paths) = (Vec::new(), Vec::new(), Paths::new());
    for goals in goals.chunks(REQUESTS_PER_BATCH.div_ceil(starts.len().max(1))) {
        requests.clear();
        for &goal in goals {
            requests.extend(starts.iter().map(|&start| request(start, goal)));
        }
        runtime.solve(solvers, live, &requests, options, &mut paths).await?;
        let mut costs = paths.iter().map(|path| path.cost().map_or(UNREACHED, |cost| cost.0));
        columns.extend(goals.iter().map(|_| costs.by_ref().take(starts.len()).collect()));
    }
    Ok(CostTable { columns })
}

/// Queries that show how far apart the ends are.
fn some_pairs(layer: &Layer, starts: &[Cell], goals: &[Cell]) -> Vec<Query> {
    let [starts, goals] = [starts, goals]
        .map(|cells| Vec::from_iter(spread(cells).filter_map(|&cell| layer.extent().point(cell))));
    let pairs = starts.iter().flat_map(|&start| goals.iter().map(move |&goal| (start, goal)));
    pairs.map(|(start, goal)| Query { start, goal, bound: Cost::MAX.0, request_ix: 0 }).collect()
}

/// From a field for each start or for each goal, whichever are fewer. Only a few exist at a time.
async fn from_fields(
    runtime: &mut Runtime<Gpu>,
    live: &Live<Layer>,
    starts: &[Cell],
    goals: &[Cell],
) -> Result<CostTable> {
    let (layer, is_outward) = (&*live.space, starts.len() < goals.len());
    let (seeds, probes) = if is_outward { (starts, goals) } else { (goals, starts) };
    let plan = |&seed: &Cell| {
        let spec = FieldSpec::to_any(layer.extent().point(seed).map(|_| seed));
        FieldPlan::new(layer, &if is_outward { spec.outward() } else { spec })
    };
    let plans = seeds.iter().map(plan).collect::<Result<Vec<_>, _>>()?;
    let cost = |sample: FieldSample| sample.cost.map_or(UNREACHED, |cost| cost.0);
    let on_gpu = on_gpu!(|cx| {
        use pathwave_core::ResidentField;
        let (resident, mut columns) = (cx.index().await?, Vec::new());
        while let left @ [_, ..] = &plans[columns.len()..] {
            let some = &left[..ResidentField::n_at_once(cx.backend, layer, left)];
            if layer.has_links() {
                for field in solvers::field::gpu::on_host(cx, &resident, some).await? {
                    columns.push(probes.iter().map(|&cell| cost(field.sample(cell))).collect());
                }
                continue;
            }
            for field in ResidentField::build(cx.backend, layer, &resident, some).await? {
                columns
                    .push(field.sample(cx.backend, probes).await?.into_iter().map(cost).collect());
            }
        }
        columns
    });
    let on_cpu = async |cpu: &Cpu| {
        let mut columns = Vec::new();
        for some in plans.chunks(cpu.threads.count()) {
            for field in field::build(cpu, layer, some) {
                columns.push(probes.iter().map(|&cell| cost(field.sample(cell))).collect());
            }
            yield_now().await;
        }
        columns
    };
    let work = (solvers::fields_on(layer), Work::of(seeds.len(), solvers::field::cells(layer)));
    let lines: Vec<_> = runtime.either(live, work, false, on_gpu, on_cpu).await?;
    Ok(if is_outward {
        CostTable::from_rows(&lines, goals.len())
    } else {
        CostTable { columns: lines }
    })
}

/// For each of `goals`, the cost to it from each of `probes`, or `UNREACHED`.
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
    let on_cpu = async |cpu: &Cpu| {
        let n_each = NODES_PER_POLL.div_ceil(live.space.n_nodes().max(1)) as usize;
        let mut rows = Vec::new();
        for some in goals.chunks(n_each * cpu.threads.count()) {
            rows.extend(pathwave_cpu::graph::cost_rows(cpu, &live.space, some, probes));
            yield_now().await;
        }
        rows
    };
    runtime.either(live, (&COST_ROWS, work), false, on_gpu, on_cpu).await
}
