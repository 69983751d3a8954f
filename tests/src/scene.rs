//! A map, a profile and requests, with every rule and option in play.

use pathwave::{
    Cell, Charge, Cost, CostScale, DiagonalRule, Edit, HexLayout, Inflation, Length, Link,
    LinkKind, Map, OverlayEdit, Profile, Request, Side, StepCosts, Terrain, Weight, WeightOptions,
};

use crate::generate::{self, Dice};
use crate::reference::{Added, cells};

/// The four sides, clockwise from east.
pub const SIDES: [Side; 4] = [Side::East, Side::South, Side::West, Side::North];

/// The four ways for hexagons to lie.
pub const LAYOUTS: [HexLayout; 4] =
    [HexLayout::OddR, HexLayout::EvenR, HexLayout::OddQ, HexLayout::EvenQ];

/// A whole problem.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "named by their types")]
pub struct Scene {
    pub map: Map,
    pub profile: Profile,
    pub requests: Vec<Request>,
}

impl Scene {
    /// `n_requests` plain requests on `map`, under the default profile.
    pub fn plain(map: Map, n_requests: usize) -> Self {
        let requests = generate::requests(&map, n_requests, 1);
        Self { map, profile: Profile::default(), requests }
    }

    /// The scene for `seed`, up to `max_side` cells a side. Golden hashes rest on it.
    pub fn random(seed: u64, max_side: u32) -> Self {
        let dice = &mut Dice::new(seed);
        let (width, height) = (dice.roll(1..=max_side), dice.roll(1..=max_side));
        let wall_percent = dice.pick(&[0, 3, 10, 25, 42]);
        let mut map = match dice.pick(&[0, 1, 1, 1, 2, 9, 255]) {
            0 => generate::hills(width, height, seed),
            max_weight => generate::noise(width, height, wall_percent, max_weight, seed),
        };
        for _ in 0..width * height * dice.pick(&[0, 0, 0, 1, 8, 70]) / 100 {
            close_random_move(dice, &mut map);
        }
        let unit_size = if wall_percent <= 10 { dice.pick(&[1, 1, 2, 3, 4, 7]) } else { 1 };
        let profile = random_profile(dice).with_unit_size(unit_size).expect("the size is valid");
        let requests = (0..24).map(|_| random_request(dice, &map, &profile)).collect();
        Self { map, profile, requests }
    }

    /// A random scene, less what jump point search and labels refuse.
    pub fn even(seed: u64, max_side: u32) -> Self {
        let (Self { map, profile, requests }, mut dice) =
            (Self::random(seed, max_side), Dice::new(!seed));
        let flattened = |cell| Terrain((map.terrain(cell) != Some(Terrain::WALL)).into());
        let (straight, diagonal) =
            dice.pick(&[(169, 239), (10, 14), (2, 3), (5, 6), (5, 9), (100_000_000, 141_000_000)]);
        Self {
            map: Map::from_fn(map.width(), map.height(), flattened).unwrap(),
            profile: (profile.with_diagonal_rule(DiagonalRule::BothFree))
                .with_step_costs(StepCosts::new(straight, diagonal).unwrap()),
            requests,
        }
    }

    /// A random scene, of squares or hexagons and with either kind of weights.
    pub fn any(seed: u64, max_side: u32) -> Self {
        Self::of_squares(seed, max_side).at_times_hexagonal(seed)
    }

    /// A random scene, in one case of three with wide weights.
    pub fn of_squares(seed: u64, max_side: u32) -> Self {
        if seed.is_multiple_of(3) {
            Self::wide(seed, max_side)
        } else {
            Self::random(seed, max_side)
        }
    }

    /// A random scene with wide weights. Its scale may be coarse, or so fine that paths overflow.
    pub fn wide(seed: u64, max_side: u32) -> Self {
        let (Self { map: bytes, profile, requests }, dice) =
            (Self::random(seed, max_side), &mut Dice::new(!seed));
        let (range, is_noisy) = (dice.pick(&[1.0_f64, 1.5, 10.0, 1000.0, 1e5]), dice.chance(50));
        let weight = |cell| match bytes.terrain(cell) {
            Some(Terrain::WALL) | None => f64::NAN,
            // Squares and not powers, which may differ between platforms.
            Some(Terrain(kind)) => {
                let level = if is_noisy { dice.roll(0..=1000) } else { 111 * u32::from(kind % 10) };
                0.3 * (1.0
                    + (range - 1.0) * (f64::from(level.pow(2)) / 1e6) * f64::from(level) / 1e3)
            }
        };
        let weights = Vec::from_iter(cells(&bytes).map(weight));
        let scale = dice.pick(&[None, None, None, Some(4.0), Some(1e9 / range)]);
        let options = WeightOptions::default()
            .charge(dice.pick(&[Charge::Entered, Charge::Mean]))
            .scale(scale.map(|it| CostScale::new(it).unwrap()));
        let mut map =
            Map::from_weights_with(bytes.width(), bytes.height(), &weights, options).unwrap();
        for (cell, side) in cells(&bytes).flat_map(|cell| SIDES.map(|side| (cell, side))) {
            if bytes.is_closed(cell, side) {
                map.close_move(cell, side).unwrap();
            }
        }
        let limited = |request: Request| {
            let value = f64::from(dice.roll(0..=60)) * range.sqrt();
            let limit = request.cost_limit().and(map.scale()).map(|it| it.cost_of(value));
            request.with_cost_limit(limit)
        };
        let requests = requests.into_iter().map(limited).collect();
        Self { map, profile: profile.with_weight(Terrain::OPEN, Weight::new(1)), requests }
    }
}

impl Scene {
    /// With hexagons in one case of four.
    pub fn at_times_hexagonal(self, seed: u64) -> Self {
        if seed % 4 == 2 { self.hexagonal(&mut Dice::new(seed)) } else { self }
    }

    /// With hexagons in any layout, a unit of one cell, and perhaps more closed moves.
    pub fn hexagonal(self, dice: &mut Dice) -> Self {
        let mut map = self.map.with_hexagons(dice.pick(&LAYOUTS));
        for _ in 0..map.width() * map.height() * dice.pick(&[0, 0, 0, 2, 40]) / 100 {
            let cell = dice.cell(&map);
            map.close_move_to(cell, random_neighbour(dice, &map, cell)).unwrap();
        }
        Self { map, profile: self.profile.with_unit_size(1).unwrap(), ..self }
    }

    /// With links, of which the unit may not take all.
    pub fn with_links(mut self, dice: &mut Dice) -> Self {
        for _ in 0..dice.pick(&[1, 3, 12, 60]) {
            let link = random_link(dice, &self.map);
            let ways = [link, link.reversed(), link];
            for link in &ways[..dice.pick(&[1, 1, 2, 3])] {
                self.map.add_link(*link).unwrap();
            }
        }
        Self { profile: self.profile.with_link_kinds([0, 1].map(LinkKind)), ..self }
    }

    /// With any of a round unit, inflation and speed limits. Hexagons take only the last.
    pub fn for_robots(mut self, dice: &mut Dice) -> Self {
        let n_walls =
            cells(&self.map).filter(|&it| self.map.terrain(it) == Some(Terrain::WALL)).count();
        let has_squares = self.map.hex_layout().is_none();
        let has_room = has_squares && 8 * n_walls < cells(&self.map).count();
        if has_room && dice.chance(60) {
            self.profile = self.profile.with_radius(random_length(dice, 3));
        }
        let inflation =
            Inflation::new(random_length(dice, 7), dice.pick(&[0.0, 0.15, 0.5, 3.0])).unwrap();
        let holds_it =
            has_squares && self.map.weight_range().is_none_or(|range| range.contains(&25_300.0));
        self.profile =
            self.profile.with_inflation((holds_it && dice.chance(60)).then_some(inflation));
        let percent_limited = self.map.scale().map_or(0, |_| dice.pick(&[0, 5, 60]));
        for cell in cells(&self.map) {
            if dice.chance(percent_limited) {
                self.map.set_speed_limit(cell, dice.roll(1..=100) as u8).unwrap();
            }
        }
        self
    }

    /// With rectangles, radii and snaps in most requests.
    pub fn with_areas(mut self, dice: &mut Dice) -> Self {
        for request in &mut self.requests {
            let start =
                if dice.chance(5) { Cell::new(-1, request.start().y) } else { request.start() };
            let (corner, other) = (request.goals()[0], dice.cell(&self.map));
            let opposite = Cell::new(corner.x.midpoint(other.x), corner.y.midpoint(other.y));
            let ends = if dice.chance(35) {
                Request::to_rect(start, corner, opposite)
            } else {
                Request::to_any(start, request.goals())
            };
            let [radius, snap] = [[0, 2, 9], [0, 0, 4]].map(|most| dice.pick(&most));
            *request = (ends.with_goal_radius(random_length(dice, radius)))
                .with_snap(random_length(dice, snap))
                .with_partial(request.allows_partial())
                .with_escape(request.allows_escape())
                .with_cost_limit(request.cost_limit());
        }
        self
    }
}

/// Up to `most` cells. Many are whole, so that cells lie exactly on their edge.
pub fn random_length(dice: &mut Dice, most: u32) -> Length {
    let n_parts = dice.pick(&[1, 10]);
    Length::from_cells(f64::from(dice.roll(0..=most * n_parts)) / f64::from(n_parts)).unwrap()
}

/// A link whose cost is often a few whole steps, so that it ties with walks and with other links.
pub fn random_link(dice: &mut Dice, map: &Map) -> Link {
    let ends = Vec::from_iter(map.links().flat_map(|(_, link)| [link.from(), link.to()]));
    let end = |dice: &mut Dice| match dice.chance(30) && !ends.is_empty() {
        true => dice.pick(&ends),
        false => std::iter::repeat_with(|| dice.cell(map))
            .find(|&it| map.floor_of(it).is_some())
            .unwrap(),
    };
    let (from, n_steps) = (end(dice), dice.roll(0..=4));
    let in_row = Some(Cell::new(from.x + n_steps as i32, from.y));
    let to = in_row
        .filter(|&it| dice.chance(35) && map.floor_of(it).is_some())
        .unwrap_or_else(|| end(dice));
    let cost =
        dice.pick(&[0.0, 0.0, 0.4, 30.0, 1e8, n_steps.into(), n_steps.into(), n_steps.into()]);
    Link::new(from, to, cost).unwrap().with_kind(LinkKind(dice.pick(&[0, 0, 0, 1, 2])))
}

/// Any edit of an overlay on `map`. It is made to `added` too.
pub fn random_overlay_edit(dice: &mut Dice, map: &Map, added: &mut Added) -> OverlayEdit {
    let (cell, reach) = (dice.cell(map), dice.pick(&[0, 0, 3, 12, 40]));
    let corner = Cell::new((cell.x - reach).max(0), (cell.y - reach / 2).max(0));
    // Single precision holds the sums of these exactly.
    let weight =
        dice.pick(&[0.25, 1.0, 7.0, 200.0]) * map.scale().map_or(1.0, |it| 256.0 / it.get());
    let (edit, change): (_, &dyn Fn(f64) -> f64) = match dice.roll(0..=11) {
        0 => {
            added.clear();
            return OverlayEdit::clear_all();
        }
        1..=2 => (OverlayEdit::clear(cell), &|_| 0.0),
        3..=6 if reach < 40 => (OverlayEdit::block(cell), &|_| f64::INFINITY),
        _ => (OverlayEdit::add(cell, weight), &|old| old + weight),
    };
    for it in (corner.y..=cell.y).flat_map(|y| (corner.x..=cell.x).map(move |x| Cell::new(x, y))) {
        let sum = added.entry(it).or_default();
        *sum = change(*sum);
    }
    edit.through(corner)
}

/// Closes a move one way or both, and returns its cell.
pub fn close_random_move(dice: &mut Dice, map: &mut Map) -> Cell {
    let (cell, side) = (dice.cell(map), dice.pick(&SIDES));
    let closed =
        if dice.chance(35) { map.add_thin_wall(cell, side) } else { map.close_move(cell, side) };
    closed.expect("the cell is on the map");
    cell
}

/// Any kind of edit, somewhere on `map`.
pub fn random_edit(dice: &mut Dice, map: &Map) -> Edit {
    let (cell, side) = (dice.cell(map), dice.pick(&SIDES));
    let nearby = Cell::new(
        (cell.x - dice.roll(0..=12) as i32).max(0),
        (cell.y - dice.roll(0..=12) as i32).max(0),
    );
    let has_hexagons = map.hex_layout().is_some();
    match dice.roll(0..=5) {
        0 if has_hexagons => Edit::close_move_to(cell, random_neighbour(dice, map, cell)),
        2 if has_hexagons => Edit::open_move_to(cell, random_neighbour(dice, map, cell)),
        0 => Edit::close_move(cell, side),
        1 => Edit::add_thin_wall(cell, side),
        2 => Edit::open_move(cell, side),
        _ => random_fill(dice, map, cell, nearby),
    }
}

/// Fills a rectangle with any ground that `map` can hold.
pub fn random_fill(dice: &mut Dice, map: &Map, corner: Cell, opposite: Cell) -> Edit {
    let Some(range) = map.weight_range() else {
        return Edit::fill(corner, opposite, Terrain(dice.pick(&[0, 0, 1, 1, 7])));
    };
    let (&least, &most) = (range.start(), range.end());
    let other = map.weight(dice.cell(map)).unwrap_or(0.0).clamp(least, most);
    let weights = [0.0, f64::NAN, least, other, (3.0 * other).min(most / 4.0).max(least)];
    Edit::fill_weight(corner, opposite, dice.pick(&weights))
}

/// One that leaves all weights equal.
pub fn even_edit(dice: &mut Dice, map: &Map) -> Edit {
    let (cell, reach) = (dice.cell(map), dice.pick(&[0, 0, 3, 12]));
    let opposite = Cell::new((cell.x - reach).max(0), (cell.y - reach / 2).max(0));
    Edit::fill(cell, opposite, dice.pick(&[Terrain::WALL, Terrain::OPEN]))
}

fn random_neighbour(dice: &mut Dice, map: &Map, cell: Cell) -> Cell {
    dice.pick(&Vec::from_iter(map.neighbours(cell)))
}

fn random_profile(dice: &mut Dice) -> Profile {
    use DiagonalRule::{Always, BothFree, Never, OneFree};
    // Both ends of the range, and costs so high that paths overflow.
    let (straight, diagonal) = dice.pick(&[
        (169, 239),
        (169, 239),
        (10, 14),
        (1, 1),
        (1, 2),
        (5, 6),
        (100_000_000, 141_000_000),
        (u32::MAX / 5, u32::MAX / 5 * 2),
    ]);
    Profile::default()
        .with_weight(Terrain::OPEN, Weight::new(dice.pick(&[1, 1, 1, 3, 255])))
        .with_diagonal_rule(dice.pick(&[BothFree, BothFree, OneFree, Always, Never]))
        .with_step_costs(StepCosts::new(straight, diagonal).expect("the costs are valid"))
}

fn random_request(dice: &mut Dice, map: &Map, profile: &Profile) -> Request {
    let start = dice.cell(map);
    let goal = |dice: &mut Dice| match dice.roll(0..=149) {
        0 => Cell::new(-1, 0),
        1 => Cell::new(0, map.height() as i32),
        2..=7 => start,
        _ => dice.cell(map),
    };
    let goals: Vec<_> =
        (0..dice.pick(&[1, 1, 1, 1, 1, 1, 1, 2, 5, 40])).map(|_| goal(dice)).collect();
    let limit = Cost(profile.step_costs().straight().saturating_mul(dice.roll(0..=60)));
    Request::to_any(start, goals)
        .with_partial(dice.chance(40))
        .with_escape(dice.chance(50))
        .with_cost_limit(dice.chance(15).then_some(limit))
}
