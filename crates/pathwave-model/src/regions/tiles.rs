//! The connected components of each tile, and the moves that link one to another.

use super::row::{Row, unite};
use crate::reach::Dag;
use crate::tiling::{TILE_AREA, TILE_SIDE};
use crate::{Direction, Extent, Moves, Node, Point, Rect, Threads};

const UNLABELLED: u16 = u16::MAX;
/// These take less time than waking threads.
pub(super) const FEW_TILES: usize = 64;

/// Only one-way moves can link two components of the same tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Traffic {
    TwoWay,
    MaybeOneWay,
}

/// The cells of one tile that two-way moves within it connect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Component {
    pub tile_ix: u32,
    /// Components are numbered from 0 within their tile.
    label: u16,
}

/// A move from one component into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub from: Component,
    pub to: Component,
    pub changes_row: bool,
}

/// Where a component is in the graphs of regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Vertex {
    /// Whether links, taken either way, connect it to another tile.
    pub is_shared: bool,
    /// Its rank among the tile's shared components, or else its vertex in the tile's own graph.
    pub number: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tile {
    /// One for each component.
    pub vertices: Vec<Vertex>,
    pub n_shared: u16,
    /// The links into the shared components.
    pub shared_links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tiles {
    pub extent: Extent,
    pub grid: Extent,
    pub each: Vec<Tile>,
    /// For each tile, the number of its components.
    n_labels: Vec<u16>,
    /// For each cell, the label of its component.
    pub labels: Vec<u16>,
}

/// The components of one tile, row by row.
struct Labelled {
    labels: Vec<u16>,
    n_labels: u16,
    /// A neighbour's links depend only on the border.
    is_border_new: bool,
}

impl Tiles {
    pub fn new(extent: Extent) -> Self {
        let grid = extent.in_tiles(TILE_SIDE);
        let (each, n_labels) = (vec![Tile::default(); grid.area()], vec![0; grid.area()]);
        Self { extent, grid, each, n_labels, labels: vec![UNLABELLED; extent.area()] }
    }

    /// Labels the tiles that `changed` touches, by `moves` only. Returns those to link again.
    pub fn relabel(
        &mut self,
        nodes: &[Node],
        moves: Moves,
        changed: &[Rect],
        threads: &Threads,
    ) -> Vec<Point> {
        let touched = self.tiles_touched(changed);
        let mut to_link = touched.clone();
        // A part at a time, so that the new labels take little memory.
        for tiles in touched.chunks(16 * FEW_TILES) {
            let labelled = threads.map(tiles, FEW_TILES, |&tile| self.label(nodes, moves, tile));
            for (&tile, Labelled { labels, n_labels, is_border_new }) in tiles.iter().zip(labelled)
            {
                let rect = self.extent.tile_rect(tile, TILE_SIDE);
                for (y, row) in rect.rows().zip(labels.chunks(rect.columns().len())) {
                    self.labels[self.extent.span(y, rect.columns())].copy_from_slice(row);
                }
                self.n_labels[self.grid.index(tile)] = n_labels;
                if is_border_new {
                    to_link.extend(
                        moves.iter().filter_map(|toward| self.grid.neighbour(tile, toward)),
                    );
                }
            }
        }
        to_link.sort_unstable();
        to_link.dedup();
        to_link
    }

    #[inline]
    pub fn component_at(&self, point: Point) -> Option<Component> {
        let label = self.labels[self.extent.index(point)];
        let tile = Point::new(point.x() / TILE_SIDE, point.y() / TILE_SIDE);
        (label != UNLABELLED).then_some(Component { tile_ix: self.grid.index(tile) as u32, label })
    }

    #[inline]
    pub fn vertex(&self, component: Component) -> Vertex {
        self.each[component.tile_ix as usize].vertices[usize::from(component.label)]
    }

    fn tiles_touched(&self, rects: &[Rect]) -> Vec<Point> {
        let mut tiles: Vec<_> =
            rects.iter().flat_map(|rect| rect.in_tiles(TILE_SIDE).points()).collect();
        tiles.sort_unstable();
        tiles.dedup();
        tiles
    }

    /// Connected-component labelling of the runs of each row, with union-find between two passes.
    fn label(&self, nodes: &[Node], moves: Moves, tile: Point) -> Labelled {
        let (extent, rect) = (self.extent, self.extent.tile_rect(tile, TILE_SIDE));
        let (mut parents, mut runs) =
            (Vec::with_capacity(TILE_AREA / 4), Vec::with_capacity(TILE_AREA / 4));
        let ix_in_tile = |it: Point| {
            ((it.y() - rect.top) * (rect.right - rect.left) + it.x() - rect.left) as usize
        };
        let mut above = Row::default();
        for y in rect.rows() {
            let first_ix = ix_in_tile(Point::new(rect.left, y));
            let row = Row::new(&nodes[extent.span(y, rect.columns())], moves, parents.len() as u16);
            for run in row.runs() {
                parents.push(parents.len() as u16);
                runs.push(first_ix + run.start..first_ix + run.end);
            }
            for toward in [Direction::North, Direction::NorthWest, Direction::NorthEast] {
                if moves.contains(toward) {
                    row.unite_with(&above, toward, &mut parents);
                }
            }
            above = row;
        }

        // A parent is never greater than its child, so it has its final number first.
        let mut n_labels = 0;
        for label in 0..parents.len() {
            let parent = usize::from(parents[label]);
            parents[label] = if parent == label { n_labels } else { parents[parent] };
            n_labels += u16::from(parent == label);
        }
        let mut labels = vec![UNLABELLED; rect.area() as usize];
        for (run, label) in runs.into_iter().zip(parents) {
            labels[run].fill(label);
        }
        let is_new = |(y, new): (u32, &[u16])| {
            let old = &self.labels[extent.span(y, rect.columns())];
            let is_edge = y == rect.top || y + 1 == rect.bottom;
            if is_edge {
                old != new
            } else {
                (old.first(), old.last()) != (new.first(), new.last())
            }
        };
        let is_border_new = rect.rows().zip(labels.chunks(rect.columns().len())).any(is_new);
        Labelled { labels, n_labels, is_border_new }
    }

    /// Works out a tile from the labels, and the graph of the regions that it does not share.
    pub fn link(&self, nodes: &[Node], moves: Moves, traffic: Traffic, tile: Point) -> (Tile, Dag) {
        let (tile_ix, rect) = (self.grid.index(tile), self.extent.tile_rect(tile, TILE_SIDE));
        let n_labels = self.n_labels[tile_ix];
        let mut links: Vec<Link> = Vec::with_capacity(self.each[tile_ix].shared_links.len());
        let mut link_into = |cells: Rect, toward: Direction| {
            let (offset, mut last) = (self.extent.index_offset(toward), None);
            for point in cells.points() {
                let cell_ix = self.extent.index(point);
                if !nodes[cell_ix].entries.contains(toward) {
                    continue;
                }
                // Most cells of a side repeat the link of the one before.
                let next = point.step(toward);
                let labels =
                    [cell_ix, cell_ix.wrapping_add_signed(offset)].map(|it| self.labels[it]);
                let key = Some((labels, next.x() / TILE_SIDE, next.y() / TILE_SIDE));
                if std::mem::replace(&mut last, key) != key
                    && let Some((from, to)) = self.component_at(next).zip(self.component_at(point))
                    && from != to
                {
                    links.push(Link { from, to, changes_row: toward.offset().1 != 0 });
                }
            }
        };
        // Union-find, in which 0 stands for all other tiles and a component is its label plus one.
        let mut parents: Vec<_> = (0..=n_labels).collect();
        let set = |it: Component| if it.tile_ix as usize == tile_ix { it.label + 1 } else { 0 };
        if traffic == Traffic::MaybeOneWay && n_labels > 1 {
            moves.iter().for_each(|toward| link_into(rect, toward));
        } else {
            for (side, outward) in sides(rect) {
                (moves & outward).iter().for_each(|toward| link_into(side, toward));
            }
        }
        links.sort_unstable();
        links.dedup_by_key(|link| (link.from, link.to));
        links.iter().for_each(|link| unite(&mut parents, set(link.from), set(link.to)));
        // A one-way move out of the tile shares a component too.
        for (side, outward) in sides(rect).into_iter().filter(|_| traffic == Traffic::MaybeOneWay) {
            for point in side.points() {
                let is_exit = |toward: Direction| {
                    self.extent.neighbour(point, toward).is_some_and(|next| {
                        nodes[self.extent.index(next)].entries.contains(toward.opposite())
                    })
                };
                let Some(own) = self.component_at(point).map(set) else { continue };
                if parents[usize::from(own)] != 0 && (moves & outward).iter().any(is_exit) {
                    unite(&mut parents, 0, own);
                }
            }
        }
        (1..parents.len()).for_each(|ix| parents[ix] = parents[usize::from(parents[ix])]);

        let local = links.extract_if(.., |link| parents[usize::from(set(link.to))] != 0);
        let arcs = local.map(|link| (link.from.label.into(), link.to.label.into())).collect();
        let (local_vertices, dag) = Dag::condense(n_labels.into(), arcs);
        let mut n_shared = 0;
        let vertex = |(&root, local): (&u16, u32)| {
            n_shared += u16::from(root == 0);
            let number = if root == 0 { n_shared - 1 } else { local as u16 };
            Vertex { is_shared: root == 0, number }
        };
        let vertices = parents[1..].iter().zip(local_vertices).map(vertex).collect();
        (Tile { vertices, n_shared, shared_links: links }, dag)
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
