//! What can be put on a mesh, and taken off again.

use std::ops::RangeInclusive;

use super::boolean::{Ring, inside, margins};
use super::lattice::Lattice;
use super::{MeshError, PolygonFault};

/// A polygon in the plan that no path may enter. It may run either way round, and need not be convex.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Obstacle {
    outline: Vec<[f64; 2]>,
    heights: RangeInclusive<f64>,
}

impl Obstacle {
    /// It blocks every floor.
    pub fn new(outline: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { outline: outline.into_iter().collect(), heights: f64::NEG_INFINITY..=f64::INFINITY }
    }

    /// It blocks only the floors that come within these heights there. A ramp that does is blocked under
    /// all of the outline, and so is the ground that adjoins it there.
    pub fn with_heights(self, heights: RangeInclusive<f64>) -> Self {
        Self { heights, ..self }
    }
}

/// A number of your choice that names an obstacle of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObstacleId(pub u64);

/// A change to a mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MeshEdit {
    /// Adds an obstacle, in the place of any that has this id.
    Add(ObstacleId, Obstacle),
    /// Takes one away.
    Remove(ObstacleId),
}

/// An obstacle on the lattice, grown by the unit's radius.
#[derive(Clone, Debug)]
pub(super) struct Footprint {
    pub rings: Vec<Ring>,
    pub heights: RangeInclusive<f64>,
}

impl Footprint {
    pub fn new(
        obstacle: &Obstacle,
        name: u64,
        lattice: &Lattice,
        radius: f64,
    ) -> Result<Self, MeshError> {
        let ring = ring_of(&obstacle.outline, lattice).and_then(|ring| {
            (!obstacle.heights.is_empty()).then_some(ring).ok_or(PolygonFault::NoHeights)
        });
        let ring =
            ring.map_err(|fault| MeshError::Outline { name: format!("obstacle {name}"), fault })?;
        let rings = [inside(&ring), margins(&ring, radius)].concat();
        if rings.is_empty() {
            log::warn!("obstacle {name} has no area, and blocks nothing");
        }
        Ok(Self { rings, heights: obstacle.heights.clone() })
    }
}

pub(super) fn ring_of(outline: &[[f64; 2]], lattice: &Lattice) -> Result<Ring, PolygonFault> {
    let snap = |&point: &[f64; 2]| {
        Lattice::check(point.into())?;
        lattice.snap(point).ok_or(PolygonFault::TooFar)
    };
    let ring = outline.iter().map(snap).collect::<Result<Ring, _>>()?;
    (ring.len() >= 3).then_some(ring).ok_or(PolygonFault::TooFewVertices)
}
