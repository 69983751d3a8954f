use crate::reach::Reach;
use crate::{Cost, Layer, Moves, Point, Request, Status};

/// A request that is known to have a route. What is left is to find it.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// Where the path begins.
    pub start: Point,
    /// The moves off a blocked start. Empty if the unit fits there.
    pub escapes: Moves,
    /// Where the path may end: at least one cell, each once, and all can be reached.
    pub goals: &'a [Point],
    /// The highest cost worth finding.
    pub bound: Cost,
    /// What to tell the caller afterwards.
    pub outcomes: Outcomes,
}

/// The status of a [`Search`], for each of the two ways in which it can end.
#[derive(Clone, Copy, Debug)]
pub struct Outcomes {
    /// If a path lies within the bound.
    pub within_bound: Status,
    /// If none does.
    pub beyond_bound: Status,
}

/// Decides all that can be known of a request without searching, alike for every backend.
///
/// It holds buffers that are reused from one request to the next.
#[derive(Debug, Default)]
pub struct Triage {
    reach: Reach,
    goals: Vec<Point>,
}

impl Triage {
    /// The search that `request` needs.
    ///
    /// # Errors
    /// The request's final status, if it has no path.
    pub fn examine(&mut self, layer: &Layer, request: &Request) -> Result<Search<'_>, Status> {
        let extent = layer.extent();
        let start = extent.point(request.start()).ok_or(Status::OutOfBounds)?;
        self.goals.clear();
        for &goal in request.goals() {
            self.goals.push(extent.point(goal).ok_or(Status::OutOfBounds)?);
        }
        if !layer.fits(start) && !request.allows_escape() {
            return Err(Status::StartBlocked);
        }
        if !request.allows_partial() && !self.goals.iter().any(|&goal| layer.fits(goal)) {
            return Err(Status::GoalBlocked);
        }

        let escapes = if layer.fits(start) { Moves::NONE } else { layer.exits(start) };
        let footholds = escapes.iter().map(|direction| start.step(direction)).chain([start]);
        let regions = layer.regions();
        let mut reach =
            self.reach.from(&regions.downstream, footholds.filter_map(|point| regions.of(point)));
        self.goals.retain(|&goal| regions.of(goal).is_some_and(|region| reach.includes(region)));
        self.goals.sort_unstable();
        self.goals.dedup();
        let within_bound = if self.goals.is_empty() { Status::Partial } else { Status::Found };
        if self.goals.is_empty() && request.allows_partial() {
            regions.nearest(request.goals(), |region| reach.includes(region), &mut self.goals);
        }
        if self.goals.is_empty() {
            return Err(Status::NoPath);
        }

        let (bound, beyond_bound) = bound_for(request.cost_limit());
        let outcomes = Outcomes { within_bound, beyond_bound };
        Ok(Search { start, escapes, goals: &self.goals, bound, outcomes })
    }
}

/// The highest cost worth finding under `limit`, and the status of a route that costs more.
pub fn bound_for(limit: Option<Cost>) -> (Cost, Status) {
    match limit {
        Some(limit) if limit <= Cost::MAX => (limit, Status::OverLimit),
        _ => (Cost::MAX, Status::CostOverflow),
    }
}
