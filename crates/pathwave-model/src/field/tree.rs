//! The tie rule's paths from one start to many goals, out of a field of the costs from that start.
//!
//! Of the cheapest paths, the rule takes the first in the order of its moves. So each prefix of such a
//! path is one too, and they form the tree of a depth-first search over the moves of cheapest paths.

use crate::{Direction, Extent, FieldWords, Layer, Orientation, Point};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Visit {
    /// No cheapest path to a goal passes the cell.
    Needless,
    Due,
    Start,
    By(Direction),
}

/// For each cell on a cheapest path to a goal, the move into it.
#[derive(Debug)]
pub struct PathTree {
    extent: Extent,
    visits: Vec<Visit>,
}

impl PathTree {
    /// `field` has the costs from `start`. Goals that it does not reach are passed over.
    pub fn new(
        layer: &Layer,
        field: &FieldWords,
        start: Point,
        goals: impl Iterator<Item = Point>,
    ) -> Self {
        let extent = layer.extent();
        let mut visits = vec![Visit::Needless; extent.area()];
        let is_cheapest = |to: Point, heading: Direction| {
            let back = heading.opposite();
            let step = Orientation::FromSources.step_cost(layer, to, back);
            step.is_some_and(|step| {
                field.cost(to.step(back)).saturating_add(step) == field.cost(to)
            })
        };

        let mut behind = Vec::from_iter(goals.filter(|&goal| field.cost(goal) != u32::MAX));
        behind.iter().for_each(|&goal| visits[extent.index(goal)] = Visit::Due);
        while let Some(point) = behind.pop() {
            for back in layer.node(point).entries.iter() {
                let visit = &mut visits[extent.index(point.step(back))];
                if *visit == Visit::Needless && is_cheapest(point, back.opposite()) {
                    *visit = Visit::Due;
                    behind.push(point.step(back));
                }
            }
        }

        let mut ahead = vec![(start, Visit::Start)];
        while let Some((point, visit)) = ahead.pop() {
            if visits[extent.index(point)] != Visit::Due {
                continue;
            }
            visits[extent.index(point)] = visit;
            for heading in Direction::TIE_ORDER.into_iter().rev() {
                let is_next = |&it: &Point| {
                    visits[extent.index(it)] == Visit::Due && is_cheapest(it, heading)
                };
                ahead.extend(
                    extent
                        .neighbour(point, heading)
                        .filter(is_next)
                        .map(|it| (it, Visit::By(heading))),
                );
            }
        }
        Self { extent, visits }
    }

    /// Replaces `points` with the turning points of the path to `goal`, which has been reached.
    pub fn trace(&self, goal: Point, points: &mut Vec<Point>) {
        points.clear();
        let (mut here, mut onward) = (goal, None);
        while let Visit::By(heading) = self.visits[self.extent.index(here)] {
            if onward.replace(heading) != Some(heading) {
                points.push(here);
            }
            here = here.step(heading.opposite());
        }
        points.push(here);
        points.reverse();
    }
}
