//! Moves units along their paths.

use bevy::math::DVec2;
use bevy::prelude::*;
use pathwave::{OwnedPath, Status};

use crate::path::State;
use crate::search::LEEWAY;
use crate::{NavMap, NavPath, Search, WorldGrid};

/// A unit that is farther from its path than this, in cells, was moved by something else.
const MAX_GAP: f64 = LEEWAY + 1.5;
/// A unit joins a new path at one of the points that are this far apart along it.
const JOIN_SPACING: f64 = 0.125;

/// Moves an entity along its [`NavPath`], at its height above the map. Units do not avoid each other.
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

type Walker<'a> = (Entity, &'a Follow, &'a mut Transform, &'a mut NavPath, &'a mut Search);

pub(crate) fn walk(
    mut commands: Commands,
    time: Res<Time>,
    maps: Query<&Transform, With<NavMap>>,
    units: Query<Walker, Without<NavMap>>,
) {
    for (entity, follow, mut transform, mut path, mut search) in units {
        let path = path.bypass_change_detection();
        let is_under_way = matches!(path.state, State::New | State::Followed);
        let Some(map) = maps.get(path.map).ok().filter(|_| is_under_way) else { continue };
        let grid = path.grid(map);
        let local = grid.to_map(transform.translation);
        let here = local.truncate().as_dvec2();
        if path.state == State::New {
            path.state = State::Followed;
            join(path, here, &grid);
        }
        let Some(pose) = path.pose() else { continue };
        let gap = grid.on_path(pose.position) - here;
        if gap.length() > MAX_GAP {
            path.state = State::Broken;
            search.replace_path();
            continue;
        }

        let mut step = f64::from(follow.speed * time.delta_secs() / grid.cell_size()).max(0.0);
        if search.is_pending() {
            step = step.min(LEEWAY - search.walked).max(0.0);
            search.walked += step;
        }
        let has_joined = step >= gap.length();
        let there = if has_joined {
            path.advance(step - gap.length());
            path.pose().map_or(here, |pose| grid.on_path(pose.position))
        } else {
            here + gap.clamp_length_max(step)
        };
        transform.translation = grid.to_world(there.as_vec2().extend(local.z));
        if has_joined && path.next_turn().is_none() {
            path.state = State::Ended;
            if path.status() == Status::Found && !search.is_pending() {
                commands.trigger(Arrived { entity });
            }
        }
    }
}

/// The unit has walked on since it asked. It aims just past the nearest point, so that one which
/// gets a new path in each frame never turns back.
fn join(path: &mut OwnedPath, here: DVec2, grid: &WorldGrid) {
    let gap = |along: &f64| {
        path.pose_after(*along).map_or(0.0, |pose| grid.on_path(pose.position).distance(here))
    };
    let points = (0..).map(|ix| f64::from(ix) * JOIN_SPACING).take_while(|&it| it <= MAX_GAP);
    let nearest = points.min_by(|a, b| gap(a).total_cmp(&gap(b)));
    path.advance(nearest.unwrap_or(0.0) + JOIN_SPACING);
}
