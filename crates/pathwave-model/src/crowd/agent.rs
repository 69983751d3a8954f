//! Agents as an application gives and gets them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::body::{Body, Phase};
use super::error::AgentFault;
use super::fixed::{CELL, Xy};
use super::id::AgentId;
use crate::{Cell, FieldSpec, Layer, OwnedPath, Path};

pub(super) const RADII: RangeInclusive<i32> = CELL / 32..=8 * CELL;
pub(super) const MASSES: RangeInclusive<i32> = 1..=u16::MAX as i32;
pub(super) const MAX_SUBSTEPS: u32 = 64;

/// Where an agent is sent. A cell, a [`FieldSpec`] or a path converts into one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// Nowhere: it stays wherever it is, or is pushed.
    #[default]
    Stay,
    /// To the centre of a cell, along the tie rule's path.
    Goal(Cell),
    /// Past each of these cells in turn, in straight lines. The engine finds the way to the first, and round
    /// whatever blocks a line.
    Path(Arc<[Cell]>),
    /// Along a field. The crowd makes one for all its agents with equal specs, and keeps it up to date.
    Field(FieldSpec),
}

impl Destination {
    /// This takes no look at their cells, however many they have.
    pub(super) fn is_clone_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Path(own), Self::Path(other)) => Arc::ptr_eq(own, other),
            (Self::Field(own), Self::Field(other)) => {
                let options = |it: &FieldSpec| (it.cost_limit, it.radius, it.orientation());
                Arc::ptr_eq(&own.goals, &other.goals) && options(own) == options(other)
            }
            _ => false,
        }
    }
}

impl From<Cell> for Destination {
    fn from(goal: Cell) -> Self {
        Self::Goal(goal)
    }
}

impl From<(i32, i32)> for Destination {
    fn from(goal: (i32, i32)) -> Self {
        Self::Goal(goal.into())
    }
}

impl From<FieldSpec> for Destination {
    fn from(spec: FieldSpec) -> Self {
        Self::Field(spec)
    }
}

impl From<Path<'_>> for Destination {
    fn from(path: Path<'_>) -> Self {
        Self::Path(path.turning_points().collect())
    }
}

/// What is left of it.
impl From<&OwnedPath> for Destination {
    fn from(path: &OwnedPath) -> Self {
        Self::Path(path.remaining().collect())
    }
}

/// An agent that is yet to be added. Lengths are in cells, and are rounded to 65,536ths.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct AgentSpec {
    position: [f64; 2],
    radius: f64,
    speed: f64,
    mass: u16,
    pub(super) destination: Destination,
}

impl AgentSpec {
    /// One at `position`, with a radius of 0.4, a speed of 0.15 and a mass of 100. Cell (x, y) covers the square
    /// from (x, y) to (x + 1, y + 1).
    pub fn new(position: impl Into<[f64; 2]>) -> Self {
        let destination = Destination::Stay;
        Self { position: position.into(), radius: 0.4, speed: 0.15, mass: 100, destination }
    }

    /// The same at the centre of `cell`.
    pub fn at(cell: impl Into<Cell>) -> Self {
        Self::new(<[i32; 2]>::from(cell.into()).map(|it| f64::from(it) + 0.5))
    }

    /// Sets the radius, from 1/32 to 8.
    pub fn with_radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Sets the cells that it walks in a step on ground of weight 1: at most 16, and at most 32 radii.
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Sets the mass, from 1 up. Of two that meet, each gives way in proportion to the other's. One that
    /// walks counts fourfold against one at rest.
    pub fn with_mass(self, mass: u16) -> Self {
        Self { mass, ..self }
    }

    /// Sends it somewhere.
    pub fn with_destination(self, destination: impl Into<Destination>) -> Self {
        Self { destination: destination.into(), ..self }
    }

    /// Its body, which has no destination yet.
    pub(super) fn body(&self, layer: &Layer) -> Result<Body, AgentFault> {
        let fixed = |cells: f64| (cells * f64::from(CELL)).round() as i32;
        let ([x, y], radius, speed) = (self.position, fixed(self.radius), fixed(self.speed));
        // Rounding must not take it into the next cell.
        let [fine_x, fine_y] = self.position.map(|it| (it * f64::from(CELL)).floor() as i32);
        let (position, extent) = (Xy { x: fine_x, y: fine_y }, layer.extent());
        match extent.point(position.cell()).filter(|_| !x.is_nan() && !y.is_nan()) {
            None => Err(AgentFault::OffMap(self.position)),
            Some(point) if !layer.fits(point) => Err(AgentFault::InWall(self.position)),
            _ if !RADII.contains(&radius) => Err(AgentFault::Radius(self.radius)),
            _ if !(0.0..).contains(&self.speed) || n_substeps(radius, speed) > MAX_SUBSTEPS => {
                Err(AgentFault::Speed(self.speed))
            }
            _ if self.mass == 0 => Err(AgentFault::Mass),
            _ => {
                let (mass, phase) = (self.mass.into(), Phase::IDLE);
                Ok(Body {
                    position,
                    radius,
                    speed,
                    mass,
                    phase,
                    anchor: position,
                    ..Body::zeroed()
                })
            }
        }
    }
}

/// In one substep.
fn most_speed(radius: i32) -> u32 {
    (radius / 2).min(CELL / 4) as u32
}

/// The substeps that an agent needs in each step.
pub(super) fn n_substeps(radius: i32, speed: i32) -> u32 {
    (speed as u32).div_ceil(most_speed(radius)).max(1)
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AgentStatus {
    /// It has no destination.
    Idle = 0,
    /// It is on its way.
    Moving = 1,
    /// It is at rest at its goal, or against others who are. If it is pushed away it goes back.
    Arrived = 2,
    /// It goes on trying, but has made no headway in the time that it takes to walk 160 radii.
    Stuck = 3,
    /// Its destination cannot be reached. It stands, and tries again when the map changes.
    NoPath = 4,
}

impl AgentStatus {
    /// Its name in lower case, such as `no_path`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Moving => "moving",
            Self::Arrived => "arrived",
            Self::Stuck => "stuck",
            Self::NoPath => "no_path",
        }
    }

    pub(super) fn of(phase: Phase) -> Self {
        match phase {
            Phase::MOVING | Phase::ASTRAY => Self::Moving,
            Phase::ARRIVED => Self::Arrived,
            Phase::STUCK => Self::Stuck,
            Phase::NO_PATH => Self::NoPath,
            _ => Self::Idle,
        }
    }
}

/// An agent as it is now. Its numbers are exact, and the same on every backend.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// Which it is.
    pub id: AgentId,
    /// Its centre, in cells.
    pub position: [f64; 2],
    /// In cells a step.
    pub velocity: [f64; 2],
    /// In cells.
    pub radius: f64,
    /// What it is doing.
    pub status: AgentStatus,
}

impl AgentState {
    /// The cell that holds its centre.
    pub fn cell(&self) -> Cell {
        self.position.map(|it| it as i32).into()
    }
}
