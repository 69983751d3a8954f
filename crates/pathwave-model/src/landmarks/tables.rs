//! How many costs are stored, and at what scale.

use crate::tiling::{TILE_AREA, TILE_SIDE};
use crate::{FieldPlan, Layer, Orientation, Point};

/// The landmarks of a graph.
pub const N_LANDMARKS: usize = 8;

/// The cost from one node to each landmark, in units of a [`Scale`], rounded down and capped.
///
/// Capping only weakens a bound, so a landmark that cannot be reached needs no special value.
pub type LandmarkCosts = [u16; N_LANDMARKS];

/// More landmarks than this gain little, and the same goes for more memory.
const MAX_LANDMARKS: usize = 32;
const MAX_BYTES: u64 = 128 << 20;
/// Fewer are of little use.
pub const MIN_TABLES: usize = 8;

/// How costs are stored in 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    /// The base-2 logarithm of the unit.
    pub shift: u32,
    /// Whether every path costs the same both ways, so that moving away from a landmark counts too.
    pub is_symmetric: bool,
}

impl Scale {
    /// `cost` as it is stored.
    #[inline]
    pub fn quantize(self, cost: u32) -> u16 {
        (cost >> self.shift).try_into().unwrap_or(u16::MAX)
    }

    /// No more than the cost of any path between nodes with these landmark costs.
    #[inline]
    pub fn bound(self, from: &LandmarkCosts, to: &LandmarkCosts) -> u32 {
        let back = if self.is_symmetric { u16::MAX } else { 0 };
        let gain =
            |ix: usize| from[ix].saturating_sub(to[ix]) | to[ix].saturating_sub(from[ix]) & back;
        // Rounding can add up to one unit to a difference.
        u32::from((0..N_LANDMARKS).map(gain).fold(1, u16::max) - 1) << self.shift
    }
}

/// The tables of a grid. Each has a cost for every cell: first those to each landmark, and then any
/// from each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tables {
    /// How many landmarks there are.
    pub n_landmarks: usize,
    /// That, or twice that.
    pub n_tables: usize,
    /// Whether a table of costs to a landmark has those from it too.
    pub is_symmetric: bool,
}

impl Tables {
    /// As many as suit `layer` within `room` bytes, or else the fewest that are of use.
    pub fn within(layer: &Layer, room: u64) -> Self {
        Self::up_to(layer, (room.min(MAX_BYTES) / Self::bytes_each(layer)) as usize)
    }

    /// The same for a number of tables.
    pub fn up_to(layer: &Layer, affordable: usize) -> Self {
        // A search from a landmark follows the entries of nodes, so moves must be open both ways.
        let n_ways = if layer.is_symmetric() || layer.has_closed_moves() { 1 } else { 2 };
        let n_landmarks = ((1 << affordable.max(MIN_TABLES).ilog2()) / n_ways).min(MAX_LANDMARKS);
        Self { n_landmarks, n_tables: n_ways * n_landmarks, is_symmetric: layer.is_symmetric() }
    }

    /// Those that are built soonest: the fewest, and all of one orientation.
    pub fn quickest(layer: &Layer) -> Self {
        Self { n_landmarks: MIN_TABLES, n_tables: MIN_TABLES, is_symmetric: layer.is_symmetric() }
    }

    /// The size of one table.
    pub fn bytes_each(layer: &Layer) -> u64 {
        (layer.extent().in_tiles(TILE_SIDE).area() * TILE_AREA * size_of::<u16>()) as u64
    }

    /// The size of them all.
    pub fn bytes(self, layer: &Layer) -> u64 {
        self.n_tables as u64 * Self::bytes_each(layer)
    }

    /// The bounds that they give. Bound `ix` is from table `ix % n_tables`, and the first `n_landmarks`
    /// are towards their landmarks.
    pub fn n_bounds(self) -> usize {
        if self.is_symmetric { 2 * self.n_tables } else { self.n_tables }
    }

    /// Whether a search with them is faster from both ends. That takes bounds both ways, and moves that
    /// are open both ways. On equal weights so many cells tie that it never is.
    pub fn suit_both_ends(self, layer: &Layer) -> bool {
        self.n_bounds() > self.n_landmarks && !layer.is_uniform() && !layer.has_closed_moves()
    }

    /// A field for each, of the landmarks at `places`.
    pub fn plans(self, layer: &Layer, places: &[Option<Point>]) -> Vec<FieldPlan> {
        let plan = |ix: usize| {
            let orientation =
                if ix < self.n_landmarks { Orientation::ToGoals } else { Orientation::FromSources };
            FieldPlan::of_walks(layer, places[ix % self.n_landmarks], orientation)
        };
        (0..self.n_tables).map(plan).collect()
    }

    /// The finest scale that should hold most costs, given those between one landmark and the others.
    pub fn scale(self, costs: impl Iterator<Item = u32>) -> Scale {
        let mut costs = Vec::from_iter(costs.filter(|&cost| cost != u32::MAX));
        costs.sort_unstable();
        // Not the greatest, which may be that of a landmark on very costly ground.
        let high = costs.get(3 * costs.len() / 4).map_or(1, |cost| cost.saturating_mul(2).max(1));
        Scale {
            shift: (high.ilog2() + 1).saturating_sub(u16::BITS),
            is_symmetric: self.is_symmetric,
        }
    }
}
