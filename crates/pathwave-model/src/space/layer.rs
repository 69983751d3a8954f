//! How a layer examines a request: it snaps the ends, and keeps the goals that can be reached.

use std::sync::Arc;

use super::{Ends, GoalSet, LEAST_SHARED_GOALS, Memo, SharedSet, Space, Targets};
use crate::area::{Area, Span};
use crate::{Cost, Layer, Moves, Point, Rect, Request, Status};

impl Space for Layer {
    type Request = Request;
    type Change = Rect;

    #[inline]
    fn examine(&self, request: &Request, memo: &mut Memo) -> Result<Ends, Status> {
        let place =
            |cell| self.extent().point(cell).and_then(|it| Some((it, self.regions().of(it)?)));
        // Most requests are for one goal in the start's own region.
        if let (&[goal], false) = (request.goals(), request.has_area())
            && let (Some((start, home)), Some((goal, region))) =
                (place(request.start()), place(goal))
            && region == home
        {
            return Ok(Ends { start, escapes: Moves::NONE, targets: Targets::Goal(goal) });
        }
        self.examine_fully(request, memo)
    }

    fn cost_limit(request: &Request) -> Option<Cost> {
        request.cost_limit()
    }

    fn cover(&self, changes: Option<Vec<Rect>>) -> Vec<Rect> {
        changes.map_or_else(|| vec![self.extent().rect()], Rect::coalesce)
    }

    /// Of its rows and columns, as indexes hold how far a unit can go in a line.
    fn share_touched(&self, change: Rect) -> f64 {
        let n_lines = |rect: Rect| (rect.rows().len() + rect.columns().len()) as f64;
        n_lines(change) / n_lines(self.extent().rect())
    }

    fn keeps_bounds(&self, _: &[Rect]) -> bool {
        self.has_kept_bounds()
    }
}

impl Layer {
    /// Where the unit stands, after any snap.
    pub(crate) fn start_of(&self, request: &Request) -> Result<Point, Status> {
        self.extent()
            .point(self.snapped(request.start(), request.snap()))
            .ok_or(Status::OutOfBounds)
    }

    /// The goals after any snap, or for an area its entrances.
    pub(crate) fn goals_of(
        &self,
        request: &Request,
        memo: &mut Memo,
    ) -> Result<Vec<Point>, Status> {
        match self.area_of(request, memo)? {
            Some(area) => Ok(area.entrances(self)),
            None => self.listed_goals(request).collect(),
        }
    }

    fn examine_fully(&self, request: &Request, memo: &mut Memo) -> Result<Ends, Status> {
        let (start, regions) = (self.start_of(request)?, self.regions());
        let area = self.area_of(request, memo)?;
        let starts_inside = area.as_ref().is_some_and(|area| area.contains(start));
        if starts_inside && self.fits(start) {
            return Ok(Ends { start, escapes: Moves::NONE, targets: Targets::Goal(start) });
        }
        let (can_start, allows_partial) =
            (self.fits(start) || request.allows_escape(), request.allows_partial());
        let escapes = if self.fits(start) { Moves::NONE } else { self.exits(start) };
        let first_steps = escapes.iter().map(|direction| start.step(direction));
        let origins =
            first_steps.clone().chain([start]).filter_map(|point| regions.with_links(point));
        let is_large = area.is_some() || request.goals().len() >= LEAST_SHARED_GOALS;
        let key = (is_large && !starts_inside).then(|| SharedSet {
            goals: GoalSet::of(request),
            origins: can_start.then(|| origins.clone().collect()),
            allows_partial,
        });
        let targets = memo.targets(key, |reach, goals| {
            if let Some(area) = &area {
                // Only a step off a blocked cell inside it can reach an area other than by an entrance.
                goals.extend(area.entrances(self));
                goals.extend(first_steps.filter(|&it| starts_inside && area.contains(it)));
            } else {
                self.listed_goals(request).try_for_each(|goal| goal.map(|it| goals.push(it)))?;
            }
            if !can_start {
                return Err(Status::StartBlocked);
            }
            let fits_at_a_goal = goals.iter().any(|&goal| self.fits(goal))
                || area.as_ref().is_some_and(|area| self.fits_in(area));
            if !allows_partial && !fits_at_a_goal {
                return Err(Status::GoalBlocked);
            }
            let mut reach = reach.from(&regions.downstream, origins);
            let mut is_reached =
                |&goal: &Point| regions.with_links(goal).is_some_and(|it| reach.includes(it));
            if !allows_partial || goals.iter().any(&mut is_reached) {
                goals.retain(is_reached);
                return Targets::of(goals);
            }
            let (cells, mut nearest) = (goals.iter().map(|goal| goal.cell()), Vec::new());
            let is_wanted = |region| reach.includes(regions.merged(region));
            regions.nearest(cells, self.floors(), u64::MAX, is_wanted, &mut nearest);
            (!nearest.is_empty()).then(|| Targets::Nearest(nearest.into())).ok_or(Status::NoPath)
        })?;
        Ok(Ends { start, escapes, targets })
    }

    fn listed_goals(&self, request: &Request) -> impl Iterator<Item = Result<Point, Status>> {
        request.goals().iter().map(|&goal| {
            let goal = if request.is_to_rect() { goal } else { self.snapped(goal, request.snap()) };
            self.extent().point(goal).ok_or(Status::OutOfBounds)
        })
    }

    fn area_of(&self, request: &Request, memo: &mut Memo) -> Result<Option<Arc<Area>>, Status> {
        let work_out = || {
            let goals: Vec<_> = self.listed_goals(request).collect::<Result<_, _>>()?;
            let (rects, radius) = (goals.into_iter().map(Rect::at), request.goal_radius());
            Ok(Arc::new(if request.is_to_rect() {
                Area::around(rects.reduce(Rect::hull).into_iter(), radius, self)
            } else {
                Area::around(rects, radius, self)
            }))
        };
        let known = || memo.areas.entry(GoalSet::of(request)).or_insert_with(work_out).clone();
        request.has_area().then(known).transpose()
    }

    fn fits_in(&self, area: &Area) -> bool {
        area.spans().iter().any(|&Span { y, left, right }| {
            self.nodes()[self.extent().span(y, left..right)].iter().any(|node| node.weight != 0)
        })
    }
}

impl GoalSet {
    pub(crate) fn of(request: &Request) -> Self {
        let (address, ends) = match *request.goals() {
            [goal] => (0, [goal; 2]),
            [first, second] => (0, [first, second]),
            _ => (request.goals().as_ptr().addr(), Default::default()),
        };
        let (is_rect, radius, snap) = (request.is_to_rect(), request.goal_radius(), request.snap());
        Self { address, ends, is_rect, radius, snap }
    }
}
