//! Roadmap graphs.

mod batch;
mod table;

use std::time::Duration;

use pathwave_cpu::Cpu;
use pathwave_model::Guidance;
use pathwave_model::graph::Guide;
use pathwave_model::landmarks::{LandmarkCosts, Scale};

use crate::{Algorithm, Engine, Error, Graph, GraphId, GraphRequest, Options, Report, Routes};
pub(crate) use batch::Sorting;
pub use table::CostTable;

/// On a smaller graph, a search is over before landmarks could save it much.
const MIN_NODES_FOR_LANDMARKS: u32 = 512;

#[derive(Debug)]
pub(crate) struct LiveGraph {
    graph: Graph,
    landmarks: Option<(Scale, Vec<LandmarkCosts>)>,
    /// The searches so far, which tell when landmarks would have repaid their making.
    n_searches: usize,
}

impl LiveGraph {
    fn with_guide(&mut self, guidance: Guidance, cpu: &mut Cpu) -> (&Graph, Guide<'_>) {
        let Self { graph, landmarks, .. } = self;
        let guide = match guidance {
            Guidance::Blind => Guide::Blind,
            Guidance::Distance => graph.positions().map_or(Guide::Blind, Guide::Positions),
            Guidance::Landmarks => {
                let (scale, marks) = landmarks.get_or_insert_with(|| cpu.graph_landmarks(graph));
                Guide::Landmarks(*scale, marks)
            }
        };
        (graph, guide)
    }

    /// What `options` ask for, given whether landmarks `would_repay` their making.
    fn guidance(&self, options: &Options<'_>, would_repay: bool) -> Result<Guidance, Error> {
        let has_use_for_landmarks = self.landmarks.is_some()
            || would_repay && self.graph.n_nodes() >= MIN_NODES_FOR_LANDMARKS;
        match options.algorithm {
            _ if options.is_smoothed => Err(Error::NeedsGrid("smoothing")),
            Algorithm::Auto if has_use_for_landmarks => Ok(Guidance::Landmarks),
            Algorithm::Auto | Algorithm::AStar => Ok(Guidance::Distance),
            Algorithm::Dijkstra | Algorithm::Field => Ok(Guidance::Blind),
            Algorithm::Landmarks => Ok(Guidance::Landmarks),
            Algorithm::Jps => Err(Error::NeedsGrid("jump point search")),
            Algorithm::Hpa => Err(Error::NeedsGrid("HPA*")),
            Algorithm::Diffusion => Err(Error::NeedsGrid("diffusion")),
        }
    }
}

impl Engine {
    /// Takes a graph.
    pub fn add_graph(&mut self, graph: Graph) -> GraphId {
        let id = GraphId::unique();
        self.graphs.insert(id, LiveGraph { graph, landmarks: None, n_searches: 0 });
        id
    }

    /// Frees a graph, on the GPU too, and hands it back.
    ///
    /// # Errors
    /// If this engine has no such graph.
    pub fn remove_graph(&mut self, id: GraphId) -> Result<Graph, Error> {
        self.selector.open_gpu().into_iter().for_each(|gpu| gpu.forget_graph(id));
        self.graphs.remove(&id).map(|live| live.graph).ok_or(Error::UnknownGraph(id))
    }

    /// Like [`prepare`](Self::prepare), for a graph.
    ///
    /// # Errors
    /// As for [`solve_graph_into`](Self::solve_graph_into).
    pub fn prepare_graph<'a>(
        &mut self,
        id: GraphId,
        options: impl Into<Options<'a>>,
    ) -> Result<(), Error> {
        let live = self.graphs.get_mut(&id).ok_or(Error::UnknownGraph(id))?;
        let (graph, _) = live.with_guide(live.guidance(&options.into(), true)?, &mut self.cpu);
        self.selector.try_gpu(|| Duration::MAX, |gpu| gpu.prepare_graph(id, graph)).map(drop)
    }

    /// Answers each of `requests` with the cheapest route. Of equal ones it is that with the fewest
    /// arcs, and then that which always goes on to the lowest node.
    ///
    /// ```
    /// use pathwave::{Cost, Engine, Graph, GraphRequest, NodeId};
    ///
    /// let mut engine = Engine::new()?;
    /// let roads = engine.add_graph(Graph::new(3, [(0, 1, Cost(4)), (1, 2, Cost(5)), (0, 2, Cost(12))])?);
    /// let routes = engine.solve_graph(roads, &[GraphRequest::new(0, 2)])?;
    /// assert_eq!(routes.get(0).unwrap().nodes(), [0, 1, 2].map(NodeId));
    /// # Ok::<(), pathwave::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this engine has no such graph, and otherwise as for [`solve`](Self::solve).
    pub fn solve_graph(&mut self, id: GraphId, requests: &[GraphRequest]) -> Result<Routes, Error> {
        let mut routes = Routes::new();
        self.solve_graph_into(id, requests, Options::default(), &mut routes)?;
        Ok(routes)
    }

    /// Like [`solve_graph`](Self::solve_graph), but takes options, reuses the memory of `routes`, and
    /// reports on the work. [`Algorithm::Field`] grows one tree for each goal.
    ///
    /// # Errors
    /// Also if the options [need a grid](Error::NeedsGrid). `routes` is then left empty.
    pub fn solve_graph_into<'a>(
        &mut self,
        id: GraphId,
        requests: &[GraphRequest],
        options: impl Into<Options<'a>>,
        routes: &mut Routes,
    ) -> Result<Report, Error> {
        let report =
            self.run_graph_batch(id, requests, &options.into(), routes.start(requests.len()));
        report.inspect_err(|_| *routes = Routes::new())
    }
}
