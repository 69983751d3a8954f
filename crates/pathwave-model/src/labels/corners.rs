//! The corner graph of a layer of equal weights, and how a start and a goal join it.
//!
//! The tie rule's path is a series of [`Leg`]s from corner to corner. An arc is such a leg that passes
//! no other corner. This is a jump point graph (Harabor, Uras, Stuckey and Koenig, "Regarding Jump
//! Point Search and Subgoal Graphs", 2019), with straight moves first and one vertex for each cell.
//!
//! A straight ray is *live* from where a wall forces a turn onto it. Only a path that begins on a
//! dead ray can use one, so they give no arcs. That leaves a street map a twentieth of them.

use multiversion::multiversion;
use rayon::prelude::*;

use super::leg::{Leg, LegCosts};
use super::lines::Lines;
use crate::graph::{Adjacency, Link, NodeId};
use crate::{Direction, Moves, Point};

/// The corners of a layer, numbered in reading order.
#[derive(Debug, PartialEq, Eq)]
pub struct Corners {
    /// Each corner's cell, and how legs begin and end there.
    pub each: Vec<Corner>,
    /// For each 32 cells of a row, which are corners, and how many corners come before them.
    pub numbers: Vec<[u32; 2]>,
    /// For each direction. A cell of a row or a column has the corners where its diagonals stop, and
    /// one of a diagonal those whose live rays lead to it. A corner has only itself.
    pub lines: Vec<Lines>,
    /// What the legs cost.
    pub costs: LegCosts,
    /// For each corner and direction, how many cells from it on have it as an entry.
    pub(super) runs: Vec<[u16; 8]>,
}

/// A cell beside which a wall blocks a diagonal, but neither of the two straight moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corner {
    /// Where it is.
    pub point: Point,
    /// The moves that can be made from it.
    pub moves: Moves,
    /// The directions in which a leg stops at it: live rays, and diagonals that force a turn.
    pub stops: Moves,
}

impl Corners {
    /// The stops of `corner`, and its runs.
    #[inline(always)]
    pub(super) fn examine(&self, corner: Corner) -> (Corner, [u16; 8]) {
        let blocked = corner.moves.corners().0;
        let live = Moves::STRAIGHT.iter().filter(|&heading| self.is_live(corner.point, heading));
        let stops =
            Moves::from_iter(live) | Moves(blocked.rotate_left(2) | blocked.rotate_right(2));
        // Live rays lead away from a corner, and diagonals towards it.
        let mut runs = [1; 8];
        for heading in stops.iter() {
            let away = if heading.is_diagonal() { heading.opposite() } else { heading };
            let n_steps = self.reach(corner.point, away);
            let ends_at_corner = self.corner_at(corner.point.leap(away, n_steps)).is_some();
            runs[away as usize] += n_steps.saturating_sub(ends_at_corner.into()) as u16;
        }
        (Corner { stops, ..corner }, runs)
    }

    /// The arcs of each corner, in the order of the tie rule.
    pub(super) fn arcs(&self) -> Adjacency {
        let (links, counts): (Vec<_>, Vec<_>) =
            self.each.par_chunks(256).map(|some| arcs_of(self, some)).unzip();
        let mut first_link = vec![0];
        counts
            .iter()
            .flatten()
            .for_each(|count| first_link.push(first_link[first_link.len() - 1] + count));
        Adjacency { first_link, links: links.concat() }
    }

    /// Finds each corner that can be the first on a path from `start`.
    #[inline(always)]
    pub fn firsts(&self, start: Point, found: impl FnMut(u32)) {
        self.scan(start, Moves::STRAIGHT, !Moves::STRAIGHT, found);
    }

    /// Finds each corner that would have an arc to `goal` if that were one.
    #[inline(always)]
    pub fn lasts(&self, goal: Point, found: impl FnMut(u32)) {
        self.scan(goal, !Moves::STRAIGHT, Moves::STRAIGHT, found);
    }

    /// Whether a leg to `corner` lies on a dead ray, so that other legs from its start pass it.
    #[inline]
    pub fn is_passed(&self, leg: Leg, corner: u32) -> bool {
        leg.n_diagonal == 0 && !self.each[corner as usize].stops.contains(leg.straight)
    }

    /// Whether `leg` leads from `start` to its end without passing a corner where legs stop.
    #[inline(always)]
    pub fn is_clear(&self, start: Point, leg: Leg) -> bool {
        leg.n_straight <= self.ray_length(start, leg.straight)
            && leg.n_diagonal <= self.reach(start.leap(leg.straight, leg.n_straight), leg.diagonal)
    }

    /// The most straight steps that a clear leg from `start` can take: east, west, south and north.
    pub fn ray_lengths(&self, start: Point) -> [u32; 4] {
        [Direction::East, Direction::West, Direction::South, Direction::North]
            .map(|heading| self.ray_length(start, heading))
    }

    /// No fewer than the corners that [`lasts`](Self::lasts) finds for any goal.
    pub fn most_lasts(&self) -> usize {
        let on_any_line = |diagonal: Direction| self.lines[diagonal as usize].most_entries();
        4 + (!Moves::STRAIGHT).iter().map(on_any_line).sum::<usize>()
    }

    /// The size of all this.
    pub(super) fn n_bytes(&self) -> usize {
        let lines =
            self.lines.iter().map(|it| size_of_val(&it.words[..]) + size_of_val(&it.entries[..]));
        size_of_val(&self.each[..])
            + size_of_val(&self.runs[..])
            + size_of_val(&self.numbers[..])
            + lines.sum::<usize>()
    }

    /// Finds the ends of the legs that follow one of `turning` and then turn, or one of `plain` alone.
    #[inline(always)]
    fn scan(&self, from: Point, turning: Moves, plain: Moves, mut found: impl FnMut(u32)) {
        for direction in turning.iter() {
            let length = self.ray_length(from, direction);
            for &corner in self.lines[direction as usize].entries_after(from, length) {
                found(corner);
            }
        }
        for direction in plain.iter() {
            let n_steps = self.reach(from, direction);
            let heading = if direction.is_diagonal() { direction } else { direction.opposite() };
            if let Some(corner) = self.corner_at(from.leap(direction, n_steps))
                && n_steps > 0
                && self.each[corner as usize].stops.contains(heading)
            {
                found(corner);
            }
        }
    }

    /// The number of the corner at `point`, if there is one.
    #[inline(always)]
    pub fn corner_at(&self, point: Point) -> Option<u32> {
        let word_ix = point.y() * self.lines[Direction::East as usize].stride + point.x() / 32;
        let ([bits, n_before], bit) = (self.numbers[word_ix as usize], 1 << (point.x() % 32));
        (bits & bit != 0).then(|| n_before + (bits & (bit - 1)).count_ones())
    }

    /// The steps to the next corner, or to the last cell before a wall.
    #[inline(always)]
    fn reach(&self, from: Point, direction: Direction) -> u32 {
        let lines = &self.lines[direction as usize];
        match self.corner_at(from) {
            None => lines.steps_to_end(from),
            Some(corner) if !self.each[corner as usize].moves.contains(direction) => 0,
            Some(_) => 1 + lines.steps_to_end(from.step(direction)),
        }
    }

    /// The same, but a straight ray passes the corners where it is dead: at most one on either side.
    #[inline(always)]
    fn ray_length(&self, from: Point, heading: Direction) -> u32 {
        let mut length = 0;
        loop {
            let n_steps = self.reach(from.leap(heading, length), heading);
            length += n_steps;
            let is_dead = |corner: u32| !self.each[corner as usize].stops.contains(heading);
            if heading.is_diagonal()
                || n_steps == 0
                || !self.corner_at(from.leap(heading, length)).is_some_and(is_dead)
            {
                return length;
            }
        }
    }

    /// Whether a turn onto `heading` is forced at `point`, or at a corner behind it.
    #[inline(always)]
    fn is_live(&self, mut point: Point, heading: Direction) -> bool {
        let ahead = Moves::only(heading.turned(-1)) | Moves::only(heading.turned(1));
        while let Some(corner) = self.corner_at(point) {
            if !(self.each[corner as usize].moves.corners() & ahead).is_empty() {
                return true;
            }
            match self.reach(point, heading.opposite()) {
                0 => break,
                n_steps => point = point.leap(heading.opposite(), n_steps),
            }
        }
        false
    }
}

/// The arcs of `some` of `corners`, and how many each has.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn arcs_of(corners: &Corners, some: &[Corner]) -> (Vec<Link>, Vec<u32>) {
    let (mut links, mut counts, mut heads) =
        (Vec::with_capacity(8 * some.len()), Vec::with_capacity(some.len()), Vec::new());
    for &Corner { point, stops, .. } in some {
        corners.scan(
            point,
            stops & Moves::STRAIGHT,
            !Moves::STRAIGHT,
            #[inline(always)]
            |head| {
                let place = corners.each[head as usize].point;
                heads.push((
                    Leg::new(point, place).order(),
                    head,
                    corners.costs.between(point, place),
                ));
            },
        );
        heads.sort_unstable_by_key(|&(order, ..)| order);
        counts.push(heads.len() as u32);
        links.extend(heads.drain(..).map(|(_, head, weight)| Link { node: NodeId(head), weight }));
    }
    (links, counts)
}
