//! What holds for any crowd on any map, whatever is done to the two.

use std::collections::HashSet;

use pathwave::{
    AgentSpec, AgentStatus, Backend, Cell, CrowdError, CrowdSimulation, Destination, DiagonalRule,
    Edit, Engine, FieldSpec, Request,
};
use pathwave_tests::crowd::{centre, crowd_error, step};
use pathwave_tests::generate::Dice;
use pathwave_tests::harness::{Trial, gpu_test, test};
use pathwave_tests::scene::{Scene, random_edit};
use pathwave_tests::solver::{engine, for_seeds};
use pathwave_tests::trials;

pub fn trials() -> Vec<Trial> {
    let on_gpu = trials![gpu_test: the_backends_agree_and_hand_over];
    let on_cpu = trials![test:
        nothing_passes_a_wall_or_a_closed_move,
        a_lone_agent_arrives_wherever_there_is_a_path,
        no_saved_file_can_break_a_step,
    ];
    on_gpu.into_iter().chain(on_cpu).collect()
}

/// Any map of squares, with agents of any size and speed that crowd a few cells, and have any destination.
struct Random {
    engine: Engine,
    map: pathwave::MapId,
    crowd: CrowdSimulation,
    scale: pathwave::CostScale,
    dice: Dice,
}

impl Random {
    fn new(backend: Backend, seed: u64) -> Self {
        let (scene, mut engine) = (Scene::of_squares(seed, 40), engine(backend));
        let rule =
            if seed.is_multiple_of(3) { DiagonalRule::Never } else { DiagonalRule::BothFree };
        let (scale, map) = (scene.map.scale_for(&scene.profile), engine.add_map(scene.map));
        let layer = engine.add_layer(map, scene.profile.with_diagonal_rule(rule)).unwrap();
        let crowd = engine.crowd_simulation(layer).unwrap();
        Self { engine, map, crowd, scale, dice: Dice::new(!seed) }
    }

    fn cell(&mut self) -> Cell {
        self.dice.cell(self.engine.map(self.map).unwrap())
    }

    fn destination(&mut self) -> Destination {
        match self.dice.roll(0..=5) {
            0 => Destination::Stay,
            1 => FieldSpec::to_any([self.cell(), self.cell()])
                .with_goal_radius(self.dice.pick(&[0, 2]))
                .into(),
            2 => Destination::Path([(); 3].map(|()| self.cell()).into()),
            _ => self.cell().into(),
        }
    }

    /// Adds, removes and sends some agents.
    fn stir(&mut self, most_radii_a_step: f64) {
        for _ in 0..3 {
            let (cell, destination) = (self.cell(), self.destination());
            let Some(cell) = self.engine.nearest_fit(self.crowd.layer(), cell).unwrap() else {
                return;
            };
            let (count, radius) =
                (self.dice.pick(&[1, 3, 40]), self.dice.pick(&[0.04, 0.3, 0.4, 0.5, 1.5]));
            let agent = |_| {
                let at = [cell.x, cell.y]
                    .map(|it| f64::from(it) + self.dice.pick(&[0.0, 0.5, 0.5, 0.99999]));
                let speed =
                    f64::min(radius, 0.5) * most_radii_a_step * self.dice.pick(&[0.0, 0.3, 0.99]);
                let agent = AgentSpec::new(at).with_radius(radius).with_speed(speed);
                agent
                    .with_mass(self.dice.pick(&[1, 100, u16::MAX]))
                    .with_destination(destination.clone())
            };
            let agents = Vec::from_iter((0..count).map(agent));
            self.engine.add_agents(&mut self.crowd, &agents).unwrap();
        }
        for agent in self.engine.read_agents(&self.crowd).unwrap() {
            match self.dice.roll(0..=19) {
                0 => self.crowd.remove(&[agent.id]).unwrap(),
                1 => {
                    let order = (agent.id, self.destination());
                    self.crowd.send(&[order]).unwrap();
                }
                _ => {}
            }
        }
    }

    fn edit(&mut self) {
        let edit = random_edit(&mut self.dice, self.engine.map(self.map).unwrap());
        if self.engine.edit_map(self.map, &[edit]).is_ok() {
            let links = Vec::from_iter(
                self.engine.map(self.map).unwrap().links().map(|it| Edit::remove_link(it.0)),
            );
            self.engine.edit_map(self.map, &links).unwrap();
        }
    }
}

fn the_backends_agree_and_hand_over() {
    for_seeds(14, |seed| {
        let mut both = [Backend::Cpu, Backend::Gpu].map(|backend| Random::new(backend, seed));
        for round in 0..4 {
            let files = both.each_mut().map(|it| {
                it.stir(if seed % 4 == 0 { 3.0 } else { 0.5 });
                it.engine.step_crowd(&mut it.crowd, 21).unwrap();
                it.edit();
                it.stir(0.5);
                it.engine.save_crowd(&it.crowd).unwrap()
            });
            assert!(files[0] == files[1], "round {round}");
            // One goes on from the other's file, and the other as it is.
            let it = &mut both[round % 2];
            it.crowd = it.engine.restore_crowd(it.crowd.layer(), &files[1 - round % 2]).unwrap();
        }
    });
}

fn nothing_passes_a_wall_or_a_closed_move() {
    for_seeds(40, |seed| {
        let mut it = Random::new(Backend::Cpu, seed);
        it.stir(if seed.is_multiple_of(4) { 32.0 } else { 0.5 });
        let (layer, mut before) = (it.crowd.layer(), it.engine.read_agents(&it.crowd).unwrap());
        let mut moves = HashSet::new();
        for _ in 0..if seed.is_multiple_of(4) { 6 } else { 100 } {
            let after = step(&mut it.engine, &mut it.crowd, 1);
            for (from, to) in before.iter().zip(&after) {
                let at = |nth: u32| {
                    [0, 1].map(|axis| {
                        (from.position[axis]
                            + (to.position[axis] - from.position[axis]) * f64::from(nth) / 128.0)
                            as i32
                    })
                };
                moves
                    .extend((0..128).map(|nth| [at(nth), at(nth + 1)]).filter(|it| it[0] != it[1]));
                assert!(it.engine.fits(layer, to.cell()).unwrap());
            }
            before = after;
        }
        // A line of sight between neighbours is a move that is open, and for a diagonal both ways round.
        let lines = Vec::from_iter(moves.into_iter().map(|[from, to]| (from.into(), to.into())));
        let costs = it.engine.lines_of_sight(layer, &lines).unwrap();
        for (&(from, to), _) in lines.iter().zip(costs).filter(|it| it.1.is_none()) {
            // Two samples may lie on either side of a cell that was crossed at its corner.
            let by = [Cell::new(from.x, to.y), Cell::new(to.x, from.y)]
                .map(|by| it.engine.lines_of_sight(layer, &[(from, by), (by, to)]).unwrap());
            assert!(
                from.x != to.x && from.y != to.y && by.iter().any(|it| !it.contains(&None)),
                "{from} to {to}"
            );
        }
    });
}

fn a_lone_agent_arrives_wherever_there_is_a_path() {
    for_seeds(150, |seed| {
        let mut it = Random::new(Backend::Cpu, seed);
        let (layer, start, goal) = (it.crowd.layer(), it.cell(), it.cell());
        let Some(start) = it.engine.nearest_fit(layer, start).unwrap() else { return };
        let paths = it.engine.solve(layer, &[Request::new(start, goal)]).unwrap();
        let path = paths.get(0).unwrap();
        let steps = path.cost().map(|cost| (it.scale.value_of(cost) * 20.0) as usize);
        let destination: Destination = match seed % 3 {
            0 => goal.into(),
            1 if steps.is_some() => path.into(),
            _ => FieldSpec::new(goal).into(),
        };
        let agent =
            AgentSpec::at(start).with_radius(it.dice.pick(&[0.2, 0.4, 2.0])).with_speed(0.1);
        it.engine.add_agents(&mut it.crowd, &[agent.with_destination(destination)]).unwrap();
        let mut agent = step(&mut it.engine, &mut it.crowd, 1)[0];
        if steps.is_none() {
            return assert_eq!((agent.status, agent.cell()), (AgentStatus::NoPath, start));
        }
        while agent.status != AgentStatus::Arrived && it.crowd.n_steps() < 40_000 {
            assert_eq!(agent.status, AgentStatus::Moving);
            agent = step(&mut it.engine, &mut it.crowd, 64)[0];
        }
        // On heavy ground that takes too long, but it must then be nearer.
        let rest = it.engine.solve(layer, &[Request::new(agent.cell(), goal)]).unwrap();
        let is_slow =
            steps.is_some_and(|it| it > 2000) && rest.get(0).unwrap().cost() <= path.cost();
        assert!(
            agent.position == centre(goal) || is_slow,
            "{agent:?} after {} steps",
            it.crowd.n_steps()
        );
    });
}

fn no_saved_file_can_break_a_step() {
    let (mut n_refused, mut n_taken) = (0, 0);
    for_seeds(12, |seed| {
        let mut it = Random::new(Backend::Cpu, seed);
        it.stir(0.5);
        it.engine.step_crowd(&mut it.crowd, 20).unwrap();
        let (layer, whole) = (it.crowd.layer(), it.engine.save_crowd(&it.crowd).unwrap());
        assert_eq!(
            crowd_error(it.engine.restore_crowd(layer, &whole[..whole.len() - 1])),
            CrowdError::Damaged
        );
        for _ in 0..60 {
            let mut bytes = whole[..whole.len() - 8].to_vec();
            let at = 4 * it.dice.roll(3..=bytes.len() as u32 / 4 - 1) as usize;
            let word = it.dice.pick(&[0, 1, 2, 3, 4, 6, 1 << 16, 1 << 30, 1 << 31, u32::MAX]);
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
            bytes.extend(twox_hash::XxHash64::oneshot(0, &bytes).to_le_bytes());
            match it.engine.restore_crowd(layer, &bytes) {
                Ok(mut crowd) => n_taken += it.engine.step_crowd(&mut crowd, 9).map_or(0, |()| 1),
                Err(_) => n_refused += 1,
            }
        }
    });
    assert!(n_refused > 50 && n_taken > 50, "{n_refused} refused and {n_taken} taken");
}
