//! Builds and repairs one distance field.
//!
//! A build is the repair of a blank field. A repair forgets the costs that no move supports any
//! more, lowers costs again from the edge of what is left, and then redoes the moves and goals
//! around the cells that changed. This follows Ramalingam and Reps, "An Incremental Algorithm for a
//! Generalization of the Shortest-Path Problem" (1996), but raises and lowers in separate passes.

use std::cmp::Reverse;

use pathwave_model::links::work_out_flows;
use pathwave_model::{
    Agent, Batch, Cost, Direction, FieldContents, FieldLayout, FieldPlan, FieldWords, FlowCode,
    Layer, Moves, Orientation, PathBuilder, PathTree, Point, Query, Rect, Search, Status,
    UNREACHED,
};
use rayon::prelude::*;

use crate::buckets::Buckets;
use crate::cpu::Cpu;
use crate::pruning::{AllExits, Arrival, Open, Pruning, UniformPruning, with_pruning};

/// A field for each of `plans`, one to a thread.
pub fn build(cpu: &Cpu, layer: &Layer, plans: &[FieldPlan]) -> Vec<FieldWords> {
    let build = |solver: &mut FieldSolver, plan| solver.build(layer, plan);
    cpu.threads.install(|| {
        plans.par_iter().with_max_len(1).map_init(FieldSolver::default, build).collect()
    })
}

/// Brings `field` up to date with a layer that has changed inside `changed`. Neither may have links.
pub fn repair(layer: &Layer, plan: &FieldPlan, field: &mut FieldWords, changed: &[Rect]) {
    let n_changed: u64 = changed.iter().map(|rect| rect.area()).sum();
    // A repair does several times a build's work for each cell that it touches.
    if field.layout().costs_base == 0 || n_changed > (layer.extent().area() as u64 / 8).max(1 << 14)
    {
        *field = FieldSolver::default().build(layer, plan);
    } else {
        FieldSolver::default().repair(layer, plan, field, changed);
    }
}

/// Answers each of `groups`, which are queries of `batch`, by following its field.
pub fn follow(
    cpu: &Cpu,
    layer: &Layer,
    fields: &[FieldWords],
    groups: &[Vec<Query>],
    batch: &Batch,
) {
    let (queries, group_ixs) = flattened(groups);
    cpu.answer_each(&queries, &batch.sink, |path: &mut PathBuilder, ix, (writer, place)| {
        let Search { start, escapes, bound, .. } = batch.search(&queries[ix]);
        let cost = pathwave_model::follow(layer, &fields[group_ixs[ix]], start, escapes, path);
        if let Some(cost) = cost.filter(|&cost| cost <= bound) {
            writer.answer_built(place, cost, path);
        }
        0
    });
}

/// Answers each of `groups`, which are pairs with one start, from its field of the costs from there.
pub fn trace_outward(
    cpu: &Cpu,
    layer: &Layer,
    fields: &[FieldWords],
    groups: &[Vec<Query>],
    batch: &Batch,
) {
    let trees = cpu.threads.map(&Vec::from_iter(fields.iter().zip(groups)), 1, |(field, group)| {
        PathTree::new(layer, field, group[0].start, group.iter().map(|query| query.goal))
    });
    let (queries, group_ixs) = flattened(groups);
    cpu.answer_each(&queries, &batch.sink, |points: &mut Vec<Point>, ix, (writer, place)| {
        let (Query { goal, bound, .. }, group_ix) = (queries[ix], group_ixs[ix]);
        let cost = fields[group_ix].cost(goal);
        if cost <= bound {
            trees[group_ix].trace(goal, points);
            writer.answer(place, Status::Found, Cost(cost), points);
        }
        0
    });
}

/// All the queries of `groups`, and the group of each.
fn flattened(groups: &[Vec<Query>]) -> (Vec<Query>, Vec<usize>) {
    groups.iter().enumerate().flat_map(|(ix, group)| group.iter().map(move |&it| (it, ix))).unzip()
}

/// Moves each of `agents` one step along `field`.
pub fn walk(cpu: &Cpu, agents: &mut [Agent], field: &FieldWords) {
    let agents = agents.par_iter_mut().with_min_len(1024);
    cpu.threads.install(|| agents.for_each(|agent| pathwave_model::walk(agent, field)));
}

#[derive(Debug, Default)]
struct FieldSolver {
    open: Buckets<Open>,
    /// The cells whose cost or surroundings changed.
    changed: Vec<Point>,
}

impl FieldSolver {
    fn build(&mut self, layer: &Layer, plan: &FieldPlan) -> FieldWords {
        let extent = layer.extent();
        let mut field = FieldWords::blank(FieldLayout::working(extent, plan), plan.bound);
        self.changed.clear();
        self.lower(layer, plan, &mut field, Vec::new());
        match plan.contents {
            FieldContents::Flows if plan.follows_links => work_out_flows(layer, plan, &mut field),
            FieldContents::Flows => update_flows(layer, plan, &mut field, &self.changed),
            FieldContents::Costs => {}
        }
        field.cut_to(FieldLayout::kept(extent, plan), plan.bound);
        field
    }

    /// Brings a field with costs up to date with a layer that has changed inside `changed`.
    fn repair(
        &mut self,
        layer: &Layer,
        plan: &FieldPlan,
        field: &mut FieldWords,
        changed: &[Rect],
    ) {
        self.changed.clear();
        self.changed.extend(changed.iter().flat_map(|rect| rect.points()));
        self.widen_changed(layer);
        self.raise(layer, plan.orientation, field);
        self.widen_changed(layer);
        let edge = self.changed.iter().map(|&point| (field.cost(point), point));
        let edge = edge.filter(|&(cost, _)| cost != UNREACHED).collect();
        self.lower(layer, plan, field, edge);
        self.widen_changed(layer);
        update_flows(layer, plan, field, &self.changed);
    }

    /// Forgets the costs that no move supports. Every step costs something, so cells cannot support
    /// each other in a cycle.
    fn raise(&mut self, layer: &Layer, orientation: Orientation, field: &mut FieldWords) {
        let mut to_check = self.changed.clone();
        while let Some(point) = to_check.pop() {
            let is_goal = field.flow(point) == FlowCode::ARRIVED && layer.fits(point);
            if field.cost(point) != UNREACHED
                && !is_goal
                && supporting_move(layer, orientation, field, point).is_none()
            {
                field.set_cost(point, UNREACHED);
                self.changed.push(point);
                to_check.extend(
                    orientation.onward(layer, point).iter().map(|toward| point.step(toward)),
                );
            }
        }
    }

    /// Dijkstra's algorithm from the goals and from `sources`, which keep the costs they have.
    fn lower(
        &mut self,
        layer: &Layer,
        plan: &FieldPlan,
        field: &mut FieldWords,
        mut sources: Vec<(u32, Point)>,
    ) {
        for seed in &plan.seeds {
            if seed.cost.0 < field.cost(seed.point) {
                field.set_cost(seed.point, seed.cost.0);
                sources.push((seed.cost.0, seed.point));
            }
        }
        sources.sort_unstable_by_key(|&source| Reverse(source));
        with_pruning!(layer, &UniformPruning::of(layer), |pruning| match plan.orientation {
            Orientation::ToGoals => self.spread(layer, pruning, plan, field, sources),
            Orientation::FromSources if layer.has_closed_moves() => {
                self.spread(layer, AllExits(layer, pruning.reversed()), plan, field, sources);
            }
            Orientation::FromSources =>
                self.spread(layer, pruning.reversed(), plan, field, sources),
        });
    }

    fn spread(
        &mut self,
        layer: &Layer,
        pruning: impl Pruning,
        &FieldPlan { bound: Cost(bound), orientation, follows_links, .. }: &FieldPlan,
        field: &mut FieldWords,
        mut sources: Vec<(u32, Point)>,
    ) {
        let mut due = Vec::new();
        self.open.reset_for(layer);
        while self.open.advance(sources.last().map(|&(cost, _)| cost)) {
            self.open.take_current(&mut due);
            while let Some((cost, point)) = sources.pop_if(|source| self.open.is_due(source.0)) {
                due.push(Open { point, cost, onward: orientation.onward(layer, point) });
            }
            for Open { point, cost, onward } in due.drain(..) {
                if field.cost(point) != cost {
                    continue;
                }
                self.changed.push(point);
                let links =
                    if follows_links { layer.links_at(orientation.end(), point) } else { &[] };
                for link in links {
                    let (point, cost) =
                        (link.end(orientation.end().other()), cost.saturating_add(link.cost));
                    if cost <= bound && cost < field.cost(point) {
                        field.set_cost(point, cost);
                        self.open.push(
                            cost,
                            Open { point, cost, onward: orientation.onward(layer, point) },
                        );
                    }
                }
                for heading in onward.iter() {
                    let next = point.step(heading);
                    let [parent_ix, cell_ix] = [point, next].map(|it| layer.extent().index(it));
                    let arrival = Arrival { parent_ix, heading, cell_ix, point: next };
                    let cost = cost.saturating_add(pruning.cost(arrival));
                    if cost <= bound && cost < field.cost(next) {
                        field.set_cost(next, cost);
                        self.open.push(
                            cost,
                            Open { point: next, cost, onward: pruning.onward(arrival) },
                        );
                    }
                }
            }
        }
    }

    /// Adds the neighbours of the changed cells, and leaves each cell once.
    fn widen_changed(&mut self, layer: &Layer) {
        let around = |&point: &Point| Rect::at(point).grown(1, layer.extent()).points();
        let mut seen = vec![0_u64; layer.extent().area().div_ceil(64)];
        let is_new = |&point: &Point| {
            let cell_ix = layer.extent().index(point);
            let (word, bit) = (&mut seen[cell_ix / 64], 1 << (cell_ix % 64));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        self.changed = self.changed.iter().flat_map(around).filter(is_new).collect();
    }
}

/// The first move in tie order that accounts for the cost of a reached cell.
#[inline(always)]
fn supporting_move(
    layer: &Layer,
    orientation: Orientation,
    field: &FieldWords,
    point: Point,
) -> Option<Direction> {
    let cost = field.cost(point);
    // This form is unrolled, and `find` is not.
    for direction in Direction::TIE_ORDER {
        let step = orientation.step_cost(layer, point, direction);
        if step.is_some_and(|step| field.cost(point.step(direction)).saturating_add(step) <= cost) {
            return Some(direction);
        }
    }
    None
}

/// Redoes the moves of `changed`, and the goals of all cells that this affects.
fn update_flows(layer: &Layer, plan: &FieldPlan, field: &mut FieldWords, changed: &[Point]) {
    let update = |point| {
        let is_reached = field.cost(point) != UNREACHED;
        let direction =
            is_reached.then(|| supporting_move(layer, plan.orientation, field, point)).flatten();
        field.set_flow(point, direction.map_or(FlowCode::UNREACHED, FlowCode::toward));
    };
    // In rows, neighbours are in the cache and mostly have the same move.
    if changed.len() > layer.extent().area() / 8 {
        layer.extent().rect().points().for_each(update);
    } else {
        changed.iter().copied().for_each(update);
    }
    for seed in &plan.seeds {
        if field.cost(seed.point) == seed.cost.0 {
            field.set_flow(seed.point, FlowCode::ARRIVED);
            if plan.has_goal_plane {
                field.set_goal(seed.point, seed.goal_ix);
            }
        }
    }
    if plan.has_goal_plane {
        label(layer, plan.orientation, field, changed);
    }
}

/// Copies each changed cell's goal to the cells that lead to it, as far as theirs differs. Cheaper
/// cells go first, so that the goals they pass on are final.
fn label(layer: &Layer, orientation: Orientation, field: &mut FieldWords, changed: &[Point]) {
    let mut by_cost = changed.to_vec();
    by_cost.sort_by_cached_key(|&point| field.cost(point));
    let mut upstream = Vec::new();
    for point in by_cost {
        let goal = match field.flow(point) {
            FlowCode::ARRIVED => field.goal(point),
            flow => flow.direction().map_or(0, |direction| field.goal(point.step(direction))),
        };
        upstream.push(point);
        while let Some(point) = upstream.pop() {
            field.set_goal(point, goal);
            let is_outdated = |&toward: &Direction| {
                let from = point.step(toward);
                field.flow(from) == FlowCode::toward(toward.opposite()) && field.goal(from) != goal
            };
            let outdated: Moves =
                orientation.onward(layer, point).iter().filter(is_outdated).collect();
            upstream.extend(outdated.iter().map(|toward| point.step(toward)));
        }
    }
}
