//! Gathers each frame's requests into batches, and hands out their answers.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use pathwave::{Answer, Cell, Options, Submission};

use crate::engine::{Pathwave, Pending, logged};
use crate::map::{Maps, Root, Space, View};
use crate::path::State;
use crate::{AnyAnglePath, CrowdAgent, Goal, NavPath, OnMap, UnitProfile};

/// Small enough that a crowd's first paths come early, and that despawning cancels most of the work.
const BATCH_SIZE: usize = 4096;
/// The ticks between two tries, while the engine fails.
const RETRY_DELAY: u64 = 64;
/// The cells that a unit may walk while it waits, and still be beside the start of its new path.
pub(crate) const LEEWAY: f64 = 1.0;

/// How far an entity's request has come. A [`Goal`] brings it along.
///
/// A unit has one request at a time, so one whose goal changes in each frame still gets paths.
#[derive(Component, Debug, Default)]
pub struct Search {
    /// What the last request was on, and whether with a profile of the unit's own.
    asked: Option<(Root, bool)>,
    /// The last goal, as a cell.
    goal: Option<Goal>,
    batch: Option<BatchId>,
    is_stale: bool,
    /// After an error of the engine's, the tick of the next try.
    retry_at: u64,
    pub(crate) start: Cell,
    walked: f64,
}

impl Search {
    /// Whether a path is yet to come. So it is too while the unit's map is not there.
    pub fn is_pending(&self) -> bool {
        self.asked.is_none() || self.batch.is_some() || self.is_stale
    }

    /// Asks for a new path, as when an edit may have opened a shorter one.
    pub fn ask_again(&mut self) {
        self.is_stale = true;
    }

    /// The part of `step` that the unit may walk.
    pub(crate) fn limit(&mut self, step: f64) -> f64 {
        if !self.is_pending() {
            return step.max(0.0);
        }
        let step = step.min(LEEWAY - self.walked).max(0.0);
        self.walked += step;
        step
    }

    /// Asks for a new path, unless one is coming.
    pub(crate) fn replace_path(&mut self) {
        self.is_stale |= self.batch.is_none();
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BatchId(u64);

#[derive(Resource, Default)]
pub(crate) struct Batches {
    pending: Vec<Batch>,
    last_id: BatchId,
}

struct Batch {
    id: BatchId,
    view: View,
    units: Vec<Entity>,
    answer: Pending<Answer>,
}

type Unit<'a> = (
    Entity,
    Ref<'a, Goal>,
    &'a Transform,
    Option<&'a OnMap>,
    Option<Ref<'a, UnitProfile>>,
    &'a mut Search,
);

pub(crate) fn submit(
    mut commands: Commands,
    pathwave: Res<Pathwave>,
    mut batches: ResMut<Batches>,
    mut maps: Maps,
    mut units: Query<Unit, Without<CrowdAgent>>,
) {
    let mut groups = HashMap::<_, (View, Vec<(Entity, Goal, Vec3)>)>::new();
    for (entity, goal, transform, on, profile, mut search) in &mut units {
        let map = maps.find(on);
        let id = map.map(|(_, revision)| revision.root);
        if search.asked.is_some_and(|(before, _)| Some(before) != id) {
            *search = Search::default();
            commands.entity(entity).remove::<(NavPath, AnyAnglePath)>();
        }
        let asked = id.map(|id| (id, profile.is_some()));
        if profile.as_ref().is_some_and(Ref::is_changed) || asked != search.asked {
            (search.asked, search.is_stale) = (asked, true);
        }
        if !goal.is_changed() && !search.is_stale {
            continue;
        }
        let Some(view) =
            map.and_then(|(map, _)| maps.view(map, profile.as_deref(), goal.is_any_angle))
        else {
            continue;
        };
        let goal = if let Space::Layer(_) = view.space { goal.on(&view.grid) } else { *goal };
        search.is_stale |= search.goal.replace(goal) != Some(goal);
        if search.is_stale && search.batch.is_none() && pathwave.tick >= search.retry_at {
            search.start = view.grid.cell_at(transform.translation);
            let group = groups.entry((view.space, goal.is_smooth)).or_insert((view, Vec::new()));
            group.1.push((entity, goal, transform.translation));
        }
    }

    // Two runs of one program give their answers in the same order.
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, (_, group))| group[0].0);
    for ((space, is_smooth), (view, mut group)) in groups {
        // Requests of one batch that have the same goal can share a search.
        group.sort_by_key(|(_, goal, _)| (goal.cell_on(&view.grid).x, goal.cell_on(&view.grid).y));
        for part in group.chunks(BATCH_SIZE) {
            let (members, grid) = (Vec::from_iter(part.iter().map(|it| it.0)), &view.grid);
            let on_layer =
                part.iter().map(|(_, goal, from)| goal.request(grid.cell_at(*from), grid));
            let on_mesh = part.iter().map(|(_, goal, from)| goal.mesh_request(*from, grid));
            let submission = match space {
                Space::Layer(layer) => Submission::new(layer, Vec::from_iter(on_layer)),
                Space::Mesh(mesh) => Submission::on_mesh(mesh, Vec::from_iter(on_mesh)),
            };
            let submission = submission
                .options(Options::default().smooth(is_smooth))
                .pinned(pathwave.is_lockstep());
            let Some(ticket) = logged(pathwave.scheduler.submit(submission)) else { return };
            batches.last_id.0 += 1;
            let id = batches.last_id;
            let mut asking = units.iter_many_mut(&members);
            while let Some((.., mut search)) = asking.fetch_next() {
                (search.batch, search.is_stale, search.walked) = (Some(id), false, 0.0);
            }
            batches.pending.push(Batch {
                id,
                view,
                units: members,
                answer: pathwave.pending(ticket),
            });
        }
    }
}

enum Delivery {
    OnLayer(NavPath),
    OnMesh(Box<AnyAnglePath>),
}

impl Delivery {
    fn has_path(&self) -> bool {
        match self {
            Self::OnLayer(path) => path.status().has_path(),
            Self::OnMesh(path) => path.status().has_path(),
        }
    }

    fn give_to(self, mut unit: EntityWorldMut) {
        match self {
            // An observer of an earlier path may have taken the goal away.
            _ if !unit.contains::<Goal>() => {}
            Self::OnLayer(path) => _ = unit.remove::<AnyAnglePath>().insert(path),
            Self::OnMesh(path) => _ = unit.remove::<NavPath>().insert(*path),
        }
    }
}

pub(crate) fn deliver(
    mut commands: Commands,
    pathwave: Res<Pathwave>,
    mut batches: ResMut<Batches>,
    mut searches: Query<&mut Search>,
) {
    batches.pending.retain_mut(|Batch { id, view, units, answer }| {
        // Dropping a ticket cancels its requests.
        if !searches.iter_many(&*units).any(|search| search.batch == Some(*id)) {
            return false;
        }
        let Some(answer) = pathwave.take(answer) else { return true };
        let nav_path = |ix| {
            let (answer, tick) = (answer.as_ref()?, pathwave.tick);
            Some(match view.space {
                Space::Layer(layer) => Delivery::OnLayer(NavPath {
                    path: answer.paths().get(ix)?.into(),
                    batch: *id,
                    map: view.map,
                    layer,
                    unit: view.grid.unit(),
                    checked: (view.revision, answer.version_of(ix)?),
                    state: State::New,
                    delivered_at: tick,
                }),
                Space::Mesh(mesh) => Delivery::OnMesh(Box::new(AnyAnglePath::new(
                    answer.mesh_paths().get(ix)?,
                    mesh,
                    *id,
                    *view,
                    tick,
                ))),
            })
        };
        for (ix, &unit) in units.iter().enumerate() {
            if let Ok(mut search) = searches.get_mut(unit)
                && search.batch.take_if(|own| own == id).is_some()
            {
                search.walked = 0.0;
                let Some(path) = nav_path(ix) else {
                    (search.is_stale, search.retry_at) = (true, pathwave.tick + RETRY_DELAY);
                    continue;
                };
                // That an earlier goal had no path says nothing of this one.
                if !search.is_stale || path.has_path() {
                    commands.entity(unit).queue_silenced(|unit: EntityWorldMut| path.give_to(unit));
                }
            }
        }
        false
    });
}

pub(crate) fn cancel(removal: On<Remove, Goal>, mut commands: Commands) {
    commands.entity(removal.entity).try_remove::<(Search, NavPath, AnyAnglePath)>();
}
