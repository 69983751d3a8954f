//! Any-angle requests, and their answers as flat arrays.

use std::mem::MaybeUninit;
use std::sync::Arc;

use pathwave::{MeshPath, MeshPaths, MeshRequest, ModelError, Submission};

use crate::failure::{PathwaveResult, Result, guard, invalid};
use crate::mesh::{PathwaveMesh, PathwavePoint};
use crate::pointers::{array, fill, free, give, out_array, required, settings};
use crate::requests::PathwaveOptions;
use crate::ticket::{PathwaveTicket, Source};

/// Asks for the shortest path at any angle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PathwaveMeshRequest {
    /// Where the unit stands.
    pub start: PathwavePoint,
    /// Where it wants to be.
    pub goal: PathwavePoint,
}

/// Like `PathwavePaths`, on a mesh. It lasts until `pathwave_mesh_paths_free`.
#[repr(C)]
pub struct PathwaveMeshPaths {
    /// For the library.
    storage: Box<PathwaveMeshStorage>,
    /// The length of the next three arrays.
    pub n_paths: usize,
    /// A `PathwaveStatus` for each.
    pub statuses: *const u8,
    /// In the plan, or `INFINITY` without a path.
    pub lengths: *const f64,
    /// False where `max_points` has cut a path short.
    pub is_whole: *const bool,
    /// `n_paths + 1` of them: path `i` has the points from `offsets[i]` to before `offsets[i + 1]`.
    pub offsets: *const usize,
    /// Of each path the start, each true turn, and the end.
    pub points: *const PathwavePoint,
}

/// What the pointers of a `PathwaveMeshPaths` lead into.
pub struct PathwaveMeshStorage {
    paths: MeshPaths,
    statuses: Vec<u8>,
    lengths: Vec<f64>,
    is_whole: Vec<bool>,
    offsets: Vec<usize>,
    points: Vec<PathwavePoint>,
}

impl PathwaveMeshPaths {
    pub(crate) fn new(paths: MeshPaths) -> Self {
        let mut offsets = vec![0];
        paths
            .iter()
            .for_each(|path| offsets.push(offsets[offsets.len() - 1] + path.points().len()));
        let storage = Box::new(PathwaveMeshStorage {
            statuses: paths.iter().map(|it| it.status().code()).collect(),
            lengths: paths.iter().map(|it| it.length().unwrap_or(f64::INFINITY)).collect(),
            is_whole: paths.iter().map(MeshPath::is_whole).collect(),
            offsets,
            points: paths.iter().flat_map(MeshPath::points).map(Into::into).collect(),
            paths,
        });
        Self {
            n_paths: storage.statuses.len(),
            statuses: storage.statuses.as_ptr(),
            lengths: storage.lengths.as_ptr(),
            is_whole: storage.is_whole.as_ptr(),
            offsets: storage.offsets.as_ptr(),
            points: storage.points.as_ptr(),
            storage,
        }
    }
}

/// # Safety
/// As for [`array`] and [`settings`].
unsafe fn read(
    requests: *const PathwaveMeshRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
) -> Result<(Vec<MeshRequest>, PathwaveOptions)> {
    // SAFETY: The caller promises this.
    let (requests, options) =
        unsafe { (array(requests, n_requests, "requests")?, settings(options, "options")?) };
    if options.every_cell || options.escape || options.within != 0.0 {
        return Err(invalid("every_cell, escape and within do not work with any-angle paths"));
    } else if !(options.snap >= 0.0 && options.cost_limit >= 0.0) {
        return Err(ModelError::Negative("a snap or a cost limit").into());
    }
    let convert = |it: &PathwaveMeshRequest| {
        let request = MeshRequest::new(it.start, it.goal)
            .with_partial(options.partial)
            .with_snap(options.snap);
        request.with_length_limit((options.cost_limit > 0.0).then_some(options.cost_limit))
    };
    Ok((requests.iter().map(convert).collect(), options))
}

/// Like `pathwave_prepare`, for a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_prepare(
    mesh: Option<&PathwaveMesh>,
    options: *const PathwaveOptions,
) -> PathwaveResult {
    guard(|| {
        let mesh = &required(mesh, "mesh")?.shared;
        // SAFETY: The header asks this of every struct of settings.
        let (id, options) = (mesh.id, unsafe { settings(options, "options") }?.for_engine()?);
        mesh.engine.call(move |engine| engine.prepare_mesh(id, options))
    })
}

/// Like `pathwave_find_paths`, on a mesh. Distances are in its own units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_find_paths(
    mesh: Option<&PathwaveMesh>,
    requests: *const PathwaveMeshRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
    out: Option<&mut MaybeUninit<*mut PathwaveMeshPaths>>,
) -> PathwaveResult {
    give(out, || {
        let mesh = &required(mesh, "mesh")?.shared;
        // SAFETY: The header asks this of every array and every struct of settings.
        let (requests, given) = unsafe { read(requests, n_requests, options) }?;
        let (id, options, mut paths) = (mesh.id, given.for_engine()?, MeshPaths::new());
        let paths = mesh.engine.call(move |engine| {
            engine.solve_mesh_into(id, &requests, options, &mut paths).map(|_| paths)
        });
        paths.map(PathwaveMeshPaths::new)
    })
}

/// Like `pathwave_submit`, on a mesh. It does not block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_submit(
    mesh: Option<&PathwaveMesh>,
    requests: *const PathwaveMeshRequest,
    n_requests: usize,
    options: *const PathwaveOptions,
    out: Option<&mut MaybeUninit<*mut PathwaveTicket>>,
) -> PathwaveResult {
    give(out, || {
        let mesh = Arc::clone(&required(mesh, "mesh")?.shared);
        // SAFETY: The header asks this of every array and every struct of settings.
        let (requests, options) = unsafe { read(requests, n_requests, options) }?;
        PathwaveTicket::new(
            Submission::on_mesh(mesh.id, requests),
            n_requests,
            Source::Mesh(mesh),
            options,
        )
    })
}

/// Like `pathwave_ticket_poll`, for a ticket of a mesh. It does not block.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_ticket_poll(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwaveMeshPaths>>,
) -> PathwaveResult {
    give(out, || {
        Ok(PathwaveMeshPaths::new(required(ticket, "ticket")?.of_mesh()?.poll()?.into_mesh_paths()))
    })
}

/// Like `pathwave_ticket_finish`, for a ticket of a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_ticket_finish(
    ticket: Option<&mut PathwaveTicket>,
    out: Option<&mut MaybeUninit<*mut PathwaveMeshPaths>>,
) -> PathwaveResult {
    give(out, || {
        Ok(PathwaveMeshPaths::new(
            required(ticket, "ticket")?.of_mesh()?.finish()?.into_mesh_paths(),
        ))
    })
}

/// The polygons that the path at `index` goes through, in order. It blocks only for the mesh of a layer.
///
/// `count` gets their number, and `polygons` the first `capacity` of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_mesh_polygons_crossed(
    mesh: Option<&PathwaveMesh>,
    paths: Option<&PathwaveMeshPaths>,
    index: usize,
    polygons: *mut u32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PathwaveResult {
    guard(|| {
        let path = required(paths, "paths")?.storage.paths.get(index);
        let path = path.ok_or_else(|| invalid(format!("there is no path {index}")))?;
        let crossed = required(mesh, "mesh")?.shared.current()?.polygons_crossed(path);
        // SAFETY: The header asks this of every array.
        let polygons = unsafe { out_array(polygons, capacity, "polygons") }?;
        required(count, "count")?.write(crossed.len());
        fill(&mut polygons[..capacity.min(crossed.len())], |ix| crossed[ix] as u32);
        Ok(())
    })
}

/// This ends all its arrays too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_mesh_paths_free(paths: Option<Box<PathwaveMeshPaths>>) {
    free(paths);
}
