//! Collaborative diffusion (Repenning, "Collaborative Diffusion: Programming Antiobjects", 2006).
//!
//! Unlike the paper's, a step averages eight neighbours in integer arithmetic. It skips the cells
//! whose neighbours did not change in the step before, which changes no value.

use std::collections::VecDeque;

use pathwave_model::{
    Cost, DiffusionPlan, Direction, FieldLayout, FieldWords, FlowCode, Layer, Moves, Point, Rect,
    Scent, damped, diffused,
};
use rayon::prelude::*;

/// Fewer cells than this are not worth a task of their own.
const CELLS_PER_TASK: usize = 1 << 13;
/// Changes are tracked for spans of a row, 64 at most and of at least this many cells.
const MIN_SPAN: u32 = 16;
/// How much farther from its start than the nearest goal a climb is expected to go, in cells.
const DETOUR_MARGIN: u32 = 4;
const UNREACHED: u32 = u32::MAX;

/// How a step treats one cell.
#[derive(Clone, Copy, Debug)]
struct CellRule {
    exits: Moves,
    /// In 256ths.
    passability: u16,
    is_goal: bool,
    is_damped: bool,
}

/// The only cells whose final values are needed, in a run whose length is known.
#[derive(Clone, Copy, Debug)]
struct Focus {
    rect: Rect,
    n_steps: u32,
}

struct Diffusion<'a> {
    layer: &'a Layer,
    plan: &'a DiffusionPlan,
    rules: Vec<CellRule>,
    /// The number of cells updated so far, over all steps.
    n_updates: usize,
}

/// Runs `plan` on `scents`, and returns the directions that climb them and the steps taken.
pub fn run(layer: &Layer, plan: &DiffusionPlan, scents: &mut Vec<Scent>) -> (FieldWords, u32) {
    let (mut diffusion, mut field) = (Diffusion::new(layer, plan), blank_field(layer));
    let n_steps = diffusion.advance(scents, None);
    for point in layer.extent().rect().points() {
        field.set_flow(point, diffusion.uphill(scents, point));
    }
    (field, n_steps)
}

/// The flows of a settled diffusion from `goals`, on the cells that climbs from `starts` visit.
///
/// The goals must be sorted and distinct, and each has strength 1. A blocked start may escape to
/// any neighbour.
pub fn settle_for(layer: &Layer, goals: &[Point], starts: &[Point]) -> FieldWords {
    settle_counting(layer, goals, starts).0
}

/// Also returns the number of cells updated.
fn settle_counting(layer: &Layer, goals: &[Point], starts: &[Point]) -> (FieldWords, usize) {
    let (extent, mut field) = (layer.extent(), blank_field(layer));
    let goals = goals.iter().copied().filter(|&goal| layer.fits(goal));
    goals.clone().for_each(|goal| field.set_flow(goal, FlowCode::ARRIVED));
    let first_cells = |&start| Rect::at(start).grown((!layer.fits(start)).into(), extent).points();
    let mut starts: Vec<_> = starts.iter().flat_map(first_cells).collect();
    starts.retain(|&start| layer.fits(start) && field.flow(start) != FlowCode::ARRIVED);

    // A cell gets as strong as a goal only after all its neighbours have, so of two neighbours that
    // are no goals neither ever does. A cell beside a goal therefore steps to one, at any time.
    starts.retain(|&start| {
        let to_goal = Direction::TIE_ORDER.into_iter().find(|&toward| {
            layer.allows(start, toward) && field.flow(start.step(toward)) == FlowCode::ARRIVED
        });
        to_goal.inspect(|&toward| field.set_flow(start, FlowCode::toward(toward))).is_none()
    });
    if starts.is_empty() {
        return (field, 0);
    }

    // Scent spreads by one move a step, so the run ends when it gets to the farthest cell.
    let (distances, n_steps) = breadth_first(layer, goals.clone());
    let distance = |start| distances[extent.index(start)];
    starts.retain(|&start| distance(start) != UNREACHED);
    let around = |&start| Rect::at(start).grown(distance(start) + DETOUR_MARGIN, extent);
    let Some(expected) = starts.iter().map(around).reduce(Rect::hull) else { return (field, 0) };

    let goals = goals.map(|goal| (goal, Scent::of_strength(1))).collect();
    let plan = DiffusionPlan { n_steps: None, goals, damped: Vec::new(), damping: 0 };
    let mut diffusion = Diffusion::new(layer, &plan);
    let mut scents = vec![Scent::NONE; extent.area()];
    // The climbs that leave the expected cells go on after a run over the whole map.
    for rect in [expected, extent.rect()] {
        diffusion.advance(&mut scents, Some(Focus { rect: rect.grown(1, extent), n_steps }));
        starts.retain_mut(|here| {
            while rect.contains(*here) && field.flow(*here) == FlowCode::UNREACHED {
                let flow = diffusion.uphill(&scents, *here);
                field.set_flow(*here, flow);
                let Some(toward) = flow.direction() else { break };
                *here = here.step(toward);
            }
            !rect.contains(*here)
        });
        if starts.is_empty() {
            break;
        }
    }
    (field, diffusion.n_updates)
}

fn blank_field(layer: &Layer) -> FieldWords {
    FieldWords::blank(FieldLayout::directions(layer.extent()), Cost::MAX)
}

/// The fewest moves from each cell to a goal, and the most that any cell needs.
fn breadth_first(layer: &Layer, goals: impl Iterator<Item = Point>) -> (Vec<u32>, u32) {
    let extent = layer.extent();
    let mut distances = vec![UNREACHED; extent.area()];
    let mut open: VecDeque<_> = goals.inspect(|&goal| distances[extent.index(goal)] = 0).collect();
    let mut distance = 0;
    while let Some(point) = open.pop_front() {
        distance = distances[extent.index(point)];
        for next in layer.node(point).entries.iter().map(|toward| point.step(toward)) {
            if distances[extent.index(next)] == UNREACHED {
                distances[extent.index(next)] = distance + 1;
                open.push_back(next);
            }
        }
    }
    (distances, distance)
}

impl<'a> Diffusion<'a> {
    fn new(layer: &'a Layer, plan: &'a DiffusionPlan) -> Self {
        let (extent, least_weight) = (layer.extent(), u16::from(*layer.weight_range().start()));
        let rule = |point: Point| CellRule {
            exits: if layer.fits(point) { layer.exits(point) } else { Moves::NONE },
            passability: (256 * least_weight)
                .checked_div(layer.node(point).weight.into())
                .unwrap_or(0),
            is_goal: false,
            is_damped: false,
        };
        let mut rules: Vec<_> = extent.rect().points().map(rule).collect();
        plan.goals.iter().for_each(|&(point, _)| rules[extent.index(point)].is_goal = true);
        plan.damped.iter().for_each(|&point| rules[extent.index(point)].is_damped = true);
        Self { layer, plan, rules, n_updates: 0 }
    }

    /// Takes the plan's steps, and returns their number. Values outside `focus` may end up wrong.
    fn advance(&mut self, scents: &mut Vec<Scent>, focus: Option<Focus>) -> u32 {
        let (extent, plan) = (self.layer.extent(), self.plan);
        if plan.n_steps.is_none() {
            scents.fill(Scent::NONE);
        }
        plan.goals.iter().for_each(|&(point, scent)| scents[extent.index(point)] = scent);
        let (width, span) = (extent.width as usize, extent.width.div_ceil(64).max(MIN_SPAN));
        let last_step = focus.map(|focus| focus.n_steps).or(plan.n_steps);
        let (mut next, mut n_steps) = (scents.clone(), 0);
        // For each row, a bit for each span that the last step changed, and one for each to update.
        let mut changed = vec![u64::MAX; extent.height as usize];
        let mut active = changed.clone();
        while Some(n_steps) != last_step {
            // A cell farther from the focus than there are steps left can no longer affect it.
            let window =
                focus.map_or(extent.rect(), |it| it.rect.grown(it.n_steps - n_steps - 1, extent));
            let in_window =
                (u64::MAX << (window.left / span)) & (u64::MAX >> (63 - (window.right - 1) / span));
            let rows = window.top as usize..window.bottom as usize;
            let mut n_cells = 0;
            for y in rows.clone() {
                let near = changed[y.saturating_sub(1)..].iter().take(3).fold(0, |a, b| a | b);
                active[y] = (near | near << 1 | near >> 1) & in_window;
                n_cells += (active[y].count_ones() * span) as usize;
            }
            self.n_updates += n_cells;

            let update_row = |(y, (next, changed)): (usize, (&mut [Scent], &mut u64))| {
                let (mut spans, mut has_grown) = (active[y], false);
                *changed = 0;
                while spans != 0 {
                    // Adjacent spans are updated together.
                    let first = spans.trailing_zeros();
                    let end = first + (spans >> first).trailing_ones();
                    let columns = first * span..extent.width.min(end * span);
                    let cells = extent.span(y as u32, columns.clone());
                    let next = &mut next[columns.start as usize..columns.end as usize];
                    has_grown |= self.update(scents, cells.start, next);
                    let pairs = next.chunks(span as usize).zip(scents[cells].chunks(span as usize));
                    for ((after, before), bit) in pairs.zip(first..) {
                        *changed |= u64::from(after.iter().ne(before)) << bit;
                        spans ^= 1 << bit;
                    }
                }
                has_grown
            };
            let has_grown = (next.par_chunks_mut(width).zip(&mut changed).enumerate())
                .take(rows.end)
                .skip(rows.start)
                .with_min_len((rows.len() * CELLS_PER_TASK / n_cells.max(1)).max(1))
                .map(update_row)
                .reduce(|| false, |a, b| a || b);
            if last_step.is_none() && !has_grown {
                break;
            }
            std::mem::swap(scents, &mut next);
            n_steps += 1;
        }
        n_steps
    }

    /// Fills `next` for the cells from `first_ix` on, and returns whether any got its first value.
    fn update(&self, scents: &[Scent], first_ix: usize, next: &mut [Scent]) -> bool {
        let offsets = Direction::TIE_ORDER.map(|it| (it, self.layer.extent().index_offset(it)));
        let mut has_grown = false;
        for (after, cell_ix) in next.iter_mut().zip(first_ix..) {
            let (rule, before) = (self.rules[cell_ix], scents[cell_ix]);
            let neighbour = |(direction, offset)| match rule.exits.contains(direction) {
                true => scents[cell_ix.wrapping_add_signed(offset)],
                false => Scent::NONE,
            };
            let mut scent = diffused(offsets.map(neighbour), rule.passability.into());
            if rule.is_damped {
                scent = damped(scent, self.plan.damping);
            }
            let keeps = rule.is_goal || (self.plan.n_steps.is_none() && before > scent);
            *after = if keeps { before } else { scent };
            has_grown |= before == Scent::NONE && *after != Scent::NONE;
        }
        has_grown
    }

    /// The first move in tie order to a strongest neighbour of `point`.
    fn uphill(&self, scents: &[Scent], point: Point) -> FlowCode {
        let extent = self.layer.extent();
        let rule = self.rules[extent.index(point)];
        let (mut flow, mut strongest) = (FlowCode::UNREACHED, Scent::NONE);
        for direction in Direction::TIE_ORDER.into_iter().filter(|&it| rule.exits.contains(it)) {
            let scent = scents[extent.index(point.step(direction))];
            if scent > strongest {
                (flow, strongest) = (FlowCode::toward(direction), scent);
            }
        }
        if rule.is_goal { FlowCode::ARRIVED } else { flow }
    }
}

#[cfg(test)]
mod tests {
    use pathwave_model::{Map, Profile, Side, Terrain, follow};

    use super::*;

    fn settling(goals: &[Point]) -> DiffusionPlan {
        let goals = goals.iter().map(|&goal| (goal, Scent::of_strength(1))).collect();
        DiffusionPlan { n_steps: None, goals, damped: Vec::new(), damping: 0 }
    }

    /// Updates every cell in every step.
    fn run_plainly(layer: &Layer, plan: &DiffusionPlan) -> (Vec<Scent>, u32) {
        let (diffusion, extent) = (Diffusion::new(layer, plan), layer.extent());
        let (mut scents, mut n_steps) = (vec![Scent::NONE; extent.area()], 0);
        plan.goals.iter().for_each(|&(point, scent)| scents[extent.index(point)] = scent);
        let mut next = scents.clone();
        while diffusion.update(&scents, 0, &mut next) {
            std::mem::swap(&mut scents, &mut next);
            n_steps += 1;
        }
        (scents, n_steps)
    }

    #[test]
    fn skipping_cells_changes_no_scent_and_no_climb() {
        let mut seed = 1_u64;
        let mut below = |end: u32| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 32) as u32 % end
        };
        for _ in 0..200 {
            let (width, height, n_walls, weights) =
                (1 + below(70), 1 + below(40), below(4), 1 + 200 * below(2));
            let terrain = |_| Terrain(u8::from(below(10) >= n_walls) * (1 + below(weights) as u8));
            let mut map = Map::from_fn(width, height, terrain).unwrap();
            let (n_closed, n_goals) =
                (100 * below(3), 1 + below(2) * below(width * height / 4 + 1));
            let mut point = || Point::new(below(width), below(height));
            (0..n_closed).for_each(|_| map.close_move(point().cell(), Side::West).unwrap());
            let layer = Layer::new(&map, Profile::default());
            let mut goals: Vec<_> =
                (0..n_goals).map(|_| point()).filter(|&goal| layer.fits(goal)).collect();
            goals.sort_unstable();
            goals.dedup();

            let (plan, mut scents) = (settling(&goals), vec![Scent::NONE; layer.extent().area()]);
            let (full, n_steps) = run(&layer, &plan, &mut scents);
            assert!((scents, n_steps) == run_plainly(&layer, &plan));
            let near = goals.iter().take(1).map(|&goal| Rect::at(goal).grown(3, layer.extent()));
            for starts in [vec![point()], near.flat_map(Rect::points).collect()] {
                let field = settle_for(&layer, &goals, &starts);
                for start in starts {
                    let escapes = if layer.fits(start) { Moves::NONE } else { layer.exits(start) };
                    let [found, expected] = [&field, &full].map(|field| {
                        let mut path = Default::default();
                        (follow(&layer, field, start, escapes, &mut path), path)
                    });
                    assert_eq!(found, expected);
                }
            }
        }
    }

    #[test]
    fn a_climb_may_go_the_long_way_round() {
        // Cheap ground leads round a block that lets almost no scent through.
        let is_block = |x, y| (20..25).contains(&x) && y < 20;
        let map = Map::from_fn(45, 150, |at| Terrain(if is_block(at.x, at.y) { 255 } else { 1 }));
        let layer = Layer::new(&map.unwrap(), Profile::default());
        let (start, goals) = (Point::new(19, 1), [Point::new(25, 1)]);
        let full = run(&layer, &settling(&goals), &mut vec![Scent::NONE; 45 * 150]).0;
        let (mut found, mut expected) = Default::default();
        follow(&layer, &settle_for(&layer, &goals, &[start]), start, Moves::NONE, &mut found);
        follow(&layer, &full, start, Moves::NONE, &mut expected);
        assert!(
            found == expected && found.points().iter().any(|point| point.y() >= 19),
            "{found:?}"
        );
    }

    #[test]
    fn a_short_climb_takes_a_small_part_of_the_work() {
        let map = Map::from_fn(200, 200, |_| Terrain::OPEN).unwrap();
        let layer = Layer::new(&map, Profile::default());
        let n_updates = |x| settle_counting(&layer, &[Point::new(5, 5)], &[Point::new(x, 5)]).1;
        assert_eq!(n_updates(6), 0);
        assert!(n_updates(8) < 200 * 200 * 194 / 5);
    }
}
