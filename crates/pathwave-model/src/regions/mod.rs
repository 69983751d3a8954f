//! Which cells can reach which, exactly, so that no search has to prove that there is no path.
//!
//! The map is cut into tiles. Within a tile, two-way moves join cells into connected components.
//! Those make a small directed graph, whose strongly connected components are the *regions*. The
//! part of that graph that has no link to another tile is kept with its tile, so an edit redoes only
//! its own tiles and the part that they share. Links then merge the graphs that they join into one more.

mod merged;
mod nearest;
mod row;
mod tiles;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::reach::{Dag, Region};
use crate::{DiagonalRule, Extent, HexLayout, Moves, Node, Point, Rect, Threads};
pub(crate) use tiles::Traffic;
use tiles::{Component, FEW_TILES, Tiles, Vertex};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Regions {
    tiles: Tiles,
    hex: Option<HexLayout>,
    /// For each tile, where its shared components begin in `of_shared`.
    first_shared: Vec<u32>,
    /// The vertex of each shared component in the shared graph of `downstream`.
    of_shared: Vec<u32>,
    /// The moves from one region into another: a graph for each tile, the shared one, and the merged one.
    /// Only one-way moves and links make any.
    pub downstream: Vec<Dag>,
    merged: Merged,
}

/// The graphs that hold the end of a link, as parts of one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Merged {
    /// For each of those, where its vertices are in `components`. Any further ones have no arcs.
    parts: BTreeMap<u32, Range<u32>>,
    components: Vec<u32>,
}

impl Regions {
    /// The regions of a map on which the unit fits nowhere.
    pub fn new(extent: Extent, hex: Option<HexLayout>) -> Self {
        let tiles = Tiles::new(extent);
        Self {
            first_shared: vec![0; tiles.grid.area()],
            of_shared: Vec::new(),
            downstream: vec![Dag::default(); tiles.grid.area() + 2],
            merged: Merged::default(),
            tiles,
            hex,
        }
    }

    /// Catches up with `nodes`, which have changed only inside `changed`.
    pub fn refresh(
        &mut self,
        nodes: &[Node],
        rule: DiagonalRule,
        traffic: Traffic,
        changed: &[Rect],
        threads: &Threads,
    ) {
        // Under the other rules, two straight moves reach whatever a diagonal does.
        let moves = if rule == DiagonalRule::Always { Moves::ALL } else { Moves::STRAIGHT };
        let mut has_changed = false;
        let places = self.tiles.relabel(nodes, moves, changed, threads);
        let linked =
            threads.map(&places, FEW_TILES, |&place| self.tiles.link(nodes, moves, traffic, place));
        for (place, (tile, local)) in places.into_iter().zip(linked) {
            let tile_ix = self.tiles.grid.index(place);
            has_changed |= tile != self.tiles.each[tile_ix];
            (self.tiles.each[tile_ix], self.downstream[tile_ix]) = (tile, local);
        }
        if has_changed {
            self.condense_shared();
        }
    }

    /// The region with the most cells, as far as a sample shows.
    pub fn largest(&self, extent: Extent) -> Option<Region> {
        let mut seen: Vec<_> = extent.sample().filter_map(|point| self.of(point)).collect();
        seen.sort_unstable();
        seen.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map(|run| run[0])
    }

    /// For each cell, the number of its component within its tile, or `u16::MAX`.
    pub fn component_labels(&self) -> &[u16] {
        &self.tiles.labels
    }

    /// For each tile where its components begin, and then a number for the region of each. `None` if
    /// one region leads into another.
    pub fn table(&self) -> Option<Vec<u32>> {
        let mut table = vec![0; self.tiles.each.len()];
        for (tile_ix, tile) in self.tiles.each.iter().enumerate() {
            table[tile_ix] = table.len() as u32;
            // A cycle of one-way moves makes one region of several components.
            let first_local = self.of_shared.len() as u32 + table[tile_ix];
            table.extend(tile.vertices.iter().map(|&vertex| {
                let first = if vertex.is_shared { 0 } else { first_local };
                first + self.region(tile_ix as u32, vertex).vertex
            }));
        }
        self.downstream.iter().all(Dag::has_no_arcs).then_some(table)
    }

    /// The region of `point` if there were no links, or `None` where the unit does not fit.
    #[inline]
    pub fn of(&self, point: Point) -> Option<Region> {
        let component = self.tiles.component_at(point)?;
        Some(self.region(component.tile_ix, self.tiles.vertex(component)))
    }

    #[inline]
    fn region(&self, tile_ix: u32, Vertex { is_shared, number }: Vertex) -> Region {
        if !is_shared {
            return Region { dag_ix: tile_ix, vertex: number.into() };
        }
        let shared_ix = self.first_shared[tile_ix as usize] as usize + usize::from(number);
        Region { dag_ix: self.first_shared.len() as u32, vertex: self.of_shared[shared_ix] }
    }

    fn condense_shared(&mut self) {
        let mut n_shared = 0;
        for (first, tile) in self.first_shared.iter_mut().zip(&self.tiles.each) {
            *first = n_shared;
            n_shared += u32::from(tile.n_shared);
        }
        let number = |component: Component| {
            let number = self.tiles.vertex(component).number;
            self.first_shared[component.tile_ix as usize] + u32::from(number)
        };
        // Reachability labels prune best if all vertices list their arcs in the same order of axes.
        let links = self.tiles.each.iter().map(|tile| &tile.shared_links);
        let mut arcs = vec![(0, 0); links.clone().map(Vec::len).sum()];
        let mut unfilled = arcs.iter_mut();
        for link in links.flatten() {
            let arc = if link.changes_row { unfilled.next_back() } else { unfilled.next() };
            *arc.expect("each link has a place") = (number(link.from), number(link.to));
        }
        (self.of_shared, self.downstream[self.first_shared.len()]) = Dag::condense(n_shared, arcs);
    }
}

#[cfg(test)]
mod tests {
    use crate::reach::Reach;
    use crate::testing::{Dice, flood};
    use crate::{DiagonalRule, Edit, Layer, Map, Profile, Side, Terrain, apply_edits};

    #[test]
    fn after_any_edits_a_unit_reaches_what_a_flood_does() {
        let (dice, mut reach) = (&mut Dice(3), Reach::default());
        let sides = [Side::East, Side::South, Side::West, Side::North];
        for rule in [DiagonalRule::BothFree, DiagonalRule::OneFree, DiagonalRule::Always].repeat(6)
        {
            let n_walls = dice.below(7);
            let mut map =
                Map::from_fn(70, 70, |_| Terrain((dice.below(10) >= n_walls).into())).unwrap();
            let profile = Profile::default().with_diagonal_rule(rule);
            let mut layer = Layer::new(&map, profile.clone());
            for n_edits in [1, dice.below(12_000), 1, 3, 9] {
                let mut edit = || {
                    let cell = (dice.below(70) as i32, dice.below(70) as i32);
                    match (dice.below(8), sides[dice.below(4) as usize]) {
                        (kind @ 0..2, _) => Edit::set_terrain(cell, Terrain(kind as u8)),
                        (2, side) => Edit::open_move(cell, side),
                        (_, side) => Edit::close_move(cell, side),
                    }
                };
                let edits: Vec<_> = (0..n_edits).map(|_| edit()).collect();
                let edited = apply_edits(&mut map, &edits).unwrap();
                layer.refresh(&map, &edited);
                assert!(layer == Layer::new(&map, profile.clone()));

                let (regions, starts) = (layer.regions(), dice.rect(70, 3));
                let expected = flood(starts.points().filter(|&point| layer.fits(point)), |point| {
                    layer.exits(point).iter().map(|exit| point.step(exit)).collect()
                });
                let origins = starts.points().filter_map(|point| regions.of(point));
                let mut reachable = reach.from(&regions.downstream, origins);
                for point in map.extent().rect().points() {
                    let is_reached = regions.of(point).is_some_and(|it| reachable.includes(it));
                    assert_eq!(is_reached, expected.contains(&point), "{point:?}");
                }
            }
        }
    }

    #[test]
    fn islands_within_a_tile_stay_out_of_the_shared_graph() {
        let mut map =
            Map::from_fn(128, 128, |at| Terrain((at.x % 4 < 2 && at.y % 2 == 0).into())).unwrap();
        for point in map.extent().rect().points() {
            map.close_move(point.cell(), Side::West).unwrap();
        }
        assert_eq!(Layer::new(&map, Profile::default()).regions().of_shared, []);
    }
}
