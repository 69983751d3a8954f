//! The patches of each tile, and the moves that link one patch to another.

use super::Traffic;
use super::row::Row;
use crate::{Direction, Extent, Moves, Node, Point, Rect};

pub(super) const TILE_SIDE: u32 = 32;
const TILE_AREA: usize = (TILE_SIDE * TILE_SIDE) as usize;
const UNLABELLED: u16 = u16::MAX;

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

    /// Redoes the tiles that `changed` touches, looking at `moves` only. Returns whether the graph
    /// of patches has changed.
    pub fn refresh(
        &mut self,
        nodes: &[Node],
        moves: Moves,
        traffic: Traffic,
        changed: &[Rect],
    ) -> bool {
        let touched = self.tiles_touched(changed);
        let mut to_link = touched.clone();
        let mut has_changed = false;
        for tile in touched {
            let (n_before, rim_before) =
                (self.tiles[self.tile_grid.index(tile)].n_patches, self.rim_labels(tile));
            self.label(nodes, moves, tile);
            has_changed |= self.tiles[self.tile_grid.index(tile)].n_patches != n_before;
            // A neighbour sees only the rim.
            if self.rim_labels(tile) != rim_before {
                to_link.extend(
                    moves.iter().filter_map(|toward| self.tile_grid.neighbour(tile, toward)),
                );
            }
        }
        to_link.sort_unstable();
        to_link.dedup();
        for tile in to_link {
            has_changed |= self.link(nodes, moves, traffic, tile);
        }
        has_changed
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

    fn rim_labels(&self, tile: Point) -> Vec<u16> {
        let mut labels = Vec::with_capacity(4 * TILE_SIDE as usize);
        for (side, _) in sides(self.extent.tile_rect(tile, TILE_SIDE)) {
            side.points().for_each(|point| labels.push(self.labels[self.extent.index(point)]));
        }
        labels
    }

    fn tiles_touched(&self, rects: &[Rect]) -> Vec<Point> {
        let mut tiles: Vec<_> =
            rects.iter().flat_map(|rect| rect.in_tiles(TILE_SIDE).points()).collect();
        tiles.sort_unstable();
        tiles.dedup();
        tiles
    }

    /// Connected-component labelling of the runs of each row, with union-find between two passes.
    fn label(&mut self, nodes: &[Node], moves: Moves, tile: Point) {
        let (extent, rect) = (self.extent, self.extent.tile_rect(tile, TILE_SIDE));
        let (mut parents, mut runs) =
            (Vec::with_capacity(TILE_AREA / 4), Vec::with_capacity(TILE_AREA / 4));
        let mut above = Row::default();
        for y in rect.rows() {
            let span = extent.span(y, rect.columns());
            let row = Row::new(&nodes[span.clone()], parents.len() as u16);
            for run in row.runs() {
                parents.push(parents.len() as u16);
                runs.push(span.start + run.start..span.start + run.end);
            }
            for toward in [Direction::North, Direction::NorthWest, Direction::NorthEast] {
                if moves.contains(toward) {
                    row.unite_with(&above, toward, &mut parents);
                }
            }
            self.labels[span].fill(UNLABELLED);
            above = row;
        }

        // A parent is never greater than its child, so it has its final number first.
        let mut n_patches = 0;
        for label in 0..parents.len() {
            let parent = usize::from(parents[label]);
            parents[label] = if parent == label { n_patches } else { parents[parent] };
            n_patches += u16::from(parent == label);
        }
        for (run, label) in runs.into_iter().zip(parents) {
            self.labels[run].fill(label);
        }
        self.tiles[self.tile_grid.index(tile)].n_patches = n_patches.into();
    }

    /// Returns whether the links have changed.
    fn link(&mut self, nodes: &[Node], moves: Moves, traffic: Traffic, tile: Point) -> bool {
        let (tile_ix, rect) = (self.tile_grid.index(tile), self.extent.tile_rect(tile, TILE_SIDE));
        let mut links = Vec::with_capacity(self.tiles[tile_ix].links.len());
        let mut link_into = |point, moves: Moves| {
            let Some(to) = self.of(point) else { return };
            let entries = nodes[self.extent.index(point)].entries & moves;
            for from in entries.iter().filter_map(|toward| self.of(point.step(toward))) {
                if from != to && !links.iter().rev().take(2).any(|&link| link == (from, to)) {
                    links.push((from, to));
                }
            }
        };
        if traffic == Traffic::MaybeOneWay && self.tiles[tile_ix].n_patches > 1 {
            rect.points().for_each(|point| link_into(point, moves));
        } else {
            for (side, outward) in sides(rect) {
                side.points().for_each(|point| link_into(point, moves & outward));
            }
        }
        links.sort_unstable();
        links.dedup();
        std::mem::replace(&mut self.tiles[tile_ix].links, links) != self.tiles[tile_ix].links
    }
}

/// The cells along each side of `rect`, and the moves that leave through it.
fn sides(rect: Rect) -> [(Rect, Moves); 4] {
    let fan = |middle: Direction| [-1, 0, 1].map(|turn| middle.turned(turn)).into_iter().collect();
    [
        (Rect { bottom: rect.top + 1, ..rect }, fan(Direction::North)),
        (Rect { top: rect.bottom - 1, ..rect }, fan(Direction::South)),
        (Rect { right: rect.left + 1, ..rect }, fan(Direction::West)),
        (Rect { left: rect.right - 1, ..rect }, fan(Direction::East)),
    ]
}
