//! The engine inside a renderer's frame loop: on its device, within a budget, on a map that changes.

use std::time::Duration;

use glam::Vec2;
use pathwave::{
    Edit, Engine, FrameBudget, Map, Placement, Profile, Request, Scheduler, Submission, Terrain,
    wgpu,
};

fn main() -> anyhow::Result<()> {
    let (device, queue) = pollster::block_on(the_renderer_s_device())?;
    let mut engine = Engine::builder().device(&device, &queue).gpu_memory(64 << 20).build()?;
    let map = engine.add_map(Map::from_fn(256, 256, |_| Terrain::OPEN)?);
    let walker = engine.add_layer(map, Profile::default())?;
    let scheduler = Scheduler::new(engine)?;

    // The map is centred on the world's origin, and a cell is half a metre.
    let ground = Placement::new(Vec2::splat(-64.0), 0.5);
    let requests: Vec<_> = (-50..50)
        .map(|y| [-60.0, 60.0].map(|x| ground.cell_at(Vec2::new(x, y as f32))))
        .map(|[start, goal]| Request::new(start, goal))
        .collect();

    scheduler.edit_map(map, [Edit::fill((128, 20), (129, 255), Terrain::WALL)])?;
    let mut ticket = scheduler.submit(Submission::new(walker, requests))?;
    let answer = loop {
        scheduler.frame(FrameBudget::Time(Duration::from_millis(2)));
        if let Some(answer) = ticket.try_take() {
            break answer?;
        }
        // The frame is drawn here.
        queue.submit([]);
        std::thread::sleep(Duration::from_millis(16));
    };
    if let Some(path) = answer.paths().get(0) {
        let waypoints: Vec<Vec2> =
            path.turning_points().map(|cell| ground.position_of(cell)).collect();
        println!("The first unit walks {waypoints:?}");
    }

    // The gap in the wall closes. A lockstep game needs to know on this very tick who is cut off.
    scheduler.edit_map(map, [Edit::fill((128, 0), (129, 19), Terrain::WALL)])?;
    let check = scheduler
        .run(move |engine| engine.broken_paths(walker, answer.version(), answer.paths().iter()))?;
    println!("{} paths are broken", scheduler.finish(check)?.len());
    Ok(())
}

/// Timestamps are optional. With them, a budget in milliseconds is measured.
async fn the_renderer_s_device() -> anyhow::Result<(wgpu::Device, wgpu::Queue)> {
    let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
    Ok(adapter
        .request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() })
        .await?)
}
