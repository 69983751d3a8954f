//! The peer for crowds: ORCA, from the `dodgy_2d` crate.
//!
//! That crate's own simulator compares all pairs of agents. So here it gets a uniform grid, and as many neighbours
//! from as far as Pathwave heeds.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Obstacle, Vec2};
use pathwave_tests::crowd::{CrowdScene, RADIUS, SPEED, centre};
use pathwave_tests::generate::Dice;

const N_NEIGHBOURS: usize = 8;
const RANGE: f32 = 6.0 * RADIUS as f32;

/// The agents of a scene.
#[derive(Debug)]
pub struct Orca {
    agents: Vec<Agent>,
    goals: Vec<Vec2>,
    walls: Vec<Cow<'static, Obstacle>>,
    /// The middle of the gap between two walls, which agents west of it head for.
    door: Option<Vec2>,
    options: AvoidanceOptions,
    n_columns: usize,
    squares: Vec<Vec<u32>>,
    dice: Dice,
}

impl Orca {
    /// Agents look `time_horizon` steps ahead.
    pub fn new(scene: &CrowdScene, time_horizon: f32) -> Self {
        let point = |it: [f64; 2]| Vec2::from(it.map(|it| it as f32));
        let (velocity, radius) = (Vec2::ZERO, RADIUS as f32);
        let agent =
            |at| Agent { position: point(at), velocity, radius, avoidance_responsibility: 1.0 };
        let wall = |&[left, top, right, bottom]: &[i32; 4]| {
            let corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
            Cow::Owned(Obstacle::Closed {
                vertices: corners.map(|it| point(it.map(f64::from))).into(),
            })
        };
        let door = match scene.walls[..] {
            [upper, lower] if upper[2] - upper[0] == 1 => Some(point(
                [upper[0] + upper[2], upper[3] + lower[1]].map(|it| f64::from(it) / 2.0),
            )),
            _ => None,
        };
        let [n_columns, n_rows] = scene.size.map(|it| (it as f32 / RANGE) as usize + 3);
        Self {
            agents: scene.agents.iter().map(|it| agent(it.0)).collect(),
            goals: scene.agents.iter().map(|it| point(centre(it.1))).collect(),
            walls: scene.walls.iter().map(wall).collect(),
            door,
            options: AvoidanceOptions {
                obstacle_margin: radius,
                time_horizon,
                obstacle_time_horizon: 2.0,
            },
            n_columns,
            squares: vec![Vec::new(); n_columns * n_rows],
            dice: Dice::new(1),
        }
    }

    /// Where they are.
    pub fn positions(&self) -> Vec<[f64; 2]> {
        self.agents.iter().map(|it| it.position.to_array().map(f64::from)).collect()
    }

    fn square(&self, position: Vec2) -> usize {
        let [x, y] = position.to_array().map(|it| (it / RANGE) as usize + 1);
        (y * self.n_columns + x).min(self.squares.len() - self.n_columns - 2)
    }

    fn aim(&self, position: Vec2, goal: Vec2) -> Vec2 {
        let Some(door) = self.door.filter(|it| position.x < it.x + 0.5) else { return goal };
        let y = position.y.clamp(door.y - 0.9, door.y + 0.9);
        Vec2::new(if (position.y - y).abs() < 0.2 { door.x + 1.5 } else { door.x - 1.0 }, y)
    }

    /// One step, on this thread.
    pub fn step(&mut self) {
        self.squares.iter_mut().for_each(Vec::clear);
        for ix in 0..self.agents.len() {
            let square = self.square(self.agents[ix].position);
            self.squares[square].push(ix as u32);
        }
        let (mut near, mut neighbours, mut dice) = (Vec::new(), Vec::new(), self.dice.clone());
        let mut velocities = vec![Vec2::ZERO; self.agents.len()];
        for &ix in self.squares.iter().flatten() {
            let agent = &self.agents[ix as usize];
            let first = self.square(agent.position) - self.n_columns - 1;
            let rows = (0..3).flat_map(|row| &self.squares[first + row * self.n_columns..][..3]);
            let gaps = rows.flatten().map(|&it| {
                (agent.position.distance_squared(self.agents[it as usize].position), it)
            });
            near.clear();
            near.extend(
                gaps.filter(|it| it.0 < RANGE * RANGE && it.1 != ix)
                    .map(|it| (it.0.to_bits(), it.1)),
            );
            if near.len() > N_NEIGHBOURS {
                near.select_nth_unstable(N_NEIGHBOURS);
            }
            neighbours.clear();
            neighbours.extend(
                near.iter().take(N_NEIGHBOURS).map(|it| Cow::Borrowed(&self.agents[it.1 as usize])),
            );
            // As in ORCA's own examples, a little noise breaks symmetry.
            let noise = Vec2::from([(); 2].map(|()| dice.roll(0..=2000) as f32 * 1e-6 - 1e-3));
            let way = self.aim(agent.position, self.goals[ix as usize]) - agent.position;
            let (speed, walls) = (SPEED as f32, &self.walls);
            let wanted = way.clamp_length_max(speed) + noise;
            velocities[ix as usize] = agent.compute_avoiding_velocity(
                &neighbours,
                walls,
                wanted,
                speed,
                1.0,
                &self.options,
            );
        }
        self.dice = dice;
        for (agent, velocity) in self.agents.iter_mut().zip(velocities) {
            (agent.position, agent.velocity) = (agent.position + velocity, velocity);
        }
    }
}
