use std::collections::BTreeSet;

use pathwave_model::jps::is_jump_point;
use pathwave_model::{Direction, Extent, Layer, Moves, Point, Rect};

/// The jumps from every cell of a layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jumps {
    extent: Extent,
    /// The straight directions that end at a jump point, and the diagonals that are free. A scan
    /// reads little else, so these stay in the cache.
    leads: Vec<Moves>,
    /// For each straight direction, the steps to that jump point or to the last cell before a wall.
    lengths: Vec<[u16; 4]>,
}

impl Jumps {
    /// Works out the jumps of `layer`.
    pub fn new(layer: &Layer) -> Self {
        let extent = layer.extent();
        let mut jumps = Self {
            extent,
            leads: vec![Moves::NONE; extent.area()],
            lengths: vec![[0; 4]; extent.area()],
        };
        jumps.refresh(layer, &[extent.rect()]);
        jumps
    }

    /// Catches up with `layer`, which has changed only inside `changed`.
    pub fn refresh(&mut self, layer: &Layer, changed: &[Rect]) {
        use Direction::{East, North, South, West};
        let whole = self.extent.rect();
        let rows: BTreeSet<_> = changed.iter().flat_map(|rect| rect.rows()).collect();
        let columns =
            Vec::from_iter(BTreeSet::from_iter(changed.iter().flat_map(|rect| rect.columns())));
        // Each cell follows from the next one along, so every sweep runs against its heading.
        for y in rows {
            whole.columns().rev().for_each(|x| self.extend(layer, Point::new(x, y), East));
            whole.columns().for_each(|x| self.extend(layer, Point::new(x, y), West));
        }
        for y in whole.rows() {
            columns.iter().for_each(|&x| self.extend(layer, Point::new(x, y), North));
        }
        for y in whole.rows().rev() {
            columns.iter().for_each(|&x| self.extend(layer, Point::new(x, y), South));
        }
    }

    #[inline]
    pub(super) fn leads(&self, point: Point) -> Moves {
        self.leads[self.extent.index(point)]
    }

    #[inline]
    pub(super) fn length(&self, point: Point, heading: Direction) -> u32 {
        self.lengths[self.extent.index(point)][heading as usize / 2].into()
    }

    #[inline(always)]
    fn extend(&mut self, layer: &Layer, point: Point, heading: Direction) {
        let (moves, next, ix) =
            (layer.node(point).entries, point.step(heading), self.extent.index(point));
        let (length, leads_on) = match moves.contains(heading) {
            false => (0, false),
            true if is_jump_point(next, layer.node(next).entries, heading) => (1, true),
            true => (1 + self.length(next, heading), self.leads(next).contains(heading)),
        };
        let kept = self.leads[ix] & Moves::STRAIGHT & !Moves::only(heading);
        self.leads[ix] =
            kept | moves & !Moves::STRAIGHT | Moves(u8::from(leads_on) << heading as u8);
        self.lengths[ix][heading as usize / 2] = length as u16;
    }
}
