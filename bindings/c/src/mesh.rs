//! Navigation meshes, and the meshes of layers.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, PoisonError};

use pathwave::{
    MeshEdit, MeshError, MeshId, MeshOptions, MeshPoint, NavMesh, Obstacle, ObstacleId, RayHit,
};

use crate::engine::PathwaveEngine;
use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::layer::{PathwaveLayer, SharedLayer};
use crate::pointers::{array, expect_length, free, give, required, text};

/// A position for an any-angle path. On a grid, `z` counts rows, and 3.5 is the middle of column or row 3.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwavePoint {
    /// The first coordinate of the plan.
    pub x: f64,
    /// The height, which picks the nearest floor. NaN stands for none, and picks the lowest.
    pub y: f64,
    /// The second coordinate of the plan.
    pub z: f64,
}

/// How the polygons of a mesh are mended. NULL, or a field of 0, stands for the default.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PathwaveMending {
    /// Polygons that meet in the plan adjoin if their heights differ by at most this.
    pub climb: f64,
    /// Vertices that are this near each other or an edge meet, as a file with few decimals needs.
    pub weld: f64,
}

fn options(mending: Option<&PathwaveMending>) -> MeshOptions {
    let PathwaveMending { climb, weld } = mending.copied().unwrap_or_default();
    MeshOptions::default().climb((climb != 0.0).then_some(climb)).weld(weld)
}

impl From<PathwavePoint> for MeshPoint {
    fn from(PathwavePoint { x, y, z }: PathwavePoint) -> Self {
        Self { x, y: (!y.is_nan()).then_some(y), z }
    }
}

impl From<MeshPoint> for PathwavePoint {
    fn from(MeshPoint { x, y, z }: MeshPoint) -> Self {
        Self { x, y: y.unwrap_or(f64::NAN), z }
    }
}

/// The ground where a unit's centre may be, in an engine. Paths on it take any angle.
pub struct PathwaveMesh {
    pub(crate) shared: Arc<SharedMesh>,
}

pub(crate) struct SharedMesh {
    pub engine: PathwaveEngine,
    pub id: MeshId,
    ground: Ground,
}

enum Ground {
    /// A copy, so that nothing but a search waits for the engine.
    Own(Mutex<NavMesh>),
    /// The engine's mesh goes with that layer.
    OfLayer(#[expect(dead_code, reason = "it is only kept alive")] Arc<SharedLayer>),
}

impl SharedMesh {
    pub fn current(&self) -> Result<NavMesh> {
        let id = self.id;
        match &self.ground {
            Ground::Own(mesh) => Ok(mesh.lock().unwrap_or_else(PoisonError::into_inner).clone()),
            Ground::OfLayer(_) => self.engine.call(move |engine| engine.mesh(id).cloned()),
        }
    }

    fn edit(&self, edit: MeshEdit) -> Result<()> {
        let Ground::Own(mesh) = &self.ground else {
            return Err(pathwave::Error::MeshOfLayer.into());
        };
        let mut own = mesh.lock().unwrap_or_else(PoisonError::into_inner);
        let (id, mut edited) = (self.id, own.clone());
        edited.edit(&[edit])?;
        let copy = edited.clone();
        self.engine.scheduler.run(move |engine| engine.replace_mesh(id, copy))?;
        *own = edited;
        Ok(())
    }
}

impl Drop for SharedMesh {
    fn drop(&mut self) {
        if let (Ground::Own(_), id) = (&self.ground, self.id) {
            _ = self.engine.scheduler.run(move |engine| engine.remove_mesh(id).map(drop));
        }
    }
}

fn add(engine: Option<&PathwaveEngine>, mesh: Result<NavMesh, MeshError>) -> Result<PathwaveMesh> {
    let (engine, mesh) = (required(engine, "engine")?.clone(), mesh?);
    let ground = Ground::Own(Mutex::new(mesh.clone()));
    let id = engine.call(move |engine| Ok(engine.add_mesh(mesh)))?;
    Ok(PathwaveMesh { shared: Arc::new(SharedMesh { engine, id, ground }) })
}

/// Cuts `items` into parts of these `sizes`.
fn parts<'a, T>(mut items: &'a [T], sizes: &[u32], name: &str) -> Result<Vec<&'a [T]>> {
    expect_length(
        items.len(),
        sizes.iter().map(|&it| it as usize).fold(0, usize::saturating_add),
        name,
    )?;
    Ok(sizes.iter().filter_map(|&size| items.split_off(..size as usize)).collect())
}

fn plan_of(points: &[PathwavePoint]) -> Vec<[f64; 2]> {
    points.iter().map(|it| [it.x, it.z]).collect()
}

/// A mesh of polygons. Each takes as many of `indices` in turn as `sizes` says, and those count from 0.
///
/// Repeated vertices are welded, and polygons may be wound either way. An error names its polygon.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_new(
    engine: Option<&PathwaveEngine>,
    vertices: *const PathwavePoint,
    n_vertices: usize,
    indices: *const u32,
    n_indices: usize,
    sizes: *const u32,
    n_polygons: usize,
    mending: Option<&PathwaveMending>,
    out: Option<&mut MaybeUninit<*mut PathwaveMesh>>,
) -> PathwaveResult {
    give(out, || {
        // SAFETY: The header asks this of every array.
        let (vertices, indices, sizes) = unsafe {
            (
                array(vertices, n_vertices, "vertices")?,
                array(indices, n_indices, "indices")?,
                array(sizes, n_polygons, "sizes")?,
            )
        };
        add(
            engine,
            NavMesh::with_options(
                vertices.iter().copied(),
                parts(indices, sizes, "indices")?.into_iter().map(<[u32]>::to_vec),
                &options(mending),
            ),
        )
    })
}

/// The ground inside the first of some polygons and outside the others, for a round unit of `radius`.
///
/// Each takes as many of `points` in turn as `sizes` says. Their heights are passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_from_outline(
    engine: Option<&PathwaveEngine>,
    points: *const PathwavePoint,
    n_points: usize,
    sizes: *const u32,
    n_polygons: usize,
    radius: f64,
    out: Option<&mut MaybeUninit<*mut PathwaveMesh>>,
) -> PathwaveResult {
    give(out, || {
        // SAFETY: The header asks this of every array.
        let (points, sizes) =
            unsafe { (array(points, n_points, "points")?, array(sizes, n_polygons, "sizes")?) };
        let mut polygons = parts(points, sizes, "points")?.into_iter().map(plan_of);
        let outline = polygons.next().unwrap_or_default();
        add(
            engine,
            NavMesh::from_outline(&outline, &Vec::from_iter(polygons.map(Obstacle::new)), radius),
        )
    })
}

/// Reads Polyanya's `.mesh`, or an `.obj` in which y is up. `path` is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_read(
    engine: Option<&PathwaveEngine>,
    path: *const c_char,
    mending: Option<&PathwaveMending>,
    out: Option<&mut MaybeUninit<*mut PathwaveMesh>>,
) -> PathwaveResult {
    give(out, || {
        // SAFETY: The header asks this of every string.
        let path = unsafe { text(path, "path") }?;
        add(engine, Ok(pathwave_io::read_mesh_with(path, options(mending))?))
    })
}

/// The cells where the unit of `layer` fits, which must have equal weights. It follows their edits.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_of_layer(
    layer: Option<&PathwaveLayer>,
    out: Option<&mut MaybeUninit<*mut PathwaveMesh>>,
) -> PathwaveResult {
    give(out, || {
        let layer = required(layer, "layer")?.shared.clone();
        let (engine, layer_id) = (layer.engine().clone(), layer.id);
        let id = engine.call(move |engine| engine.any_angle(layer_id))?;
        Ok(PathwaveMesh {
            shared: Arc::new(SharedMesh { engine, id, ground: Ground::OfLayer(layer) }),
        })
    })
}

/// Blocks the floors from `bottom` to `top` inside `outline`, in the place of any obstacle of this `id`.
///
/// Every later call sees it. It takes time for the whole mesh, but does not wait for the engine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_add_obstacle(
    mesh: Option<&PathwaveMesh>,
    id: u64,
    outline: *const PathwavePoint,
    n_points: usize,
    bottom: f64,
    top: f64,
) -> PathwaveResult {
    guard(|| {
        // SAFETY: The header asks this of every array.
        let obstacle = Obstacle::new(plan_of(unsafe { array(outline, n_points, "outline") }?));
        required(mesh, "mesh")?
            .shared
            .edit(MeshEdit::Add(ObstacleId(id), obstacle.with_heights(bottom..=top)))
    })
}

/// Takes it away again, likewise.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_remove_obstacle(
    mesh: Option<&PathwaveMesh>,
    id: u64,
) -> PathwaveResult {
    guard(|| required(mesh, "mesh")?.shared.edit(MeshEdit::Remove(ObstacleId(id))))
}

/// The point of the mesh that is nearest to `point`. It blocks only for the mesh of a layer.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_nearest_point(
    mesh: Option<&PathwaveMesh>,
    point: PathwavePoint,
    nearest: Option<&mut MaybeUninit<PathwavePoint>>,
) -> PathwaveResult {
    guard(|| {
        let found = required(mesh, "mesh")?.shared.current()?.nearest_point(point);
        let found =
            found.ok_or_else(|| invalid("the point is not finite, or the mesh is all blocked"))?;
        required(nearest, "nearest")?.write(found.into());
        Ok(())
    })
}

/// How far a straight line gets.
#[repr(C)]
pub struct PathwaveRayHit {
    /// Whether a wall is in the way.
    pub is_blocked: bool,
    /// The share of the way that is clear, from 0 to 1.
    pub share: f64,
    /// Where it ends.
    pub point: PathwavePoint,
    /// That of the wall, towards the free space. Zero without a wall, or if the line begins off the mesh.
    pub normal: PathwavePoint,
}

/// Goes straight from `from` towards `to` along the floor. It blocks only for the mesh of a layer.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_ray_cast(
    mesh: Option<&PathwaveMesh>,
    from: PathwavePoint,
    to: PathwavePoint,
    hit: Option<&mut MaybeUninit<PathwaveRayHit>>,
) -> PathwaveResult {
    guard(|| {
        let found = required(mesh, "mesh")?.shared.current()?.ray_cast(from, to);
        let (share, point, [x, z]) = found
            .map_or((1.0, to, [0.0; 2]), |RayHit { share, point, normal, .. }| {
                (share, point.into(), normal)
            });
        let normal = PathwavePoint { x, y: 0.0, z };
        required(hit, "hit")?.write(PathwaveRayHit {
            is_blocked: found.is_some(),
            share,
            point,
            normal,
        });
        Ok(())
    })
}

/// The mesh leaves its engine once its tickets are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_free(mesh: Option<Box<PathwaveMesh>>) {
    free(mesh);
}
