//! `pathwave field`.

use std::fmt::Display;

use pathwave::{Cell, Cost, CostScale, DiffusionRun, Engine, FieldGrid, FieldSpec, LayerId};
use pathwave_io::{Picture, Plane};

use crate::args::{FieldArgs, FieldKind, FieldPlane, has_extension};
use crate::failure::Failure;
use crate::output;
use crate::scene::Scene;
use crate::units::Units;

pub fn run(args: &FieldArgs) -> Result<(), Failure> {
    if args.engine.turns.is_some() || args.engine.labels.is_some() {
        return Err(Failure::BadInput("--turns and --labels are for paths, not for fields".into()));
    }
    let scene = Scene::load(&args.map, &args.rules)?;
    output::check(&args.out, &scene.inputs)?;
    let Scene { map, profile, units, georeference, .. } = scene;
    georeference.check_format(&args.out)?;
    let (scale, limit) = (map.scale(), args.rules.cost_limit(&units));
    let (role, places) =
        if args.from.is_empty() { ("goal", &args.to) } else { ("source", &args.from) };
    let seeds = places
        .iter()
        .map(|&(place, length)| Ok((units.cell(&map, place)?, units.nearest_cost(length))));
    let mut seeds = seeds.collect::<Result<Vec<_>, Failure>>()?;
    // Costs beyond a limit are meant to be left out, unless the limit itself does not fit.
    let is_unlimited = limit.is_none_or(|limit| limit >= Cost::MAX);
    if let Some(scale) = scale.filter(|_| is_unlimited)
        && let Some((_, (place, _))) =
            seeds.iter().zip(places).find(|((_, cost), _)| *cost > Cost::MAX)
    {
        return Err(overflow(format_args!("the {role} {place}"), scale, &units));
    }
    let picture = has_extension(&args.out, "png").then(|| Picture::new(&map, &profile));
    let mut engine = args.engine.start()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;

    for ((cell, _), (place, _)) in seeds.iter_mut().zip(places) {
        *cell = engine.snap(layer, *cell, units.distance(args.rules.snap))?;
        let map = engine.map(map)?;
        if map.n_floors() > 1 && map.floor_of(*cell).is_none() {
            return Err(Failure::BadInput(format!("the {role} {place} is outside its floor")));
        } else if map.terrain(*cell).is_none() {
            return Err(Failure::BadInput(format!(
                "the {role} {place} is outside the {} x {} map",
                map.width(),
                map.height()
            )));
        }
        if args.rules.within.is_none() && !engine.fits(layer, *cell)? {
            let way = if args.from.is_empty() { "there" } else { "from there" };
            log::warn!("the unit does not fit at the {role} {place}, so nothing leads {way}");
        }
    }
    let (grid, costs) = match args.kind {
        FieldKind::Distance => distance(&mut engine, layer, &seeds, args, &units)?,
        FieldKind::Diffusion => diffusion(&mut engine, layer, &seeds, args)?,
    };
    if let Some((scale, cell)) = scale.zip(grid.overflow()) {
        return Err(overflow(format_args!("the cell {cell}"), scale, &units));
    }
    let plane = match args.plane {
        FieldPlane::Cost => Plane::Numbers(&costs),
        FieldPlane::Direction => Plane::Direction,
        FieldPlane::Goal => Plane::Goal,
    };
    match picture {
        Some(mut picture) => {
            picture.draw_field(&grid, &costs);
            output::write(|| picture.save(&args.out))
        }
        None => output::write(|| georeference.write_field(&args.out, &grid, plane)),
    }
}

/// On a map of wide weights a smaller scale mends this, so no field with holes is written.
fn overflow(what: impl Display, scale: CostScale, units: &Units) -> Failure {
    Failure::BadInput(format!(
        "the cost of {what} is above {}, the most that a scale of {:?} can hold. Give a smaller --cost-scale, or a lower --cost-limit to leave such cells out",
        units.length(Cost::MAX),
        scale.get()
    ))
}

fn distance(
    engine: &mut Engine,
    layer: LayerId,
    seeds: &[(Cell, Cost)],
    args: &FieldArgs,
    units: &Units,
) -> Result<(FieldGrid, Vec<f64>), Failure> {
    let spec = FieldSpec::with_starting_costs(seeds.iter().copied())
        .with_goal_radius(units.distance(args.rules.within))
        .with_cost_limit(args.rules.cost_limit(units));
    let field = engine.field(layer, &if args.from.is_empty() { spec } else { spec.outward() })?;
    let grid = engine.read_field(&field)?;
    let cells =
        (0..grid.height() as i32).flat_map(|y| (0..grid.width() as i32).map(move |x| (x, y)));
    let costs = cells
        .map(|cell| grid.sample(cell).cost.map_or(f64::INFINITY, |cost| units.length(cost)))
        .collect();
    Ok((grid, costs))
}

/// A cell's cost is how many times the scent has halved on its way there.
fn diffusion(
    engine: &mut Engine,
    layer: LayerId,
    goals: &[(Cell, Cost)],
    args: &FieldArgs,
) -> Result<(FieldGrid, Vec<f64>), Failure> {
    if args.rules.cost_limit.is_some()
        || args.plane == FieldPlane::Goal
        || args.to.iter().any(|&(_, cost)| cost > 0.0)
    {
        return Err(Failure::BadInput(
            "a diffusion has no cost limit, no starting costs and no plane of goals".into(),
        ));
    }
    if !args.from.is_empty() || args.rules.within.is_some() {
        return Err(Failure::BadInput("--from and --within need --kind distance".into()));
    }
    let run =
        goals.iter().fold(DiffusionRun::until_settled(), |run, &(goal, _)| run.with_goal(goal, 1));
    let mut diffusion = engine.diffusion(layer)?;
    engine.diffuse(&mut diffusion, &run)?;
    let costs =
        engine.export_diffusion(&diffusion)?.iter().map(|scent| 0.0 - scent.log2()).collect();
    Ok((engine.read_field(diffusion.field())?, costs))
}
