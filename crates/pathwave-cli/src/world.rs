//! Turns the arguments that all commands share into an engine, a layer and requests.

use std::path::Path;

use pathwave::{
    Algorithm, Cell, Cost, Engine, LayerId, Map, Options, Profile, Refinement, Request,
};
use pathwave_io::{MapFile, read_closed_moves, read_map};

use crate::args::{EngineArgs, Place, RuleArgs};
use crate::failure::Failure;

/// The tries at a random cell before the nearest one that fits is taken instead.
const RANDOM_TRIES: usize = 1000;

impl EngineArgs {
    pub fn options(&self) -> Options<'static> {
        let refinement = self.refine.map_or(Refinement::Whole, Refinement::FirstSteps);
        Options::from(self.algo)
            .cluster_size(self.cluster_size)
            .refinement(refinement)
            .smooth(self.smooth)
    }

    pub fn start(&self) -> Result<Engine, Failure> {
        if self.refine.is_some() && self.algo != Algorithm::Hpa {
            return Err(Failure::BadInput("--refine needs --algo hpa".into()));
        }
        let mut builder = Engine::builder().backend(self.backend).gpu_memory(self.memory.as_u64());
        if let Some(threads) = self.threads {
            builder = builder.threads(threads);
        }
        Ok(builder.build()?)
    }
}

impl RuleArgs {
    /// The map in `path`, and its profile, under these rules.
    pub fn load(&self, path: &Path) -> Result<(Map, Profile), Failure> {
        if self.coordinates.is_some() {
            return Err(Failure::BadInput("--coordinates needs a .gr graph".into()));
        }
        let MapFile { mut map, profile, .. } = read_map(path)?;
        if let Some(closed) = &self.closed {
            map = read_closed_moves(closed, map)?;
        }
        let profile = profile.with_diagonal_rule(self.diagonal).with_step_costs(self.step_costs);
        Ok((map, profile.with_unit_size(self.unit_size)?))
    }

    /// `request`, under these rules.
    pub fn apply(&self, request: Request) -> Request {
        request
            .with_partial(self.partial)
            .with_escape(self.escape)
            .with_cost_limit(self.cost_limit())
    }

    pub fn cost_limit(&self) -> Option<Cost> {
        self.cost_limit.map(|steps| self.highest_cost_within(steps))
    }

    /// Compared as printed, so that a path's own cost, given as the limit, lets it through.
    fn highest_cost_within(&self, steps: f64) -> Cost {
        let nearest = Cost((steps * f64::from(self.step_costs.straight())).round() as u32);
        if self.step_costs.in_steps(nearest) <= steps { nearest } else { Cost(nearest.0 - 1) }
    }
}

impl Place {
    pub fn cell(self) -> Result<Cell, Failure> {
        match self {
            Self::Cell(cell) => Ok(cell),
            Self::Node(node) => Err(Failure::BadInput(format!(
                "a cell is two whole numbers, such as 12,7, not {node}"
            ))),
        }
    }

    pub fn node(self) -> Result<i64, Failure> {
        match self {
            Self::Node(node) => Ok(node),
            Self::Cell(Cell { x, y }) => Err(Failure::BadInput(format!(
                "a node of a graph is one whole number, not {x},{y}"
            ))),
        }
    }
}

/// Seeded requests between cells where the unit fits.
pub struct RandomRequests {
    rng: fastrand::Rng,
    layer: LayerId,
    width: i32,
    height: i32,
}

impl RandomRequests {
    pub fn new(map: &Map, layer: LayerId, seed: u64) -> Self {
        let (width, height) = (map.width() as i32, map.height() as i32);
        Self { rng: fastrand::Rng::with_seed(seed), layer, width, height }
    }

    pub fn next(&mut self, engine: &Engine) -> Result<Request, Failure> {
        Ok(Request::new(self.open_cell(engine)?, self.open_cell(engine)?))
    }

    fn open_cell(&mut self, engine: &Engine) -> Result<Cell, Failure> {
        let mut cell = Cell::default();
        for _ in 0..RANDOM_TRIES {
            cell = Cell::new(self.rng.i32(0..self.width), self.rng.i32(0..self.height));
            if engine.fits(self.layer, cell)? {
                return Ok(cell);
            }
        }
        let nowhere =
            || Failure::BadInput("no random request can be made: the unit fits nowhere".into());
        engine.nearest_fit(self.layer, cell)?.ok_or_else(nowhere)
    }
}
