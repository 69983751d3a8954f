//! `pathwave field`.

use pathwave::{Cost, FieldSpec};
use pathwave_io::{Picture, Plane, write_field};

use crate::args::{FieldArgs, FieldKind, FieldPlane, has_extension};
use crate::failure::Failure;

pub fn run(args: &FieldArgs) -> Result<(), Failure> {
    let real_path = |path: &std::path::PathBuf| path.canonicalize().ok();
    if args
        .rules
        .closed
        .as_ref()
        .and_then(real_path)
        .is_some_and(|closed| real_path(&args.out) == Some(closed))
    {
        return Err(Failure::BadInput(format!(
            "{}: --out would overwrite --closed",
            args.out.display()
        )));
    }
    let (map, profile) = args.rules.load(&args.map)?;
    let picture = has_extension(&args.out, "png").then(|| Picture::new(&map, &profile));
    let mut engine = args.engine.start()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;

    let straight = f64::from(args.rules.step_costs.straight());
    let goals =
        args.to.iter().map(|&(goal, steps)| (goal, Cost((steps * straight).round() as u32)));
    let spec = FieldSpec::with_starting_costs(goals).with_cost_limit(args.rules.cost_limit());
    let field = match args.kind {
        FieldKind::Distance => engine.field(layer, &spec)?,
    };
    for &(goal, _) in &args.to {
        if !engine.fits(layer, goal)? {
            log::warn!("the unit does not fit at the goal {goal}, so nothing leads there");
        }
    }

    let grid = engine.read_field(&field)?;
    let plane = match args.plane {
        FieldPlane::Cost => Plane::Cost(args.rules.step_costs),
        FieldPlane::Direction => Plane::Direction,
        FieldPlane::Goal => Plane::Goal,
    };
    let written = match picture {
        Some(mut picture) => {
            picture.draw_field(&grid);
            picture.save(&args.out)
        }
        None => write_field(&args.out, &grid, plane),
    };
    written.map_err(|error| Failure::Other(error.to_string()))
}
