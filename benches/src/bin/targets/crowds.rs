//! One step of a crowd that keeps apart, beside the ORCA of the `dodgy_2d` crate.

use std::time::{Duration, Instant};

use anyhow::Result;
use pathwave::{AgentSpec, Backend, EngineBuilder, FieldSpec};
use pathwave_benches::orca::Orca;
use pathwave_benches::{on, on_one_core};
use pathwave_tests::crowd::{CrowdScene, centre, crowd_on};
use pathwave_tests::generate::{self, Dice};

use crate::figures::{Figures, milliseconds};
use crate::inputs::Inputs;

const N_TO_WARM_UP: u32 = 64;
const N_TIMED: u32 = 64;

pub fn measure(_: &Inputs, figures: &mut Figures) -> Result<()> {
    let (small, large) = (plain(100_000), plain(1_000_000));
    for scene in [&small, &large] {
        let (alone, together) =
            (time_steps(scene, on(Backend::Gpu), 1)?, time_steps(scene, on(Backend::Gpu), 16)?);
        let remark = format!("{together:.2?} with 16 steps a call");
        figures.add_with(scene.agents.len().to_string(), milliseconds(alone), remark);
    }
    let (all_cores, one_core) =
        (time_steps(&small, on(Backend::Cpu), 1)?, time_steps(&small, on_one_core(), 1)?);
    let peer = time_orca(&small);
    let remark = format!("{one_core:.0?} beside {peer:.0?}; all cores: {all_cores:.0?}");
    figures.add_with("peer", peer.div_duration_f64(one_core), remark);
    Ok(())
}

/// An agent to four cells, on ground with 1% walls. Each goes to one of eight goals. The peer meets no walls.
fn plain(n_agents: usize) -> CrowdScene {
    let (side, mut dice) = (2 * n_agents.isqrt() as u32 + 2, Dice::new(1));
    let map = generate::noise(side, side, 1, 1, 1);
    let goals = [(); 8].map(|()| dice.open_cell(&map));
    let agents = (0..n_agents).map(|_| (centre(dice.open_cell(&map)), dice.pick(&goals))).collect();
    CrowdScene { name: "plain", size: [side; 2], walls: Vec::new(), agents }
}

fn time_steps(scene: &CrowdScene, builder: EngineBuilder, n_at_once: u32) -> Result<Duration> {
    let agent = |&(at, goal): &([f64; 2], _)| {
        AgentSpec::new(at).with_destination(FieldSpec::to_any([goal]))
    };
    let (mut engine, [side, _]) = (builder.build()?, scene.size);
    let agents = Vec::from_iter(scene.agents.iter().map(agent));
    let mut crowd = crowd_on(&mut engine, generate::noise(side, side, 1, 1, 1), &agents);
    engine.step_crowd(&mut crowd, N_TO_WARM_UP)?;
    let began = Instant::now();
    (0..N_TIMED / n_at_once).try_for_each(|_| engine.step_crowd(&mut crowd, n_at_once))?;
    Ok(began.elapsed() / N_TIMED)
}

fn time_orca(scene: &CrowdScene) -> Duration {
    let mut orca = Orca::new(scene, 10.0);
    (0..N_TO_WARM_UP).for_each(|_| orca.step());
    let began = Instant::now();
    (0..N_TIMED).for_each(|_| orca.step());
    began.elapsed() / N_TIMED
}
