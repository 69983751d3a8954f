//! Lower bounds from the stored costs to and from a few landmarks.
//!
//! By the triangle inequality, a path costs at least as much as it changes the cost to a landmark, or
//! that from one. This is ALT (Goldberg and Harrelson, "Computing the Shortest Path: A* Search Meets
//! Graph Theory", 2005), with costs of 16 bits. A grid has many landmarks, and a search uses the few
//! that bound its own cost best.

mod baseline;
mod potential;
mod tables;

pub use baseline::Baseline;
pub use potential::{ActiveLandmarks, N_ACTIVE};
pub use tables::{LandmarkCosts, MIN_TABLES, N_LANDMARKS, Scale, Tables};

use crate::floors::Floors;
use crate::{Cell, Layer, Point};

/// Where `count` landmarks lie: evenly around the edge of the largest region, which most queries are
/// in. `count` must be a multiple of four.
pub fn places(layer: &Layer, count: usize) -> Vec<Option<Point>> {
    let whole = Floors::one(layer.extent());
    let (extent, regions, per_side) = (layer.extent(), layer.regions(), count as u32 / 4);
    let largest = regions.largest(extent);
    let place = |nth: u32| {
        let (along, end) = (nth % per_side, per_side);
        let sides = [(along, 0), (end, along), (end - along, end), (0, end - along)];
        let (across, down) = sides[(nth / per_side) as usize];
        let aim =
            Cell::new((across * extent.width / end) as i32, (down * extent.height / end) as i32);
        let mut nearest = Vec::new();
        regions.nearest(
            [aim],
            &whole,
            u64::MAX,
            |region| largest.is_none_or(|it| it == region),
            &mut nearest,
        );
        nearest.first().copied()
    };
    (0..count as u32).map(place).collect()
}
