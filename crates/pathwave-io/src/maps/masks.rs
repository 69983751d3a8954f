//! Nav2's filter masks. Each is a ROS map with an origin and a resolution of its own.

use std::path::Path;

use pathwave_model::{Cell, Map, ModelError, Terrain};

use super::file::MapFile;
use super::ros::{self, OCCUPIED};
use crate::FileError;
use crate::picture::cells;

/// Nav2 spreads the occupancies 0 to 100 over its costs 0 to 254.
const COST_PER_OCCUPANCY: f64 = 2.54;

/// Makes walls of the mask's occupied cells, and raises the weights of those that are partly so.
pub(super) fn keep_out(path: &Path, file: &mut MapFile) -> Result<(), FileError> {
    file.apply_weights();
    lay(path, file, |map, cell, occupancy| {
        let least = 1.0 + (COST_PER_OCCUPANCY * f64::from(occupancy.0)).round();
        match (map.weight(cell), map.terrain(cell)) {
            _ if occupancy == OCCUPIED => map.set_terrain(cell, Terrain::WALL),
            (Some(weight), _) if weight < least => map.set_weight(cell, least),
            (None, Some(Terrain(weight @ 1..))) => {
                map.set_terrain(cell, Terrain(weight.max(least as u8)))
            }
            _ => Ok(()),
        }
    })
}

/// For a map of wide weights.
pub(super) fn limit_speed(path: &Path, file: &mut MapFile) -> Result<(), FileError> {
    lay(path, file, |map, cell, value| match OCCUPIED.0 - value.0 {
        // To Nav2, a limit of zero is none.
        0 => Ok(()),
        percent => map.set_speed_limit(cell, percent),
    })
}

/// Calls `mark` for each cell of the map whose centre lies on a value of 1 to 100.
fn lay(
    path: &Path,
    file: &mut MapFile,
    mark: impl Fn(&mut Map, Cell, Terrain) -> Result<(), ModelError>,
) -> Result<(), FileError> {
    let mask = ros::read(path)?;
    let Some((of_map, of_mask)) = file.placement.zip(mask.placement) else {
        let cause = "a mask needs a map that says where it lies, such as a ROS .yaml";
        return Err(FileError::new(path, cause));
    };
    let mut overlaps = false;
    for cell in cells(file.map.width(), file.map.height()) {
        let value = mask.map.terrain(of_mask.cell_at_f64(of_map.position_of_f64(cell)));
        overlaps |= value.is_some();
        if let Some(value) = value.filter(|it| (1..=OCCUPIED.0).contains(&it.0)) {
            mark(&mut file.map, cell, value).map_err(|error| FileError::new(path, error))?;
        }
    }
    if !overlaps {
        log::warn!(
            "{}",
            FileError::new(path, "the mask lies wholly off the map; check its origin")
        );
    }
    file.companions.extend(mask.companions.into_iter().chain([path.into()]));
    Ok(())
}
