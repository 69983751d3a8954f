//! A navigation mesh as a component.

use std::sync::Arc;

use bevy::prelude::*;
use pathwave::{Error, MeshEdit, MeshError, MeshId, NavMesh, Scheduler};

use crate::engine::{Pathwave, logged};
use crate::map::{Revision, Root};

/// A navigation mesh that units find their way on. They get an [`AnyAnglePath`](crate::AnyAnglePath).
///
/// A mesh with heights has the x, y and z of its `Transform`. One without lies in its x and y.
#[derive(Component, Debug)]
#[require(Transform)]
pub struct MeshMap {
    mesh: NavMesh,
    is_sent: bool,
    in_engine: Option<(Arc<Scheduler>, MeshId, u64)>,
}

impl MeshMap {
    /// Takes `mesh`.
    pub fn new(mesh: NavMesh) -> Self {
        Self { mesh, is_sent: false, in_engine: None }
    }

    /// The mesh with all edits so far, for its nearest points and ray casts.
    pub fn mesh(&self) -> &NavMesh {
        &self.mesh
    }

    /// Adds and removes obstacles, at once. Units whose paths are cut, or that had none, ask again.
    ///
    /// # Errors
    /// As for [`NavMesh::edit`].
    pub fn edit(&mut self, edits: &[MeshEdit]) -> Result<(), MeshError> {
        self.mesh.edit(edits).inspect(|()| self.is_sent = false)
    }

    pub(crate) fn revision(&self) -> Option<Revision> {
        self.in_engine.as_ref().map(|&(_, id, number)| Revision { root: Root::Mesh(id), number })
    }

    pub(crate) fn is_newer_than(&self, revision: Revision) -> bool {
        !self.is_sent || self.revision() != Some(revision)
    }

    fn submit(&mut self, scheduler: &Arc<Scheduler>) -> Result<(), Error> {
        let mesh = self.mesh.clone();
        if let Some((_, id, number)) = &mut self.in_engine {
            let id = *id;
            scheduler.run(move |engine| engine.replace_mesh(id, mesh))?;
            *number += 1;
        } else {
            let id = scheduler.finish(scheduler.run(|engine| Ok(engine.add_mesh(mesh)))?)?;
            self.in_engine = Some((scheduler.clone(), id, 0));
        }
        self.is_sent = true;
        Ok(())
    }
}

impl Drop for MeshMap {
    fn drop(&mut self) {
        if let Some((scheduler, id, _)) = self.in_engine.take() {
            _ = scheduler.run(move |engine| engine.remove_mesh(id).map(drop));
        }
    }
}

pub(crate) fn submit(pathwave: Res<Pathwave>, maps: Query<&mut MeshMap>) {
    for mut map in maps.into_iter().filter(|map| !map.is_sent) {
        logged(map.bypass_change_detection().submit(&pathwave.scheduler));
    }
}
