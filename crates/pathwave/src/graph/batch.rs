//! A batch on a graph: a tree for each goal that many share, and a search for every other trip.

use std::ops::Range;

use pathwave_model::PathsWriter;
use pathwave_model::graph::{Errand, GraphTriage, GraphTrip};

use crate::{
    Algorithm, Engine, Error, Graph, GraphId, GraphRequest, NodeId, Options, Report, Status,
    routing,
};

/// A tree takes about as long as this many guided searches.
const TRIPS_PER_TREE: usize = 12;
/// Up to this size, a tree is the better mapping whichever algorithm was named.
const SMALL_GRAPH: u32 = 4096;
/// The costs that are held at once for trees.
const MAX_TREE_COSTS: usize = 1 << 25;

/// The trips of a batch, sorted by their goals.
#[derive(Debug, Default)]
struct Sorting {
    crowds: Vec<Vec<GraphTrip>>,
    /// The requests with several goals, and where the answers for those wait.
    choices: Vec<(usize, Range<usize>)>,
    /// The status of each request with trips, if none finds a route within its bound.
    fallbacks: Vec<(u32, Status)>,
}

impl Sorting {
    /// Also answers the requests that have no route.
    fn new(
        graph: &Graph,
        requests: &[GraphRequest],
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
    ) -> Self {
        let (mut sorting, mut triage) = (Self::default(), GraphTriage::default());
        // For each goal, the number of crowds just after its own began.
        let mut crowd_ends = vec![0_u32; graph.n_nodes() as usize];
        let pass_length = options.pass_length.map_or(usize::MAX, usize::from);
        let mut request_ixs = 0..;
        for pass in requests.chunks(pass_length) {
            let n_earlier = sorting.crowds.len();
            for (request, request_ix) in pass.iter().zip(&mut request_ixs) {
                let Errand { goals, bound, beyond_bound } = match triage.examine(graph, request) {
                    Ok(errand) => errand,
                    Err(status) => {
                        writer.refuse(request_ix, status);
                        continue;
                    }
                };
                sorting.fallbacks.push((request_ix as u32, beyond_bound));
                if goals.len() > 1 {
                    sorting
                        .choices
                        .push((request_ix, writer.n_requests()..writer.n_requests() + goals.len()));
                }
                for &goal in goals {
                    let end = &mut crowd_ends[goal.ix()];
                    if *end as usize <= n_earlier {
                        sorting.crowds.push(Vec::new());
                        *end = sorting.crowds.len() as u32;
                    }
                    let request_ix =
                        if goals.len() > 1 { writer.add_request() } else { request_ix } as u32;
                    sorting.crowds[*end as usize - 1].push(GraphTrip {
                        start: request.start(),
                        goal,
                        bound: bound.0,
                        request_ix,
                    });
                }
            }
        }
        sorting
    }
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
        let Sorting { crowds, choices, fallbacks } =
            Sorting::new(&live.graph, requests, options, &mut writer);
        let least_crowd = match options.algorithm {
            Algorithm::Field => 1,
            Algorithm::Auto => TRIPS_PER_TREE,
            _ if live.graph.n_nodes() <= SMALL_GRAPH => TRIPS_PER_TREE,
            _ => usize::MAX,
        };
        let (crowds, loners): (Vec<_>, Vec<_>) =
            crowds.into_iter().partition(|crowd| crowd.len() >= least_crowd);
        let mut reports = self.follow_trees(id, &crowds, &mut writer)?;
        reports.extend(self.search_graph(id, &loners.concat(), options, &mut writer)?);

        for (request_ix, answers) in choices {
            let routes = answers.map(|ix| writer.answer_to(ix));
            let ranked =
                routes.filter_map(|(path, nodes)| Some((path.cost()?, nodes.len(), nodes)));
            if let Some((cost, nodes)) = ranked.min().map(|(cost, _, nodes)| (cost, nodes.to_vec()))
            {
                writer.answer(request_ix, Status::Found, cost, &nodes);
            }
        }
        for (request_ix, status) in fallbacks {
            if writer.answer_to(request_ix as usize).0.cost().is_none() {
                writer.refuse(request_ix as usize, status);
            }
        }
        writer.truncate(requests.len());
        options.report_progress(requests.len());
        Ok(Report::of_parts(reports, self.cpu.n_threads()))
    }

    fn follow_trees(
        &mut self,
        id: GraphId,
        crowds: &[Vec<GraphTrip>],
        writer: &mut PathsWriter<'_>,
    ) -> Result<Vec<Report>, Error> {
        let Self { graphs, cpu, selector, .. } = self;
        let graph = &graphs[&id].graph;
        let nodes: Vec<_> = graph.nodes().take_while(|_| !crowds.is_empty()).collect();
        let follow = |crowds: &[Vec<GraphTrip>]| {
            let goals: Vec<NodeId> = crowds.iter().map(|crowd| crowd[0].goal).collect();
            let (rows, report) =
                super::table::cost_rows((selector, cpu), (id, graph), &goals, &nodes)?;
            cpu.follow_trees(graph, crowds, &rows, writer);
            Ok(report)
        };
        crowds.chunks((MAX_TREE_COSTS / nodes.len().max(1)).max(1)).map(follow).collect()
    }

    fn search_graph(
        &mut self,
        id: GraphId,
        trips: &[GraphTrip],
        options: &Options<'_>,
        writer: &mut PathsWriter<'_>,
    ) -> Result<Option<Report>, Error> {
        let Self { graphs, cpu, selector, .. } = self;
        let Some(live) = graphs.get_mut(&id).filter(|_| !trips.is_empty()) else { return Ok(None) };
        let n_threads = cpu.n_threads();
        live.n_searches += trips.len();
        let guidance =
            live.guidance(options, routing::landmarks_repay_on_graph(live.n_searches, n_threads))?;
        let guided = live.with_guide(guidance, cpu);
        let n_requests = writer.n_requests();
        let progress = |n_done: usize| options.report_progress(n_done.min(n_requests));
        let on_gpu = selector.try_gpu(
            || routing::gpu_saving_on_graph(guided, trips.len(), n_threads),
            |gpu| {
                cpu.install(|| {
                    gpu.reporting(|gpu| gpu.search_graph(id, guided, trips, writer, &progress))
                })
            },
        )?;
        Ok(on_gpu.or_else(|| {
            Some(Report::on_cpu(
                n_threads,
                cpu.search_graph(guided, trips, writer, progress).expansions,
            ))
        }))
    }
}
