//! A field as an array of words, the same on the GPU and on the CPU. `docs/fields.md` has the
//! layout. All zeroes after the header is a field in which no cell is reached.

use crate::links::LinkArc;
use crate::tiling::{TILE_AREA, TILE_SIDE, tiled_index};
use crate::{Cost, Direction, Extent, FieldDetail, FieldPlan, Point};

/// A cell's next move, in four bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlowCode(pub u32);

impl FlowCode {
    /// No goal can be reached.
    pub const UNREACHED: Self = Self(0);
    /// A move east. The other directions follow it, clockwise.
    pub const FIRST_MOVE: Self = Self(1);
    /// The unit takes a link. Only a field in host memory has this.
    pub const LINK: Self = Self(14);
    /// The cell is a goal, and the unit stops.
    pub const ARRIVED: Self = Self(15);

    /// A move in `direction`.
    #[inline]
    pub const fn toward(direction: Direction) -> Self {
        Self(Self::FIRST_MOVE.0 + direction as u32)
    }

    /// The direction, if this is a move.
    #[inline]
    pub fn direction(self) -> Option<Direction> {
        let eighths = self.0.wrapping_sub(Self::FIRST_MOVE.0);
        (eighths < 8).then(|| Direction::from_eighths(eighths))
    }
}

/// Where the planes of a field begin. Flows come first, so directions alone are a prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldLayout {
    /// The size of the map.
    pub extent: Extent,
    /// The first word of the costs, or 0 if there are none.
    pub costs_base: usize,
    /// The first word of the goals, or 0 if there are none.
    pub goals_base: usize,
    /// The length of the whole.
    pub n_words: usize,
}

impl FieldLayout {
    /// The words before the flows.
    pub const HEADER_WORDS: usize = 8;
    /// The word of the header that holds the highest cost in the field.
    pub const BOUND_WORD: usize = 4;

    /// The layout of directions alone.
    pub fn directions(extent: Extent) -> Self {
        let n_words = Self::HEADER_WORDS + extent.in_tiles(TILE_SIDE).area() * TILE_AREA / 8;
        Self { extent, costs_base: 0, goals_base: 0, n_words }
    }

    /// The layout in which `plan` is worked out, which always has costs.
    pub fn working(extent: Extent, plan: &FieldPlan) -> Self {
        let n_cells = extent.in_tiles(TILE_SIDE).area() * TILE_AREA;
        let costs_base = Self::directions(extent).n_words;
        let goals_base = if plan.has_goal_plane { costs_base + n_cells } else { 0 };
        Self { extent, costs_base, goals_base, n_words: costs_base.max(goals_base) + n_cells }
    }

    /// The layout in which the finished field is kept.
    pub fn kept(extent: Extent, plan: &FieldPlan) -> Self {
        match plan.detail {
            FieldDetail::Full => Self::working(extent, plan),
            FieldDetail::Directions => Self::directions(extent),
        }
    }

    /// The size of the whole.
    pub fn bytes(self) -> u64 {
        4 * self.n_words as u64
    }

    /// The first words of a field.
    pub fn header(self, bound: Cost) -> [u32; Self::HEADER_WORDS] {
        let Extent { width, height } = self.extent;
        [width, height, self.costs_base as u32, self.goals_base as u32, bound.0, 0, 0, 0]
    }
}

/// A field in host memory.
#[derive(Clone, PartialEq, Eq)]
pub struct FieldWords {
    layout: FieldLayout,
    words: Vec<u32>,
    /// The cells whose flow is a link, in order, each with that.
    links: Vec<(Point, LinkArc)>,
}

impl FieldWords {
    /// A field in which no cell is reached.
    pub fn blank(layout: FieldLayout, bound: Cost) -> Self {
        let mut words = vec![0; layout.n_words];
        words[..FieldLayout::HEADER_WORDS].copy_from_slice(&layout.header(bound));
        Self::from_words(layout, words)
    }

    /// A field that was read back.
    pub fn from_words(layout: FieldLayout, words: Vec<u32>) -> Self {
        Self { layout, words, links: Vec::new() }
    }

    /// Drops the planes that `layout` does not have.
    pub fn cut_to(&mut self, layout: FieldLayout, bound: Cost) {
        self.layout = layout;
        self.words[..FieldLayout::HEADER_WORDS].copy_from_slice(&layout.header(bound));
        self.words.truncate(layout.n_words);
        self.words.shrink_to_fit();
    }

    /// Which planes there are.
    #[inline]
    pub fn layout(&self) -> FieldLayout {
        self.layout
    }

    /// False if the field has a cost limit, or no cost is within `step` of the greatest possible.
    pub(crate) fn may_overflow(&self, step: u32) -> bool {
        let FieldLayout { extent, costs_base, .. } = self.layout;
        let costs =
            self.words[costs_base..].iter().take(extent.in_tiles(TILE_SIDE).area() * TILE_AREA);
        // Costs are inverted, and the 0 of an unreached cell wraps round.
        let room = || costs.map(|word| word.wrapping_sub(1)).fold(u32::MAX, u32::min);
        self.words[FieldLayout::BOUND_WORD] >= Cost::MAX.0 && (costs_base == 0 || room() < step)
    }

    /// The words that hold the moves.
    pub(crate) fn flows(&self) -> &[u32] {
        &self.words[FieldLayout::HEADER_WORDS..FieldLayout::directions(self.layout.extent).n_words]
    }

    /// The next move from `point`.
    #[inline]
    pub fn flow(&self, point: Point) -> FlowCode {
        let ix = self.index(point);
        FlowCode(self.words[FieldLayout::HEADER_WORDS + ix / 8] >> (4 * (ix % 8)) & 15)
    }

    /// Sets the next move from `point`.
    #[inline]
    pub fn set_flow(&mut self, point: Point, flow: FlowCode) {
        let ix = self.index(point);
        let (word, shift) = (&mut self.words[FieldLayout::HEADER_WORDS + ix / 8], 4 * (ix % 8));
        *word = *word & !(15 << shift) | flow.0 << shift;
    }

    /// The link that is the next move from `point`, if one is.
    pub fn link(&self, point: Point) -> Option<LinkArc> {
        self.links.binary_search_by_key(&point, |it| it.0).ok().map(|ix| self.links[ix].1)
    }

    pub(crate) fn set_links(&mut self, mut links: Vec<(Point, LinkArc)>) {
        links.sort_unstable_by_key(|it| it.0);
        self.links = links;
    }

    /// Forgets all but the costs, which there must be.
    pub(crate) fn clear_flows(&mut self) {
        let FieldLayout { costs_base, goals_base, .. } = self.layout;
        self.words[FieldLayout::HEADER_WORDS..costs_base].fill(0);
        if goals_base != 0 {
            self.words[goals_base..].fill(0);
        }
    }

    /// The cost to go, or `u32::MAX`. There must be costs.
    #[inline]
    pub fn cost(&self, point: Point) -> u32 {
        !self.words[self.layout.costs_base + self.index(point)]
    }

    /// Sets the cost to go. There must be costs.
    #[inline]
    pub fn set_cost(&mut self, point: Point, cost: u32) {
        let ix = self.layout.costs_base + self.index(point);
        self.words[ix] = !cost;
    }

    /// The goal that `point` leads to. Without a plane of goals it is 0.
    #[inline]
    pub fn goal(&self, point: Point) -> u32 {
        match self.layout.goals_base {
            0 => 0,
            base => self.words[base + self.index(point)],
        }
    }

    /// Sets the goal that `point` leads to. There must be a plane of goals.
    #[inline]
    pub fn set_goal(&mut self, point: Point, goal_ix: u32) {
        let ix = self.layout.goals_base + self.index(point);
        self.words[ix] = goal_ix;
    }

    #[inline]
    fn index(&self, point: Point) -> usize {
        tiled_index(self.layout.extent, point)
    }
}

impl std::fmt::Debug for FieldWords {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FieldWords").field("layout", &self.layout).finish_non_exhaustive()
    }
}
