//! Collaborative diffusion, a band of rows to each thread.

use pathwave_model::{
    Cost, DiffusionPlan, Direction, FieldLayout, FieldWords, FlowCode, Layer, Moves, Point, Scent,
    damped, diffused,
};
use rayon::prelude::*;

/// Fewer cells than this are not worth a task of their own.
const CELLS_PER_TASK: usize = 1 << 13;

#[derive(Clone, Copy, Debug)]
struct Ground {
    exits: Moves,
    /// In 256ths.
    passability: u16,
    is_held: bool,
    is_damped: bool,
}

/// Runs `plan` on `scents`, and returns the directions that climb them and the steps taken.
pub(crate) fn run(
    layer: &Layer,
    plan: &DiffusionPlan,
    scents: &mut Vec<Scent>,
) -> (FieldWords, u32) {
    let (extent, grounds) = (layer.extent(), survey(layer, plan));
    if plan.n_steps.is_none() {
        scents.fill(Scent::NONE);
    }
    for &(point, scent) in &plan.goals {
        scents[extent.index(point)] = scent;
    }
    let (mut next, mut n_steps) = (scents.clone(), 0);
    while Some(n_steps) != plan.n_steps {
        let has_grown = step(layer, plan, &grounds, scents, &mut next);
        if plan.n_steps.is_none() && !has_grown {
            break;
        }
        std::mem::swap(scents, &mut next);
        n_steps += 1;
    }
    (climb(layer, &grounds, scents), n_steps)
}

fn survey(layer: &Layer, plan: &DiffusionPlan) -> Vec<Ground> {
    let (extent, least_weight) = (layer.extent(), u16::from(*layer.weight_range().start()));
    let ground = |point: Point| Ground {
        exits: if layer.fits(point) { layer.exits(point) } else { Moves::NONE },
        passability: (256 * least_weight).checked_div(layer.node(point).weight.into()).unwrap_or(0),
        is_held: false,
        is_damped: false,
    };
    let mut grounds: Vec<_> = extent.rect().points().map(ground).collect();
    plan.goals.iter().for_each(|&(point, _)| grounds[extent.index(point)].is_held = true);
    plan.damped.iter().for_each(|&point| grounds[extent.index(point)].is_damped = true);
    grounds
}

/// Fills `next`, and returns whether any cell got its first value.
fn step(
    layer: &Layer,
    plan: &DiffusionPlan,
    grounds: &[Ground],
    scents: &[Scent],
    next: &mut [Scent],
) -> bool {
    let offsets =
        Direction::TIE_ORDER.map(|direction| (direction, layer.extent().index_offset(direction)));
    let task = |(task_ix, next): (usize, &mut [Scent])| {
        let mut has_grown = false;
        for (after, cell_ix) in next.iter_mut().zip(task_ix * CELLS_PER_TASK..) {
            let (ground, before) = (grounds[cell_ix], scents[cell_ix]);
            let smelt = |(direction, offset)| {
                if ground.exits.contains(direction) {
                    scents[cell_ix.wrapping_add_signed(offset)]
                } else {
                    Scent::NONE
                }
            };
            let mut scent = diffused(offsets.map(smelt), ground.passability.into());
            if ground.is_damped {
                scent = damped(scent, plan.damping);
            }
            let keeps = ground.is_held || (plan.n_steps.is_none() && before > scent);
            *after = if keeps { before } else { scent };
            has_grown |= before == Scent::NONE && *after != Scent::NONE;
        }
        has_grown
    };
    next.par_chunks_mut(CELLS_PER_TASK).enumerate().map(task).reduce(|| false, |a, b| a || b)
}

fn climb(layer: &Layer, grounds: &[Ground], scents: &[Scent]) -> FieldWords {
    let extent = layer.extent();
    let mut field = FieldWords::blank(FieldLayout::directions(extent), Cost::MAX);
    for (point, ground) in extent.rect().points().zip(grounds) {
        let (mut flow, mut strongest) = (FlowCode::UNREACHED, Scent::NONE);
        for direction in
            Direction::TIE_ORDER.into_iter().filter(|&direction| ground.exits.contains(direction))
        {
            let scent = scents[extent.index(point.step(direction))];
            if scent > strongest {
                (flow, strongest) = (FlowCode::toward(direction), scent);
            }
        }
        field.set_flow(point, if ground.is_held { FlowCode::ARRIVED } else { flow });
    }
    field
}
