//! Any-angle paths: on navigation meshes, and on the mesh of a layer.

use std::sync::Arc;

use bytemuck::Zeroable;
use pathwave_model::mesh::{MeshEdit, MeshPaths, MeshRequest, NavMesh};
use pathwave_model::{ModelError, Paths, Query};

use super::engine::Engine;
use crate::runtime::Live;
use crate::runtime::gpu::block_on;
use crate::solvers::{ON_MESHES, settings_on_meshes};
use crate::types::{Error, LayerId, MapVersion, MeshId, Options, Report, Result, SpaceId};

impl Engine {
    /// Takes a navigation mesh.
    pub fn add_mesh(&mut self, mesh: NavMesh) -> MeshId {
        let id = MeshId(SpaceId::unique());
        self.world.meshes.insert(id, (None, Live::new(id.0, mesh, 0)));
        id
    }

    /// The cells where the unit of `layer` fits, as a mesh: for the shortest paths at any angle.
    ///
    /// The mesh follows the layer's edits, and is removed with it. It is made anew when it is next
    /// used after any. Each call for one layer gives the same id.
    ///
    /// ```
    /// # use pathwave::*;
    /// let mut engine = Engine::new()?;
    /// let map = engine.add_map(Map::new(3, 2, &[1, 0, 1, 1, 1, 1])?);
    /// let walker = engine.add_layer(map, Profile::default())?;
    /// let ground = engine.any_angle(walker)?;
    /// let paths = engine.solve_mesh(ground, &[MeshRequest::new([0.5, 0.5], [2.5, 0.5])])?;
    /// let points = Vec::from_iter(paths.get(0).unwrap().points().map(MeshPoint::plan));
    /// assert_eq!(points, [[0.5, 0.5], [1.0, 1.0], [2.0, 1.0], [2.5, 0.5]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If this engine has no such layer, or that has unequal weights or closed moves. If an edit
    /// brings those, each use of the mesh fails likewise.
    pub fn any_angle(&mut self, layer: LayerId) -> Result<MeshId> {
        if let Some((&id, _)) = self.world.meshes.iter().find(|(_, (own, _))| *own == Some(layer)) {
            return self.world.refresh_mesh(id).map(|_| id);
        }
        let (live, id) = (self.world.layer(layer)?, MeshId(SpaceId::unique()));
        let mesh = NavMesh::of_layer(&live.space).map_err(ModelError::from)?;
        self.world.meshes.insert(id, (Some(layer), Live::new(id.0, mesh, live.version)));
        Ok(id)
    }

    /// The mesh that `id` names, as it is now. A clone is cheap, and stays as it is.
    ///
    /// # Errors
    /// If this engine has no such mesh.
    pub fn mesh(&mut self, id: MeshId) -> Result<&NavMesh> {
        Ok(&self.world.refresh_mesh(id)?.space)
    }

    /// Adds and removes obstacles, and returns the new version. Its labels must then be built anew, and
    /// until they are, [`Algorithm::Auto`](crate::Algorithm::Auto) searches.
    ///
    /// # Errors
    /// If this engine has no such mesh, or it is that of a layer, or as for [`NavMesh::edit`].
    pub fn edit_mesh(&mut self, id: MeshId, edits: &[MeshEdit]) -> Result<MapVersion> {
        let mut mesh = self.mesh(id)?.clone();
        mesh.edit(edits).map_err(ModelError::from)?;
        self.replace_mesh(id, mesh)
    }

    /// Puts another mesh in the place of one, as an edit does.
    ///
    /// # Errors
    /// If this engine has no such mesh, or it is that of a layer.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: NavMesh) -> Result<MapVersion> {
        match self.world.meshes.get_mut(&id).ok_or(Error::UnknownMesh(id))? {
            (Some(_), _) => return Err(Error::MeshOfLayer),
            (None, live) => live.replace(mesh, live.version + 1, ()),
        }
        self.world.mesh_version(id)
    }

    /// Removes a mesh with all that was built for it, and hands it back.
    ///
    /// # Errors
    /// If this engine has no such mesh.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<NavMesh> {
        let (_, live) = self.world.meshes.remove(&id).ok_or(Error::UnknownMesh(id))?;
        self.runtime.forget(id.0);
        Ok(Arc::unwrap_or_clone(live.space))
    }

    /// Like [`prepare`](Self::prepare), for a mesh.
    ///
    /// # Errors
    /// As for [`solve_mesh_into`](Self::solve_mesh_into).
    pub fn prepare_mesh<'a>(&mut self, id: MeshId, options: impl Into<Options<'a>>) -> Result<()> {
        block_on(self.prepare_mesh_async(id, options))
    }

    /// The [`async`](crate#async) form of [`prepare_mesh`](Self::prepare_mesh).
    pub async fn prepare_mesh_async<'a>(
        &mut self,
        id: MeshId,
        options: impl Into<Options<'a>>,
    ) -> Result<()> {
        let (settings, live) =
            (settings_on_meshes(options.into().settings)?, self.world.refresh_mesh(id)?);
        self.runtime.prepare(ON_MESHES, live, settings, Query::zeroed()).await
    }

    /// Answers each of `requests`, in order, with a status and the shortest path.
    ///
    /// # Errors
    /// As for [`solve_mesh_into`](Self::solve_mesh_into).
    pub fn solve_mesh(&mut self, id: MeshId, requests: &[MeshRequest]) -> Result<MeshPaths> {
        block_on(self.solve_mesh_async(id, requests))
    }

    /// The [`async`](crate#async) form of [`solve_mesh`](Self::solve_mesh).
    pub async fn solve_mesh_async(
        &mut self,
        id: MeshId,
        requests: &[MeshRequest],
    ) -> Result<MeshPaths> {
        let mut paths = MeshPaths::new();
        self.solve_mesh_into_async(id, requests, Options::default(), &mut paths).await?;
        Ok(paths)
    }

    /// Like [`solve_mesh`](Self::solve_mesh), but takes options, reuses the memory of `paths`, and
    /// reports on the work.
    ///
    /// # Errors
    /// If this engine has no such mesh, or the algorithm is other than `Auto`, `AStar`, `Dijkstra` and
    /// `Labels`. Otherwise as for [`solve_into`](Self::solve_into).
    pub fn solve_mesh_into<'a>(
        &mut self,
        id: MeshId,
        requests: &[MeshRequest],
        options: impl Into<Options<'a>>,
        paths: &mut MeshPaths,
    ) -> Result<Report> {
        block_on(self.solve_mesh_into_async(id, requests, options, paths))
    }

    /// The [`async`](crate#async) form of [`solve_mesh_into`](Self::solve_mesh_into).
    pub async fn solve_mesh_into_async<'a>(
        &mut self,
        id: MeshId,
        requests: &[MeshRequest],
        options: impl Into<Options<'a>>,
        paths: &mut MeshPaths,
    ) -> Result<Report> {
        let (mut options, older) = (options.into(), std::mem::take(paths));
        let most_points = options.settings.most_points() as usize;
        options.settings = settings_on_meshes(options.settings)?;
        let (live, mut routes) = (self.world.refresh_mesh(id)?, Paths::new());
        let located = live.space.locate_all(requests, &self.runtime.cpu.threads);
        let report = self.runtime.solve(ON_MESHES, live, &located, options, &mut routes).await?;
        *paths = live.space.spell_out(
            requests,
            &located,
            &routes,
            most_points,
            &self.runtime.cpu.threads,
            older,
        );
        Ok(report)
    }
}
