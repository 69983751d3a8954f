//! Of the cheapest paths, the one with the fewest links, then with the first moves, then with the first links.
//!
//! A move or a link is *tight* if it lies on a cheapest path. The rule is a search over those in rounds, each
//! with one more link. A round is depth first, so it meets each cell by the first way there. It notes a
//! cell's links only once its moves are done with, because links rank after moves.

use foldhash::HashSet;

use super::LinkArc;
use crate::tie_rule::tight_move;
use crate::{Direction, End, Layer, PathBuilder, Point};

/// How a cell was reached.
#[derive(Clone, Copy, Debug)]
enum Arrival {
    Start,
    Move(Direction),
    Link(LinkArc),
}

#[derive(Clone, Copy, Debug)]
struct Visit {
    point: Point,
    to_go: u32,
    arrival: Arrival,
    /// The place in `visits` of the cell before.
    origin_ix: usize,
}

/// Finds one path. It keeps its memory for the next.
#[derive(Debug, Default)]
pub struct LinkTracer {
    visits: Vec<Visit>,
    seen: HashSet<Point>,
    /// The visits whose moves are being tried, each with how many have been.
    stack: Vec<(usize, usize)>,
}

impl LinkTracer {
    /// Makes `path` that from `start` to one of `goals`, which are sorted. `cost_to_go` must be exact on every
    /// cheapest path, and nowhere too low.
    pub fn trace(
        &mut self,
        layer: &Layer,
        (start, goals): (Point, &[Point]),
        cost_to_go: impl Fn(Point) -> u32,
        path: &mut PathBuilder,
    ) {
        self.visits.clear();
        self.seen.clear();
        let (to_go, arrival) = (cost_to_go(start), Arrival::Start);
        let mut roots = vec![Visit { point: start, to_go, arrival, origin_ix: 0 }];
        let last = loop {
            assert!(!roots.is_empty(), "an exact cost comes from a move or a link");
            let mut round = std::mem::take(&mut roots).into_iter();
            if let Some(last) =
                round.find_map(|root| self.walk(layer, root, goals, &cost_to_go, &mut roots))
            {
                break last;
            }
        };
        let earlier = |&ix: &usize| (ix > 0).then(|| self.visits[ix].origin_ix);
        for ix in Vec::from_iter(std::iter::successors(Some(last), earlier)).into_iter().rev() {
            match self.visits[ix].arrival {
                Arrival::Start => path.restart(start),
                Arrival::Move(direction) => path.step(direction),
                Arrival::Link(link) => path.take(link),
            }
        }
    }

    /// Follows tight moves from `root`, and returns the visit of a goal if it meets one.
    fn walk(
        &mut self,
        layer: &Layer,
        root: Visit,
        goals: &[Point],
        cost_to_go: &impl Fn(Point) -> u32,
        next_roots: &mut Vec<Visit>,
    ) -> Option<usize> {
        self.stack.clear();
        let mut found = self.seen.insert(root.point).then_some(root);
        loop {
            if let Some(visit @ Visit { point, to_go, .. }) = found.take() {
                self.stack.push((self.visits.len(), 0));
                self.visits.push(visit);
                if to_go == 0 && goals.binary_search(&point).is_ok() {
                    return Some(self.visits.len() - 1);
                }
            }
            let (origin_ix, n_tried) = self.stack.last_mut().map(|(ix, n_tried)| (*ix, n_tried))?;
            let Visit { point: here, to_go, .. } = self.visits[origin_ix];
            found = Direction::TIE_ORDER[*n_tried..].iter().find_map(|&direction| {
                *n_tried += 1;
                let (point, rest) = tight_move(layer, (here, to_go), direction, cost_to_go)?;
                let visit =
                    Visit { point, to_go: rest, arrival: Arrival::Move(direction), origin_ix };
                self.seen.insert(point).then_some(visit)
            });
            if found.is_none() {
                self.stack.pop();
                next_roots.extend(layer.links_at(End::Start, here).iter().filter_map(|&link| {
                    let (point, rest) = (link.to, cost_to_go(link.to));
                    let visit =
                        Visit { point, to_go: rest, arrival: Arrival::Link(link), origin_ix };
                    (rest.saturating_add(link.cost) == to_go).then_some(visit)
                }));
            }
        }
    }
}
