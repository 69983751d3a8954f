//! Makes a layer from a map, and keeps it up to date.

use super::footprint::Footprints;
use super::surface::Surface;
use super::weights::{Histogram, Wide};
use super::{History, Layer};
use crate::links::Links;
use crate::regions::{Regions, Traffic};
use crate::{Map, Moves, Node, Profile, Rect, Threads};

const CELLS_PER_BAND: usize = 1 << 14;
/// These take less time than waking threads.
const FEW_BANDS: usize = 4;
const MOST_COMPARED: u64 = 1 << 14;

impl Layer {
    /// Compiles `map` for the unit that `profile` describes.
    pub fn new(map: &Map, profile: Profile) -> Self {
        Self::new_on(&Threads::default(), map, profile)
    }

    /// The same, with the help of `threads`.
    pub fn new_on<'a>(
        threads: &Threads,
        surface: impl Into<Surface<'a>>,
        profile: Profile,
    ) -> Self {
        let surface @ Surface { map, .. } = surface.into();
        let (extent, hex, steps) = (map.extent(), map.hex_layout(), profile.step_costs());
        let steps = if hex.is_some() { steps.all_straight() } else { steps };
        let mut layer = Self {
            extent,
            hex,
            steps,
            wide: Wide::blank(map, steps),
            profile,
            nodes: vec![Node::default(); extent.area()],
            closed: Vec::new(),
            n_closed: 0,
            histogram: Histogram::of_walls(extent.area()),
            weight_range: 1..=1,
            floors: map.floors.clone(),
            links: Links::default(),
            regions: Regions::new(extent, hex),
            history: History::default(),
        };
        // The threads stay awake from one pass to the next.
        let mut compile = || layer.refresh_on(threads, surface, &[extent.rect()]);
        _ = if extent.area() > CELLS_PER_BAND * FEW_BANDS {
            threads.install(compile)
        } else {
            compile()
        };
        layer
    }

    /// Catches up with `surface`, which has changed only inside `edited`.
    ///
    /// Returns the rectangles in which nodes may have changed.
    pub fn refresh<'a>(&mut self, surface: impl Into<Surface<'a>>, edited: &[Rect]) -> Vec<Rect> {
        self.refresh_on(&Threads::default(), surface.into(), edited)
    }

    /// The same, with the help of `threads`.
    pub fn refresh_on(
        &mut self,
        threads: &Threads,
        surface: Surface<'_>,
        edited: &[Rect],
    ) -> Vec<Rect> {
        let (map, unit_reach) =
            (surface.map, self.profile.unit_size() / 2 + self.profile.wall_reach());
        let mut changed = Rect::coalesce(edited.iter().map(|it| it.grown(unit_reach, self.extent)));
        let before = self.cells_around(&changed);
        for rect in &mut changed {
            let parts = self.floors.rects().iter().filter_map(|floor| floor.intersection(*rect));
            let bands = Vec::from_iter(parts.flat_map(|part| self.bands(part)));
            let footprints = threads
                .map(&bands, FEW_BANDS, |&band| Footprints::new(surface, &self.profile, band));
            bands
                .into_iter()
                .zip(footprints)
                .for_each(|(band, it)| self.place_unit(map, band, &it));
            *rect = rect.grown(1, self.extent);
        }
        for &rect in &changed {
            self.connect(threads, rect);
        }
        self.wide.iter_mut().for_each(|it| it.refresh(self.extent, &self.nodes, &changed));
        self.weight_range = self.histogram.range();
        let traffic = if self.has_closed_moves() { Traffic::MaybeOneWay } else { Traffic::TwoWay };
        self.regions.refresh(&self.nodes, self.diagonal_rule(), traffic, &changed, threads);
        self.links = Links::new(map, &self.profile, |point| self.fits(point));
        self.regions.merge(self.links.all());
        self.history.obstacles.note_edit(self.extent, &changed);
        self.history.has_kept_bounds = before.is_some_and(|it| {
            it.into_iter().all(|(ix, node, low)| self.is_no_cheaper(ix, node, low))
        });
        changed
    }

    /// The index, the node and any low bits of each cell in or beside `rects`, unless those are too many to be worth a copy.
    fn cells_around(&self, rects: &[Rect]) -> Option<Vec<(usize, Node, Option<u16>)>> {
        let n_cells: u64 = rects.iter().map(|rect| rect.grown(1, self.extent).area()).sum();
        let mut cells = Vec::with_capacity((n_cells <= MOST_COMPARED).then_some(n_cells)? as usize);
        for rect in rects.iter().map(|rect| rect.grown(1, self.extent)) {
            for row in rect.rows().map(|y| self.extent.span(y, rect.columns())) {
                cells.extend(row.map(|ix| (ix, self.nodes[ix], self.low_bits().get(ix).copied())));
            }
        }
        Some(cells)
    }

    /// `rect` in bands of rows, for threads to share. Each is far higher than the unit.
    fn bands(&self, rect: Rect) -> Vec<Rect> {
        let reach = self.profile.unit_size() + self.profile.wall_reach();
        let height = (CELLS_PER_BAND / rect.columns().len()).max(8 * reach as usize);
        let band = |top: u32| Rect { top, bottom: rect.bottom.min(top + height as u32), ..rect };
        rect.rows().step_by(height).map(band).collect()
    }

    /// Notes the unit's weight and its closed moves at each position in `rect`.
    fn place_unit(&mut self, map: &Map, rect: Rect, footprints: &Footprints) {
        if map.may_have_closed_moves() {
            self.closed.resize(self.extent.area(), Moves::NONE);
        }
        for y in rect.rows() {
            let row = self.extent.span(y, rect.columns());
            let nodes = &mut self.nodes[row.clone()];
            self.histogram.count(nodes, -1);
            if let Some((wide, weights)) = self.wide.as_mut().zip(footprints.wide_weights(y)) {
                let cells = nodes.iter_mut().zip(&mut wide.low_bits[row.clone()]);
                cells.zip(weights).for_each(|((node, low), it)| (node.weight, *low) = it.split());
            } else {
                nodes.iter_mut().zip(footprints.weights(y)).for_each(|(node, it)| node.weight = it);
            }
            self.histogram.count(nodes, 1);
            if let Some(moves) = footprints.closed(y) {
                for (closed, moves) in self.closed[row].iter_mut().zip(moves) {
                    self.n_closed = self.n_closed + usize::from(!moves.is_empty())
                        - usize::from(!closed.is_empty());
                    *closed = moves;
                }
            }
        }
    }

    /// Works out the entries of each node in `rect`.
    fn connect(&mut self, threads: &Threads, rect: Rect) {
        let bands = self.bands(rect);
        for (band, entries) in
            bands.iter().zip(threads.map(&bands, FEW_BANDS, |&it| self.open_moves(it)))
        {
            for (y, entries) in band.rows().zip(entries.chunks(rect.columns().len())) {
                let nodes = &mut self.nodes[self.extent.span(y, rect.columns())];
                nodes
                    .iter_mut()
                    .zip(entries)
                    .for_each(|(node, &bits)| *node = Node { entries: Moves(bits), ..*node });
            }
        }
        if !self.closed.is_empty() {
            rect.points().for_each(|point| self.drop_closed_entries(point));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;
    use crate::{Edit, Point, Side, Terrain, apply_edits};

    #[test]
    fn overlapping_edits_under_a_large_unit_are_redone_once() {
        let map = Map::from_fn(400, 400, |_| Terrain::OPEN).unwrap();
        let mut layer = Layer::new(&map, Profile::default().with_unit_size(64).unwrap());
        let block = Rect { left: 100, top: 100, right: 164, bottom: 164 }.points().collect();
        let diagonal = (100..300).map(|at| Point::new(at, at)).collect();
        for cells in [block, diagonal] as [Vec<_>; 2] {
            let changed = layer.refresh(&map, &Vec::from_iter(cells.into_iter().map(Rect::at)));
            assert!(changed.len() <= 4, "{changed:?}");
        }
    }

    #[test]
    fn an_edit_keeps_bounds_unless_a_move_is_new_or_cheaper() {
        let mut map = Map::from_fn(40, 40, |_| Terrain(5)).unwrap();
        let mut layer = Layer::new(&map, Profile::default());
        let ground = [9, 7, 0, 9].map(|terrain| Edit::fill((8, 8), (9, 9), Terrain(terrain)));
        let moves = [Edit::close_move((3, 3), Side::East), Edit::open_move((3, 3), Side::East)];
        let kept = ground.into_iter().chain(moves).map(|edit| {
            let edited = apply_edits(&mut map, &[edit]).unwrap();
            layer.refresh(&map, &edited);
            layer.has_kept_bounds()
        });
        assert_eq!(Vec::from_iter(kept), [true, false, true, false, true, false]);
    }

    #[test]
    fn a_unit_of_any_size_has_the_greatest_weight_and_every_closed_move_under_it() {
        let dice = &mut Dice(4);
        for size in (1..40).chain([Map::MAX_SIDE]).flat_map(|size| [size; 8]) {
            let (width, height) = (1 + dice.below(16), 1 + dice.below(16));
            let mut map =
                Map::from_fn(width, height, |_| Terrain(1 + dice.below(99) as u8)).unwrap();
            let closed = Point::new(dice.below(width), dice.below(height));
            map.close_move(closed.cell(), Side::East).unwrap();
            let layer = Layer::new(&map, Profile::default().with_unit_size(size).unwrap());
            for point in map.extent().rect().points() {
                let [left, top] =
                    [point.x(), point.y()].map(|at| at.saturating_sub((size - 1) / 2));
                let under = Rect { left, top, ..Rect::at(point).grown(size / 2, map.extent()) };
                let greatest = under.points().map(|it| map.terrain_at(it).0).max();
                let weight = greatest.filter(|_| under.area() == u64::from(size).pow(2));
                assert_eq!(layer.node(point).weight, weight.unwrap_or(0));
                let is_closed = !layer.closed[map.extent().index(point)].is_empty();
                assert_eq!(is_closed, under.contains(closed));
            }
        }
    }
}
