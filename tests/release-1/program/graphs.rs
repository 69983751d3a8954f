//! Routes on graphs.

use anyhow::Result;
use pathwave::*;

use crate::digest::check;
use crate::scene::Random;

/// The lattice has over 4,096 nodes, so that each algorithm runs as named.
const SIDE: u32 = 66;
const LAST: u32 = SIDE * SIDE - 1;
/// Beyond the lattice: a node with no arcs, and one behind an arc of the greatest weight.
const ISLAND: u32 = LAST + 1;
const SUMMIT: u32 = LAST + 2;

fn roads() -> Result<Graph> {
    let (mut random, mut arcs) = (Random(5), vec![(LAST, SUMMIT, Cost::MAX), (0, 0, Cost(0))]);
    for node in 0..=LAST {
        let east = (node % SIDE + 1 < SIDE).then_some(node + 1);
        let south = (node + SIDE <= LAST).then_some(node + SIDE);
        for next in east.into_iter().chain(south) {
            arcs.push((node, next, Cost(2 + random.below(3))));
            if random.below(8) != 0 {
                arcs.push((next, node, Cost(2 + random.below(3))));
            }
        }
    }
    let positions: Vec<_> = (0..=SUMMIT).map(|ix| [ix % SIDE, ix / SIDE].map(f64::from)).collect();
    Ok(Graph::new(SUMMIT + 1, arcs)?.with_positions(&positions)?)
}

pub fn routes(backend: Backend) -> Result<()> {
    let mut engine = Engine::builder().backend(backend).build()?;
    let id = engine.add_graph(roads()?);
    let requests = [
        GraphRequest::new(0, LAST),
        GraphRequest::new(LAST, 70),
        GraphRequest::new(NodeId(9), NodeId(9)),
        GraphRequest::new(0, ISLAND),
        GraphRequest::new(0, SUMMIT + 1),
        GraphRequest::new(LAST - 1, SUMMIT),
        GraphRequest::new(0, LAST).with_cost_limit(Cost(20)),
        GraphRequest::to_any(2000, [1500, 2600, ISLAND].map(NodeId)),
    ];
    let mut routes = engine.solve_graph(id, &requests)?;
    check("graph/routes", &routes);
    assert_eq!(routes.len(), requests.len());
    assert_eq!(routes.get(5).map(Route::status), Some(Status::CostOverflow));
    for algorithm in [Algorithm::AStar, Algorithm::Dijkstra, Algorithm::Landmarks, Algorithm::Field]
    {
        engine.prepare_graph(id, algorithm)?;
        let report = engine.solve_graph_into(id, &requests, algorithm, &mut routes)?;
        assert_eq!(report.gpu_fault, None);
        check("graph/routes", &routes);
    }

    let table: CostTable =
        engine.cost_table(id, &[0, 900, LAST].map(NodeId), &[70, ISLAND, SUMMIT].map(NodeId))?;
    check("graph/table", &(0..16).map(|ix| table.get(ix / 4, ix % 4)).collect::<Vec<_>>());
    let graph = engine.remove_graph(id)?;
    check("graph/size", &(graph.n_nodes(), graph.n_arcs()));

    // Of routes of one cost, the fewest arcs win, and then the lowest next node.
    let arcs =
        [(0, 1, 0), (1, 2, 0), (2, 0, 0), (2, 5, 4), (0, 4, 1), (4, 5, 3), (0, 3, 3), (3, 5, 1)];
    let ties =
        engine.add_graph(Graph::new(6, arcs.map(|(from, to, cost)| (from, to, Cost(cost))))?);
    let routes = engine.solve_graph(ties, &[GraphRequest::new(0, 5)])?;
    assert_eq!(routes.get(0).map(Route::nodes), Some(&[0, 3, 5].map(NodeId)[..]));
    Ok(())
}
