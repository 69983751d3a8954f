use std::collections::BTreeSet;

use pathwave_model::jumps::{MAX_REACH, is_jump_point};
use pathwave_model::tiling::{TILE_AREA, TILE_SIDE, tiled_index};
use pathwave_model::{Direction, Extent, Layer, Point, Rect};

const LENGTH_BITS: u16 = 0x7ff;
const ENDS_AT_JUMP_POINT: u16 = 0x800;
const REACH_SHIFT: u32 = 12;
const JUMP_BITS: u16 = LENGTH_BITS | ENDS_AT_JUMP_POINT;

/// For each straight direction the jump that way, and the reach along the next diagonal clockwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct CellJumps([u16; 4]);

impl CellJumps {
    /// The steps to the next jump point, or else to the last cell before a wall.
    #[inline]
    pub fn length(self, heading: Direction) -> u32 {
        (self.0[heading as usize / 2] & LENGTH_BITS).into()
    }

    #[inline]
    pub fn ends_at_jump_point(self, heading: Direction) -> bool {
        self.0[heading as usize / 2] & ENDS_AT_JUMP_POINT != 0
    }

    /// The free steps along `diagonal`, up to [`MAX_REACH`].
    #[inline]
    pub fn reach(self, diagonal: Direction) -> u32 {
        (self.0[diagonal as usize / 2] >> REACH_SHIFT).into()
    }
}

/// The jumps from every cell of a layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jumps {
    extent: Extent,
    /// In tiles, because rows would take a cache line and a page for each step along a diagonal.
    cells: Vec<CellJumps>,
}

impl Jumps {
    /// Works out the jumps of `layer`.
    pub fn new(layer: &Layer) -> Self {
        let extent = layer.extent();
        let mut jumps = Self {
            extent,
            cells: vec![CellJumps::default(); extent.in_tiles(TILE_SIDE).area() * TILE_AREA],
        };
        jumps.refresh(layer, &[extent.rect()]);
        jumps
    }

    /// Catches up with `layer`, which has changed only inside `changed`.
    pub fn refresh(&mut self, layer: &Layer, changed: &[Rect]) {
        use Direction::{East, North, South, West};
        let whole = self.extent.rect();
        let rows: BTreeSet<_> = changed.iter().flat_map(|rect| rect.rows()).collect();
        let columns: Vec<_> = BTreeSet::from_iter(changed.iter().flat_map(|rect| rect.columns()))
            .into_iter()
            .collect();
        // Each cell follows from the next one along, so every sweep runs against its heading.
        for y in rows {
            whole.columns().rev().for_each(|x| self.extend_jump(layer, Point::new(x, y), East));
            whole.columns().for_each(|x| self.extend_jump(layer, Point::new(x, y), West));
        }
        for y in whole.rows() {
            columns.iter().for_each(|&x| self.extend_jump(layer, Point::new(x, y), North));
        }
        for y in whole.rows().rev() {
            columns.iter().for_each(|&x| self.extend_jump(layer, Point::new(x, y), South));
        }
        // A reach that is stale beside one rectangle spoils only cells that a later one redoes.
        for rect in changed.iter().map(|rect| rect.grown(MAX_REACH, layer.extent())) {
            for y in rect.rows() {
                rect.columns().for_each(|x| self.extend_reaches(layer, Point::new(x, y), North));
            }
            for y in rect.rows().rev() {
                rect.columns().for_each(|x| self.extend_reaches(layer, Point::new(x, y), South));
            }
        }
    }

    #[inline]
    pub(super) fn at(&self, point: Point) -> CellJumps {
        self.cells[tiled_index(self.extent, point)]
    }

    #[inline(always)]
    fn extend_jump(&mut self, layer: &Layer, point: Point, heading: Direction) {
        let mut jump = 0;
        if layer.node(point).entries.contains(heading) {
            let next = point.step(heading);
            let stops = is_jump_point(next, layer.node(next).entries, heading);
            jump = 1 + if stops {
                ENDS_AT_JUMP_POINT
            } else {
                self.at(next).0[heading as usize / 2] & JUMP_BITS
            };
        }
        let half = &mut self.cells[tiled_index(self.extent, point)].0[heading as usize / 2];
        *half = *half & !JUMP_BITS | jump;
    }

    /// For the two diagonals beside `upright`.
    #[inline(always)]
    fn extend_reaches(&mut self, layer: &Layer, point: Point, upright: Direction) {
        let moves = layer.node(point).entries;
        for diagonal in [upright.turned(1), upright.turned(-1)] {
            let reach = if moves.contains(diagonal) {
                MAX_REACH.min(1 + self.at(point.step(diagonal)).reach(diagonal))
            } else {
                0
            };
            let half = &mut self.cells[tiled_index(self.extent, point)].0[diagonal as usize / 2];
            *half = *half & JUMP_BITS | (reach as u16) << REACH_SHIFT;
        }
    }
}
