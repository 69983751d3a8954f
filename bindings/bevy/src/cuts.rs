//! Finds the paths that edits have cut. The engine's thread does the looking.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use pathwave::{Engine, Error, LayerId, MapVersion, OwnedPath, Status};

use crate::engine::{Pathwave, Pending, logged};
use crate::map::Revision;
use crate::path::State;
use crate::search::BatchId;
use crate::{NavMap, NavPath, Search};

/// The ticks before a unit without a path asks again. A crowd that is cut off would do so in each.
pub(crate) const LEAST_WAIT: u64 = 32;

/// There is one at a time, so a map that changes in each frame cannot flood the engine.
#[derive(Resource, Default)]
pub(crate) struct Check(Option<Pending<Vec<Group>>>);

/// Paths of one layer that were all sound at one version.
struct Group {
    layer: LayerId,
    version: MapVersion,
    revision: Revision,
    members: Vec<Member>,
}

struct Member {
    unit: Entity,
    batch: BatchId,
    path: OwnedPath,
    is_cut: bool,
}

impl Group {
    /// Only the lines near an edit are walked, and only a cut ahead of the unit counts.
    fn check(mut self, engine: &Engine) -> Result<Self, Error> {
        let paths = self.members.iter().map(|it| it.path.as_path());
        for ix in engine.broken_paths(self.layer, self.version, paths)? {
            self.members[ix].is_cut = engine.is_cut(self.layer, &self.members[ix].path)?;
        }
        Ok(Self { version: engine.layer_version(self.layer)?, ..self })
    }
}

pub(crate) fn submit(
    pathwave: Res<Pathwave>,
    mut check: ResMut<Check>,
    maps: Query<&NavMap>,
    units: Query<(Entity, &NavPath, &mut Search)>,
) {
    if check.0.is_some() {
        return;
    }
    let mut groups = HashMap::new();
    for (unit, path, mut search) in units {
        let (checked, version) = path.checked;
        let revision = maps.get(path.map).ok().and_then(NavMap::revision);
        let Some(revision) = revision.filter(|&it| it != checked) else { continue };
        if path.status() != Status::Found {
            // The edit may have opened a way.
            if pathwave.tick >= path.delivered_at + LEAST_WAIT {
                search.replace_path();
            }
        } else if !matches!(path.state, State::Ended | State::Broken) {
            let NavPath { layer, batch, .. } = *path;
            let new = || Group { layer, version, revision, members: Vec::new() };
            let member = Member { unit, batch, path: path.path.clone(), is_cut: false };
            groups.entry((layer, version)).or_insert_with(new).members.push(member);
        }
    }
    if !groups.is_empty() {
        let ticket = pathwave.scheduler.run(|engine| {
            Ok(groups.into_values().filter_map(|group| logged(group.check(engine))).collect())
        });
        check.0 = logged(ticket).map(|ticket| pathwave.pending(ticket));
    }
}

pub(crate) fn deliver(
    pathwave: Res<Pathwave>,
    mut check: ResMut<Check>,
    mut units: Query<(&mut NavPath, &mut Search)>,
) {
    let Some(groups) = check.0.as_mut().and_then(|it| pathwave.take(it)) else { return };
    check.0 = None;
    for Group { version, revision, members, .. } in groups.into_iter().flatten() {
        for Member { unit, batch, is_cut, .. } in members {
            let Ok((mut path, mut search)) = units.get_mut(unit) else { continue };
            let path = path.bypass_change_detection();
            if path.batch == batch {
                path.checked = (revision, version);
                if is_cut {
                    path.state = State::Broken;
                    search.replace_path();
                }
            }
        }
    }
}
