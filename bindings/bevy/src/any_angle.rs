//! Any-angle paths: the component, following it, and finding those that edits have cut.

use bevy::prelude::*;
use pathwave::{Error, MeshId, MeshPath, MeshPoint, NavMesh, Status};

use crate::cuts::LEAST_WAIT;
use crate::engine::{Pathwave, Pending, logged};
use crate::map::{Maps, Revision, View};
use crate::path::State;
use crate::search::{BatchId, LEEWAY};
use crate::{Arrived, Follow, MeshMap, NavMap, Search, WorldGrid};

/// In place of a [`NavPath`](crate::NavPath), the answer on a [`MeshMap`], or to a goal that asks for
/// [any angle](crate::Goal::any_angle). It is inserted and replaced in the same way.
#[derive(Component, Debug)]
pub struct AnyAnglePath {
    status: Status,
    length: Option<f64>,
    /// What is left, from the end back to the next point.
    ahead: Vec<MeshPoint>,
    /// Where the unit was last, with the height of the floor.
    here: MeshPoint,
    mesh: MeshId,
    batch: BatchId,
    view: View,
    state: State,
    delivered_at: u64,
}

impl AnyAnglePath {
    pub(crate) fn new(
        path: MeshPath<'_>,
        mesh: MeshId,
        batch: BatchId,
        view: View,
        tick: u64,
    ) -> Self {
        let mut ahead = Vec::from_iter(path.points().rev());
        let here =
            if ahead.len() > 1 { ahead.pop() } else { ahead.first().copied() }.unwrap_or_default();
        let (status, length) = (path.status(), path.length());
        Self {
            status,
            length,
            ahead,
            here,
            mesh,
            batch,
            view,
            state: State::New,
            delivered_at: tick,
        }
    }

    /// How the search ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// That of the whole path in the units of its map, if there is one.
    pub fn length(&self) -> Option<f64> {
        self.length
    }

    /// The map that it is on.
    pub fn map(&self) -> Entity {
        self.view.map
    }

    /// Whether the unit can no longer follow it. Another path has then been asked for.
    pub fn is_broken(&self) -> bool {
        self.state == State::Broken
    }

    /// The turns ahead and the end in the world, given the transform of [its map](Self::map).
    pub fn waypoints(&self, map: &Transform) -> impl Iterator<Item = Vec3> + use<'_> {
        let grid = self.view.grid.moved(map);
        self.ahead.iter().rev().map(move |&point| grid.position_of_point(point))
    }

    fn is_cut(&self) -> impl FnOnce(&NavMesh) -> bool + Send + use<> {
        let points = Vec::from_iter(self.ahead.iter().copied().chain([self.here]).rev());
        move |mesh| points.windows(2).any(|ends| mesh.ray_cast(ends[0], ends[1]).is_some())
    }

    /// The unit has walked on since it asked, and may have passed the first turn.
    fn join(&mut self, at: MeshPoint) {
        while let [.., after, next] = self.ahead[..]
            && at.distance(next) <= LEEWAY
            && at.distance(after) < next.distance(after)
        {
            self.ahead.pop();
        }
        self.here = MeshPoint { y: self.here.y, ..at };
    }

    /// Returns false if `mesh`, which has been edited since the path was checked, is in the way.
    fn advance(&mut self, mut distance: f64, edited: Option<&NavMesh>) -> bool {
        while let Some(&next) = self.ahead.last() {
            if edited.is_some_and(|mesh| {
                mesh.ray_cast(self.here, next).is_some_and(|hit| hit.normal != [0.0; 2])
            }) {
                return false;
            }
            let (here, gap) = (self.here, self.here.distance(next));
            if gap > distance {
                let between = |from: f64, to: f64| from + (to - from) * distance / gap;
                self.here =
                    MeshPoint { x: between(here.x, next.x), y: here.y, z: between(here.z, next.z) };
                break;
            }
            (self.here, distance) = (next, distance - gap);
            self.ahead.pop();
        }
        true
    }
}

type Walker<'a> = (Entity, &'a Follow, &'a mut Transform, &'a mut AnyAnglePath, &'a mut Search);
type AnyMap = Or<(With<NavMap>, With<MeshMap>)>;

pub(crate) fn walk(
    mut commands: Commands,
    time: Res<Time>,
    maps: Query<(&Transform, Option<&MeshMap>), AnyMap>,
    units: Query<Walker, (Without<NavMap>, Without<MeshMap>)>,
) {
    for (entity, follow, mut transform, mut path, mut search) in units {
        let path = path.bypass_change_detection();
        let Ok((placed, map)) = maps.get(path.map()) else { continue };
        let grid: WorldGrid = path.view.grid.moved(placed);
        let at = grid.point_at(transform.translation);
        if path.state == State::New {
            path.join(at);
            path.state = if path.status.has_path() { State::Followed } else { State::Ended };
        }
        if path.is_broken() || at.distance(path.here) > LEEWAY {
            path.state = State::Broken;
            search.replace_path();
        }
        if path.state != State::Followed {
            continue;
        }

        let (step, floor) = (
            search.limit(f64::from(follow.speed * time.delta_secs() / grid.cell_size())),
            path.here.y,
        );
        if !path
            .advance(step, map.filter(|it| it.is_newer_than(path.view.revision)).map(MeshMap::mesh))
        {
            path.state = State::Broken;
            search.replace_path();
        }
        // A path has heights only where it turns.
        if let Some(mesh) = map.map(MeshMap::mesh).filter(|it| it.has_heights()) {
            path.here.y = mesh.nearest_point(path.here).map_or(floor, |it| it.y);
        }
        let rise = path.here.y.zip(floor).map_or(0.0, |(now, before)| now - before);
        transform.translation =
            grid.position_of_point(MeshPoint { y: at.y.map(|it| it + rise), ..path.here });
        if path.ahead.is_empty() {
            path.state = State::Ended;
            if path.status == Status::Found && !search.is_pending() {
                commands.trigger(Arrived { entity });
            }
        }
    }
}

/// A unit that was looked at, its batch, the map's revision, and whether its path is cut.
type Verdict = (Entity, BatchId, Revision, bool);

#[derive(Resource, Default)]
pub(crate) struct Check(Option<Pending<Vec<Verdict>>>);

pub(crate) fn submit(
    pathwave: Res<Pathwave>,
    mut check: ResMut<Check>,
    maps: Maps,
    units: Query<(Entity, &AnyAnglePath, &mut Search)>,
) {
    if check.0.is_some() {
        return;
    }
    let mut suspects = Vec::new();
    for (unit, path, mut search) in units {
        let Some(revision) = maps.revision(path.map()).filter(|&it| it != path.view.revision)
        else {
            continue;
        };
        if path.status != Status::Found && pathwave.tick >= path.delivered_at + LEAST_WAIT {
            search.replace_path();
        } else if path.status == Status::Found
            && !matches!(path.state, State::Ended | State::Broken)
        {
            suspects.push((unit, path.batch, revision, path.mesh, path.is_cut()));
        }
    }
    if !suspects.is_empty() {
        let ticket = pathwave.scheduler.run(|engine| {
            let check = |(unit, batch, revision, mesh, is_cut)| {
                let is_cut = engine.mesh(mesh).map_or(true, is_cut);
                Ok::<_, Error>((unit, batch, revision, is_cut))
            };
            suspects.into_iter().map(check).collect()
        });
        check.0 = logged(ticket).map(|ticket| pathwave.pending(ticket));
    }
}

pub(crate) fn deliver(
    pathwave: Res<Pathwave>,
    mut check: ResMut<Check>,
    mut units: Query<(&mut AnyAnglePath, &mut Search)>,
) {
    let Some(verdicts) = check.0.as_mut().and_then(|it| pathwave.take(it)) else { return };
    check.0 = None;
    for (unit, batch, revision, is_cut) in verdicts.into_iter().flatten() {
        let Ok((mut path, mut search)) = units.get_mut(unit) else { continue };
        let path = path.bypass_change_detection();
        if path.batch == batch {
            path.view.revision = revision;
            if is_cut {
                path.state = State::Broken;
                search.replace_path();
            }
        }
    }
}
