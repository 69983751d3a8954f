//! The heuristic of A* where there are links: the cost from the start if there were no walls.
//!
//! Dijkstra's algorithm runs over the links alone, with the octile distance between them. A cell's bound is
//! the least, over the start and the far ends of those links, of the cost there and the distance on.

use std::ops::Range;

use super::LinkArc;
use crate::{Extent, Heuristic, Layer, Point};

/// Dijkstra's algorithm looks at about this many links in all, or for a near goal at so many for each
/// cell of a square as wide as that is far.
const MOST_WORK: usize = 1 << 16;
const WORK_PER_CELL: usize = 32;
/// The map has at most this many tiles along a side.
const MOST_TILES: u32 = 16;

/// A place that the unit cannot reach for less than `cost`.
#[derive(Clone, Copy, Debug)]
struct Source {
    point: Point,
    cost: u32,
}

/// The links that are cheaper than the distance that they span. No other can lower a bound.
#[derive(Debug)]
pub struct CheapLinks {
    heuristic: Heuristic,
    extent: Extent,
    /// The cheapest first.
    links: Vec<LinkArc>,
}

impl CheapLinks {
    /// Those of `layer`, by the distances of `heuristic`.
    pub fn new(layer: &Layer, heuristic: Heuristic) -> Self {
        let is_cheap = |link: &&LinkArc| link.cost < heuristic.between(link.from, link.to);
        let mut links = Vec::from_iter(layer.links().all().iter().filter(is_cheap).copied());
        links.sort_unstable_by_key(|link| link.cost);
        Self { heuristic, extent: layer.extent(), links }
    }
}

/// A consistent lower bound on the cost from one start. It keeps its memory from search to search.
#[derive(Debug, Default)]
pub struct LinkBound {
    /// No link that was left out leads anywhere for less.
    ceiling: u32,
    sources: Vec<Source>,
    /// The links that are not settled, each with the least cost so far at its far end.
    open: Vec<(u32, LinkArc)>,
    tile_log2: u32,
    tiles_across: u32,
    /// For each tile, the part of `nearby` that can be the best for any of its cells.
    tiles: Vec<Range<usize>>,
    nearby: Vec<Source>,
}

impl LinkBound {
    /// Makes it the bound from `start`, for a search that ends near `goal`.
    pub fn reset(&mut self, cheap: &CheapLinks, [start, goal]: [Point; 2]) {
        let &CheapLinks { heuristic, extent, ref links } = cheap;
        let by_way_of = |source: Source, to: Point| {
            source.cost.saturating_add(heuristic.between(source.point, to))
        };
        let most_work = (1 + start.steps_to(goal) as usize).pow(2).saturating_mul(WORK_PER_CELL);
        let most_sources = most_work.min(MOST_WORK) / links.len().max(1);
        let (mut next, mut to_goal) = (Source { point: start, cost: 0 }, u32::MAX);
        self.sources.clear();
        self.open.clear();
        if most_sources == 0 {
            self.sources.push(next);
            next.cost = links[0].cost;
        } else {
            self.open.extend(links.iter().map(|&link| (u32::MAX, link)));
        }
        // A bound that is far above the goal's would rule out little more.
        while self.sources.len() < most_sources && next.cost != u32::MAX && next.cost / 2 < to_goal
        {
            self.sources.push(next);
            to_goal = to_goal.min(by_way_of(next, goal));
            let mut least = Source { point: start, cost: u32::MAX };
            self.open.retain_mut(|(cost, link)| {
                *cost = by_way_of(next, link.from).saturating_add(link.cost).min(*cost);
                let is_open = link.to != next.point;
                if is_open && *cost < least.cost {
                    least = Source { point: link.to, cost: *cost };
                }
                is_open
            });
            next = least;
        }
        self.ceiling = next.cost;
        self.sort_into_tiles(extent, heuristic);
    }

    /// No more than the cost of any path from the start to `point`.
    #[inline]
    pub fn to(&self, heuristic: Heuristic, point: Point) -> u32 {
        let [x, y] = [point.x(), point.y()].map(|at| at >> self.tile_log2);
        let nearby = &self.nearby[self.tiles[(y * self.tiles_across + x) as usize].clone()];
        let through = |it: &Source| it.cost.saturating_add(heuristic.between(it.point, point));
        nearby.iter().map(through).fold(self.ceiling, u32::min)
    }

    /// A source is never the best on a tile if it is worse at the centre by more than the tile is wide.
    fn sort_into_tiles(&mut self, extent: Extent, heuristic: Heuristic) {
        let n_across = if self.sources.len() <= 2 { 1 } else { MOST_TILES };
        let side = extent.width.max(extent.height).div_ceil(n_across).next_power_of_two();
        let tiles = extent.in_tiles(side);
        (self.tile_log2, self.tiles_across) = (side.ilog2(), tiles.width);
        let per_cell =
            if heuristic.hex.is_some() { heuristic.per_long } else { heuristic.per_short };
        let slack = heuristic.per_long.saturating_add(per_cell).saturating_mul(side);
        self.tiles.clear();
        self.nearby.clear();
        for rect in tiles.rect().points().map(|tile| extent.tile_rect(tile, side)) {
            let centre = Point::new(rect.left.midpoint(rect.right), rect.top.midpoint(rect.bottom));
            let at_centre =
                |it: &Source| it.cost.saturating_add(heuristic.between(it.point, centre));
            let least = self.sources.iter().map(at_centre).fold(u32::MAX, u32::min);
            let first = self.nearby.len();
            self.nearby.extend(self.sources.iter().filter(|it| at_centre(it) - least <= slack));
            self.tiles.push(first..self.nearby.len());
        }
    }
}
