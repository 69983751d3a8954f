//! The graph that defines the answer: the arcs between corners, and those that join a query's ends to them.

use std::hash::Hasher;

use bytemuck::{Pod, Zeroable, cast};
use rayon::prelude::*;

use super::lattice::Xz;
use super::locate::Spot;
use super::triage::Aim;
use super::{Cones, Located, NavMesh};
use crate::graph::{Adjacency, Link, NodeId};
use crate::labels::{Labelled, Last, Network};
use crate::{Cost, Goals, PathsWriter, Point, Query, Status};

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
    holders: Vec<(u32, u32)>,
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
        let n_inner_edges = mesh.ahead.iter().filter(|it| it.entries[0].0 != u32::MAX).count() / 2;
        (n_inner_edges + 1).saturating_sub(mesh.soup.triangles.len())
    }

    #[inline(always)]
    fn segment_to(&self, corner: u32, from: Xz) -> (u32, u32) {
        let mesh = self.triangulation();
        mesh.cost_and_bound(from, mesh.corners[corner as usize].at)
    }

    /// In order of their far ends. Each has an equal one back.
    pub fn arcs_of(&self, corner: u32, cones: &mut Cones) -> Vec<Link> {
        let (mesh, mut arcs) = (self.triangulation(), Vec::new());
        let own = &mesh.corners[corner as usize];
        let add = |other: u32| {
            if own.is_taut_from(mesh.corners[other as usize].at) {
                arcs.push(Link { node: NodeId(other), weight: self.segment_to(other, own.at).0 });
            }
        };
        mesh.look(Spot { at: own.at, triangle: own.edge.triangle() }, cones, add, |_, _| {});
        arcs.sort_unstable_by_key(|it| it.node);
        arcs.dedup();
        arcs
    }

    pub fn join(&self, goals: &Goals, query: &Query, join: &mut Join) {
        let (mesh, Located { start, aim, .. }) =
            (self.triangulation(), &goals.located[query.request_ix as usize]);
        let Join { firsts, direct, own_lasts: lasts, holders, cones, .. } = join;
        holders.clear();
        let (holders, lone_goal) = match aim {
            Aim::One(goal, ix) => {
                mesh.for_each_holder(*goal, |triangle| holders.push((triangle, *ix)));
                holders.sort_unstable();
                (&holders[..], Some(goal.at))
            }
            Aim::Set(set) => (&set.holders[..], None),
        };
        firsts.clear();
        *direct = None;
        mesh.look(
            *start,
            cones,
            |corner| firsts.push(First { corner, cost: 0 }),
            #[inline(always)]
            |triangle, cone| {
                let held = &holders[holders.partition_point(|it| it.0 < triangle)..];
                for &(_, ix) in held.iter().take_while(|it| it.0 == triangle) {
                    let at = aim.spot(ix).at;
                    let offer = Direct {
                        cost: mesh.cost_and_bound(start.at, at).0,
                        goal: self.goal_point(ix),
                    };
                    if cone.is_none_or(|it| it.holds(at - start.at))
                        && direct.is_none_or(|it| offer < it)
                    {
                        *direct = Some(offer);
                    }
                }
            },
        );
        lasts.clear();
        match aim {
            // No path to a lone goal can beat a straight one.
            Aim::One(..) if direct.is_some() => firsts.clear(),
            Aim::One(goal, ix) => self.add_lasts([(*ix, *goal)], cones, lasts),
            Aim::Set(set) => {
                set.lasts.get_or_init(|| {
                    let spots = (0..).zip(&set.spots).filter_map(|(ix, it)| Some((ix, (*it)?)));
                    self.add_lasts(spots, cones, lasts);
                    std::mem::take(lasts)
                });
            }
        }
        firsts.sort_unstable_by_key(|it| it.corner);
        firsts.dedup();
        firsts.iter_mut().for_each(|it| it.cost = self.segment_to(it.corner, start.at).0);
        (join.start, join.lone_goal) = (start.at, lone_goal);
    }

    fn goal_point(&self, goal_ix: u32) -> Point {
        cast(self.n_corners() + goal_ix)
    }

    /// Each corner keeps its nearest goal, and of equally near ones the first.
    #[inline(always)]
    fn add_lasts(
        &self,
        goals: impl IntoIterator<Item = (u32, Spot)>,
        cones: &mut Cones,
        lasts: &mut Vec<Last>,
    ) {
        let keep_best = |lasts: &mut Vec<Last>| {
            lasts.sort_unstable_by_key(|it| (it.vertex, it.cost, it.goal));
            lasts.dedup_by_key(|it| it.vertex);
        };
        for (ix, goal) in goals {
            let last = |vertex| Last {
                vertex,
                cost: self.segment_to(vertex, goal.at).0,
                goal: self.goal_point(ix),
            };
            self.triangulation().look(goal, cones, |corner| lasts.push(last(corner)), |_, _| {});
            if lasts.len() > 2 * self.n_corners() as usize {
                keep_best(lasts);
            }
        }
        keep_best(lasts);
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
    fn network(&self) -> Network {
        let corners = (0..self.n_corners()).into_par_iter().with_min_len(16);
        let arcs: Vec<_> =
            corners.map_init(Cones::default, |cones, it| self.arcs_of(it, cones)).collect();
        let mut first_link = vec![0];
        arcs.iter()
            .for_each(|it| first_link.push(first_link[first_link.len() - 1] + it.len() as u32));
        let shift = (self.base.lattice.side() as u32 >> 14).checked_ilog2().map_or(0, |it| it + 1);
        let cell = |at: Xz| Point::new(at.x as u32 >> shift, at.z as u32 >> shift);
        let cells = self.triangulation().corners.iter().map(|it| cell(it.at)).collect();
        Network::in_plane(Adjacency { first_link, links: arcs.concat() }, cells)
    }

    fn fingerprint(&self, hasher: &mut impl Hasher) {
        for corner in &self.triangulation().corners {
            hasher.write(&[corner.at.x, corner.at.z].map(i32::to_le_bytes).concat());
        }
    }
}
