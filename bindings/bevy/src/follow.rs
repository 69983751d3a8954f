//! Moves units along their paths.

use bevy::math::DVec2;
use bevy::prelude::*;
use pathwave::{Cell, OwnedPath, Pose, Status, TakenLink};

use crate::path::State;
use crate::search::LEEWAY;
use crate::{Goal, NavMap, NavPath, Search, UnitProfile, WorldGrid};

/// A unit joins a new path at one of the points that are this far apart along it.
const JOIN_SPACING: f64 = 0.125;

/// Moves an entity along its [`NavPath`], at its height above the map. It avoids no other, unlike a [`CrowdAgent`](crate::CrowdAgent).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Follow {
    /// In units of the world a second.
    pub speed: f32,
}

impl Follow {
    /// At `speed` units of the world a second.
    pub fn new(speed: f32) -> Self {
        Self { speed }
    }
}

/// An entity with [`Follow`] has reached its goal, which it keeps. The end of a partial path does not count.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Arrived {
    /// The unit.
    pub entity: Entity,
}

/// An entity with [`Follow`] has taken a link, and now stands at its far end.
///
/// To play a climb or a jump, take its `Follow` away, and give that back once it is there again.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TookLink {
    /// The unit.
    pub entity: Entity,
    /// Which, and between which cells.
    pub link: TakenLink,
}

/// An edit lies across a path.
struct Cut;

type Walker<'a> = (
    Entity,
    (&'a Follow, &'a Goal, Option<&'a UnitProfile>),
    &'a mut Transform,
    &'a mut NavPath,
    &'a mut Search,
);

pub(crate) fn walk(
    mut commands: Commands,
    time: Res<Time>,
    maps: Query<(&NavMap, &Transform)>,
    units: Query<Walker, Without<NavMap>>,
) {
    for (entity, (follow, goal, profile), mut transform, mut path, mut search) in units {
        let path = path.bypass_change_detection();
        let Ok((map, placed)) = maps.get(path.map) else { continue };
        let grid = path.grid(placed);
        let local = grid.to_map(transform.translation);
        let here = local.truncate().as_dvec2();
        if path.state == State::New && path.status().has_path() {
            path.state = State::Joining;
            join(path, here, &grid);
        }
        if path.is_broken() || has_strayed(path, grid.cell_at(transform.translation), goal, &search)
        {
            path.state = State::Broken;
            search.replace_path();
        }
        let is_under_way = matches!(path.state, State::Joining | State::Followed);
        let Some(pose) = path.pose().filter(|_| is_under_way) else { continue };

        let step = search.limit(f64::from(follow.speed * time.delta_secs() / grid.cell_size()));
        let gap = grid.on_path(pose.position) - here;
        let mut there = here + gap.clamp_length_max(step);
        if let distance @ 0.0.. = step - gap.length() {
            path.state = State::Followed;
            let outcome = match map.is_newer_than(path.checked.0) {
                true => advance_while(path, distance, map, profile),
                false => Ok(path.advance_through_link(distance)),
            };
            match outcome {
                Ok(Some(link)) => commands.trigger(TookLink { entity, link }),
                Ok(None) => {}
                Err(Cut) => {
                    path.state = State::Broken;
                    search.replace_path();
                }
            }
            there = path.pose().map_or(here, |pose| grid.on_path(pose.position));
        }
        transform.translation = grid.to_world(there.as_vec2().extend(local.z));
        if path.state == State::Followed && path.next_turn().is_none() {
            path.state = State::Ended;
            if path.status() == Status::Found && !search.is_pending() {
                commands.trigger(Arrived { entity });
            }
        }
    }
}

/// Whether something else has moved the unit, which stands on `cell`, so that a wall may lie between
/// it and its path.
fn has_strayed(path: &NavPath, cell: Cell, goal: &Goal, search: &Search) -> bool {
    let reach = match path.state {
        State::Joining => 1.0 + goal.snap.in_cells(),
        State::Followed => 1.0,
        State::New | State::Ended | State::Broken => 0.0,
    };
    let expected = path.cell().unwrap_or(search.start);
    f64::from(cell.x.abs_diff(expected.x).max(cell.y.abs_diff(expected.y))) > reach
}

/// Until the engine has looked at an edit, a unit looks at each cell before it enters that.
fn advance_while(
    path: &mut OwnedPath,
    distance: f64,
    map: &NavMap,
    profile: Option<&UnitProfile>,
) -> Result<Option<TakenLink>, Cut> {
    let mut left = distance;
    while left > 0.0 && path.next_turn().is_some() {
        let mut ahead = path.clone();
        let link = ahead.advance_through_link(left.min(0.5));
        // A link may lead through a thin wall.
        let last_on_foot = link.map(|it| it.from).or(ahead.cell());
        let can_enter =
            path.cell().zip(last_on_foot).is_none_or(|(from, to)| map.allows(from, to, profile));
        if !can_enter || link.is_some_and(|it| !map.allows_link(it, profile)) {
            return Err(Cut);
        }
        (*path, left) = (ahead, left - 0.5);
        if link.is_some() {
            return Ok(link);
        }
    }
    Ok(None)
}

/// The unit has walked on since it asked. It aims just past the nearest point, so that one which
/// gets a new path in each frame never turns back. It passes only the links that it has taken already.
fn join(path: &mut OwnedPath, here: DVec2, grid: &WorldGrid) {
    let gap = |pose: Option<Pose>| pose.map_or(0.0, |it| grid.on_path(it.position).distance(here));
    let points = (0..).map(|ix| f64::from(ix) * JOIN_SPACING).take_while(|&it| it <= 2.0 * LEEWAY);
    let gaps = points.map(|along| (gap(path.pose_after(along)), along));
    let nearest = gaps.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 < gap(path.pose()));
    nearest.into_iter().for_each(|(_, along)| path.advance(along));
    let mut ahead = path.clone();
    if ahead.advance_through_link(JOIN_SPACING).is_none() {
        *path = ahead;
    }
}
