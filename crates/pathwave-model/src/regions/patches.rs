//! The patches of each tile, and the moves that link one patch to another.

use crate::{Direction, Extent, Moves, Node, Point, Rect};

pub(super) const TILE_SIDE: u32 = 32;
const TILE_AREA: usize = (TILE_SIDE * TILE_SIDE) as usize;
const UNLABELLED: u16 = u16::MAX;

/// The neighbours that come before a cell in reading order.
const EARLIER: [Direction; 4] =
    [Direction::West, Direction::NorthWest, Direction::North, Direction::NorthEast];
const NORTHWARD: Moves = Moves(0b1110_0000);
const WESTWARD: Moves = Moves(0b0011_1000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Patch {
    pub tile_ix: u32,
    /// Patches are numbered from 0 within their tile.
    pub label: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Patches {
    pub extent: Extent,
    pub tile_grid: Extent,
    labels: Vec<u16>,
    tiles: Vec<Tile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Tile {
    n_patches: u32,
    /// Each pair of patches with a move from the first into the second, which is in this tile.
    links: Vec<(Patch, Patch)>,
}

impl Patches {
    pub fn new(extent: Extent) -> Self {
        let tile_grid = extent.in_tiles(TILE_SIDE);
        let tiles = vec![Tile::default(); tile_grid.area()];
        Self { extent, tile_grid, labels: vec![UNLABELLED; extent.area()], tiles }
    }

    /// Redoes the tiles that `changed` touches, looking at `moves` only.
    pub fn refresh(&mut self, nodes: &[Node], moves: Moves, changed: &[Rect]) {
        for tile in self.tiles_around(changed, 0) {
            self.label(nodes, moves, tile);
        }
        for tile in self.tiles_around(changed, 1) {
            self.link(nodes, moves, tile);
        }
    }

    #[inline]
    pub fn of(&self, point: Point) -> Option<Patch> {
        let label = self.labels[self.extent.index(point)];
        let tile = Point::new(point.x() / TILE_SIDE, point.y() / TILE_SIDE);
        let tile_ix = self.tile_grid.index(tile) as u32;
        (label != UNLABELLED).then_some(Patch { tile_ix, label: label.into() })
    }

    /// The number of patches in each tile.
    pub fn counts(&self) -> impl Iterator<Item = u32> {
        self.tiles.iter().map(|tile| tile.n_patches)
    }

    pub fn links(&self) -> impl Iterator<Item = (Patch, Patch)> {
        self.tiles.iter().flat_map(|tile| tile.links.iter().copied())
    }

    fn tiles_around(&self, rects: &[Rect], margin: u32) -> Vec<Point> {
        let around = |rect: &Rect| rect.in_tiles(TILE_SIDE).grown(margin, self.tile_grid).points();
        let mut tiles: Vec<_> = rects.iter().flat_map(around).collect();
        tiles.sort_unstable();
        tiles.dedup();
        tiles
    }

    /// Connected-component labelling in two passes, with union-find between them.
    fn label(&mut self, nodes: &[Node], moves: Moves, tile: Point) {
        let (extent, rect) = (self.extent, self.extent.tile_rect(tile, TILE_SIDE));
        let mut parents = Vec::with_capacity(TILE_AREA);
        for y in rect.rows() {
            let row = extent.span(y, rect.columns());
            for cell_ix in row.clone() {
                // The moves to cells of this tile that have a label already.
                let unless =
                    |at_edge: bool, moves: Moves| if at_edge { !moves } else { Moves::ALL };
                let earlier = nodes[cell_ix].entries
                    & moves
                    & unless(y == rect.top, NORTHWARD)
                    & unless(cell_ix == row.start, WESTWARD)
                    & unless(cell_ix == row.end - 1, Moves::only(Direction::NorthEast));
                let mut label = UNLABELLED;
                for toward in EARLIER {
                    if !earlier.contains(toward) {
                        continue;
                    }
                    let neighbour_ix = cell_ix.wrapping_add_signed(extent.index_offset(toward));
                    let other = self.labels[neighbour_ix];
                    if other != label && nodes[neighbour_ix].entries.contains(toward.opposite()) {
                        label = if label == UNLABELLED {
                            other
                        } else {
                            unite(&mut parents, label, other)
                        };
                    }
                }
                if label == UNLABELLED && nodes[cell_ix].weight != 0 {
                    label = parents.len() as u16;
                    parents.push(label);
                }
                self.labels[cell_ix] = label;
            }
        }

        // A parent is never greater than its child, so it has its final number first.
        let mut n_patches = 0;
        for label in 0..parents.len() {
            let parent = usize::from(parents[label]);
            parents[label] = if parent == label { n_patches } else { parents[parent] };
            n_patches += u16::from(parent == label);
        }
        for y in rect.rows() {
            for label in &mut self.labels[extent.span(y, rect.columns())] {
                *label = parents.get(usize::from(*label)).copied().unwrap_or(UNLABELLED);
            }
        }
        self.tiles[self.tile_grid.index(tile)].n_patches = n_patches.into();
    }

    fn link(&mut self, nodes: &[Node], moves: Moves, tile: Point) {
        let tile_ix = self.tile_grid.index(tile);
        let rect = self.extent.tile_rect(tile, TILE_SIDE);
        let mut links = std::mem::take(&mut self.tiles[tile_ix].links);
        links.clear();
        for y in rect.rows() {
            // Inside a tile of one patch there is nothing to link, so skip to the row's end.
            let inner_row = y != rect.top && y != rect.bottom - 1;
            let skips = inner_row && self.tiles[tile_ix].n_patches <= 1;
            let stride = if skips { (rect.columns().len() - 1).max(1) } else { 1 };
            for point in rect.columns().step_by(stride).map(|x| Point::new(x, y)) {
                let Some(to) = self.of(point) else { continue };
                let entries = nodes[self.extent.index(point)].entries & moves;
                for from in entries.iter().filter_map(|toward| self.of(point.step(toward))) {
                    if from != to && !links.iter().rev().take(2).any(|&link| link == (from, to)) {
                        links.push((from, to));
                    }
                }
            }
        }
        links.sort_unstable();
        links.dedup();
        self.tiles[tile_ix].links = links;
    }
}

/// Joins two sets under the lesser of their roots, and returns it.
fn unite(parents: &mut [u16], a: u16, b: u16) -> u16 {
    let mut root = |mut label: u16| {
        while parents[usize::from(label)] != label {
            let grandparent = parents[usize::from(parents[usize::from(label)])];
            parents[usize::from(label)] = grandparent;
            label = grandparent;
        }
        label
    };
    let (a, b) = (root(a), root(b));
    parents[usize::from(a.max(b))] = a.min(b);
    a.min(b)
}
