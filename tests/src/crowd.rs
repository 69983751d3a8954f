//! Scenes for crowds that keep apart, and plain measures of how they do.

use std::collections::HashMap;
use std::f64::consts::TAU;

use pathwave::{
    AgentSpec, AgentState, AgentStatus, Cell, CrowdError, CrowdSimulation, Engine, Error, Map,
    ModelError, Profile, Terrain,
};

/// That of every agent in a [`CrowdScene`].
pub const RADIUS: f64 = 0.4;
/// Likewise.
pub const SPEED: f64 = 0.15;

/// Agents with goals, on open ground with some walls.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct CrowdScene {
    pub name: &'static str,
    pub size: [u32; 2],
    /// Each is its left, top, right and bottom side.
    pub walls: Vec<[i32; 4]>,
    pub agents: Vec<([f64; 2], Cell)>,
}

/// How deep agents have overlapped, as a share of their two radii.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlaps {
    n_agent_steps: u64,
    n_deep: u64,
    /// The deepest of all.
    pub deepest: f64,
}

fn block(left: i32, top: i32, columns: i32, count: i32, pitch: i32) -> impl Iterator<Item = Cell> {
    (0..count).map(move |ix| Cell::new(left + ix % columns * pitch, top + ix / columns * pitch))
}

/// The centre of `cell`.
pub fn centre(cell: Cell) -> [f64; 2] {
    [cell.x, cell.y].map(|it| f64::from(it) + 0.5)
}

/// The distance between two positions.
pub fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl CrowdScene {
    /// The five scenes at their full size.
    pub fn all() -> [Self; 5] {
        [
            Self::ring(160),
            Self::corridor(20),
            Self::crossing(12),
            Self::door(1000),
            Self::gathering(5000),
        ]
    }

    /// Each crosses a circle.
    pub fn ring(count: i32) -> Self {
        let (radius, side) = (f64::from(count) / 4.0, count as u32 / 2 + 21);
        let at = |turns: f64| {
            let (sine, cosine) = (turns * TAU).sin_cos();
            [cosine, sine].map(|it| f64::from(side) / 2.0 + (radius * it * 64.0).round() / 64.0)
        };
        let agent = |turns| (at(turns), at(turns + 0.5).map(|it| it as i32).into());
        let agents = (0..count).map(|ix| agent(f64::from(ix) / f64::from(count))).collect();
        Self { name: "ring", size: [side; 2], walls: Vec::new(), agents }
    }

    /// Two streams of `length` ranks meet in a corridor ten cells wide, and each fills its width.
    pub fn corridor(length: i32) -> Self {
        let (shift, end) = (2 * length + 30, 4 * length + 34);
        let pair =
            |it: Cell| [(it, Cell::new(it.x + shift, it.y)), (Cell::new(it.x + shift, it.y), it)];
        let ranks =
            block(1, 1, length, 10 * length, 1).map(|it| Cell::new(2 * it.x + it.y % 2, it.y));
        let agents = ranks.flat_map(pair).map(|(start, goal)| (centre(start), goal)).collect();
        let walls = vec![[0, 0, end, 1], [0, 11, end, 12]];
        Self { name: "corridor", size: [end as u32, 12], walls, agents }
    }

    /// Two squares of `side` x `side` agents cross at a right angle.
    pub fn crossing(side: i32) -> Self {
        let (shift, turned) = (4 * side + 20, |it: Cell| Cell::new(it.y, it.x));
        let ways = block(4, 14 + 2 * side, side, side * side, 2)
            .map(|it| (it, Cell::new(it.x + shift, it.y)));
        let both = ways.flat_map(|(start, goal)| [(start, goal), (turned(start), turned(goal))]);
        let agents = both.map(|(start, goal)| (centre(start), goal)).collect();
        Self { name: "crossing", size: [6 * side as u32 + 28; 2], walls: Vec::new(), agents }
    }

    /// All go through a door three cells wide, to one goal.
    pub fn door(count: i32) -> Self {
        let (columns, goal) = ((count * 5 / 8).isqrt(), Cell::new(60 + count.isqrt(), 30));
        let starts = block(45 - columns, 30 - count / columns / 2, columns, count, 1);
        let agents = starts.map(|it| (centre(it), goal)).collect();
        Self {
            name: "door",
            size: [120, 61],
            walls: vec![[50, 0, 51, 29], [50, 32, 51, 61]],
            agents,
        }
    }

    /// All go to the middle of their square.
    pub fn gathering(count: i32) -> Self {
        let columns = count.isqrt() + 1;
        let agents = block(4, 4, columns, count, 2)
            .map(|it| (centre(it), Cell::new(columns + 3, columns + 3)));
        Self {
            name: "one goal",
            size: [2 * columns as u32 + 8; 2],
            walls: Vec::new(),
            agents: agents.collect(),
        }
    }

    /// Its ground.
    pub fn map(&self) -> Map {
        let is_wall = |Cell { x, y }| {
            self.walls.iter().any(|it| (it[0]..it[2]).contains(&x) && (it[1]..it[3]).contains(&y))
        };
        Map::from_fn(self.size[0], self.size[1], |it| Terrain((!is_wall(it)).into())).unwrap()
    }

    /// Its agents, before their first step.
    pub fn start(&self, engine: &mut Engine) -> CrowdSimulation {
        let spec = |&(at, goal): &([f64; 2], Cell)| {
            AgentSpec::new(at).with_radius(RADIUS).with_speed(SPEED).with_destination(goal)
        };
        crowd_on(engine, self.map(), &Vec::from_iter(self.agents.iter().map(spec)))
    }

    /// Whether each is within a cell of its own goal, or all are in a disc round their one goal that they half fill.
    pub fn is_finished(&self, positions: &[[f64; 2]]) -> bool {
        let is_shared = self.agents[0].1 == self.agents[1].1;
        let reach = if is_shared { RADIUS * (2.0 * positions.len() as f64).sqrt() } else { 1.0 };
        positions.iter().zip(&self.agents).all(|(&at, it)| distance(at, centre(it.1)) <= reach)
    }
}

/// A crowd of `agents` on `map`, under the default profile.
pub fn crowd_on(engine: &mut Engine, map: Map, agents: &[AgentSpec]) -> CrowdSimulation {
    let map = engine.add_map(map);
    let layer = engine.add_layer(map, Profile::default()).unwrap();
    let mut crowd = engine.crowd_simulation(layer).unwrap();
    engine.add_agents(&mut crowd, agents).unwrap();
    crowd
}

impl Overlaps {
    /// Counts one step of some discs, each a centre and a radius.
    pub fn add(&mut self, discs: &[([f64; 2], f64)]) {
        let side = 2.0 * discs.iter().map(|it| it.1).fold(0.0, f64::max);
        let square = |at: [f64; 2]| at.map(|it| (it / side) as i32);
        let mut squares = HashMap::<_, Vec<_>>::new();
        discs
            .iter()
            .enumerate()
            .for_each(|(ix, it)| squares.entry(square(it.0)).or_default().push(ix));
        for (ix, &(at, radius)) in discs.iter().enumerate() {
            let [x, y] = square(at);
            let near =
                (0..9).filter_map(|it| squares.get(&[x + it % 3 - 1, y + it / 3 - 1])).flatten();
            let depths = near
                .filter(|&&it| it != ix)
                .map(|&it| 1.0 - distance(at, discs[it].0) / (radius + discs[it].1));
            let depth = depths.fold(0.0, f64::max);
            self.n_agent_steps += 1;
            self.n_deep += u64::from(depth > 0.1);
            self.deepest = self.deepest.max(depth);
        }
    }

    /// The same for `agents`.
    pub fn add_agents(&mut self, agents: &[AgentState]) {
        self.add(&Vec::from_iter(agents.iter().map(|it| (it.position, it.radius))));
    }

    /// The percentage of agent-steps with one of over a tenth.
    pub fn percent_deep(&self) -> f64 {
        100.0 * self.n_deep as f64 / self.n_agent_steps as f64
    }
}

/// Whether all have arrived, and none moved in the last step.
pub fn is_at_rest(agents: &[AgentState]) -> bool {
    agents.iter().all(|it| it.status == AgentStatus::Arrived && it.velocity == [0.0; 2])
}

/// The agents after `n_steps` more.
pub fn step(engine: &mut Engine, crowd: &mut CrowdSimulation, n_steps: u32) -> Vec<AgentState> {
    engine.step_crowd(crowd, n_steps).unwrap();
    engine.read_agents(crowd).unwrap()
}

/// Fails unless `outcome` is an error of a crowd.
#[track_caller]
pub fn crowd_error<T: std::fmt::Debug>(outcome: Result<T, Error>) -> CrowdError {
    match outcome {
        Err(Error::Model(ModelError::Crowd(error))) => error,
        other => panic!("{other:?}"),
    }
}
