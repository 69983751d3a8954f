//! The tie rule for a whole field. It spreads from the goals in rounds, each with one more link.

use super::LinkArc;
use crate::{Direction, FieldPlan, FieldWords, FlowCode, Layer, Point};

const UNSEEN: u32 = u32::MAX;

/// Replaces the moves and the goals of `field`, given its exact costs.
pub fn work_out_flows(layer: &Layer, plan: &FieldPlan, field: &mut FieldWords) {
    let (extent, orientation) = (layer.extent(), plan.orientation);
    let (near, far) = (orientation.end().other(), orientation.end());
    field.clear_flows();
    // For each cell, the fewest links on a cheapest path.
    let mut n_links = vec![UNSEEN; extent.area()];
    let mut round = Vec::new();
    for seed in &plan.seeds {
        if field.cost(seed.point) == seed.cost.0 {
            field.set_flow(seed.point, FlowCode::ARRIVED);
            plan.has_goal_plane.then(|| field.set_goal(seed.point, seed.goal_ix));
            n_links[extent.index(seed.point)] = 0;
            round.push(seed.point);
        }
    }
    let follows = |field: &FieldWords, point: Point, cost: u32, next: Point| {
        field.cost(point) != UNSEEN && field.cost(next).saturating_add(cost) == field.cost(point)
    };
    let is_tight_move = |field: &FieldWords, point: Point, direction: Direction| {
        let cost = orientation.step_cost(layer, point, direction);
        cost.is_some_and(|cost| follows(field, point, cost, point.step(direction)))
    };
    let is_tight_link = |field: &FieldWords, link: &LinkArc| {
        follows(field, link.end(near), link.cost, link.end(far))
    };

    let (mut count, mut taken) = (0, Vec::new());
    while !round.is_empty() {
        let mut n_done = 0;
        while let Some(&next) = round.get(n_done) {
            for heading in orientation.onward(layer, next).iter() {
                let (point, back) = (next.step(heading), heading.opposite());
                if n_links[extent.index(point)] == UNSEEN && is_tight_move(field, point, back) {
                    n_links[extent.index(point)] = count;
                    round.push(point);
                }
            }
            n_done += 1;
        }
        // Each cell takes the goal of a cheaper one, or of one in an earlier round.
        if plan.has_goal_plane {
            round.sort_by_cached_key(|&point| field.cost(point));
        }
        for &point in &round {
            if field.flow(point) == FlowCode::ARRIVED {
                continue;
            }
            let n_left = |next: Point| n_links[extent.index(next)];
            let by_move = Direction::TIE_ORDER.into_iter().find(|&direction| {
                is_tight_move(field, point, direction) && n_left(point.step(direction)) == count
            });
            let (flow, next) =
                by_move.map(|it| (FlowCode::toward(it), point.step(it))).unwrap_or_else(|| {
                    let mut links = layer.links_at(near, point).iter();
                    let link =
                        links.find(|it| is_tight_link(field, it) && n_left(it.end(far)) < count);
                    let link = *link.expect("the cell was reached by a move or a link");
                    taken.push((point, link));
                    (FlowCode::LINK, link.end(far))
                });
            field.set_flow(point, flow);
            plan.has_goal_plane.then(|| field.set_goal(point, field.goal(next)));
        }
        count += 1;
        for next in std::mem::take(&mut round) {
            for link in layer.links_at(far, next).iter().filter(|it| is_tight_link(field, it)) {
                let known = &mut n_links[extent.index(link.end(near))];
                if *known == UNSEEN {
                    *known = count;
                    round.push(link.end(near));
                }
            }
        }
    }
    field.set_links(taken);
}
