//! Follows a game on a thread of its own, and holds some answers to the CPU's on their version of the map.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::mpsc::Receiver;

use anyhow::{Context, Result, ensure};
use pathwave::{Algorithm, Answer, Backend, Edit, Engine, Paths, Request};
use pathwave_tests::generate::Dice;

use crate::workload::Workload;

pub enum Event {
    Edited(Vec<Edit>),
    Answered(Vec<Request>, Box<Answer>),
}

/// Returns the number of paths that it has compared, which is one of each answer. All others must at
/// least lead from their own starts to their own goals.
pub fn follow(workload: &Workload, algorithm: Algorithm, events: Receiver<Event>) -> Result<usize> {
    let mut engine = Engine::builder().backend(Backend::Cpu).threads(NonZeroUsize::MIN).build()?;
    let map = engine.add_map(workload.map.clone());
    let layer = engine.add_layer(map, workload.profile.clone())?;
    let (mut later, mut dice, mut expected, mut n_compared) =
        (VecDeque::new(), Dice::new(1), Paths::new(), 0);
    for event in events {
        let (requests, answer) = match event {
            Event::Edited(edits) => {
                later.push_back(edits);
                continue;
            }
            Event::Answered(requests, answer) => (requests, answer),
        };
        ensure!(answer.paths().len() == requests.len(), "an answer has the wrong number of paths");
        for (request, path) in requests.iter().zip(answer.paths().iter()) {
            let ends = path.turning_points().next().zip(path.turning_points().next_back());
            ensure!(
                ends.is_none_or(|it| it == (request.start(), request.goals()[0])),
                "{request:?} has {path:?}"
            );
        }

        let ix = dice.roll(0..=requests.len() as u32 - 1) as usize;
        let version = answer.version_of(ix).context("each request has a version")?;
        while engine.map_version(map)? < version {
            engine
                .edit_map(map, &later.pop_front().context("an answer is of a version to come")?)?;
        }
        if engine.map_version(map)? == version {
            engine.solve_into(layer, &requests[ix..=ix], algorithm, &mut expected)?;
            ensure!(
                answer.paths().get(ix) == expected.get(0),
                "{:?} is wrong on {version:?}",
                requests[ix]
            );
            n_compared += 1;
        }
    }
    ensure!(n_compared > 0, "nothing was answered");
    Ok(n_compared)
}
