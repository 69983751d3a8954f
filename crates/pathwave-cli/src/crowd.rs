//! `pathwave crowd`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use pathwave::{AgentState, Error, ModelError, internals};
use pathwave_io::{Animation, Picture, read_agents, write_positions};

use crate::args::CrowdArgs;
use crate::failure::Failure;
use crate::progress::Progress;
use crate::scene::Scene;
use crate::{graph_scene, mesh_scene, output};

/// They take 64 GiB.
const MAX_POSITIONS: u64 = 1 << 32;
/// A picture has at most this many frames after its first, so it plays for ten seconds.
const MOST_FRAMES: u32 = 250;

pub fn run(args: &CrowdArgs) -> Result<(), Failure> {
    args.refuse_what_is_for_paths()?;
    let Scene { map, profile, units, inputs, .. } = Scene::load(&args.map, &args.rules)?;
    for output in [&args.out, &args.image].into_iter().flatten() {
        output::check(output, inputs.iter().chain([&args.agents]).chain(&args.engine.labels))?;
    }
    let mut animation = args.image.as_ref().map(|_| Animation::new(Picture::new(&map, &profile)));
    let mut engine = args.engine.start()?;
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, profile)?;
    args.engine.load_labels(|file| engine.load_labels(layer, file))?;
    let mut crowd = engine.crowd_simulation(layer)?;
    internals::find_ways_by(&mut crowd, args.engine.algo);
    read_agents(&args.agents, units.placement, |agent| {
        match engine.add_agents(&mut crowd, &[agent]) {
            Err(Error::Model(ModelError::Crowd(error))) => Err(error),
            // The layer is there, so nothing else can fail.
            _ => Ok(()),
        }
    })?;
    let (n_frames, n_agents) = (u64::from(args.steps) + 1, crowd.n_agents());
    if args.out.is_some() && n_frames * n_agents as u64 > MAX_POSITIONS {
        let cause =
            format!("--out holds at most {MAX_POSITIONS} positions, not {n_frames} x {n_agents}");
        return Err(Failure::BadInput(cause));
    }

    let (progress, every) =
        (Progress::of_steps(args.steps), args.steps.div_ceil(MOST_FRAMES).max(1));
    let mut agents = Vec::new();
    let mut go_to = |step: u32| -> Result<Vec<[f64; 2]>, Error> {
        let n_steps = step - crowd.n_steps() as u32;
        engine.step_crowd(&mut crowd, n_steps)?;
        progress.show(step as usize);
        agents = engine.read_agents(&crowd)?;
        if step.is_multiple_of(every) || step == args.steps {
            animation.iter_mut().for_each(|it| it.add_frame(&agents));
        }
        let place = |it: &AgentState| {
            units.placement.map_or(it.position, |world| world.position_at(it.position))
        };
        Ok(agents.iter().map(place).collect())
    };
    if let Some(out) = &args.out {
        let mut fault = Ok(());
        let frames =
            (0..=args.steps).map_while(|step| go_to(step).map_err(|it| fault = Err(it)).ok());
        let written = output::write(|| write_positions(out, [n_frames as usize, n_agents], frames));
        fault?;
        written?;
    } else {
        (0..args.steps)
            .step_by(every as usize)
            .chain([args.steps])
            .try_for_each(|step| go_to(step).map(drop))?;
    }
    drop(progress);
    if let Some((image, animation)) = args.image.as_ref().zip(animation) {
        output::write(|| animation.save(image))?;
    }

    let mut counts = BTreeMap::<_, usize>::new();
    agents.iter().for_each(|it| *counts.entry(it.status.name()).or_default() += 1);
    let counts =
        String::from_iter(counts.iter().map(|(status, count)| format!(", {count} {status}")));
    Ok(writeln!(io::stdout(), "after {} steps: {n_agents} agents{counts}", args.steps)?)
}

impl CrowdArgs {
    fn refuse_what_is_for_paths(&self) -> Result<(), Failure> {
        let Self { map, rules, engine, .. } = self;
        if mesh_scene::is_mesh(map) || graph_scene::is_graph(map) {
            return Err(Failure::BadInput(format!(
                "{}: a crowd walks on a grid, and not on a mesh or a graph",
                map.display()
            )));
        }
        let is_exact = internals::algorithms().any(|it| it.algorithm == engine.algo && it.is_exact);
        let options = [
            ("--any-angle", rules.any_angle),
            ("--floor", !rules.floor.is_empty()),
            ("--snap", rules.snap.is_some()),
            ("--within", rules.within.is_some()),
            ("--partial", rules.partial),
            ("--escape", rules.escape),
            ("--cost-limit", rules.cost_limit.is_some()),
            ("an inexact --algo", !is_exact),
            ("--turns", engine.turns.is_some()),
            ("--smooth", engine.smooth),
        ];
        options.iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(option, _)| {
            Err(Failure::BadInput(format!("{option} is not for a crowd, whose agents follow the tie rule's whole path to one cell of one floor")))
        })
    }
}
