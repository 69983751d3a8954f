//! The graph that defines the answer: the arcs between corners, and those that join a query's ends to them.

use std::hash::Hasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable, cast};
use rayon::prelude::*;

use super::lattice::Xz;
use super::located::Aim;
use super::spot::Spot;
use super::visibility::Cone;
use super::windows::Window;
use super::{Cones, Located, NavMesh, Windows};
use crate::graph::{Adjacency, Link, NodeId};
use crate::labels::{Labelled, Last, Network};
use crate::{Cost, Goals, PathsWriter, Point, Query, Status};

/// The corners whose arcs tell about how many all have.
const N_SAMPLES: usize = 64;

/// A corner that the start sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct First {
    pub corner: u32,
    pub cost: u32,
}

/// A goal that the start sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "named for what they are")]
pub struct Direct {
    pub cost: u32,
    pub goal: Point,
}

impl Direct {
    /// Makes it the answer at `place`, if it is within the bound of `query`.
    pub fn answer(self, query: &Query, writer: &mut PathsWriter<'_>, place: usize) {
        if self.cost <= query.bound {
            writer.answer(place, Status::Found, Cost(self.cost), &[query.start, self.goal]);
        }
    }
}

/// The arcs of one query's ends, and the buffers for finding them.
#[derive(Debug, Default)]
pub struct Join {
    /// In order. Empty if no path by way of corners can win.
    pub firsts: Vec<First>,
    /// The nearest, which wins against any path that costs as much.
    pub direct: Option<Direct>,
    /// Those of a lone goal.
    pub(super) own_lasts: Vec<Last>,
    seen: Vec<u32>,
    /// For [`NavMesh::arcs_of`] too.
    pub cones: Cones,
    start: Xz,
    lone_goal: Option<Xz>,
}

impl Join {
    /// The corners that see a goal of `query`, in order, once it has been [joined](NavMesh::join).
    pub fn lasts<'a>(&'a self, goals: &'a Goals, query: &Query) -> &'a [Last] {
        goals.shared_lasts(query).unwrap_or(&self.own_lasts)
    }

    /// The highest cost at which a path by way of corners is the answer to `query`.
    pub fn bound(&self, query: &Query) -> u32 {
        self.direct.map_or(query.bound, |it| it.cost.saturating_sub(1).min(query.bound))
    }

    /// A lower bound on the cost from the start to `corner`.
    #[inline]
    pub fn bound_to(&self, mesh: &NavMesh, corner: u32) -> u32 {
        mesh.segment_to(corner, self.start).1
    }

    /// And from there to a goal.
    #[inline]
    pub fn bound_from(&self, mesh: &NavMesh, corner: u32) -> u32 {
        self.lone_goal.map_or(0, |goal| mesh.segment_to(corner, goal).1)
    }
}

impl Goals {
    /// The corners that see the goal set of `query`, if it has one.
    pub(super) fn shared_lasts(&self, query: &Query) -> Option<&[Last]> {
        match &self.located[query.request_ix as usize].aim {
            Aim::Set(set) => set.lasts.get().map(Vec::as_slice),
            Aim::One(..) => None,
        }
    }
}

#[doc(hidden)]
impl NavMesh {
    pub fn n_corners(&self) -> u32 {
        self.triangulation().corners.len() as u32
    }

    pub fn corner_position(&self, corner: u32) -> [f64; 2] {
        self.triangulation().corners[corner as usize].at.to_floats()
    }

    /// The holes in the free space, less its parts, by Euler's formula.
    pub fn n_islands(&self) -> usize {
        let mesh = self.triangulation();
        let n_inner_edges = mesh.half_edges().filter_map(|it| mesh.twin(it)).count() / 2;
        (n_inner_edges + 1).saturating_sub(mesh.soup.triangles.len())
    }

    #[inline(always)]
    fn segment_to(&self, corner: u32, from: Xz) -> (u32, u32) {
        let mesh = self.triangulation();
        mesh.cost_and_bound(from, mesh.corners[corner as usize].at)
    }

    /// In order of their far ends. Each has an equal one back.
    pub fn arcs_of(&self, corner: u32, cones: &mut Cones) -> Vec<Link> {
        self.arcs_and_windows(corner, cones, |_, _| {})
    }

    /// Also tells `on_window` of each triangle that a taut segment from the corner may reach.
    #[inline(always)]
    fn arcs_and_windows(
        &self,
        corner: u32,
        cones: &mut Cones,
        mut on_window: impl FnMut(u32, Option<&Cone>),
    ) -> Vec<Link> {
        let (mesh, mut arcs) = (self.triangulation(), Vec::new());
        let own = &mesh.corners[corner as usize];
        let add = |number: u32| {
            let other = &mesh.corners[number as usize];
            if own.is_taut_from(other.at) & other.is_taut_from(own.at) {
                arcs.push(Link { node: NodeId(number), weight: self.segment_to(number, own.at).0 });
            }
        };
        mesh.look(
            Spot { at: own.at, triangle: own.edge.triangle() },
            cones,
            add,
            |triangle, cone| {
                let is_taut = |it: &Cone| {
                    [it.right, it.left].iter().any(|ray| own.is_taut_from(own.at + ray.direction))
                };
                cone.is_none_or(is_taut).then(|| on_window(triangle, cone)).is_some()
            },
        );
        arcs.sort_unstable_by_key(|it| it.node);
        arcs.dedup();
        arcs
    }

    /// Any `windows` only make it faster.
    pub fn join(&self, windows: Option<&Windows>, goals: &Goals, query: &Query, join: &mut Join) {
        let (mesh, Located { start, aim, .. }) =
            (self.triangulation(), &goals.located[query.request_ix as usize]);
        let offer = |ix| Direct {
            cost: mesh.cost_and_bound(start.at, aim.spot(ix).at).0,
            goal: self.goal_point(ix),
        };
        join.firsts.clear();
        join.own_lasts.clear();
        (join.start, join.lone_goal, join.direct) = (start.at, None, None);
        match aim {
            // No path to a lone goal can beat a straight one.
            Aim::One(goal, ix) if mesh.sees(*start, *goal) => {
                return join.direct = Some(offer(*ix));
            }
            Aim::One(goal, ix) => {
                join.lone_goal = Some(goal.at);
                self.add_lasts(windows, *ix, *goal, join);
            }
            Aim::Set(set) => {
                let mut try_goals = |triangle, cone: Option<&Cone>| {
                    let held = &set.holders[set.holders.partition_point(|it| it.0 < triangle)..];
                    let held = held.iter().take_while(|it| it.0 == triangle).map(|it| it.1);
                    let seen = held
                        .filter(|&ix| cone.is_none_or(|it| it.holds(aim.spot(ix).at - start.at)));
                    join.direct = seen.map(offer).chain(join.direct).min();
                    true
                };
                mesh.look(*start, &mut join.cones, |_| {}, &mut try_goals);
                set.lasts.get_or_init(|| self.lasts_of(windows, &set.spots, join));
            }
        }
        self.find_seen(windows, *start, join);
        let first = |&corner: &u32| First { corner, cost: self.segment_to(corner, start.at).0 };
        join.firsts.extend(join.seen.iter().map(first));
    }

    /// Leaves in `join` the corners that a taut segment from `spot` reaches, in order.
    fn find_seen(
        &self,
        windows: Option<&Windows>,
        spot: Spot,
        Join { seen, cones, .. }: &mut Join,
    ) {
        let mesh = self.triangulation();
        seen.clear();
        match windows {
            Some(windows) => windows.add_seen(mesh, spot, seen),
            None => mesh.look(spot, cones, |corner| seen.push(corner), |_, _| true),
        }
        // Which are taut is hard to predict, so each is written, and only those are counted.
        let mut count = 0;
        for ix in 0..seen.len() {
            let corner = &mesh.corners[seen[ix] as usize];
            seen[count] = seen[ix];
            count += usize::from(corner.is_taut_from(spot.at) & (corner.at != spot.at));
        }
        seen.truncate(count);
        seen.sort_unstable();
        seen.dedup();
    }

    fn goal_point(&self, goal_ix: u32) -> Point {
        cast(self.n_corners() + goal_ix)
    }

    fn add_lasts(&self, windows: Option<&Windows>, goal_ix: u32, goal: Spot, join: &mut Join) {
        self.find_seen(windows, goal, join);
        let last = |&vertex: &u32| Last {
            vertex,
            cost: self.segment_to(vertex, goal.at).0,
            goal: self.goal_point(goal_ix),
        };
        join.own_lasts.extend(join.seen.iter().map(last));
    }

    /// Each corner keeps its nearest goal, and of equally near ones the first.
    fn lasts_of(
        &self,
        windows: Option<&Windows>,
        goals: &[Option<Spot>],
        join: &mut Join,
    ) -> Vec<Last> {
        let keep_best = |lasts: &mut Vec<Last>| {
            lasts.sort_unstable_by_key(|it| (it.vertex, it.cost, it.goal));
            lasts.dedup_by_key(|it| it.vertex);
        };
        for (ix, goal) in (0..).zip(goals).filter_map(|(ix, it)| Some((ix, (*it)?))) {
            self.add_lasts(windows, ix, goal, join);
            if join.own_lasts.len() > 2 * self.n_corners() as usize {
                keep_best(&mut join.own_lasts);
            }
        }
        keep_best(&mut join.own_lasts);
        std::mem::take(&mut join.own_lasts)
    }
}

impl Aim {
    pub(super) fn spot(&self, goal_ix: u32) -> Spot {
        match self {
            Self::One(spot, _) => *spot,
            Self::Set(set) => set.spots[goal_ix as usize].unwrap_or_default(),
        }
    }
}

impl Labelled for NavMesh {
    fn network_bytes(&self) -> Option<u64> {
        let (step, cones) = (self.n_corners() as usize / N_SAMPLES + 1, &mut Cones::default());
        let sample = (0..self.n_corners()).step_by(step);
        let n_arcs: usize = sample.map(|it| self.arcs_of(it, cones).len()).sum();
        // They are held twice for a while.
        Some(2 * size_of::<Link>() as u64 * n_arcs as u64 * step as u64)
    }

    fn network(&self, room: u64) -> Network {
        let most_windows = Windows::most_within(room);
        let corners = (0..self.n_corners()).into_par_iter().with_min_len(16);
        let n_windows = AtomicUsize::new(0);
        let expand = |cones: &mut Cones, corner| {
            let (mut windows, has_room) = (Vec::new(), n_windows.load(Relaxed) <= most_windows);
            let keep = |triangle, cone: Option<&Cone>| {
                windows.extend(has_room.then(|| (triangle, Window::new(corner, cone))))
            };
            let arcs = self.arcs_and_windows(corner, cones, keep);
            n_windows.fetch_add(windows.len(), Relaxed);
            (arcs, windows.into_boxed_slice())
        };
        let (arcs, windows): (Vec<_>, Vec<_>) = corners.map_init(Cones::default, expand).unzip();
        let windows = (n_windows.into_inner() <= most_windows)
            .then(|| Windows::new(self.triangulation(), windows.iter().flatten()));
        let mut first_link = vec![0];
        arcs.iter()
            .for_each(|it| first_link.push(first_link[first_link.len() - 1] + it.len() as u32));
        let shift = (self.base.lattice.side() as u32 >> 14).checked_ilog2().map_or(0, |it| it + 1);
        let cell = |at: Xz| Point::new(at.x as u32 >> shift, at.z as u32 >> shift);
        let cells = self.triangulation().corners.iter().map(|it| cell(it.at)).collect();
        Network::in_plane(Adjacency { first_link, links: arcs.concat() }, cells, windows)
    }

    fn fingerprint(&self, hasher: &mut impl Hasher) {
        for corner in &self.triangulation().corners {
            hasher.write(&[corner.at.x, corner.at.z].map(i32::to_le_bytes).concat());
        }
    }
}
