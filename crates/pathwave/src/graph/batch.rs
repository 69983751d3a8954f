//! A batch on a graph: a tree for each goal that many share, and a search for every other query.

use std::ops::Range;

use pathwave_model::graph::{GraphQuery, GraphSearch, GraphTriage};
use pathwave_model::{PathsWriter, bound_for};

use crate::{
    Algorithm, Cost, Engine, Error, Graph, GraphId, GraphRequest, NodeId, Options, Report, Status,
    routing,
};

/// A tree takes about as long as this many guided searches.
const QUERIES_PER_TREE: usize = 12;
/// Up to this size, a tree is the better mapping whichever algorithm was named.
const SMALL_GRAPH: u32 = 4096;
/// The costs that are held at once for trees.
const MAX_TREE_COSTS: usize = 1 << 24;

/// The queries of a batch. It is kept, because fresh memory takes longer than the sorting.
#[derive(Debug, Default)]
pub(crate) struct Sorting {
    /// In the order of their answers.
    queries: Vec<GraphQuery>,
    /// For each query, its place in `crowds`.
    crowd_ixs: Vec<u32>,
    crowds: Vec<Crowd>,
    /// The requests with several goals, and where the answers for those wait.
    choices: Vec<(usize, Range<usize>)>,
}

/// The queries to one goal.
#[derive(Clone, Copy, Debug)]
struct Crowd {
    goal: NodeId,
    size: usize,
}

impl Sorting {
    fn sort(
        &mut self,
        graph: &Graph,
        requests: &[GraphRequest],
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
    ) {
        let Self { queries, crowd_ixs, crowds, choices } = self;
        queries.clear();
        crowd_ixs.clear();
        crowds.clear();
        choices.clear();
        // For each goal, the number of crowds just after its own began.
        let mut crowd_ends = vec![0_u32; graph.n_nodes() as usize];
        let (mut triage, mut request_ixs, mut chosen_among) =
            (GraphTriage::default(), 0.., Vec::new());
        for pass in requests.chunks(options.pass_length.map_or(usize::MAX, usize::from)) {
            let n_earlier = crowds.len();
            for (request, request_ix) in pass.iter().zip(&mut request_ixs) {
                let Ok(GraphSearch { goals, bound, .. }) = triage.examine(graph, request) else {
                    continue;
                };
                if goals.len() > 1 {
                    choices
                        .push((request_ix, writer.n_requests()..writer.n_requests() + goals.len()));
                }
                for &goal in goals {
                    let end = &mut crowd_ends[goal.ix()];
                    if *end as usize <= n_earlier {
                        crowds.push(Crowd { goal, size: 0 });
                        *end = crowds.len() as u32;
                    }
                    let query = |ix| GraphQuery {
                        start: request.start(),
                        goal,
                        bound: bound.0,
                        request_ix: ix as u32,
                    };
                    if goals.len() > 1 {
                        chosen_among.push((query(writer.add_request()), *end - 1));
                    } else {
                        queries.push(query(request_ix));
                        crowd_ixs.push(*end - 1);
                    }
                    crowds[*end as usize - 1].size += 1;
                }
            }
        }
        queries.extend(chosen_among.iter().map(|&(query, _)| query));
        crowd_ixs.extend(chosen_among.iter().map(|&(_, crowd_ix)| crowd_ix));
    }

    /// The queries whose crowds are smaller than `least_crowd`.
    fn loners(&self, least_crowd: usize) -> Vec<GraphQuery> {
        let n_loners =
            self.crowds.iter().map(|crowd| crowd.size).filter(|&size| size < least_crowd).sum();
        let is_lonely =
            |&(_, &crowd_ix): &(_, &u32)| self.crowds[crowd_ix as usize].size < least_crowd;
        self.queries
            .iter()
            .zip(&self.crowd_ixs)
            .filter(is_lonely)
            .take(n_loners)
            .map(|(&query, _)| query)
            .collect()
    }
}

/// Whether a small graph has so many agents that each node may as well have its tree.
fn repays_every_tree(graph: &Graph, requests: &[GraphRequest], options: &Options<'_>) -> bool {
    (1..=SMALL_GRAPH).contains(&graph.n_nodes())
        && requests.len() >= 2 * QUERIES_PER_TREE * graph.n_nodes() as usize
        && options.pass_of(requests.len() - 1) == 0
        && requests.iter().all(|request| request.goals().len() == 1)
}

impl Engine {
    pub(super) fn run_graph_batch(
        &mut self,
        id: GraphId,
        requests: &[GraphRequest],
        options: &Options<'_>,
        mut writer: PathsWriter<'_>,
    ) -> Result<Report, Error> {
        let live = self.graphs.get(&id).ok_or(Error::UnknownGraph(id))?;
        live.guidance(options, false)?;
        let with_faults = self.selector.watch_faults();
        let (reports, n_found) = if repays_every_tree(&live.graph, requests, options) {
            self.follow_every_tree(id, requests, &mut writer)?
        } else {
            self.answer_by_crowds(id, requests, options, &mut writer)?
        };
        let mut triage = GraphTriage::default();
        for (request_ix, request) in
            requests.iter().enumerate().take_while(|_| n_found < requests.len())
        {
            if writer.answer_to(request_ix).0.cost().is_none() {
                let search = triage.examine(&self.graphs[&id].graph, request);
                writer
                    .refuse(request_ix, search.map_or_else(|status| status, |it| it.beyond_bound));
            }
        }
        writer.truncate(requests.len());
        options.report_progress(requests.len());
        Ok(with_faults(&self.selector, Report::of_parts(reports, self.cpu.n_threads())))
    }

    /// Needs no sorting, which one thread would take longer for than all take for the rest.
    fn follow_every_tree(
        &mut self,
        id: GraphId,
        requests: &[GraphRequest],
        writer: &mut PathsWriter<'_>,
    ) -> Result<(Vec<Report>, usize), Error> {
        let (graph, cpu) = (&self.graphs[&id].graph, &self.cpu);
        let nodes: Vec<_> = graph.nodes().collect();
        let (rows, report) =
            super::table::cost_rows((&mut self.selector, cpu), (id, graph), &nodes, &nodes)?;
        let trees = cpu.grow_trees(graph, &nodes, rows);
        let query_at = |ix: usize| {
            let (start, goal) = (requests[ix].start(), requests[ix].goals()[0]);
            let (Cost(bound), _) = bound_for(requests[ix].cost_limit());
            (
                GraphQuery { start, goal, bound, request_ix: ix as u32 },
                trees.get(goal.ix()).filter(|_| start.ix() < nodes.len()),
            )
        };
        Ok((vec![report], cpu.follow_trees(requests.len(), query_at, writer)))
    }

    /// Returns at most the number of requests that have a route.
    fn answer_by_crowds(
        &mut self,
        id: GraphId,
        requests: &[GraphRequest],
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
    ) -> Result<(Vec<Report>, usize), Error> {
        let graph = &self.graphs[&id].graph;
        self.graph_sorting.sort(graph, requests, options, writer);
        let least_crowd = match options.algorithm {
            Algorithm::Field => 1,
            Algorithm::Auto => QUERIES_PER_TREE,
            _ if graph.n_nodes() <= SMALL_GRAPH => QUERIES_PER_TREE,
            _ => usize::MAX,
        };
        let (mut reports, n_by_trees) = self.follow_trees(id, least_crowd, writer)?;
        let n_found = if self.graph_sorting.choices.is_empty() { n_by_trees } else { 0 };
        reports.extend(self.search_graph(
            id,
            &self.graph_sorting.loners(least_crowd),
            options,
            writer,
        )?);

        for (request_ix, answers) in self.graph_sorting.choices.drain(..) {
            let routes = answers.map(|ix| writer.answer_to(ix));
            let ranked =
                routes.filter_map(|(path, nodes)| Some((path.cost()?, nodes.len(), nodes)));
            if let Some((cost, nodes)) = ranked.min().map(|(cost, _, nodes)| (cost, nodes.to_vec()))
            {
                writer.answer(request_ix, Status::Found, cost, &nodes);
            }
        }
        Ok((reports, n_found))
    }

    /// Answers the crowds of at least `least_crowd`, a few at a time if the graph is large, and
    /// counts the routes found.
    fn follow_trees(
        &mut self,
        id: GraphId,
        least_crowd: usize,
        writer: &mut PathsWriter<'_>,
    ) -> Result<(Vec<Report>, usize), Error> {
        let Self {
            graphs,
            cpu,
            selector,
            graph_sorting: Sorting { queries, crowd_ixs, crowds, .. },
            ..
        } = self;
        let graph = &graphs[&id].graph;
        let large: Vec<_> =
            (0..crowds.len()).filter(|&ix| crowds[ix].size >= least_crowd).collect();
        let nodes: Vec<_> = graph.nodes().take_while(|_| !large.is_empty()).collect();
        let mut n_found = 0;
        let follow = |some: &[usize]| {
            let goals: Vec<_> = some.iter().map(|&ix| crowds[ix].goal).collect();
            let (rows, report) =
                super::table::cost_rows((selector, cpu), (id, graph), &goals, &nodes)?;
            let (trees, mut tree_of) =
                (cpu.grow_trees(graph, &goals, rows), vec![None; crowds.len()]);
            some.iter().zip(&trees).for_each(|(&ix, tree)| tree_of[ix] = Some(tree));
            n_found += cpu.follow_trees(
                queries.len(),
                |ix| (queries[ix], tree_of[crowd_ixs[ix] as usize]),
                writer,
            );
            Ok(report)
        };
        let parts = large.chunks((MAX_TREE_COSTS / nodes.len().max(1)).max(1));
        Ok((parts.map(follow).collect::<Result<_, Error>>()?, n_found))
    }

    fn search_graph(
        &mut self,
        id: GraphId,
        queries: &[GraphQuery],
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
    ) -> Result<Option<Report>, Error> {
        let Self { graphs, cpu, selector, .. } = self;
        let Some(live) = graphs.get_mut(&id).filter(|_| !queries.is_empty()) else {
            return Ok(None);
        };
        let n_threads = cpu.n_threads();
        live.n_searches += queries.len();
        let guidance =
            live.guidance(options, routing::landmarks_repay_on_graph(live.n_searches, n_threads))?;
        let guided = live.with_guide(guidance, cpu);
        let n_requests = writer.n_requests();
        let progress = |n_done: usize| options.report_progress(n_done.min(n_requests));
        let on_gpu = selector.try_gpu(
            || routing::gpu_saving_on_graph(guided, queries.len(), n_threads),
            |gpu| {
                cpu.install(|| {
                    gpu.reporting(|gpu| gpu.search_graph(id, guided, queries, writer, &progress))
                })
            },
        )?;
        Ok(on_gpu.or_else(|| {
            Some(Report::on_cpu(
                n_threads,
                cpu.search_graph(guided, queries, writer, progress).expansions,
            ))
        }))
    }
}
