//! Paths on grids.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use pathwave::*;

use crate::digest::check;
use crate::scene::{self, FAR, HOME, IN_WALL, Random, Scene, requests, rough_town, town};

const EXACT: [Algorithm; 5] = [
    Algorithm::Auto,
    Algorithm::AStar,
    Algorithm::Dijkstra,
    Algorithm::Landmarks,
    Algorithm::Field,
];

fn solve<'a>(
    engine: &mut Engine,
    layer: LayerId,
    options: impl Into<Options<'a>>,
) -> Result<Paths> {
    let mut paths = Paths::new();
    let report = engine.solve_into(layer, &requests(), options, &mut paths)?;
    assert_eq!((report.gpu_fault, paths.len()), (None, requests().len()));
    Ok(paths)
}

pub fn algorithms(backend: Backend) -> Result<()> {
    let Scene { mut engine, map, layer: rough } = Scene::new(backend)?;
    let engine = &mut engine;
    let flat_map = engine.add_map(town(1)?);
    let flat = engine.add_layer(flat_map, Profile::default())?;
    for algorithm in EXACT {
        check("grid/rough/exact", &solve(engine, rough, algorithm)?);
    }
    check("grid/rough/diffusion", &solve(engine, rough, Algorithm::Diffusion)?);
    let smooth = Options::default().smooth(true);
    check("grid/rough/smooth", &solve(engine, rough, smooth.algorithm(Algorithm::AStar))?);
    check("grid/flat/exact", &solve(engine, flat, Algorithm::Auto)?);
    engine.prepare(flat, Algorithm::Jps)?;
    check("grid/flat/exact", &solve(engine, flat, Algorithm::Jps)?);
    check("grid/flat/smooth", &solve(engine, flat, smooth.algorithm(Algorithm::Jps))?);

    let walker = Profile::default;
    let profiles = [
        ("one-free", walker().with_diagonal_rule(DiagonalRule::OneFree)),
        ("always", walker().with_diagonal_rule(DiagonalRule::Always)),
        ("never", walker().with_diagonal_rule(DiagonalRule::Never)),
        ("large", walker().with_unit_size(2)?.with_step_costs(StepCosts::new(10, 14)?)),
    ];
    for (name, profile) in profiles {
        let layer = engine.add_layer(map, profile)?;
        check(&format!("grid/{name}"), &solve(engine, layer, Algorithm::AStar)?);
    }

    let line = engine.add_map(Map::new(4, 1, &[255_u8; 4])?);
    let steep =
        engine.add_layer(line, walker().with_step_costs(StepCosts::new(1 << 23, 1 << 23)?))?;
    let paths = engine.solve(steep, &[2, 3].map(|x| Request::new((0, 0), (x, 0))))?;
    assert_eq!(paths.get(0).and_then(Path::cost), Some(Cost(510 << 23)));
    assert_eq!(paths.get(1).map(Path::status), Some(Status::CostOverflow));
    assert_eq!(paths.get(2), None);

    let most_reported = AtomicUsize::new(0);
    let on_progress =
        |n_answered: usize| _ = most_reported.fetch_max(n_answered, Ordering::Relaxed);
    let options = Options::from(Algorithm::AStar).on_progress(&on_progress);
    let report = engine.solve_into(rough, &requests(), options, &mut Paths::new())?;
    assert!(most_reported.into_inner() <= requests().len());
    assert_eq!(report.device.kind == DeviceKind::Cpu, backend == Backend::Cpu);

    let mut random = Random(4);
    let lines: Vec<_> = (0..200)
        .map(|_| (random.cell(), random.cell()))
        .map(|(from, far)| (from, Cell::new((3 * from.x + far.x) / 4, (3 * from.y + far.y) / 4)))
        .collect();
    check("grid/sight", &engine.lines_of_sight(rough, &lines)?);
    Ok(())
}

pub fn hierarchy(backend: Backend) -> Result<()> {
    let Scene { mut engine, map, layer } = Scene::new(backend)?;
    let engine = &mut engine;
    check("hpa/default", &solve(engine, layer, Algorithm::Hpa)?);
    let size = ClusterSize::new(8)?;
    let hpa = Options::from(Algorithm::Hpa).cluster_size(size);
    engine.prepare(layer, hpa)?;
    check("hpa/graph", &engine.abstract_graph(layer, size)?);
    let refinements = [
        ("hpa/whole", Refinement::Whole),
        ("hpa/first-steps", Refinement::FirstSteps(9)),
        ("hpa/cost-only", Refinement::CostOnly),
    ];
    for (name, refinement) in refinements {
        check(name, &solve(engine, layer, hpa.refinement(refinement))?);
    }
    check("hpa/smooth", &solve(engine, layer, hpa.smooth(true))?);
    assert!(engine.store_routes(layer, size)?);
    check("hpa/whole", &solve(engine, layer, hpa)?);
    engine.edit_map(map, &scene::edits())?;
    check("hpa/edited", &solve(engine, layer, hpa)?);
    Ok(())
}

pub fn edits(backend: Backend) -> Result<()> {
    let Scene { mut engine, map, layer } = Scene::new(backend)?;
    assert_eq!(engine.map(map)?, &rough_town()?);
    let (paths, before) = (engine.solve(layer, &requests())?, engine.map_version(map)?);
    let after = engine.edit_map(map, &scene::edits())?;
    assert!(after > before && after == engine.map_version(map)?);
    check("edits/broken", &engine.broken_paths(layer, before, paths.iter())?);
    check("edits/paths", &engine.solve(layer, &requests())?);
    assert!(engine.fits(layer, HOME)? && !engine.fits(layer, IN_WALL)?);
    let nearest = [IN_WALL, FAR, Cell::new(-5, 90)].map(|cell| engine.nearest_fit(layer, cell));
    check("edits/nearest", &nearest.into_iter().collect::<Result<Vec<_>, _>>()?);
    check("edits/map", &engine.remove_map(map)?);
    Ok(())
}

/// These work with a GPU or without.
pub fn automatic_backends() -> Result<()> {
    let preferring = EngineBuilder::default().backend(Backend::PreferGpu).gpu(0);
    for mut engine in [Engine::new()?, preferring.threads(NonZeroUsize::MIN).build()?] {
        let map = engine.add_map(rough_town()?);
        let layer = engine.add_layer(map, Profile::default())?;
        check("grid/rough/exact", &engine.solve(layer, &requests())?);
    }
    let _ = [DeviceKind::DiscreteGpu, DeviceKind::IntegratedGpu, DeviceKind::SoftwareGpu];
    let adapters: Vec<Device> = gpus();
    assert!(adapters.iter().all(|device| device.kind != DeviceKind::Cpu));
    Ok(())
}
