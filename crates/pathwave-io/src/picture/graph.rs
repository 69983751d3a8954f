//! Pictures of graphs, with y upwards as on a road map.

use image::Rgb;
use pathwave_model::graph::{Graph, NodeId, Route};
use pathwave_model::mesh::MeshPoint;

use super::{CHEAPEST_GROUND, CLUSTER_EDGE, Picture};

const CLOSED_ARC: Rgb<u8> = Rgb([200, 40, 40]);

impl Picture {
    /// Draws the arcs of `graph` by the first two coordinates of their nodes. Closed ones are red and dashed.
    /// `None` unless it has [positions](Graph::with_positions).
    pub fn of_graph(graph: &Graph) -> Option<Self> {
        let points = graph.coordinates()?.iter().map(|&[x, y, _]| [[x, -y]; 2]);
        let bounds = points.reduce(|[low, high], [at, _]| {
            [
                [0, 1].map(|axis| low[axis].min(at[axis])),
                [0, 1].map(|axis| high[axis].max(at[axis])),
            ]
        })?;
        let mut picture = Self::of_plane(bounds, Rgb(CHEAPEST_GROUND));
        for from in graph.nodes() {
            for arc in graph.exits().of(from) {
                picture.line(
                    picture.node(graph, from)?,
                    picture.node(graph, arc.node)?,
                    1,
                    CLUSTER_EDGE,
                );
            }
        }
        for (from, to) in graph.closed_arcs() {
            let ends = [picture.node(graph, from.min(to))?, picture.node(graph, from.max(to))?];
            picture.dashed_line(ends, 3, CLOSED_ARC);
        }
        Some(picture)
    }

    /// Like [`draw`](Self::draw), for a route on the picture of `graph`.
    pub fn draw_route(&mut self, graph: &Graph, route: Route<'_>) {
        let points = Vec::from_iter(route.nodes().iter().filter_map(|&it| self.node(graph, it)));
        self.draw_line(&points, &[], route.status());
    }

    fn node(&self, graph: &Graph, node: NodeId) -> Option<(i32, i32)> {
        let &[x, y, _] = graph.coordinates()?.get(node.ix())?;
        Some(self.pixel(MeshPoint::from([x, -y])))
    }
}
