//! Distance fields, crowds and diffusion.

use anyhow::Result;
use pathwave::*;

use crate::digest::check;
use crate::scene::{FAR, HOME, IN_WALL, Random, SEALED, Scene, edits, field_spec};

pub const CROWD_STEPS: usize = 12;

pub fn distances(backend: Backend) -> Result<()> {
    let Scene { mut engine, map, layer } = Scene::new(backend)?;
    let specs = [
        FieldSpec::new(FAR),
        FieldSpec::to_any([HOME, FAR, SEALED]),
        field_spec(),
        FieldSpec::new(HOME).with_cost_limit(Cost(12_000)),
        FieldSpec::new(FAR).with_detail(FieldDetail::Directions),
    ];
    let (mut fields, before) = (engine.fields(layer, &specs)?, engine.map_version(map)?);
    let after = engine.edit_map(map, &edits())?;
    let probes = [HOME, FAR, IN_WALL, SEALED, Cell::new(10, 10), Cell::new(-1, 3)];
    for (ix, field) in fields.iter_mut().enumerate() {
        assert_eq!((field.layer(), field.map_version()), (layer, before));
        assert_eq!(field.buffer().is_some(), backend == Backend::Gpu);
        let (grid, samples) = (engine.read_field(field)?, engine.sample_field(field, &probes)?);
        assert_eq!(samples, probes.map(|cell| grid.sample(cell)));
        check(&format!("field/{ix}/fresh"), &grid);
        engine.repair_field(field)?;
        assert_eq!(field.map_version(), after);
        check(&format!("field/{ix}/repaired"), &engine.read_field(field)?);
    }
    Ok(())
}

pub fn agents() -> Vec<Agent> {
    let mut random = Random(6);
    let mut agents: Vec<_> = (1..40).map(|ix| Agent::at(random.cell(), ix * 3000)).collect();
    agents.extend([Agent::new([70_000, 99_999], Agent::MAX_SPEED), Agent::new([-5, 7], 1000)]);
    agents
}

pub fn crowds(backend: Backend) -> Result<()> {
    let Scene { mut engine, layer, .. } = Scene::new(backend)?;
    let (field, mut crowd) = (engine.field(layer, &field_spec())?, Crowd::new(agents()));
    assert_eq!(engine.read_crowd(&crowd)?, agents());
    for _ in 0..CROWD_STEPS {
        engine.move_crowd(&mut crowd, &field)?;
    }
    assert_eq!(crowd.buffer().is_some(), backend == Backend::Gpu);
    check("crowd", &engine.read_crowd(&crowd)?);
    Ok(())
}

/// The run whose state is stored.
pub fn chase() -> DiffusionRun {
    DiffusionRun::steps(40)
        .with_goal(HOME, 1024)
        .with_goal(FAR, u32::MAX)
        .with_damping([Cell::new(3, 3), Cell::new(40, 33)], 32)
}

pub fn diffusion(backend: Backend) -> Result<()> {
    let Scene { mut engine, layer, .. } = Scene::new(backend)?;
    let mut diffusion: Diffusion = engine.diffusion(layer)?;
    let runs =
        [("chase", chase()), ("settled", DiffusionRun::until_settled().with_goal(HOME, 1024))];
    for (name, run) in runs {
        let n_steps: u32 = engine.diffuse(&mut diffusion, &run)?;
        let (values, grid) =
            (engine.export_diffusion(&diffusion)?, engine.read_field(diffusion.field())?);
        let at_home = values[(HOME.y * grid.width() as i32 + HOME.x) as usize];
        assert!((at_home.log2() - 10.0).abs() < 1e-9);
        check(&format!("diffusion/{name}"), &(n_steps, values, grid));
    }
    Ok(())
}
