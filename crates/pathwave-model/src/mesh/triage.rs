//! Finds the triangles of each request's ends, and with them all that can be known without a search.

use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::cast;
use foldhash::HashMap;
use rayon::prelude::*;

use super::located::{Aim, GoalSet, Located};
use super::spot::Spot;
use super::{MeshPoint, MeshRequest, NavMesh};
use crate::space::{Ends, Memo, Targets};
use crate::{Cost, Moves, Space, Status, Threads, lock};

/// Fewer requests take less time than waking a thread.
pub(super) const REQUESTS_PER_TASK: usize = 256;

impl NavMesh {
    /// The first step of a batch.
    #[doc(hidden)]
    pub fn locate_all(&self, requests: &[MeshRequest], threads: &Threads) -> Vec<Located> {
        let key =
            |it: &MeshRequest| (it.goals().as_ptr().addr(), it.goals().len(), it.snap.to_bits());
        let with_sets = requests.iter().filter(|it| it.goals().len() != 1);
        let sets = Vec::from_iter(with_sets.map(|it| (key(it), it)).collect::<HashMap<_, _>>());
        let sets: HashMap<_, _> = threads
            .map(&sets, 2, |&(key, it)| (key, Arc::new(self.goal_set(it))))
            .into_iter()
            .collect();
        let locate = |request: &MeshRequest| {
            let set = (request.goals().len() != 1).then(|| &sets[&key(request)]);
            let (status, start, aim) = self
                .ends_of(request, set)
                .unwrap_or_else(|status| (status, Spot::default(), Aim::One(Spot::default(), 0)));
            Located { status, start, aim, bound: self.bound_for(request.length_limit) }
        };
        if requests.len() <= REQUESTS_PER_TASK {
            return requests.iter().map(locate).collect();
        }
        threads
            .install(|| requests.par_iter().with_min_len(REQUESTS_PER_TASK).map(locate).collect())
    }

    fn goal_set(&self, request: &MeshRequest) -> GoalSet {
        let (mesh, goals) = (self.triangulation(), request.goals());
        let spots = Vec::from_iter(goals.iter().map(|&goal| self.place(goal, request.snap)));
        let mut holders = Vec::new();
        for (ix, spot) in (0..).zip(&spots).filter_map(|(ix, it)| Some((ix, (*it)?))) {
            mesh.for_each_holder(spot, |triangle| holders.push((triangle, ix)));
        }
        holders.sort_unstable();
        let mut regions = Vec::from_iter(holders.iter().map(|it| mesh.regions[it.0 as usize]));
        regions.sort_unstable();
        regions.dedup();
        let is_out_of_bounds = spots
            .iter()
            .zip(goals)
            .any(|(spot, &goal)| spot.is_none() && self.is_out_of_bounds(goal));
        GoalSet {
            spots,
            holders,
            regions,
            is_out_of_bounds,
            lasts: OnceLock::new(),
            nearest: Mutex::default(),
        }
    }

    fn is_out_of_bounds(&self, point: MeshPoint) -> bool {
        let lattice = &self.base.lattice;
        !point.is_finite() || !lattice.snap(point.plan()).is_some_and(|it| lattice.holds(it))
    }

    fn ends_of(
        &self,
        request: &MeshRequest,
        set: Option<&Arc<GoalSet>>,
    ) -> Result<(Status, Spot, Aim), Status> {
        let (regions, goals) = (&self.triangulation().regions, request.goals());
        let start = self.place(request.start(), request.snap);
        let lone = set.is_none().then(|| self.place(goals[0], request.snap)).flatten();
        let is_goal_outside = set.map_or_else(
            || lone.is_none() && self.is_out_of_bounds(goals[0]),
            |it| it.is_out_of_bounds,
        );
        // The box round a mesh means nothing to its user, so a partial path may aim beyond that.
        let may_aim_outside = || {
            request.allows_partial && !self.base.is_grid && goals.iter().all(|it| it.is_finite())
        };
        if (start.is_none() && self.is_out_of_bounds(request.start()))
            || (is_goal_outside && !may_aim_outside())
        {
            return Err(Status::OutOfBounds);
        }
        let start = start.ok_or(Status::StartBlocked)?;
        let home = regions[start.triangle as usize];
        match (lone, set) {
            (Some(goal), _) if regions[goal.triangle as usize] == home => {
                return Ok((Status::Found, start, Aim::One(goal, 0)));
            }
            (_, Some(set)) if set.regions.binary_search(&home).is_ok() => {
                return Ok((Status::Found, start, Aim::Set(set.clone())));
            }
            _ if request.allows_partial => {}
            (None, None) => return Err(Status::GoalBlocked),
            (_, Some(set)) if set.regions.is_empty() && !goals.is_empty() => {
                return Err(Status::GoalBlocked);
            }
            _ => return Err(Status::NoPath),
        }
        let nearest = || {
            let mut best = None::<(f64, Spot, u32)>;
            for (ix, &goal) in (0..).zip(goals) {
                let reach = best.map_or(f64::INFINITY, |it| it.0.sqrt());
                let found = self.nearest(goal, reach, self.triangulation().tree_of(home));
                best = found
                    .filter(|it| best.is_none_or(|best| it.1 < best.0))
                    .map(|(spot, it)| (it, spot, ix))
                    .or(best);
            }
            best.map(|(_, spot, ix)| (spot, ix))
        };
        let nearest =
            set.map_or_else(nearest, |set| *lock(&set.nearest).entry(home).or_insert_with(nearest));
        nearest.map(|(spot, ix)| (Status::Partial, start, Aim::One(spot, ix))).ok_or(Status::NoPath)
    }

    /// A cost that no path within `length` exceeds. The length itself decides afterwards.
    fn bound_for(&self, length: f64) -> Option<Cost> {
        let steps = length * self.base.lattice.steps_per_unit + 2.0;
        let cost = steps / (1_u64 << self.triangulation().cost_shift) as f64
            + self.n_corners() as f64
            + 2.0;
        (cost < f64::from(Cost::MAX.0)).then_some(Cost(cost as u32))
    }
}

/// A path holds the numbers of its corners, and last that of its goal, which come after all those.
impl Space for NavMesh {
    type Request = Located;
    /// An edit changes all of it.
    type Change = ();

    fn examine(&self, request: &Located, _: &mut Memo) -> Result<Ends, Status> {
        // Any two points make it a pair. Solvers take its ends from `located`.
        let [start, goal] = [0, 1].map(cast::<u32, _>);
        let ends = Ends { start, escapes: Moves::NONE, targets: Targets::Goal(goal) };
        request.status.has_path().then_some(ends).ok_or(request.status)
    }

    fn cost_limit(request: &Located) -> Option<Cost> {
        request.bound
    }

    fn located(requests: &[Located]) -> &[Located] {
        requests
    }

    fn cover(&self, changes: Option<Vec<()>>) -> Vec<()> {
        changes.unwrap_or(vec![()])
    }

    fn share_touched(&self, (): ()) -> f64 {
        1.0
    }
}
