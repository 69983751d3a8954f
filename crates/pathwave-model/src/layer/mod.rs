mod clearance;
mod footprint;
mod surface;
mod weights;

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use crate::floors::Floors;
use crate::links::{LinkArc, Links};
use crate::regions::{Regions, Traffic};
use crate::{
    AnyCosts, ByteCosts, Cell, Charge, DiagonalRule, Direction, End, Extent, HexLayout, Length,
    Map, ModelError, MoveCosts, Moves, Node, Point, Profile, Rect, StepCosts, Threads, WideCosts,
    WideWeight,
};
use footprint::Footprints;
pub use surface::Surface;
use weights::{Histogram, Wide};

const CELLS_PER_BAND: usize = 1 << 14;
/// These take less time than waking threads.
const FEW_BANDS: usize = 4;

/// A map as one kind of unit sees it.
///
/// The footprint, terrain, overlays, the diagonal rule and closed moves are all compiled into its nodes, so
/// searches need not handle them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    extent: Extent,
    hex: Option<HexLayout>,
    profile: Profile,
    /// The profile's, except among hexagons.
    steps: StepCosts,
    nodes: Vec<Node>,
    /// The moves through the sides of each position that are closed to the unit. May be empty.
    closed: Vec<Moves>,
    /// How many of those are not empty.
    n_closed: usize,
    histogram: Histogram,
    weight_range: RangeInclusive<u8>,
    wide: Option<Wide>,
    floors: Floors,
    links: Links,
    regions: Regions,
    obstacles: Lazy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Obstacles {
    n_corners: usize,
    n_islands: usize,
}

/// Numbers that are worked out when they are first needed, and so have no part in equality.
#[derive(Clone, Debug, Default, Eq)]
struct Lazy(OnceLock<Obstacles>);

impl PartialEq for Lazy {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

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
            obstacles: Lazy::default(),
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
        self.obstacles = Lazy::default();
        changed
    }

    /// The size of the map.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// How the cells lie, if they are hexagons.
    #[inline]
    pub fn hex(&self) -> Option<HexLayout> {
        self.hex
    }

    /// The links that the unit can take.
    #[inline]
    pub fn links(&self) -> &Links {
        &self.links
    }

    /// Those that have `end` at `point`, in the order of their ids.
    #[inline]
    pub fn links_at(&self, end: End, point: Point) -> &[LinkArc] {
        if self.links.touch(self.extent.index(point)) { self.links.at(end, point) } else { &[] }
    }

    /// Whether there are any.
    pub fn has_links(&self) -> bool {
        !self.links.all().is_empty()
    }

    /// Refuses `what`, if there are any.
    ///
    /// # Errors
    /// In that case.
    pub fn check_no_links(&self, what: &'static str) -> Result<(), ModelError> {
        if self.has_links() { Err(ModelError::NeedsNoLinks(what)) } else { Ok(()) }
    }

    pub(crate) fn floors(&self) -> &Floors {
        &self.floors
    }

    /// The profile's, but hexagons have no corners to cut.
    pub(crate) fn diagonal_rule(&self) -> DiagonalRule {
        if self.hex.is_some() { DiagonalRule::Always } else { self.profile.diagonal_rule() }
    }

    /// The unit that the layer was compiled for.
    #[inline]
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The node of every cell, row by row.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The node at `point`.
    #[inline]
    pub fn node(&self, point: Point) -> Node {
        self.nodes[self.extent.index(point)]
    }

    /// Whether the unit can stand at `point`.
    #[inline]
    pub fn fits(&self, point: Point) -> bool {
        self.node(point).weight != 0
    }

    /// The number of cells where the unit fits.
    pub fn n_open_cells(&self) -> usize {
        self.extent.area() - self.histogram.n_walls()
    }

    /// About how many cells lie just past a corner, from a sample.
    pub fn n_corners(&self) -> usize {
        self.obstacles().n_corners
    }

    /// A low guess at the number of obstacles that a unit can go round, from the same sample.
    pub fn n_islands(&self) -> usize {
        self.obstacles().n_islands
    }

    fn obstacles(&self) -> Obstacles {
        *self.obstacles.0.get_or_init(|| {
            let (sample, mut n_corners, mut n_convex, mut n_concave) =
                (self.extent.sample(), 0, 0, 0);
            let scaled = |count: u32| {
                (u64::from(count) * self.nodes.len() as u64 / sample.len() as u64) as usize
            };
            for moves in sample.clone().filter(|&it| self.fits(it)).map(|it| self.node(it).entries)
            {
                n_corners += u32::from(!moves.corners().is_empty());
                n_convex += moves.corners().0.count_ones();
                n_concave +=
                    (!(moves.0.rotate_left(1) | moves.0.rotate_right(1) | Moves::STRAIGHT.0))
                        .count_ones();
            }
            // An island has four more convex corners than concave ones. Chance can explain some.
            let surplus = n_convex.saturating_sub(n_concave + 2 * (n_convex + n_concave).isqrt());
            Obstacles { n_corners: scaled(n_corners), n_islands: scaled(surplus) / 4 }
        })
    }

    /// The least and the greatest weight of the nodes where the unit fits.
    pub fn weight_range(&self) -> RangeInclusive<u8> {
        self.weight_range.clone()
    }

    /// Whether the unit has one weight, of one byte, wherever it fits.
    pub fn is_uniform(&self) -> bool {
        self.wide.is_none() && self.weight_range.start() == self.weight_range.end()
    }

    /// Whether each move costs the same both ways, and is open both ways or neither.
    pub fn is_symmetric(&self) -> bool {
        (self.is_uniform() || self.charge() == Charge::Mean) && !self.has_closed_moves()
    }

    /// Whether the map has wide weights.
    pub fn is_wide(&self) -> bool {
        self.wide.is_some()
    }

    /// For each cell, the bits of its wide weight that its node lacks. Empty without wide weights.
    pub fn low_bits(&self) -> &[u16] {
        self.wide.as_ref().map_or(&[], |it| &it.low_bits)
    }

    /// Which weight a step is charged.
    pub fn charge(&self) -> Charge {
        self.wide.as_ref().map_or(Charge::Entered, |it| it.charge)
    }

    /// What its moves cost.
    #[inline]
    pub fn move_costs(&self) -> AnyCosts<'_> {
        let (nodes, steps) = (&self.nodes[..], self.steps);
        match &self.wide {
            None => AnyCosts::Byte(ByteCosts { nodes, steps }),
            &Some(Wide { ref low_bits, lengths, charge, .. }) => {
                AnyCosts::Wide(WideCosts { nodes, low_bits, lengths, charge })
            }
        }
    }

    /// What a weight is multiplied by for a straight and for a diagonal step.
    pub fn step_lengths(&self) -> [u32; 2] {
        self.wide.as_ref().map_or([self.steps.straight(), self.steps.diagonal()], |it| it.lengths)
    }

    /// The least that a straight and a diagonal step cost.
    pub fn cheapest_steps(&self) -> [u32; 2] {
        self.step_lengths().map(|length| match &self.wide {
            None => length.saturating_mul((*self.weight_range.start()).into()),
            Some(wide) => wide.least.cost(length),
        })
    }

    /// No less than any step costs.
    pub fn costliest_step(&self) -> u32 {
        self.cost_at(*self.weight_range.end(), self.step_lengths()[1])
    }

    /// The most that a step of `length` costs into a node of `weight`.
    fn cost_at(&self, weight: u8, length: u32) -> u32 {
        match self.wide {
            None => length.saturating_mul(weight.into()),
            Some(_) => WideWeight::join(weight, (1 << WideWeight::LOW_BITS) - 1).cost(length),
        }
    }

    /// Whether any move is closed to the unit.
    pub fn has_closed_moves(&self) -> bool {
        self.n_closed > 0
    }

    /// A guess at what a straight step costs, for tuning.
    pub fn usual_step_cost(&self) -> u32 {
        let (least, greatest) = self.weight_range().into_inner();
        let middle = (u32::from(least) * u32::from(greatest)).isqrt() as u8;
        let weight = if self.is_wide() { self.histogram.median() } else { middle };
        self.cost_at(weight, self.step_lengths()[0])
    }

    /// The cost of entering `point` by a step in `direction`, saturating.
    #[inline]
    pub fn cost_into(&self, point: Point, direction: Direction) -> u32 {
        let entered = self.extent.index(point);
        match self.move_costs() {
            AnyCosts::Byte(costs) => costs.cost(direction, 0, costs.weight(entered)),
            AnyCosts::Wide(costs) => {
                let left = self.extent.index(point.step(direction.opposite()));
                costs.cost(direction, costs.weight(left), costs.weight(entered))
            }
        }
    }

    /// Whether the unit may step from `from` in `direction`. It need not fit at `from`.
    #[inline]
    pub fn allows(&self, from: Point, direction: Direction) -> bool {
        let Some(to) = self.extent.neighbour(from, direction) else { return false };
        if self.fits(from) {
            return self.node(to).entries.contains(direction.opposite());
        }
        let fits_toward =
            |&side: &Direction| self.extent.neighbour(from, side).is_some_and(|p| self.fits(p));
        let sides = Moves::STRAIGHT.iter().filter(fits_toward).collect();
        self.fits(to)
            && self
                .hex
                .map_or(open_corners(self.diagonal_rule(), sides), |it| it.moves(from.cell()))
                .contains(direction)
            && !self.is_closed(from, direction)
    }

    /// The steps that the unit may take from `from`. It need not fit there.
    pub fn exits(&self, from: Point) -> Moves {
        Moves::ALL.iter().filter(|&direction| self.allows(from, direction)).collect()
    }

    /// The cell nearest to `cell` where the unit fits, and of equally near ones the first in
    /// reading order. `cell` may be off the map.
    pub fn nearest_fit(&self, cell: Cell) -> Option<Cell> {
        self.nearest_fit_within(cell, u64::MAX)
    }

    /// That cell if it is within `distance`, and otherwise `cell`.
    pub fn snapped(&self, cell: Cell, distance: Length) -> Cell {
        let stays =
            distance == Length::ZERO || self.extent.point(cell).is_some_and(|it| self.fits(it));
        if stays { cell } else { self.nearest_fit_within(cell, distance.squared()).unwrap_or(cell) }
    }

    fn nearest_fit_within(&self, cell: Cell, squared_gap: u64) -> Option<Cell> {
        let mut nearest = Vec::new();
        self.regions.nearest([cell], &self.floors, squared_gap, |_| true, &mut nearest);
        nearest.first().map(|point| point.cell())
    }

    /// False if the unit surely cannot walk between two cells where it fits. With one-way moves it is true.
    #[inline]
    pub fn may_walk(&self, start: Point, goal: Point) -> bool {
        self.has_closed_moves() || self.regions.of(start) == self.regions.of(goal)
    }

    /// The number of the component of `point` within its tile, or `u16::MAX` where the unit does not fit.
    #[inline]
    pub fn component_label(&self, point: Point) -> u16 {
        self.regions.component_label(point)
    }

    /// For each tile where its components begin, and then a number for each that is equal for those
    /// which are connected. `None` if one-way moves make that depend on the direction.
    pub fn region_table(&self) -> Option<Vec<u32>> {
        self.regions.table()
    }

    pub(crate) fn regions(&self) -> &Regions {
        &self.regions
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

    /// The moves that walls leave to each cell of `rect`, row by row.
    fn open_moves(&self, rect: Rect) -> Vec<u8> {
        let (rule, mut moves) = (self.diagonal_rule(), vec![0_u8; rect.area() as usize]);
        let fitting_row = |y: Option<u32>| self.fitting_row(y, rect.columns());
        let (mut above, mut level) =
            (fitting_row(rect.top.checked_sub(1)), fitting_row(Some(rect.top)));
        for (y, row) in rect.rows().zip(moves.chunks_mut(rect.columns().len())) {
            let below = fitting_row(Some(y + 1));
            // A direction at a time, because such loops take many cells at once.
            for direction in Moves::ALL.iter() {
                let (dx, dy) = direction.offset();
                let fits = &[&above, &level, &below][(dy + 1) as usize][(dx + 1) as usize..];
                row.iter_mut()
                    .zip(fits)
                    .for_each(|(bits, fits)| *bits |= fits & Moves::only(direction).0);
            }
            // A diagonal passes the same two cells whichever way it is walked.
            row.iter_mut()
                .zip(&level[1..])
                .for_each(|(bits, fits)| *bits &= fits & open_corners(rule, Moves(*bits)).0);
            if let Some(layout) = self.hex {
                let moves = [0, 1].map(|x| layout.moves(Point::new(x, y).cell()).0);
                row.iter_mut()
                    .zip(rect.columns())
                    .for_each(|(bits, x)| *bits &= moves[x as usize % 2]);
            }
            (above, level) = (level, below);
        }
        moves
    }

    /// All ones where the unit fits, for `columns` of row `y` and one more at each end.
    fn fitting_row(&self, y: Option<u32>, columns: Range<u32>) -> Vec<u8> {
        let mut row = vec![0; columns.len() + 2];
        if let Some(y) = y.filter(|&y| y < self.extent.height) {
            let on_map = columns.start.saturating_sub(1)..self.extent.width.min(columns.end + 1);
            let flags = &mut row[usize::from(columns.start == 0)..];
            for (flag, node) in flags.iter_mut().zip(&self.nodes[self.extent.span(y, on_map)]) {
                *flag = if node.weight == 0 { 0 } else { u8::MAX };
            }
        }
        row
    }

    fn drop_closed_entries(&mut self, point: Point) {
        let is_open = |&to: &Direction| !self.is_closed(point.step(to), to.opposite());
        let entries = self.node(point).entries.iter().filter(is_open).collect();
        self.nodes[self.extent.index(point)].entries = entries;
    }

    /// Whether a step that stays on the map is closed.
    fn is_closed(&self, from: Point, direction: Direction) -> bool {
        if self.closed.is_empty() {
            return false;
        }
        let leg = |from, direction| self.closed[self.extent.index(from)].contains(direction);
        if !direction.is_diagonal() || self.hex.is_some() {
            return leg(from, direction);
        }
        let path = |first, second| leg(from, first) || leg(from.step(first), second);
        let (left, right) = (direction.turned(-1), direction.turned(1));
        path(left, right) || path(right, left)
    }
}

/// The moves that `rule` leaves, given the neighbours where the unit fits.
#[inline]
fn open_corners(rule: DiagonalRule, fitting: Moves) -> Moves {
    let (before, after) = (Moves(fitting.0.rotate_left(1)), Moves(fitting.0.rotate_right(1)));
    let diagonals = match rule {
        DiagonalRule::BothFree => before & after,
        DiagonalRule::OneFree => before | after,
        DiagonalRule::Always => Moves::ALL,
        DiagonalRule::Never => Moves::NONE,
    };
    Moves::STRAIGHT | diagonals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;
    use crate::{Side, Terrain};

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
