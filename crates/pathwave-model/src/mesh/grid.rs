//! The outline of the cells where a unit fits.

use super::MeshError;
use super::lattice::Xz;
use crate::limits::MAX_MESH_VERTICES;
use crate::{Cell, Layer};

pub(super) fn check(layer: &Layer) -> Result<(), MeshError> {
    let cells = layer.nodes().iter().zip(layer.low_bits()).filter(|(node, _)| node.weight != 0);
    let mut low_bits = cells.map(|(_, low)| low);
    let (first, range) = (low_bits.next(), layer.weight_range());
    if layer.hex().is_some() {
        Err(MeshError::Hexagons)
    } else if range.start() < range.end() || low_bits.any(|it| Some(it) != first) {
        Err(MeshError::Layer("unequal weights"))
    } else if layer.has_closed_moves() {
        Err(MeshError::Layer("closed moves"))
    } else if layer.has_links() || layer.floors().rects().len() > 1 {
        Err(MeshError::Links)
    } else {
        Ok(())
    }
}

/// Its edges, each as long as it can be, with those cells to the left.
pub(super) fn outline(layer: &Layer, steps_per_cell: i32) -> Result<Vec<(Xz, Xz)>, MeshError> {
    let extent = layer.extent();
    let (width, height) = (extent.width as i32, extent.height as i32);
    let fits = |x, y| i8::from(layer.standing(Cell::new(x, y)).is_some());
    let mut edges = Vec::new();
    let mut downwards = vec![Run::default(); width as usize + 1];
    for y in 0..=height {
        let mut across = Run::default();
        let mut south_west = 0;
        for (x, down) in (0..).zip(&mut downwards) {
            let (at, north_east, south_east) =
                (Xz::new(x * steps_per_cell, y * steps_per_cell), fits(x, y - 1), fits(x, y));
            edges.extend(across.go_on(at, south_east - north_east));
            edges.extend(down.go_on(at, south_west - south_east));
            south_west = south_east;
        }
        if edges.len() > MAX_MESH_VERTICES {
            return Err(MeshError::TooLarge);
        }
    }
    Ok(edges)
}

/// An edge that is being followed along a line of the grid.
#[derive(Clone, Copy, Default)]
struct Run {
    first: Xz,
    /// 1 if it runs with the line, -1 against it, and 0 if there is none.
    sense: i8,
}

impl Run {
    /// Returns the edge that ends `at`, if the line has another `sense` from there on.
    fn go_on(&mut self, at: Xz, sense: i8) -> Option<(Xz, Xz)> {
        if sense == self.sense {
            return None;
        }
        let Self { first, sense } = std::mem::replace(self, Self { first: at, sense });
        (sense != 0).then_some(if sense > 0 { (first, at) } else { (at, first) })
    }
}
