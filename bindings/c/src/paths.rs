//! Answers, as flat arrays.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use pathwave::{CostScale, Device, LayerId, MapVersion, Path, Paths, Status};

use crate::failure::{PathwaveResult, c_string, guard, invalid};
use crate::layer::PathwaveLayer;
use crate::links::PathwaveTakenLink;
use crate::map::PathwaveCell;
use crate::pointers::{expect_length, fill, free, out_array, required};
use crate::requests::PathwaveOptions;

/// How a request ended. Only `FOUND` and `PARTIAL` come with a path.
#[repr(u8)]
#[derive(Clone, Copy)]
pub enum PathwaveStatus {
    /// The path leads to the goal.
    Found = 0,
    /// It leads to the reachable cell that is nearest to the goal.
    Partial = 1,
    /// The goal cannot be reached.
    NoPath = 2,
    /// The start or the goal is off the map.
    OutOfBounds = 3,
    /// The unit does not fit on the start.
    StartBlocked = 4,
    /// The unit does not fit on the goal.
    GoalBlocked = 5,
    /// Every path costs more than `cost_limit`.
    OverLimit = 6,
    /// No path has an integer cost that fits 32 bits.
    CostOverflow = 7,
}

/// The name of a `PathwaveStatus`, such as "no_path", or "unknown". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_status_name(status: u32) -> *const c_char {
    let names = [
        c"found",
        c"partial",
        c"no_path",
        c"out_of_bounds",
        c"start_blocked",
        c"goal_blocked",
        c"over_limit",
        c"cost_overflow",
    ];
    names.get(status as usize).unwrap_or(&c"unknown").as_ptr()
}

/// The answers to a batch, in the order of its requests. It is read-only, and owns its arrays.
///
/// It needs no other handle, and lasts until `pathwave_paths_free`. Later releases may add fields.
#[repr(C)]
pub struct PathwavePaths {
    /// For the library.
    storage: Box<PathwaveStorage>,
    /// The length of the next four arrays.
    pub n_paths: usize,
    /// A `PathwaveStatus` for each.
    pub statuses: *const u8,
    /// In cells times weight, or `INFINITY` without a path.
    pub costs: *const f64,
    /// The costs as the engine sums them, or `UINT32_MAX`. Lockstep games compare these.
    pub integer_costs: *const u32,
    /// False where `max_points` has cut a path short.
    pub is_whole: *const bool,
    /// `n_paths + 1` of them: path `i` has the points from `offsets[i]` to before `offsets[i + 1]`.
    pub offsets: *const usize,
    /// Of each path the start, each cell where it turns, and the end.
    pub points: *const PathwaveCell,
    /// The name of what answered most of the requests.
    pub device: *const c_char,
    /// Like `offsets`, for `links`.
    pub link_offsets: *const usize,
    /// Those that each path takes, in order. Both ends of each are among its points.
    pub links: *const PathwaveTakenLink,
}

/// What the pointers of a `PathwavePaths` lead into.
pub struct PathwaveStorage {
    found: Arc<Found>,
    statuses: Vec<u8>,
    costs: Vec<f64>,
    integer_costs: Vec<u32>,
    is_whole: Vec<bool>,
    offsets: Vec<usize>,
    points: Vec<PathwaveCell>,
    device: CString,
    link_offsets: Vec<usize>,
    links: Vec<PathwaveTakenLink>,
}

pub(crate) struct Found {
    pub paths: Paths,
    pub layer: LayerId,
    /// The oldest that any path was found on.
    pub version: MapVersion,
    pub device: Device,
}

impl PathwavePaths {
    pub(crate) fn new(found: Found, scale: CostScale, options: &PathwaveOptions) -> Self {
        let (paths, point) = (found.paths.iter(), PathwaveCell::from);
        let (mut offsets, mut points) = (vec![0], Vec::new());
        let (mut link_offsets, mut links) = (vec![0], Vec::new());
        for path in paths.clone() {
            match options.every_cell {
                true => points.extend(path.cells().map(point)),
                false => points.extend(path.turning_points().map(point)),
            }
            offsets.push(points.len());
            links.extend(path.links().map(|link| {
                let point = if options.every_cell { link.cell_ix } else { link.point_ix };
                PathwaveTakenLink { point: point as u32, id: link.id.0 }
            }));
            link_offsets.push(links.len());
        }
        let costs = paths.clone().map(Path::cost);
        let storage = Box::new(PathwaveStorage {
            statuses: paths.clone().map(Path::status).map(Status::code).collect(),
            costs: costs
                .clone()
                .map(|it| it.map_or(f64::INFINITY, |it| scale.value_of(it)))
                .collect(),
            integer_costs: costs.map(|it| it.map_or(u32::MAX, |it| it.0)).collect(),
            is_whole: paths.map(Path::is_whole).collect(),
            offsets,
            points,
            device: c_string(&found.device.to_string()),
            link_offsets,
            links,
            found: Arc::new(found),
        });
        Self {
            n_paths: storage.statuses.len(),
            statuses: storage.statuses.as_ptr(),
            costs: storage.costs.as_ptr(),
            integer_costs: storage.integer_costs.as_ptr(),
            is_whole: storage.is_whole.as_ptr(),
            offsets: storage.offsets.as_ptr(),
            points: storage.points.as_ptr(),
            device: storage.device.as_ptr(),
            link_offsets: storage.link_offsets.as_ptr(),
            links: storage.links.as_ptr(),
            storage,
        }
    }
}

/// Says of each of `paths`, which were found on `layer`, whether the edits since have cut it.
///
/// All its points count, even those behind the unit, but none that `max_points` left out. One that has
/// only become costlier is not cut.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pathwave_paths_cut(
    layer: Option<&PathwaveLayer>,
    paths: Option<&PathwavePaths>,
    is_cut: *mut bool,
    n_paths: usize,
) -> PathwaveResult {
    guard(|| {
        let layer = &required(layer, "layer")?.shared;
        let found = required(paths, "paths")?.storage.found.clone();
        if found.layer != layer.id {
            return Err(invalid("the paths were found on another layer"));
        }
        expect_length(n_paths, found.paths.len(), "is_cut")?;
        // SAFETY: The header asks this of every array.
        let is_cut = unsafe { out_array(is_cut, n_paths, "is_cut") }?;
        let broken = layer.engine().call(move |engine| {
            engine.broken_paths(found.layer, found.version, found.paths.iter())
        })?;
        fill(is_cut, |ix| broken.binary_search(&ix).is_ok());
        Ok(())
    })
}

/// This ends all its arrays too.
#[unsafe(no_mangle)]
pub extern "C" fn pathwave_paths_free(paths: Option<Box<PathwavePaths>>) {
    free(paths);
}

#[cfg(test)]
mod tests {
    use super::PathwaveStatus::*;
    use super::*;

    #[test]
    fn statuses_have_the_engines_codes_and_names() {
        let own = [
            Found,
            Partial,
            NoPath,
            OutOfBounds,
            StartBlocked,
            GoalBlocked,
            OverLimit,
            CostOverflow,
        ];
        assert_eq!(own.map(|it| it as u8), Status::ALL.map(Status::code));
        for status in Status::ALL {
            // SAFETY: The text is static, and ends in a zero.
            let name =
                unsafe { std::ffi::CStr::from_ptr(pathwave_status_name(status.code().into())) };
            assert_eq!(name.to_str(), Ok(status.name()));
        }
    }
}
