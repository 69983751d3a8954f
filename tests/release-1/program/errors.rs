//! Which fault gives which error. The wording of messages is free.

use anyhow::Result;
use pathwave::*;

use crate::scene::{FAR, HEIGHT, HOME, Scene, WIDTH, requests, town};

pub fn of_the_model() -> Result<()> {
    use ModelError as E;
    assert_eq!(Map::new::<u8>(0, 2, &[]).err(), Some(E::MapSize { width: 0, height: 2 }));
    assert_eq!(Map::new(2, 2, &[1_u8]).err(), Some(E::TerrainCount { expected: 4, given: 1 }));
    let cell = Cell::new(-1, 0);
    let off_map = E::OffMap { cell, width: WIDTH, height: HEIGHT };
    assert_eq!(town(1)?.set_terrain(cell, Terrain::OPEN), Err(off_map));
    assert_eq!(StepCosts::new(2, 5), Err(E::StepCosts { straight: 2, diagonal: 5 }));
    assert_eq!(ClusterSize::new(3), Err(E::ClusterSize { size: 3 }));
    assert_eq!(Profile::default().with_unit_size(0), Err(E::UnitSize { size: 0 }));
    let arcs = [(0, 2, Cost(1))];
    assert_eq!(Graph::new(u32::MAX, arcs).err(), Some(E::GraphSize));
    assert_eq!(Graph::new(2, arcs).err(), Some(E::UnknownNode { node: 2, n_nodes: 2 }));
    let placed = Graph::new(3, arcs)?.with_positions(&[[0.0; 3]]);
    assert_eq!(placed.err(), Some(E::Positions { expected: 3, given: 1 }));
    Ok(())
}

pub fn of_the_engine() -> Result<()> {
    let Scene { mut engine, map, layer } = Scene::new(Backend::Cpu)?;
    let mut diffusion = engine.diffusion(layer)?;
    let count = ModelError::ScentCount { expected: (WIDTH * HEIGHT) as usize, given: 0 };
    assert_eq!(engine.restore_diffusion(&mut diffusion, &[]), Err(Error::Model(count)));
    assert_eq!(engine.gpu_batch(layer, GpuBatchSpec::new(1, 2)).err(), Some(Error::NoGpu));
    assert!(engine.gpu_device().is_none());
    let missing = Engine::builder().backend(Backend::Gpu).gpu(usize::MAX).build();
    assert_eq!(missing.err(), Some(Error::NoGpu));

    // A later release may lift a refusal, but one that it makes must have the same reason.
    let mut one_way = town(1)?;
    one_way.close_move(HOME, Side::East)?;
    let walker = Profile::default;
    let refusals = [
        (town(5)?, walker(), JumpRefusal::UnequalWeights(1, 5)),
        (one_way, walker(), JumpRefusal::ClosedMoves),
        (town(1)?, walker().with_step_costs(StepCosts::new(1, 1)?), JumpRefusal::StepCosts),
        (town(1)?, walker().with_diagonal_rule(DiagonalRule::Never), JumpRefusal::DiagonalRule),
    ];
    for (map, profile, refusal) in refusals {
        let map = engine.add_map(map);
        let layer = engine.add_layer(map, profile)?;
        if let Err(error) = engine.prepare(layer, Algorithm::Jps) {
            assert_eq!(error, Error::Jumps(refusal));
        }
    }

    let graph = engine.add_graph(Graph::new(2, [(0, 1, Cost(1))])?);
    let Err(Error::NeedsGrid(what)) = engine.prepare_graph(graph, Algorithm::Jps) else {
        panic!("jump point search ran on a graph");
    };
    let _: &'static str = what;
    engine.remove_graph(graph)?;
    assert_eq!(engine.solve_graph(graph, &[]), Err(Error::UnknownGraph(graph)));
    engine.remove_layer(layer)?;
    assert_eq!(engine.solve(layer, &[]), Err(Error::UnknownLayer(layer)));
    engine.remove_map(map)?;
    assert_eq!(engine.map_version(map), Err(Error::UnknownMap(map)));

    let scheduler = Scheduler::with_capacity(engine, 2)?;
    let refused = scheduler.submit(Submission::new(layer, requests()));
    assert!(matches!(refused, Err(Error::QueueFull { capacity: 2_usize, .. })));

    // These take a failing device or system.
    let _ = [Error::Lost, Error::Stopped, Error::Threads(String::new())];
    let _ = [GpuFault::OutOfMemory, GpuFault::Failed];
    Ok(())
}

pub fn of_the_gpu() -> Result<()> {
    let starved = || Engine::builder().gpu_memory(1024);
    let Scene { mut engine, layer, .. } = Scene::on(starved().backend(Backend::Gpu))?;
    let refused = engine.field(layer, &FieldSpec::new(FAR));
    assert!(matches!(
        refused,
        Err(Error::BudgetTooSmall { budget: 1024_u64, needed: 1025_u64.., .. })
    ));
    let empty = engine.gpu_batch(layer, GpuBatchSpec::new(0, 2));
    let Err(Error::BatchSize { n_requests, most, .. }) = empty else { panic!("{empty:?}") };
    assert_eq!((n_requests, most), (0, GpuBatchSpec::MAX_REQUESTS));

    let Scene { mut engine, layer, .. } = Scene::on(starved().backend(Backend::PreferGpu))?;
    let mut paths = Paths::new();
    let report = engine.solve_into(layer, &requests(), Algorithm::AStar, &mut paths)?;
    crate::digest::check("grid/rough/exact", &paths);
    assert_eq!(report.device.kind, DeviceKind::Cpu);
    assert!(report.gpu_fault.is_some() && engine.gpu_fault().is_some());
    Ok(())
}
