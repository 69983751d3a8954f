//! Measures how well crowds keep apart in five scenes, beside ORCA.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use pathwave::{Backend, Engine, EngineBuilder, Profile};
use pathwave_benches::on;
use pathwave_benches::orca::Orca;
use pathwave_io::{Animation, Picture};
use pathwave_tests::crowd::{CrowdScene, Overlaps, RADIUS, is_at_rest};
use pathwave_tests::golden::town_hash;
use rayon::prelude::*;

/// A scene that takes longer has not finished.
const MOST_STEPS: u32 = 6000;

#[derive(Debug, Parser)]
#[command(about)]
struct Args {
    /// What to measure
    #[arg(value_enum, default_values = ["scenes", "hash"])]
    parts: Vec<Part>,
    /// Leave the GPU out
    #[arg(long)]
    cpu: bool,
    /// A folder for an animated picture of each scene
    #[arg(long)]
    pictures: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Part {
    Scenes,
    Hash,
}

/// How a scene went.
#[derive(Clone, Copy, Default)]
struct Outcome {
    finished: Option<u32>,
    overlaps: Overlaps,
}

impl Outcome {
    fn note(&mut self, scene: &CrowdScene, step: u32, positions: &[[f64; 2]]) {
        if self.finished.is_none() {
            self.overlaps.add(&Vec::from_iter(positions.iter().map(|&it| (it, RADIUS))));
            self.finished = scene.is_finished(positions).then_some(step);
        }
    }

    fn cells(self) -> String {
        let (deep, deepest) = (self.overlaps.percent_deep(), 100.0 * self.overlaps.deepest);
        format!("{} | {deep:.2}% | {deepest:.0}%", steps(self.finished))
    }
}

fn steps(count: Option<u32>) -> String {
    count.map_or("never".into(), |it| it.to_string())
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (on_cpu, on_gpu) = (on(Backend::Cpu), Some(on(Backend::Gpu)).filter(|_| !args.cpu));
    if args.parts.contains(&Part::Scenes) {
        println!(
            "| scene | agents | steps | deep | deepest | at rest | ORCA: steps | deep | deepest |\n|{}",
            " --- |".repeat(9)
        );
        for scene in CrowdScene::all() {
            let engine = &mut on_gpu.clone().unwrap_or(on_cpu.clone()).build()?;
            let (ours, at_rest) = play(&scene, engine, args.pictures.as_deref())?;
            let (name, n_agents, theirs) = (scene.name, scene.agents.len(), by_orca(&scene));
            println!(
                "| {name} | {n_agents} | {} | {} | {} |",
                ours.cells(),
                steps(at_rest),
                theirs.cells()
            );
        }
    }
    if args.parts.contains(&Part::Hash) {
        for n_agents in [100, 2000] {
            let hash = |builder: &EngineBuilder| {
                pollster::block_on(town_hash(&mut builder.clone().build()?, n_agents, 10_000))
            };
            let expected = hash(&on_cpu)?;
            ensure!(
                on_gpu.as_ref().map(hash).transpose()?.is_none_or(|it| it == expected),
                "the backends differ"
            );
            println!("\n{n_agents} agents after 10,000 steps: {expected}");
        }
    }
    Ok(())
}

/// Also returns the step from which all are at rest.
fn play(
    scene: &CrowdScene,
    engine: &mut Engine,
    pictures: Option<&Path>,
) -> Result<(Outcome, Option<u32>)> {
    let (mut crowd, mut outcome, mut at_rest) = (scene.start(engine), Outcome::default(), None);
    let mut animation = Animation::new(Picture::new(&scene.map(), &Profile::default()));
    for step in 1..=MOST_STEPS {
        engine.step_crowd(&mut crowd, 1)?;
        let agents = engine.read_agents(&crowd)?;
        outcome.note(scene, step, &Vec::from_iter(agents.iter().map(|it| it.position)));
        if pictures.is_some() && step % 10 == 1 {
            animation.add_frame(&agents);
        }
        if is_at_rest(&agents) {
            at_rest = Some(step);
            break;
        }
    }
    pictures
        .into_iter()
        .try_for_each(|it| animation.save(it.join(format!("{}.gif", scene.name))))?;
    Ok((outcome, at_rest))
}

/// The soonest to finish of three time horizons.
fn by_orca(scene: &CrowdScene) -> Outcome {
    let play = |time_horizon| {
        let (mut orca, mut outcome) = (Orca::new(scene, time_horizon), Outcome::default());
        for step in 1..=MOST_STEPS {
            orca.step();
            outcome.note(scene, step, &orca.positions());
            if outcome.finished.is_some() {
                break;
            }
        }
        outcome
    };
    let outcomes = [5.0, 10.0, 20.0].into_par_iter().map(play);
    outcomes.min_by_key(|it| it.finished.unwrap_or(u32::MAX)).expect("there are three")
}
