//! The rules of `docs/rules.md` in the plainest code that states them, around a textbook Dijkstra.
//!
//! It shares no logic with the engine: it reads only the public `Map`, `Profile` and `Request`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use pathwave::{
    Cell, Charge, Cost, DiagonalRule, HexLayout, Length, Link, LinkId, Map, Path, Profile, Request,
    Status,
};

/// The moves, in the order of the tie rule.
pub const STEPS: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// An answer, with every cell of its path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Answer {
    pub status: Status,
    pub cost: Option<Cost>,
    pub cells: Vec<Cell>,
    /// Each with the place of its start in `cells`.
    pub links: Vec<(usize, LinkId)>,
}

impl From<Path<'_>> for Answer {
    fn from(path: Path<'_>) -> Self {
        let links = path.links().map(|link| (link.cell_ix, link.id)).collect();
        Self { status: path.status(), cost: path.cost(), cells: path.cells().collect(), links }
    }
}

/// The least cost between a cell and some ends, and the fewest links at that cost.
pub type Distances = HashMap<Cell, (u64, u32)>;

/// Which way the paths between a cell and some ends run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// From the cell.
    ToEnds,
    /// To it.
    FromEnds,
}

/// A step or a link, seen from one of its cells.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Hop {
    pub other: Cell,
    pub cost: u64,
    pub link: Option<LinkId>,
}

/// What an overlay adds to each cell. Infinity blocks it.
pub type Added = std::collections::HashMap<Cell, f64>;

/// A map as one kind of unit sees it.
pub struct Reference<'a> {
    map: &'a Map,
    profile: &'a Profile,
    weights: HashMap<Cell, f64>,
    closed: HashSet<(Cell, (i32, i32))>,
    links: Vec<(LinkId, Link)>,
}

impl<'a> Reference<'a> {
    /// Places the unit on every cell in turn.
    pub fn new(map: &'a Map, profile: &'a Profile) -> Self {
        Self::with_overlay(map, profile, &Added::new())
    }

    /// The same, under an overlay.
    pub fn with_overlay(map: &'a Map, profile: &'a Profile, overlay: &Added) -> Self {
        let each = cell_weights(map, profile, overlay);
        let (mut weights, mut closed) = (HashMap::new(), HashSet::new());
        let size = profile.unit_size() as i32;
        let span = || -((size - 1) / 2)..=size / 2;
        for cell in cells(map) {
            let covered: Vec<_> =
                span().flat_map(|dy| span().map(move |dx| moved(cell, (dx, dy)))).collect();
            let mut straddles = false;
            for &under in &covered {
                for step in STEPS.into_iter().filter(|&step| is_closed(map, under, step)) {
                    closed.insert((cell, step));
                    let beyond = moved(under, step);
                    straddles |=
                        covered.contains(&beyond) && is_closed(map, beyond, (-step.0, -step.1));
                }
            }
            let under: Option<Vec<f64>> = covered.iter().map(|it| each.get(it).copied()).collect();
            if let Some(costliest) =
                under.and_then(|under| under.into_iter().reduce(f64::max)).filter(|_| !straddles)
            {
                weights.insert(cell, costliest);
            }
        }
        let links = map.links().filter(|(_, link)| {
            profile.allows_link(link.kind())
                && [link.from(), link.to()].iter().all(|end| weights.contains_key(end))
        });
        Self { map, profile, links: links.collect(), weights, closed }
    }

    /// Whether the unit can stand on `cell`.
    pub fn fits(&self, cell: Cell) -> bool {
        self.weights.contains_key(&cell)
    }

    /// The first in reading order of the nearest cells where the unit fits.
    pub fn nearest_fit(&self, to: Cell) -> Option<Cell> {
        cells(self.map)
            .filter(|&cell| self.fits(cell))
            .min_by_key(|&cell| squared_gap(self.map, cell, to))
    }

    /// The start and all the goals of `request`, unless one that it names is off the map.
    pub fn ends(&self, request: &Request) -> Option<(Cell, Vec<Cell>)> {
        let on_map = |cell| self.map.terrain(cell).map(|_| cell);
        let snapped = |cell| {
            let nearest = (request.snap() > Length::ZERO).then(|| self.nearest_fit(cell)).flatten();
            on_map(
                nearest.filter(|&it| is_within(self.map, request.snap(), cell, it)).unwrap_or(cell),
            )
        };
        let mut goals: Vec<_> = match *request.goals() {
            [a, b] if request.is_to_rect() => {
                on_map(a).and(on_map(b))?;
                let is_between = |at: i32, a: i32, b: i32| (a.min(b)..=a.max(b)).contains(&at);
                cells(self.map)
                    .filter(|it| is_between(it.x, a.x, b.x) && is_between(it.y, a.y, b.y))
                    .collect()
            }
            _ => request.goals().iter().copied().map(snapped).collect::<Option<_>>()?,
        };
        if request.goal_radius() > Length::ZERO {
            let is_near = |&cell: &Cell| {
                goals.iter().any(|&it| is_within(self.map, request.goal_radius(), cell, it))
            };
            goals = cells(self.map)
                .filter(|&it| self.map.floor_of(it).is_some())
                .filter(is_near)
                .collect();
        }
        Some((snapped(request.start())?, goals))
    }

    /// The cost of `step` from `from`, if it is legal.
    pub fn step_cost(&self, from: Cell, step @ (dx, dy): (i32, i32)) -> Option<u64> {
        let (&entered, costs) = (self.weights.get(&moved(from, step))?, self.profile.step_costs());
        let weight = match (self.map.charge(), self.weights.get(&from)) {
            (Charge::Mean, Some(left)) => (left + entered) / 2.0,
            _ => entered,
        };
        let cost = |step_cost: u32| match self.map.scale() {
            None => weight as u64 * u64::from(step_cost),
            // A length has 15 bits of fraction. Halves round up, however the weight was rounded.
            Some(_) => {
                let length = (f64::from(step_cost) / f64::from(costs.straight()) * 32768.0).round();
                (weight * length / 32768.0 * (1.0 + 1e-14)).round() as u64
            }
        };
        let is_hex = self.map.hex_layout().is_some();
        if dx == 0 || dy == 0 || is_hex && squared_gap(self.map, from, moved(from, step)) == 1 {
            return (!self.closed.contains(&(from, step))).then(|| cost(costs.straight()));
        } else if is_hex {
            return None;
        }
        let (across, down) = (moved(from, (dx, 0)), moved(from, (0, dy)));
        let legs = [(from, (dx, 0)), (across, (0, dy)), (from, (0, dy)), (down, (dx, 0))];
        let is_allowed = match self.profile.diagonal_rule() {
            DiagonalRule::BothFree => self.fits(across) && self.fits(down),
            DiagonalRule::OneFree => self.fits(across) || self.fits(down),
            DiagonalRule::Always => true,
            DiagonalRule::Never => false,
        };
        (is_allowed && !legs.iter().any(|leg| self.closed.contains(leg)))
            .then(|| cost(costs.diagonal()))
    }

    /// The one right answer to `request`.
    pub fn answer(&self, request: &Request) -> Answer {
        let without_path =
            |status| Answer { status, cost: None, cells: Vec::new(), links: Vec::new() };
        let Some((start, goals)) = self.ends(request) else {
            return without_path(Status::OutOfBounds);
        };
        if !self.fits(start) && !request.allows_escape() {
            return without_path(Status::StartBlocked);
        }
        if !goals.iter().any(|&goal| self.fits(goal)) && !request.allows_partial() {
            return without_path(Status::GoalBlocked);
        }

        let mut reached = self.costs_from([(start, 0)]);
        reached.retain(|&cell, _| self.fits(cell));
        let gap = |cell| goals.iter().map(|&goal| squared_gap(self.map, cell, goal)).min();
        let status = match reached.keys().filter_map(|&cell| gap(cell)).min() {
            Some(0) => (Status::Found, 0),
            Some(least) if request.allows_partial() && least < u64::MAX => (Status::Partial, least),
            _ => return without_path(Status::NoPath),
        };
        let ends = reached.keys().filter(|&&cell| gap(cell) == Some(status.1));
        let to_go = self.distances(Way::ToEnds, ends.map(|&end| (end, 0)));
        let (cost, _) = to_go[&start];

        let limit = request.cost_limit().filter(|&limit| limit <= Cost::MAX);
        if limit.is_some_and(|limit| cost > limit.0.into()) {
            return without_path(Status::OverLimit);
        }
        if cost > Cost::MAX.0.into() {
            return without_path(Status::CostOverflow);
        }
        let (mut cells, mut links) = (vec![start], Vec::new());
        while let Some(hop) = self.first_best_hop(Way::ToEnds, &to_go, cells[cells.len() - 1]) {
            links.extend(hop.link.map(|id| (cells.len() - 1, id)));
            cells.push(hop.other);
        }
        Answer { status: status.0, cost: Some(Cost(cost as u32)), cells, links }
    }

    /// The cost from each cell that can reach one of `ends`, which each have a cost of their own.
    pub fn costs_to_go(&self, ends: impl IntoIterator<Item = (Cell, u64)>) -> HashMap<Cell, u64> {
        self.distances(Way::ToEnds, ends).into_iter().map(|(cell, it)| (cell, it.0)).collect()
    }

    /// The cost to each cell that can be reached from `sources`.
    pub fn costs_from(&self, sources: impl IntoIterator<Item = (Cell, u64)>) -> HashMap<Cell, u64> {
        self.distances(Way::FromEnds, sources).into_iter().map(|(cell, it)| (cell, it.0)).collect()
    }

    /// Dijkstra's algorithm.
    pub fn distances(&self, way: Way, ends: impl IntoIterator<Item = (Cell, u64)>) -> Distances {
        let back = if way == Way::ToEnds { Way::FromEnds } else { Way::ToEnds };
        let entry = |cell: Cell, distance| Reverse((distance, cell.x, cell.y));
        let mut heap =
            BinaryHeap::from_iter(ends.into_iter().map(|(end, cost)| entry(end, (cost, 0))));
        let mut settled = Distances::new();
        while let Some(Reverse((distance, x, y))) = heap.pop() {
            let cell = Cell::new(x, y);
            if !settled.contains_key(&cell) {
                let hops = self.hops(back, cell).filter(|hop| !settled.contains_key(&hop.other));
                heap.extend(hops.map(|hop| entry(hop.other, hop.after(distance))));
                settled.insert(cell, distance);
            }
        }
        settled
    }

    /// The tie rule's step or link between `cell` and the ends.
    pub fn first_best_hop(&self, way: Way, distances: &Distances, cell: Cell) -> Option<Hop> {
        let is_best = |hop: &Hop| {
            distances.get(&hop.other).map(|&it| hop.after(it)) == Some(distances[&cell])
        };
        self.hops(way, cell).find(is_best)
    }

    /// Those out of `cell` for the way to some ends, or else those into it, in the order of the tie rule.
    fn hops(&self, way: Way, cell: Cell) -> impl Iterator<Item = Hop> {
        let steps = STEPS.into_iter().filter_map(move |step @ (dx, dy)| {
            let other = moved(cell, step);
            let (from, step) = if way == Way::ToEnds { (cell, step) } else { (other, (-dx, -dy)) };
            Some(Hop { other, cost: self.step_cost(from, step)?, link: None })
        });
        let links = self.links.iter().filter_map(move |&(id, link)| {
            let link = Some(if way == Way::ToEnds { link } else { link.reversed() })
                .filter(|it| it.from() == cell)?;
            let cost = (link.cost() * self.map.scale_for(self.profile).get()).round() as u64;
            Some(Hop { other: link.to(), cost, link: Some(id) })
        });
        steps.chain(links)
    }
}

impl Hop {
    fn after(self, (cost, n_links): (u64, u32)) -> (u64, u32) {
        (cost + self.cost, n_links + u32::from(self.link.is_some()))
    }
}

/// Every cell of `map`, in reading order.
pub fn cells(map: &Map) -> impl Iterator<Item = Cell> + use<> {
    let (width, height) = (map.width() as i32, map.height() as i32);
    (0..height).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
}

/// The cell that `step` leads to.
pub fn moved(cell: Cell, (dx, dy): (i32, i32)) -> Cell {
    Cell::new(cell.x + dx, cell.y + dy)
}

/// Whether the centres of two cells are no farther apart than `length`.
pub fn is_within(map: &Map, length: Length, a: Cell, b: Cell) -> bool {
    squared_gap(map, a, b) as f64 <= length.in_cells().powi(2)
}

/// For each cell that a round unit, or one cell of a square one, can stand on. Wide ones are times the scale.
fn cell_weights(map: &Map, profile: &Profile, overlay: &Added) -> HashMap<Cell, f64> {
    let own = |cell| match map.scale() {
        _ if overlay.get(&cell) == Some(&f64::INFINITY) || map.floor_of(cell).is_none() => None,
        Some(scale) => Some(to_16_bits(map.weight(cell)? * scale.get())),
        None => Some(profile.weight(map.terrain(cell)?).factor()?.get().into()),
    };
    let near = |cell, length: Length| {
        let span = move || -(length.in_cells() as i32)..=length.in_cells() as i32;
        let square = span().flat_map(move |dy| span().map(move |dx| moved(cell, (dx, dy))));
        square.filter(move |&it| is_within(map, length, cell, it))
    };
    let inflated = |cell| {
        let inflation = profile.inflation()?;
        let walls = near(cell, inflation.radius())
            .filter(|&it| map.floor_of(it).is_some() && own(it).is_none());
        let distance = (walls.map(|wall| squared_gap(map, cell, wall)).min()? as f64).sqrt();
        let beyond_unit = distance - profile.radius().in_cells();
        Some(1.0 + (252.0 * (-inflation.scaling() * beyond_unit).exp()).floor())
    };
    let weight = |cell| {
        near(cell, profile.radius()).try_for_each(|under| own(under).map(drop))?;
        let (own, least) = (own(cell)?, inflated(cell).unwrap_or(0.0));
        let added = overlay.get(&cell).copied().unwrap_or(0.0);
        Some(match map.scale().map(|it| it.get()) {
            None => (own.max(least) + added).round().min(255.0),
            Some(scale) => {
                let sum = own.max(least * scale) + f64::from((added * scale) as f32);
                let slowed = sum * 100.0 / f64::from(map.speed_limit(cell));
                to_16_bits(slowed.min(map.weight_range()?.end() * scale))
            }
        })
    };
    cells(map).filter_map(|cell| Some((cell, weight(cell)?))).collect()
}

fn to_16_bits(number: f64) -> f64 {
    let last_bit = 2_f64.powi(number.log2().floor() as i32 - 15);
    (number / last_bit).round() * last_bit
}

fn is_closed(map: &Map, cell: Cell, step: (i32, i32)) -> bool {
    map.is_closed_to(cell, moved(cell, step))
}

/// Neighbouring centres are 1 apart, and the box round the map starts at the origin.
pub fn centre(map: &Map, cell: Cell) -> [f64; 2] {
    let (x, y) = (f64::from(cell.x), f64::from(cell.y));
    let along = |at: f64, is_shifted: bool| at + if is_shifted { 1.0 } else { 0.5 };
    let across = |at: f64| (1.5 * at + 1.0) / 3_f64.sqrt();
    match map.hex_layout() {
        None => [x + 0.5, y + 0.5],
        Some(HexLayout::OddR) => [along(x, cell.y % 2 != 0), across(y)],
        Some(HexLayout::EvenR) => [along(x, cell.y % 2 == 0), across(y)],
        Some(HexLayout::OddQ) => [across(x), along(y, cell.x % 2 != 0)],
        Some(HexLayout::EvenQ) => [across(x), along(y, cell.x % 2 == 0)],
    }
}

/// Between the centres of two cells. It is a whole number, and the greatest between two floors.
pub fn squared_gap(map: &Map, a: Cell, b: Cell) -> u64 {
    let floor = |cell| map.floor_of(cell).map(|(floor, _)| floor);
    if map.n_floors() > 1 && floor(a).zip(floor(b)).is_some_and(|(a, b)| a != b) {
        return u64::MAX;
    }
    let (a, b) = (centre(map, a), centre(map, b));
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).round() as u64
}
