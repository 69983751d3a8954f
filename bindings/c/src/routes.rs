//! Requests on graphs, and their answers as flat arrays.

use std::mem::MaybeUninit;

use pathwave::{Cost, GraphRequest, ModelError, Route, Routes, Submission};

use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::graph::PathwaveGraph;
use crate::pointers::{array, free, give, required, settings};
use crate::requests::PathwaveOptions;
use crate::ticket::{PathwaveTicket, Source};

/// Asks for the cheapest route between two nodes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveGraphRequest {
    /// Where it begins.
    pub start: u32,
    /// Where it ends.
    pub goal: u32,
}

/// Like `PathwavePaths`, on a graph. It lasts until `pathwave_routes_free`.
#[repr(C)]
pub struct PathwaveRoutes {
    /// For the library.
    storage: Box<PathwaveRouteStorage>,
    /// The length of the next three arrays.
    pub n_routes: usize,
    /// A `PathwaveStatus` for each.
    pub statuses: *const u8,
    /// The sum of the weights, or `UINT32_MAX` without a route.
    pub costs: *const u32,
    /// False where `max_points` has cut a route short.
    pub is_whole: *const bool,
    /// `n_routes + 1` of them: route `i` has the nodes from `offsets[i]` to before `offsets[i + 1]`.
    pub offsets: *const usize,
    /// Of each route all, from the start to the goal.
    pub nodes: *const u32,
}

/// What the pointers of a `PathwaveRoutes` lead into.
pub struct PathwaveRouteStorage {
    statuses: Vec<u8>,
    costs: Vec<u32>,
    is_whole: Vec<bool>,
    offsets: Vec<usize>,
    nodes: Vec<u32>,
}

impl PathwaveRoutes {
    fn new(routes: &Routes) -> Self {
        let (mut offsets, mut nodes) = (vec![0], Vec::new());
        for route in routes.iter() {
            nodes.extend(route.nodes().iter().map(|node| node.0));
            offsets.push(nodes.len());
        }
        let storage = Box::new(PathwaveRouteStorage {
            statuses: routes.iter().map(|it| it.status().code()).collect(),
            costs: routes.iter().map(|it| it.cost().map_or(u32::MAX, |cost| cost.0)).collect(),
            is_whole: routes.iter().map(Route::is_whole).collect(),
            offsets,
            nodes,
        });
        Self {
            n_routes: storage.statuses.len(),
            statuses: storage.statuses.as_ptr(),
            costs: storage.costs.as_ptr(),
            is_whole: storage.is_whole.as_ptr(),
            offsets: storage.offsets.as_ptr(),
            nodes: storage.nodes.as_ptr(),
            storage,
        }
    }
}

/// # Safety
/// As for [`array`] and [`settings`].
unsafe fn read(
    requests: *const PathwaveGraphRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
) -> Result<(Vec<GraphRequest>, PathwaveOptions)> {
    // SAFETY: The caller promises this.
    let (requests, options) =
        unsafe { (array(requests, n_requests, "requests")?, settings(options, "options")?) };
    if options.partial || options.escape || options.within != 0.0 || options.snap != 0.0 {
        return Err(invalid("partial, escape, within and snap do not work on graphs"));
    }
    let limit = match options.cost_limit {
        0.0 => None,
        0.0.. => Some(Cost(options.cost_limit as u32)),
        _ => return Err(ModelError::Negative("a cost limit").into()),
    };
    let convert =
        |it: &PathwaveGraphRequest| GraphRequest::new(it.start, it.goal).with_cost_limit(limit);
    Ok((requests.iter().map(convert).collect(), options))
}

/// Like `pathwave_prepare`, for a graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_graph_prepare(
    graph: Option<&PathwaveGraph>,
    options: *const PathwaveOptions,
) -> PathwaveResult {
    guard(|| {
        let graph = &required(graph, "graph")?.shared;
        // SAFETY: The header asks this of every struct of settings.
        let (id, options) = (graph.id, unsafe { settings(options, "options") }?.for_engine()?);
        graph.engine.call(move |engine| engine.prepare_graph(id, options))
    })
}

/// Like `pathwave_find_paths`, on a graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_graph_find_routes(
    graph: Option<&PathwaveGraph>,
    requests: *const PathwaveGraphRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
    out: Option<&mut MaybeUninit<*mut PathwaveRoutes>>,
) -> PathwaveResult {
    give(out, || {
        let graph = &required(graph, "graph")?.shared;
        // SAFETY: The header asks this of every array and every struct of settings.
        let (requests, given) = unsafe { read(requests, n_requests, options) }?;
        let (id, options, mut routes) = (graph.id, given.for_engine()?, Routes::new());
        let routes = graph.engine.call(move |engine| {
            engine.solve_graph_into(id, &requests, options, &mut routes).map(|_| routes)
        })?;
        Ok(PathwaveRoutes::new(&routes))
    })
}

/// Like `pathwave_submit`, on a graph. It does not block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_graph_submit(
    graph: Option<&PathwaveGraph>,
    requests: *const PathwaveGraphRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
    out: Option<&mut MaybeUninit<*mut PathwaveTicket>>,
) -> PathwaveResult {
    give(out, || {
        let graph = required(graph, "graph")?.shared.clone();
        // SAFETY: The header asks this of every array and every struct of settings.
        let (requests, options) = unsafe { read(requests, n_requests, options) }?;
        let submission = Submission::on_graph(graph.id, requests);
        PathwaveTicket::new(submission, n_requests, Source::Graph(graph), options)
    })
}

/// Like `pathwave_ticket_poll`, for a ticket of a graph. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_graph_ticket_poll(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwaveRoutes>>,
) -> PathwaveResult {
    give(out, || Ok(PathwaveRoutes::new(required(ticket, "ticket")?.of_graph()?.poll()?.routes())))
}

/// Like `pathwave_ticket_finish`, for a ticket of a graph.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_graph_ticket_finish(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwaveRoutes>>,
) -> PathwaveResult {
    give(out, || {
        Ok(PathwaveRoutes::new(required(ticket, "ticket")?.of_graph()?.finish()?.routes()))
    })
}

/// This ends all its arrays too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_routes_free(routes: Option<Box<PathwaveRoutes>>) {
    free(routes);
}
