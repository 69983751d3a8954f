//! Roadmap graphs.

use std::sync::Arc;

use bytemuck::Zeroable;
use pathwave_model::Query;
use pathwave_model::graph::{Graph, GraphEdit, GraphRequest, Routes};

use super::engine::Engine;
use crate::runtime::Live;
use crate::runtime::gpu::block_on;
use crate::solvers::{ON_GRAPHS, settings_on_graphs};
use crate::types::{Error, GraphId, MapVersion, Options, Report, Result, SpaceId};

impl Engine {
    /// Takes a graph.
    pub fn add_graph(&mut self, graph: Graph) -> GraphId {
        let id = GraphId(SpaceId::unique());
        self.world.graphs.insert(id, Live::new(id.0, graph, 0));
        id
    }

    /// The graph that `id` names, as it is now.
    ///
    /// # Errors
    /// If this engine has no such graph.
    pub fn graph(&self, id: GraphId) -> Result<&Graph> {
        Ok(&self.world.graph(id)?.space)
    }

    /// The version that a graph is at now.
    ///
    /// # Errors
    /// If this engine has no such graph.
    pub fn graph_version(&self, id: GraphId) -> Result<MapVersion> {
        self.world.graph_version(id)
    }

    /// Changes a graph, and returns its new version. Its labels are repaired when they are next used, and
    /// its landmarks are kept while no arc is new or cheaper.
    ///
    /// # Errors
    /// If this engine has no such graph, or as for [`Graph::edit`]. Nothing is then changed.
    pub fn edit_graph(&mut self, id: GraphId, edits: &[GraphEdit]) -> Result<MapVersion> {
        let live = self.world.graphs.get_mut(&id).ok_or(Error::UnknownGraph(id))?;
        let edits = live.space.check(edits)?;
        live.edit(|graph| Vec::from_iter(Some(graph.apply(edits)).filter(|it| it.n_arcs > 0)));
        self.runtime.catch_up(live);
        self.world.graph_version(id)
    }

    /// Frees a graph, on the GPU too, and hands it back.
    ///
    /// # Errors
    /// If this engine has no such graph.
    pub fn remove_graph(&mut self, id: GraphId) -> Result<Graph> {
        let live = self.world.graphs.remove(&id).ok_or(Error::UnknownGraph(id))?;
        self.runtime.forget(id.0);
        Ok(Arc::unwrap_or_clone(live.space))
    }

    /// Like [`prepare`](Self::prepare), for a graph.
    ///
    /// # Errors
    /// As for [`solve_graph_into`](Self::solve_graph_into).
    pub fn prepare_graph<'a>(
        &mut self,
        id: GraphId,
        options: impl Into<Options<'a>>,
    ) -> Result<()> {
        block_on(self.prepare_graph_async(id, options))
    }

    /// The [`async`](crate#async) form of [`prepare_graph`](Self::prepare_graph).
    pub async fn prepare_graph_async<'a>(
        &mut self,
        id: GraphId,
        options: impl Into<Options<'a>>,
    ) -> Result<()> {
        let (live, settings) =
            (self.world.graph(id)?, settings_on_graphs(options.into().settings)?);
        self.runtime.prepare(ON_GRAPHS, live, settings, Query::zeroed()).await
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
    pub fn solve_graph(&mut self, id: GraphId, requests: &[GraphRequest]) -> Result<Routes> {
        block_on(self.solve_graph_async(id, requests))
    }

    /// The [`async`](crate#async) form of [`solve_graph`](Self::solve_graph).
    pub async fn solve_graph_async(
        &mut self,
        id: GraphId,
        requests: &[GraphRequest],
    ) -> Result<Routes> {
        let mut routes = Routes::new();
        self.solve_graph_into_async(id, requests, Options::default(), &mut routes).await?;
        Ok(routes)
    }

    /// Like [`solve_graph`](Self::solve_graph), but takes options, reuses the memory of `routes`, and
    /// reports on the work. [`Algorithm::Field`](crate::Algorithm::Field) grows one tree for each goal.
    ///
    /// # Errors
    /// Also if the options [need a grid](Error::NeedsGrid). `routes` is then left empty.
    pub fn solve_graph_into<'a>(
        &mut self,
        id: GraphId,
        requests: &[GraphRequest],
        options: impl Into<Options<'a>>,
        routes: &mut Routes,
    ) -> Result<Report> {
        block_on(self.solve_graph_into_async(id, requests, options, routes))
    }

    /// The [`async`](crate#async) form of [`solve_graph_into`](Self::solve_graph_into).
    pub async fn solve_graph_into_async<'a>(
        &mut self,
        id: GraphId,
        requests: &[GraphRequest],
        options: impl Into<Options<'a>>,
        routes: &mut Routes,
    ) -> Result<Report> {
        let (options, mut answers) = (options.into(), std::mem::take(routes));
        let live = self.world.graph(id)?;
        settings_on_graphs(options.settings)?;
        let report =
            self.runtime.solve(ON_GRAPHS, live, requests, options, answers.as_paths()).await?;
        self.cut_short(answers.as_paths(), options.settings);
        *routes = answers;
        Ok(report)
    }
}
