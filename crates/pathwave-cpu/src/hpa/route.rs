//! Answers one query: joins its ends to the abstract graph, picks its hops, and refines them.

use pathwave_model::hpa::{Cluster, Refinement};
use pathwave_model::{Batch, Cost, Direction, Layer, Point, Query, Rect, Status, UNREACHED};

use super::cluster::{AbstractGraph, Sense};
use super::hierarchy::{Hierarchy, StoredRoutes};
use super::links::{Links, settle_cheapest};
use super::search::GraphSearch;
use crate::cpu::{Cpu, Place};

/// One thread's buffers.
#[derive(Debug, Default)]
struct Searcher {
    search: GraphSearch,
    from_start: Vec<u32>,
    to_goal: Vec<u32>,
    between: Vec<u32>,
    turns: Turns,
    last_leg: Vec<(Point, Direction)>,
}

/// The turning points of a path so far.
#[derive(Debug, Default)]
struct Turns {
    points: Vec<Point>,
    heading: Option<Direction>,
}

impl Turns {
    fn extend(&mut self, moves: impl Iterator<Item = (Point, Direction)>) {
        for (from, direction) in moves {
            if self.heading.replace(direction) != Some(direction) {
                self.points.push(from);
            }
        }
    }
}

/// Hops compare by this order of their fields, and the least is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Hop {
    left: u32,
    cluster: Cluster,
    port_ix: usize,
}

/// Costs to some node or to the goal itself, each with what it costs to go on from there.
struct Rows<'a>(Vec<(&'a [u32], u32)>);

impl Rows<'_> {
    #[inline]
    fn cost_to_go(&self, node: u32) -> u32 {
        self.0.iter().fold(UNREACHED, |least, &(row, rest)| {
            least.min(row[node as usize].saturating_add(rest))
        })
    }
}

impl Hierarchy {
    /// Answers `batch`, whose queries must be pairs.
    pub fn solve(
        &self,
        cpu: &Cpu,
        layer: &Layer,
        routes: &StoredRoutes,
        refinement: Refinement,
        batch: &Batch,
    ) {
        let (graph, queries) = (self.graph(layer), batch.queries());
        cpu.answer_each(queries, &batch.sink, |searcher: &mut Searcher, ix, place| {
            searcher.answer(graph, routes, queries[ix], refinement, place);
            std::mem::take(&mut searcher.search.n_expansions)
        });
    }
}

impl Searcher {
    fn answer(
        &mut self,
        graph: AbstractGraph<'_>,
        routes: &StoredRoutes,
        query: Query,
        refinement: Refinement,
        (writer, ix): Place<'_, '_>,
    ) {
        let Self { search, from_start, to_goal, between, turns, last_leg } = self;
        let layer = graph.layer;
        let lattice = graph.entrances.lattice();
        let (first, last) = (lattice.home(query.start), lattice.home(query.goal));
        let (first_map, last_map) = (graph.cluster(first), graph.cluster(last));
        let mut outward = Links::new(layer, first_map, (query.start, Sense::ToPort), from_start);
        let mut inward = Links::new(layer, last_map, (query.goal, Sense::FromPort), to_goal);

        let mut rows = Rows(if routes.rows.has(last) {
            let row_of = routes.rows.row_of();
            let rows = last_map
                .ports
                .iter()
                .map(|port| &routes.table[row_of[port.node as usize] as usize][..]);
            between.clear();
            rows.clone().for_each(|row| {
                between.extend(first_map.ports.iter().map(|port| row[port.node as usize]))
            });
            settle_cheapest(&mut outward, &mut inward, between);
            rows.zip(to_goal.iter().copied()).filter(|&(_, rest)| rest != UNREACHED).collect()
        } else {
            outward.settle_all();
            inward.settle_all();
            vec![(search.costs_to_goal(graph, query, from_start, to_goal), 0)]
        });
        let cost_by = |&(row, rest): &(&[u32], u32)| {
            let by_port = first_map
                .ports
                .iter()
                .zip(&*from_start)
                .map(|(port, link)| link.saturating_add(row[port.node as usize]));
            by_port.min().unwrap_or(UNREACHED).saturating_add(rest)
        };
        let Some(cost) = rows.0.iter().map(cost_by).min().filter(|&cost| cost <= query.bound)
        else {
            return;
        };
        rows.0.retain(|row| cost_by(row) == cost);

        turns.points.clear();
        turns.heading = None;
        let (mut here, mut to_go, mut via, mut n_steps) = (query.start, cost, None, 0);
        while here != query.goal && n_steps < refinement.n_steps() {
            let exit = (via.is_some() && lattice.rect(last).contains(here))
                .then(|| last_map.port_ix(here));
            if let Some(port_ix) = exit.filter(|&port_ix| to_goal[port_ix] == to_go) {
                last_leg.extend(last_map.walk(query.goal, port_ix, Sense::FromPort));
                turns.extend(
                    last_leg.drain(..).rev().map(|(to, back)| (to.step(back), back.opposite())),
                );
                here = query.goal;
                break;
            }
            let hop = match via {
                None => best_hop(graph, &rows, to_go, first, from_start.iter().copied()),
                Some(via) => (lattice.touching(Rect::at(here)).filter(|&cluster| cluster != via))
                    .filter_map(|cluster| {
                        let map = graph.cluster(cluster);
                        let from = map.port_ix(here);
                        let costs = (0..map.ports.len()).map(|to| map.costs_to(to)[from]);
                        best_hop(graph, &rows, to_go, cluster, costs)
                    })
                    .min(),
            };
            let Hop { left, cluster, port_ix } = hop.expect("an exact cost comes from a hop");
            let map = graph.cluster(cluster);
            turns.extend(map.walk(here, port_ix, Sense::ToPort));
            n_steps += here.steps_to(map.ports[port_ix].point);
            (here, to_go, via) = (map.ports[port_ix].point, left, Some(cluster));
        }
        turns.points.push(here);
        writer.answer(ix, Status::Found, Cost(cost), &turns.points);
        if here != query.goal {
            writer.mark_unfinished(ix);
        }
    }
}

/// Of the hops to the ports of `cluster` that lie on a cheapest path, the one that goes farthest.
/// The next is therefore in another cluster.
fn best_hop(
    graph: AbstractGraph<'_>,
    rows: &Rows<'_>,
    to_go: u32,
    cluster: Cluster,
    costs: impl Iterator<Item = u32>,
) -> Option<Hop> {
    let hops = graph.cluster(cluster).ports.iter().zip(costs).enumerate();
    hops.filter_map(|(port_ix, (port, cost))| {
        let left = to_go.checked_sub(cost)?;
        (rows.cost_to_go(port.node) == left).then_some(Hop { left, cluster, port_ix })
    })
    .min()
}
