//! Compares A*, a distance field and diffusion for a crowd with one goal, and times moving agents.

use anyhow::{Result, ensure};
use pathwave::{
    Agent, Algorithm, Backend, Crowd, DiffusionRun, Engine, FieldSpec, LayerId, Map, Paths,
    Profile, Request,
};
use pathwave_benches::time;
use pathwave_tests::generate::{self, Dice};

const N_REQUESTS: usize = 1024;
const N_AGENTS: usize = 1_000_000;
const N_RUNS: usize = 5;

fn main() -> Result<()> {
    let mut gpu = Engine::builder().backend(Backend::Gpu).gpu_memory(2 << 30).build()?;
    let mut cpu = Engine::builder().backend(Backend::Cpu).build()?;
    println!("{}\n", pathwave::gpus()[0]);
    println!(
        "| side | weights | A* | field | diffusion | of which diffusing | steps | climbed | cost \
         | climbed |\n|{}",
        " --- |".repeat(10)
    );
    for max_weight in [1, 10] {
        for side in [32, 64, 128, 256, 512, 1024] {
            compare(
                &mut gpu,
                &mut cpu,
                &generate::noise(side, side, 10, max_weight, 1),
                max_weight,
            )?;
        }
    }
    walk(&mut gpu, &mut cpu)
}

fn add(engine: &mut Engine, map: &Map) -> Result<LayerId> {
    let map = engine.add_map(map.clone());
    Ok(engine.add_layer(map, Profile::default())?)
}

fn compare(gpu: &mut Engine, cpu: &mut Engine, map: &Map, max_weight: u8) -> Result<()> {
    let (layer, mut dice) = (add(gpu, map)?, Dice::new(1));
    let goal = gpu.nearest_fit(layer, (1, 1))?.unwrap_or_default();
    let requests: Vec<_> =
        (0..N_REQUESTS).map(|_| Request::new(dice.open_cell(map), goal)).collect();
    let mut solve = |algorithm| {
        let mut paths = Paths::new();
        time(N_RUNS, || gpu.solve_into(layer, &requests, algorithm, &mut paths))
            .map(|(elapsed, _)| (elapsed, paths))
    };
    let ((searched, exact), (followed, same)) =
        (solve(Algorithm::AStar)?, solve(Algorithm::Field)?);
    let (climbed, climbs) = solve(Algorithm::Diffusion)?;
    let (mut diffusion, run) =
        (gpu.diffusion(layer)?, DiffusionRun::until_settled().with_goal(goal, 1));
    let (diffusing, _) = time(N_RUNS, || gpu.diffuse(&mut diffusion, &run))?;

    let (cpu_layer, mut on_cpu) = (add(cpu, map)?, Paths::new());
    cpu.solve_into(cpu_layer, &requests, Algorithm::Diffusion, &mut on_cpu)?;
    ensure!(exact == same && climbs == on_cpu, "answers that should agree do not");
    ensure!(climbs.iter().map(|path| path.status()).eq(exact.iter().map(|path| path.status())));
    let steps = |paths: &Paths| {
        paths.iter().map(|path| path.cells().skip(1).count()).sum::<usize>() / N_REQUESTS
    };
    let cost = |paths: &Paths| {
        let costs = paths.iter().filter_map(|path| path.cost());
        costs.map(|cost| Profile::default().step_costs().in_steps(cost)).sum::<f64>()
            / N_REQUESTS as f64
    };
    println!(
        "| {} | {} | {searched:.1?} | {followed:.1?} | {climbed:.1?} | {diffusing:.1?} | {} | {} | {:.0} | {:.0} |",
        map.width(),
        if max_weight == 1 { "equal".into() } else { format!("1 to {max_weight}") },
        steps(&exact),
        steps(&climbs),
        cost(&exact),
        cost(&climbs),
    );
    Ok(())
}

fn walk(gpu: &mut Engine, cpu: &mut Engine) -> Result<()> {
    let (map, mut dice) = (generate::hills(1024, 1024, 1), Dice::new(1));
    let goal = dice.open_cell(&map);
    let agents: Vec<_> = (0..N_AGENTS)
        .map(|_| Agent::at(dice.open_cell(&map), dice.roll(1 << 13..=1 << 16)))
        .collect();
    let mut ends = Vec::new();
    for (engine, name) in [(gpu, "GPU"), (cpu, "CPU")] {
        let (layer, mut crowd) = (add(engine, &map)?, Crowd::new(agents.clone()));
        let field = engine.field(layer, &FieldSpec::new(goal))?;
        let (elapsed, ()) = time(21, || engine.move_crowd(&mut crowd, &field))?;
        println!("\nOne step of {N_AGENTS} agents on the {name}: {elapsed:.2?}");
        ends.push(engine.read_crowd(&crowd)?);
    }
    ensure!(ends[0] == ends[1], "the GPU and the CPU moved the agents differently");
    Ok(())
}
