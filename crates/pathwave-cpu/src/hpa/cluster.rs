//! What is kept for one cluster: the path between each of its cells and each of its entrances.

use std::sync::OnceLock;

use pathwave_model::hpa::{Cluster, ClusterSize, EntranceMap, Port};
use pathwave_model::{Direction, FlowCode, Layer, Moves, Node, Point, Rect, UNREACHED};

use crate::buckets::Buckets;

/// Cells are stored at this stride whatever the cluster's size, so that a step adds a constant.
const STRIDE: usize = ClusterSize::MAX.get() as usize;

/// Which way a path runs between an entrance and a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    ToPort = 0,
    FromPort = 1,
}

/// The graph of a layer's entrances. A cluster is worked out when a path first needs it.
#[derive(Clone, Copy, Debug)]
pub(super) struct AbstractGraph<'a> {
    pub layer: &'a Layer,
    pub entrances: &'a EntranceMap,
    pub clusters: &'a [OnceLock<ClusterMap>],
}

impl<'a> AbstractGraph<'a> {
    pub fn cluster(self, cluster: Cluster) -> &'a ClusterMap {
        self.clusters[cluster.ix()]
            .get_or_init(|| ClusterMap::new(self.layer, self.entrances, cluster))
    }
}

#[derive(Debug)]
pub(super) struct ClusterMap {
    rect: Rect,
    pub ports: Vec<Port>,
    /// The cost from each port to each other, with a row for each destination.
    costs: Vec<u32>,
    /// For each port and cell, the [`FlowCode`] that leads to the port. The low half is for paths
    /// to it, and the high half retraces those from it.
    flows: Vec<u8>,
}

impl ClusterMap {
    pub fn new(layer: &Layer, entrances: &EntranceMap, cluster: Cluster) -> Self {
        let (rect, ports) =
            (entrances.lattice().rect(cluster), entrances.ports(cluster).collect::<Vec<_>>());
        let mut search = LocalSearch::new(layer, rect);
        let mut flows = vec![0; ports.len() * search.nodes.len()];
        let mut costs = Vec::with_capacity(ports.len() * ports.len());
        for (port, flows) in ports.iter().zip(flows.chunks_exact_mut(search.nodes.len())) {
            for sense in [Sense::FromPort, Sense::ToPort] {
                search.spread(index(rect, port.point), sense);
                for (cell_ix, flow) in flows.iter_mut().enumerate() {
                    *flow = *flow << 4 | search.flow(cell_ix, sense).0 as u8;
                }
            }
            costs.extend(ports.iter().map(|from| search.costs[index(rect, from.point)]));
        }
        Self { rect, ports, costs, flows }
    }

    /// The place among the ports of the entrance at `point`.
    pub fn port_ix(&self, point: Point) -> usize {
        self.ports.iter().position(|port| port.point == point).expect("the point is an entrance")
    }

    pub fn n_bytes(&self) -> usize {
        size_of_val(&*self.ports) + size_of_val(&*self.costs) + self.flows.len()
    }

    /// The cost from each port to the one at `port_ix`.
    pub fn costs_to(&self, port_ix: usize) -> &[u32] {
        &self.costs[port_ix * self.ports.len()..][..self.ports.len()]
    }

    /// The pairs of ports whose cheapest path cannot go by a third.
    pub fn direct_arcs(&self) -> impl Iterator<Item = [Point; 2]> {
        let ports = 0..self.ports.len();
        let pairs = ports.clone().flat_map(|from| (0..self.ports.len()).map(move |to| (from, to)));
        let is_direct = move |&(from, to): &(usize, usize)| {
            let by = |via: usize| self.costs_to(via)[from].saturating_add(self.costs_to(to)[via]);
            let mut others = ports.clone().filter(|&via| via != from && via != to);
            (1..UNREACHED).contains(&by(to)) && others.all(|via| by(via) > by(to))
        };
        pairs.filter(is_direct).map(|(from, to)| [self.ports[from].point, self.ports[to].point])
    }

    /// The moves that lead from `point` to a port, and the cell that each one leaves.
    pub fn walk(
        &self,
        mut point: Point,
        port_ix: usize,
        sense: Sense,
    ) -> impl Iterator<Item = (Point, Direction)> {
        let flows = &self.flows[port_ix * self.rect.rows().len() * STRIDE..];
        std::iter::from_fn(move || {
            let flow = flows[index(self.rect, point)] >> (4 * sense as u8) & 15;
            let direction = FlowCode(flow.into()).direction()?;
            let next = point.step(direction);
            Some((std::mem::replace(&mut point, next), direction))
        })
    }

    /// The cost between `point` and a port.
    pub fn link(&self, layer: &Layer, point: Point, port_ix: usize, sense: Sense) -> u32 {
        let step_costs = self
            .walk(point, port_ix, sense)
            .map(|(from, direction)| step_cost(layer, from, direction, sense));
        let cost = step_costs.fold(0, u32::saturating_add);
        if cost == 0 && self.ports[port_ix].point != point { UNREACHED } else { cost }
    }
}

/// The cost of the move between a cell and its neighbour, going `sense` by way of the latter.
#[inline]
fn step_cost(layer: &Layer, point: Point, toward: Direction, sense: Sense) -> u32 {
    match sense {
        Sense::ToPort => layer.cost_into(point.step(toward), toward),
        Sense::FromPort => layer.cost_into(point, toward.opposite()),
    }
}

fn index(rect: Rect, point: Point) -> usize {
    (point.y() - rect.top) as usize * STRIDE + (point.x() - rect.left) as usize
}

fn step(cell_ix: usize, direction: Direction) -> usize {
    let (dx, dy) = direction.offset();
    cell_ix.wrapping_add_signed(dy as isize * STRIDE as isize + dx as isize)
}

/// A cluster cut off from the rest of its layer, and a search on it.
struct LocalSearch<'a> {
    layer: &'a Layer,
    rect: Rect,
    nodes: Vec<Node>,
    exits: Vec<Moves>,
    costs: Vec<u32>,
    open: Buckets<(u32, usize)>,
}

impl<'a> LocalSearch<'a> {
    fn new(layer: &'a Layer, rect: Rect) -> Self {
        let n_cells = rect.rows().len() * STRIDE;
        let (mut nodes, mut exits) = (vec![Node::default(); n_cells], vec![Moves::NONE; n_cells]);
        for point in rect.points() {
            let (node, cell_ix) = (layer.node(point), index(rect, point));
            let entries: Moves =
                node.entries.iter().filter(|&toward| rect.contains(point.step(toward))).collect();
            nodes[cell_ix] = Node { entries, ..node };
            for toward in entries.iter() {
                let exits = &mut exits[step(cell_ix, toward)];
                *exits = *exits | Moves::only(toward.opposite());
            }
        }
        Self {
            layer,
            rect,
            nodes,
            exits,
            costs: vec![UNREACHED; n_cells],
            open: Buckets::default(),
        }
    }

    #[inline]
    fn step_cost(&self, cell_ix: usize, toward: Direction, sense: Sense) -> u32 {
        let (x, y) = ((cell_ix % STRIDE) as u32, (cell_ix / STRIDE) as u32);
        step_cost(self.layer, Point::new(self.rect.left + x, self.rect.top + y), toward, sense)
    }

    /// Dijkstra's algorithm from a port.
    fn spread(&mut self, port_cell_ix: usize, sense: Sense) {
        self.costs.fill(UNREACHED);
        self.costs[port_cell_ix] = 0;
        self.open.reset_for(self.layer);
        self.open.push(0, (0, port_cell_ix));
        let mut due = Vec::new();
        while self.open.advance(None) {
            self.open.take_current(&mut due);
            for (cost, cell_ix) in due.drain(..) {
                let onward = match sense {
                    _ if self.costs[cell_ix] != cost => continue,
                    Sense::ToPort => self.nodes[cell_ix].entries,
                    Sense::FromPort => self.exits[cell_ix],
                };
                for toward in onward.iter() {
                    let next = step(cell_ix, toward);
                    let cost = cost.saturating_add(self.step_cost(next, toward.opposite(), sense));
                    if cost < self.costs[next] {
                        self.costs[next] = cost;
                        self.open.push(cost, (cost, next));
                    }
                }
            }
        }
    }

    /// The first move in tie order that leads towards the port on a cheapest path.
    fn flow(&self, cell_ix: usize, sense: Sense) -> FlowCode {
        let (cost, moves) = match (self.costs[cell_ix], sense) {
            (UNREACHED, _) => return FlowCode::UNREACHED,
            (cost, Sense::ToPort) => (cost, self.exits[cell_ix]),
            (cost, Sense::FromPort) => (cost, self.nodes[cell_ix].entries),
        };
        let is_on_cheapest_path = |&toward: &Direction| {
            moves.contains(toward)
                && self.costs[step(cell_ix, toward)]
                    .saturating_add(self.step_cost(cell_ix, toward, sense))
                    == cost
        };
        Direction::TIE_ORDER
            .into_iter()
            .find(is_on_cheapest_path)
            .map_or(FlowCode::UNREACHED, FlowCode::toward)
    }
}
