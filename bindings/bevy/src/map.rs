//! A map as a component, and its copy in the engine.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use pathwave::{
    Cell, Edit, Error, LayerId, Map, MapId, MeshId, ModelError, Profile, Scheduler, TakenLink,
    internals,
};

use crate::engine::{Pathwave, logged};
use crate::{MeshMap, OnMap, UnitProfile, WorldGrid};

/// A map that units find their way on. Its `Transform` [places it](WorldGrid).
#[derive(Component, Debug)]
#[require(Transform)]
pub struct NavMap {
    map: Map,
    profile: Profile,
    unsent: Vec<Edit>,
    in_engine: Option<InEngine>,
}

/// Names a map in the engine, and counts the times that it has been sent edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    pub root: Root,
    pub number: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    Map(MapId),
    Mesh(MeshId),
}

/// What a unit's requests are on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Layer(LayerId),
    Mesh(MeshId),
}

#[derive(Debug)]
struct InEngine {
    scheduler: Arc<Scheduler>,
    id: MapId,
    n_sendings: u64,
    layers: Vec<(Profile, Option<LayerId>)>,
    meshes: Vec<(LayerId, Option<MeshId>)>,
}

impl Drop for InEngine {
    fn drop(&mut self) {
        let id = self.id;
        _ = self.scheduler.run(move |engine| engine.remove_map(id).map(drop));
    }
}

impl NavMap {
    /// Takes `map`, on which a terrain's number is its weight, and 0 is a wall.
    pub fn new(map: Map) -> Self {
        Self { map, profile: default(), unsent: Vec::new(), in_engine: None }
    }

    /// Sets the profile of the units that have no [`UnitProfile`].
    #[must_use]
    pub fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// The cells, with all edits so far.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Where its cells lie in the world, given its transform.
    pub fn grid(&self, transform: &Transform) -> WorldGrid {
        WorldGrid::new(transform).with_hexagons(self.map.hex_layout())
    }

    /// That of the units that have no [`UnitProfile`].
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Changes the map. Units whose paths are cut, or that had none to their goal, ask again.
    ///
    /// # Errors
    /// If an edit names a cell off the map, or ground that it cannot hold. None is then made.
    pub fn edit(&mut self, edits: &[Edit]) -> Result<(), ModelError> {
        internals::apply_edits(&mut self.map, edits)?;
        self.unsent.extend_from_slice(edits);
        Ok(())
    }

    /// The map's layer for `profile` in the [engine](Pathwave::scheduler), where it stays as long as
    /// the map. The first call for a profile waits for it to be compiled.
    ///
    /// It is `None` until the map has been [submitted](crate::PathwaveSystems::Submit), and if the
    /// profile does not suit the map, which is logged.
    pub fn layer(&mut self, profile: &Profile) -> Option<LayerId> {
        self.in_engine.as_mut()?.layer(profile)
    }

    /// Whether no wall and no closed move lies between two neighbours. It overlooks a unit's size.
    pub(crate) fn allows(&self, from: Cell, to: Cell, profile: Option<&UnitProfile>) -> bool {
        from == to || self.is_ground(to, profile) && !self.map.is_closed_to(from, to)
    }

    /// Whether `taken` is still there, and ends in no wall.
    pub(crate) fn allows_link(&self, taken: TakenLink, profile: Option<&UnitProfile>) -> bool {
        let ends = self.map.link(taken.id).map(|it| [it.from(), it.to()]);
        ends == Some([taken.from, taken.to]) && self.is_ground(taken.to, profile)
    }

    fn is_ground(&self, cell: Cell, profile: Option<&UnitProfile>) -> bool {
        let profile = profile.map_or(&self.profile, |it| &it.0);
        self.map.terrain(cell).is_some_and(|terrain| profile.weight(terrain).factor().is_some())
    }

    /// Whether it has been edited since `revision`.
    pub(crate) fn is_newer_than(&self, revision: Revision) -> bool {
        !self.unsent.is_empty() || self.revision() != Some(revision)
    }

    pub(crate) fn revision(&self) -> Option<Revision> {
        self.in_engine.as_ref().map(|it| Revision { root: Root::Map(it.id), number: it.n_sendings })
    }

    fn submit(&mut self, scheduler: &Arc<Scheduler>) -> Result<(), Error> {
        let Some(in_engine) = &mut self.in_engine else {
            let map = self.map.clone();
            let id = scheduler.finish(scheduler.run(|engine| Ok(engine.add_map(map)))?)?;
            self.in_engine = Some(InEngine {
                scheduler: scheduler.clone(),
                id,
                n_sendings: 0,
                layers: Vec::new(),
                meshes: Vec::new(),
            });
            self.unsent.clear();
            return Ok(());
        };
        // What does not fit the queue now is sent in a later frame.
        while let n_edits @ 1.. = self.unsent.len().min(1 << 20) {
            scheduler.edit_map(in_engine.id, &self.unsent[..n_edits])?;
            in_engine.n_sendings += 1;
            self.unsent.drain(..n_edits);
        }
        Ok(())
    }
}

impl InEngine {
    fn layer(&mut self, profile: &Profile) -> Option<LayerId> {
        if let Some((_, layer)) = self.layers.iter().find(|(known, _)| known == profile) {
            return *layer;
        }
        let (map, copy) = (self.id, profile.clone());
        let ticket = logged(self.scheduler.run(move |engine| engine.add_layer(map, copy)))?;
        let layer = logged(self.scheduler.finish(ticket));
        self.layers.push((profile.clone(), layer));
        layer
    }

    fn mesh(&mut self, layer: LayerId) -> Option<MeshId> {
        if let Some((_, mesh)) = self.meshes.iter().find(|(known, _)| *known == layer) {
            return *mesh;
        }
        let ticket = logged(self.scheduler.run(move |engine| engine.any_angle(layer)))?;
        let mesh = logged(self.scheduler.finish(ticket));
        self.meshes.push((layer, mesh));
        mesh
    }
}

pub(crate) fn submit(pathwave: Res<Pathwave>, maps: Query<&mut NavMap>) {
    for mut map in maps {
        logged(map.bypass_change_detection().submit(&pathwave.scheduler));
    }
}

/// Finds the map that a unit or a field is on.
#[derive(SystemParam)]
pub(crate) struct Maps<'w, 's> {
    maps: Query<'w, 's, (Entity, &'static mut NavMap, &'static Transform)>,
    meshes: Query<'w, 's, (Entity, &'static MeshMap, &'static Transform)>,
}

/// A map as one unit or field sees it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub map: Entity,
    pub revision: Revision,
    pub space: Space,
    pub grid: WorldGrid,
}

impl Maps<'_, '_> {
    /// The map that `on` names, or else the only one.
    pub fn find(&self, on: Option<&OnMap>) -> Option<(Entity, Revision)> {
        let mut all = self.maps.iter().map(|it| it.0).chain(self.meshes.iter().map(|it| it.0));
        let map = on.map(|on| on.0).or_else(|| all.next())?;
        if on.is_none() && all.next().is_some() {
            warn_once!("Pathwave: where there are several maps, goals and fields need an OnMap");
            return None;
        }
        Some((map, self.revision(map)?))
    }

    pub fn revision(&self, map: Entity) -> Option<Revision> {
        self.maps
            .get(map)
            .map_or_else(|_| self.meshes.get(map).ok()?.1.revision(), |it| it.1.revision())
    }

    pub fn view(
        &mut self,
        map: Entity,
        profile: Option<&UnitProfile>,
        is_any_angle: bool,
    ) -> Option<View> {
        let revision = self.revision(map)?;
        if let (Root::Mesh(id), Ok((_, own, transform))) = (revision.root, self.meshes.get(map)) {
            let grid = WorldGrid::of_mesh(transform, own.mesh().has_heights());
            return Some(View { map, revision, space: Space::Mesh(id), grid });
        }
        let (_, mut nav_map, transform) = self.maps.get_mut(map).ok()?;
        let grid = nav_map.grid(transform);
        let NavMap { profile: usual, in_engine, .. } = nav_map.bypass_change_detection();
        let (in_engine, profile) = (in_engine.as_mut()?, profile.map_or(&*usual, |it| &it.0));
        let (layer, grid) = (in_engine.layer(profile)?, grid.for_unit(profile));
        let space =
            if is_any_angle { Space::Mesh(in_engine.mesh(layer)?) } else { Space::Layer(layer) };
        Some(View { map, revision, space, grid })
    }
}
